// Draws the graph from left to right: the sources, the tree of nodes with one leaf to a row, the output folder.
import { svg } from "./dom.js";
import { count, duration, plural } from "./format.js";

const NODE = { width: 236, height: 96, padding: 14 };
const TERMINAL = { width: 104, height: 44 };
const GAP = { x: 64, y: 20 };
const MARGIN = 20;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {node: GraphNode, from: Point, leaf: boolean}} Place x is the left edge, y the middle */

/** @param {GraphNode[]} nodes */
function layOut(nodes) {
    /** @type {Place[]} */
    const places = [];
    let rows = 0;

    /**
     * Places a node's children, and moves `outlet`, where their edges start, level with the middle of them.
     * @param {string | null} parent
     * @param {Point} outlet
     */
    function placeChildren(parent, outlet) {
        const firstRow = rows;
        const children = nodes.filter((node) => node.parent === parent);
        for (const node of children) {
            const x = outlet.x + GAP.x;
            const own = { x: x + NODE.width, y: 0 };
            const leaf = placeChildren(node.id, own) === 0;
            places.push({ node, x, y: own.y, from: outlet, leaf });
        }
        rows = Math.max(rows, firstRow + 1);
        outlet.y = MARGIN + ((firstRow + rows) * (NODE.height + GAP.y) - GAP.y) / 2;
        return children.length;
    }

    const sources = { x: MARGIN + TERMINAL.width, y: 0 };
    placeChildren(null, sources);
    const outputs = { x: Math.max(...places.map((place) => place.x)) + NODE.width + GAP.x, y: sources.y };
    return { places, sources, outputs, width: outputs.x + TERMINAL.width + MARGIN, height: 2 * sources.y };
}

/**
 * Runs level, and bends only in the last gap, so that it crosses no node.
 * @param {Point} from
 * @param {Point} to
 */
function edge(from, to) {
    const bend = to.x - GAP.x / 2;
    const line = `M${from.x} ${from.y}H${to.x - GAP.x}C${bend} ${from.y} ${bend} ${to.y} ${to.x - 8} ${to.y}`;
    const head = `M${to.x} ${to.y}l-9 -4.5v9z`;
    return [svg("path", { class: "edge", d: line }), svg("path", { class: "arrow", d: head })];
}

/**
 * @param {string} text
 * @param {number} most characters
 */
function shortened(text, most) {
    const characters = [...text];
    return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * @param {Place} place
 * @param {number} allSeconds
 */
function nodeBox({ node, x, y }, allSeconds) {
    const left = NODE.padding;
    const right = NODE.width - NODE.padding;
    const bar = { x: left, y: 79, height: 5, rx: 2.5 };
    const share = allSeconds ? node.seconds / allSeconds : 0;
    const state = node.failed ? "bad" : node.jobs ? "" : "idle";
    const failed = node.failed > 0 && svg("tspan", { class: "toned", dx: 8 }, `${count(node.failed)} failed`);
    return svg(
        "g",
        { class: state, transform: `translate(${x} ${y - NODE.height / 2})` },
        svg("title", {}, `${node.filename} → ${node.builder}`),
        svg("rect", { width: NODE.width, height: NODE.height, rx: 10 }),
        svg("text", { class: "name", x: left, y: 25 }, shortened(node.builder, 22)),
        svg("text", { class: "glob muted", x: left, y: 44 }, shortened(node.filename, 28)),
        svg("text", { x: left, y: 69 }, plural(node.jobs, "job"), failed),
        svg("text", { class: "muted", x: right, y: 69, "text-anchor": "end" }, node.jobs > 0 && duration(node.seconds)),
        svg("rect", { ...bar, class: "track", width: right - left }),
        svg("rect", { ...bar, class: "share", width: (right - left) * share })
    );
}

/**
 * @param {string} label
 * @param {number} x
 * @param {number} y
 */
function terminal(label, x, y) {
    const { width, height } = TERMINAL;
    return svg(
        "g",
        { class: "terminal" },
        svg("rect", { x, y: y - height / 2, width, height, rx: height / 2 }),
        svg("text", { class: "name", x: x + width / 2, y: y + 5, "text-anchor": "middle" }, label)
    );
}

/** @param {GraphNode[]} nodes at least one */
export function graphPicture(nodes) {
    const { places, sources, outputs, width, height } = layOut(nodes);
    const allSeconds = nodes.reduce((sum, node) => sum + node.seconds, 0);
    const leaves = places.filter((place) => place.leaf);
    const label = "The graph. The table that follows has the same figures.";
    return svg(
        "svg",
        { class: "graph", width, height, role: "img", "aria-label": label },
        places.flatMap((place) => edge(place.from, place)),
        leaves.flatMap(({ x, y }) => edge({ x: x + NODE.width, y }, outputs)),
        terminal("Sources", MARGIN, sources.y),
        places.map((place) => nodeBox(place, allSeconds)),
        terminal("Assets", outputs.x, outputs.y)
    );
}
