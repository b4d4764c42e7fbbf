// read_ktx2.js FILE...: prints what ktx-parse reads from each KTX2 file as JSON, with the levels in base64.
"use strict";

const fs = require("fs");

async function main() {
    const { read } = await import(require.resolve("ktx-parse"));
    const files = process.argv.slice(2).map((path) => read(new Uint8Array(fs.readFileSync(path))));
    const inBase64 = (/** @type {string} */ _, /** @type {unknown} */ value) =>
        value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
    console.log(JSON.stringify(files, inBase64));
}

main();
