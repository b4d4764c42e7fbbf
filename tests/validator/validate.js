// validate.js FILE...: prints the Khronos validator's errors and warnings as JSON, one list for each GLB file.
"use strict";

const fs = require("fs");
const validator = require("gltf-validator");

const WARNING = 1; // errors are 0; notes and hints are above

/**
 * @param {string} path
 * @returns {Promise<object[]>}
 */
async function faults(path) {
    const bytes = new Uint8Array(fs.readFileSync(path));
    const report = await validator.validateBytes(bytes, { format: "glb", maxIssues: 0 });
    return report.issues.messages.filter((/** @type {{severity: number}} */ message) => message.severity <= WARNING);
}

async function main() {
    const lists = [];
    for (const path of process.argv.slice(2)) {
        lists.push(await faults(path));
    }
    console.log(JSON.stringify(lists));
}

main();
