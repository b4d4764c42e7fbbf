// Makes WebGL objects, and remembers them so that they can be freed together.
import { decodeLevel } from "./dds_pixels.js";

const GL = window.WebGL2RenderingContext; // undefined, and unused, in a browser without it
// Textures are held decoded, so larger levels are left out where the file has smaller ones.
const LARGEST_LEVEL = 4096;

/**
 * @template Key, Value
 * @param {(key: Key) => Value} make called once for each key
 * @returns {(key: Key) => Value}
 */
export function remembered(make) {
    const made = new Map();
    return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} vertexSource
 * @param {string} fragmentSource
 */
export function linkProgram(gl, vertexSource, fragmentSource) {
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    for (const [stage, source] of [vertexSource, fragmentSource].entries()) {
        const shader = /** @type {WebGLShader} */ (gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        gl.deleteShader(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
        throw new Error(`the graphics driver refuses the viewer’s shaders: ${gl.getProgramInfoLog(program)}`);
    }
    return { program, uniform: remembered((/** @type {string} */ name) => gl.getUniformLocation(program, name)) };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {EncodedImage | ImageBitmap} image
 * @param {number} storage
 */
function uploadImage(gl, image, storage) {
    if (image instanceof ImageBitmap) {
        gl.texImage2D(GL.TEXTURE_2D, 0, storage, GL.RGBA, GL.UNSIGNED_BYTE, image);
        gl.generateMipmap(GL.TEXTURE_2D);
        return;
    }
    const last = image.levels.length - 1;
    const levels = image.levels.filter((each, i) => Math.max(each.width, each.height) <= LARGEST_LEVEL || i === last);
    for (const [i, level] of levels.entries()) {
        const pixels = decodeLevel(image.format, level);
        gl.texImage2D(GL.TEXTURE_2D, i, storage, level.width, level.height, 0, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
    }
    gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAX_LEVEL, levels.length - 1);
}

/** @param {WebGL2RenderingContext} gl */
export function objectPool(gl) {
    /** @type {(() => void)[]} */
    const deleters = [];

    /**
     * @template T
     * @param {T} object
     * @param {(object: T) => void} remove a method of the context
     */
    function own(object, remove) {
        deleters.push(() => remove.call(gl, object));
        return object;
    }

    /**
     * Leaves it bound, as `texture` and `vertexArray` do.
     * @param {number} target
     * @param {ArrayBufferView} data
     */
    function buffer(target, data) {
        const made = own(gl.createBuffer(), gl.deleteBuffer);
        gl.bindBuffer(target, made);
        gl.bufferData(target, data, GL.STATIC_DRAW);
        return made;
    }

    function vertexArray() {
        const made = own(gl.createVertexArray(), gl.deleteVertexArray);
        gl.bindVertexArray(made);
        return made;
    }

    /**
     * @param {EncodedImage | ImageBitmap} [image]
     * @param {boolean} srgb
     */
    function texture(image, srgb = false) {
        const made = own(gl.createTexture(), gl.deleteTexture);
        gl.bindTexture(GL.TEXTURE_2D, made);
        gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
        gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
        if (image) {
            uploadImage(gl, image, srgb ? GL.SRGB8_ALPHA8 : GL.RGBA8);
        }
        return made;
    }

    /** @param {Wrap[]} wrap */
    function sampler([across, down]) {
        const made = /** @type {WebGLSampler} */ (own(gl.createSampler(), gl.deleteSampler));
        const modes = { repeat: GL.REPEAT, clamp: GL.CLAMP_TO_EDGE, mirror: GL.MIRRORED_REPEAT };
        gl.samplerParameteri(made, GL.TEXTURE_WRAP_S, modes[across]);
        gl.samplerParameteri(made, GL.TEXTURE_WRAP_T, modes[down]);
        gl.samplerParameteri(made, GL.TEXTURE_MIN_FILTER, GL.LINEAR_MIPMAP_LINEAR);
        return made;
    }

    return { buffer, vertexArray, texture, sampler, free: () => deleters.splice(0).forEach((remove) => remove()) };
}
