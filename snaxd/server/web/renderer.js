// A canvas's WebGL context, and the order in which a frame is drawn.
import { guidePainter } from "./draw_guides.js";
import { surfacePainter } from "./draw_surfaces.js";
import { linkProgram, objectPool } from "./gl.js";
import { GUIDE_FRAGMENT, GUIDE_VERTEX, SURFACE_FRAGMENT, SURFACE_VERTEX } from "./shaders.js";

/**
 * Good until the context is lost.
 * @param {WebGL2RenderingContext} gl
 */
export function makeRenderer(gl) {
    const surfaceProgram = linkProgram(gl, SURFACE_VERTEX, SURFACE_FRAGMENT);
    const guideProgram = linkProgram(gl, GUIDE_VERTEX, GUIDE_FRAGMENT);
    const pool = objectPool(gl);
    /** @type {(model: Model) => ReturnType<typeof surfacePainter> & ReturnType<typeof guidePainter>} */
    const painterFor = (model) => ({
        ...surfacePainter(gl, surfaceProgram, pool, model),
        ...guidePainter(gl, guideProgram, pool, model),
    });
    /** @type {{model: Model, painter: ReturnType<typeof painterFor>} | undefined} */
    let uploaded;

    /**
     * @param {Model} model
     * @param {Frame} frame
     */
    function draw(model, frame) {
        if (uploaded?.model !== model) {
            pool.free();
            uploaded = { model, painter: painterFor(model) };
        }
        const { painter } = uploaded;
        gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
        gl.depthMask(true);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        for (const feature of [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND, gl.POLYGON_OFFSET_FILL]) {
            gl.enable(feature);
        }
        gl.depthFunc(gl.LEQUAL);
        gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
        // Faces win against the grid where they lie in it, and lose against their own edges.
        gl.polygonOffset(frame.wireframe ? 1 : -1, frame.wireframe ? 1 : -1);

        painter.drawSolid(frame);
        if (frame.grid) {
            painter.drawGrid(frame);
        }
        painter.drawBlended(frame);
        if (frame.wireframe) {
            painter.drawWires(frame);
        }
        if (frame.skeleton) {
            painter.drawSkeleton(frame);
        }
    }

    return { draw };
}
