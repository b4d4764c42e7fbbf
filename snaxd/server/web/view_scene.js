// A built scene, drawn from the files in the output folder, and drawn again when a run changes them.
import { ApiError } from "./api.js";
import { FileError } from "./container.js";
import { html, update } from "./dom.js";
import { capitalised } from "./format.js";
import { loadModel } from "./model.js";
import { modelFacts } from "./model_facts.js";
import { banner, pathText } from "./parts.js";
import { folderReader, readable } from "./published.js";
import { makeStage } from "./stage.js";

/**
 * @param {ViewContext} context
 * @returns {View}
 */
export function sceneView({ captures, left }) {
    const path = captures[0].replace(/[+&#]/g, encodeURIComponent); // as typed by hand
    const name = readable(path).replace(/.*\//s, "");
    const stage = makeStage(render, left);
    const messages = html("div", { class: "stack tight", role: "status" });
    const aside = html("aside", { class: "card padded stack", "aria-label": "About the scene" });
    const where = html("p", { class: "detail" }, pathText(readable(path)));
    const heading = html("div", {}, html("h1", {}, name), where);
    const body = html("div", { class: "viewer" }, stage.element, aside);

    /** @type {Model | undefined} */
    let model;
    let failure = "";
    /** @type {import("./published.js").Holdings} */
    let held = new Map();
    let fetching = new AbortController();
    /** @type {string | undefined} the folder's last run when its files were read */
    let readAfter;

    function render() {
        const trouble = failure || stage.trouble();
        update(
            messages,
            trouble && banner("bad", "warning", `The scene cannot be drawn. ${capitalised(trouble)}.`),
            !model && !failure && banner("busy", "running", "Loading…")
        );
        update(aside, model && modelFacts(model, stage.detail()));
        body.hidden = !model;
        stage.element.hidden = Boolean(trouble);
    }

    /**
     * @param {Model} latest
     * @param {ReturnType<typeof folderReader>} reader that it came from
     */
    function adopt(latest, reader) {
        if (!model || reader.changed()) {
            [model, held, failure] = [latest, reader.held, ""];
            stage.show(latest);
        }
    }

    /** @param {Folder | undefined} folder */
    async function read(folder) {
        fetching.abort();
        fetching = new AbortController();
        const { signal } = fetching;
        const reader = folderReader(folder?.id, held, signal);
        try {
            const latest = await loadModel(reader.read, path);
            signal.throwIfAborted();
            adopt(latest, reader);
        } catch (error) {
            if (signal.aborted) {
                return;
            } else if (error instanceof FileError) {
                [model, failure] = [undefined, error.message];
            } else if (error instanceof ApiError) {
                readAfter = undefined; // the frame says that the daemon is away, and loads again when it is back
            } else {
                throw error;
            }
        }
        render();
    }

    /** @type {View["load"]} Does not wait for the files, which may take longer than the pause between two events. */
    async function load({ folder }) {
        const lastRun = `${folder?.run} ${folder?.status}`;
        if (lastRun !== readAfter && (readAfter === undefined || folder?.status !== "running")) {
            readAfter = lastRun;
            read(folder);
        }
    }

    left.addEventListener("abort", () => fetching.abort());
    render();
    return { title: name, element: html("div", { class: "stack tight" }, heading, messages, body), load };
}
