// Turns the pixel formats of textures into RGBA bytes. It knows nothing of the files that hold them.

/**
 * `decode` writes one block's pixels to `out`, row by row, four bytes each.
 * @typedef {object} PixelFormat
 * @property {string} name
 * @property {number} side of a block, in pixels
 * @property {number} bytes in a block
 * @property {(out: Uint8Array, data: DataView, at: number) => void} decode
 */

const colors = new Uint8Array(16);
const ramp = new Uint8Array(8);

/**
 * @param {Uint8Array} out
 * @param {DataView} data
 * @param {number} at
 * @param {boolean} mayBeClear whether the order of the two colours can ask for a transparent fourth, as in BC1 alone
 */
function decodeColors(out, data, at, mayBeClear) {
    const ends = [data.getUint16(at, true), data.getUint16(at + 2, true)];
    for (let i = 0; i < 2; i++) {
        const red = ends[i] >> 11;
        const green = (ends[i] >> 5) & 63;
        const blue = ends[i] & 31;
        colors[4 * i] = (red << 3) | (red >> 2);
        colors[4 * i + 1] = (green << 2) | (green >> 4);
        colors[4 * i + 2] = (blue << 3) | (blue >> 2);
        colors[4 * i + 3] = 255;
    }
    const clear = mayBeClear && ends[0] <= ends[1];
    for (let c = 0; c < 4; c++) {
        colors[8 + c] = clear ? (colors[c] + colors[4 + c]) / 2 : (2 * colors[c] + colors[4 + c]) / 3;
        colors[12 + c] = clear ? 0 : (colors[c] + 2 * colors[4 + c]) / 3;
    }
    const choices = data.getUint32(at + 4, true);
    for (let pixel = 0; pixel < 16; pixel++) {
        const from = 4 * ((choices >>> (2 * pixel)) & 3);
        for (let c = 0; c < 4; c++) {
            out[4 * pixel + c] = colors[from + c];
        }
    }
}

/**
 * Two ends, and three bits a pixel that choose a value between them.
 * @param {Uint8Array} out
 * @param {DataView} data
 * @param {number} at
 * @param {number} channel
 */
function decodeRamp(out, data, at, channel) {
    ramp[0] = data.getUint8(at);
    ramp[1] = data.getUint8(at + 1);
    ramp[6] = 0;
    ramp[7] = 255;
    const steps = ramp[0] > ramp[1] ? 7 : 5;
    for (let i = 1; i < steps; i++) {
        ramp[i + 1] = ((steps - i) * ramp[0] + i * ramp[1]) / steps;
    }
    for (let half = 0; half < 2; half++) {
        const choices = data.getUint32(at + 1 + 3 * half, true) >>> 8;
        for (let pixel = 0; pixel < 8; pixel++) {
            out[4 * (8 * half + pixel) + channel] = ramp[(choices >> (3 * pixel)) & 7];
        }
    }
}

/** @type {PixelFormat} */
export const BC1 = { name: "BC1", side: 4, bytes: 8, decode: (out, data, at) => decodeColors(out, data, at, true) };

/** @type {PixelFormat} */
export const BC2 = {
    name: "BC2",
    side: 4,
    bytes: 16,
    decode(out, data, at) {
        decodeColors(out, data, at + 8, false);
        for (let pixel = 0; pixel < 16; pixel++) {
            out[4 * pixel + 3] = 17 * ((data.getUint8(at + (pixel >> 1)) >> (4 * (pixel & 1))) & 15);
        }
    },
};

/** @type {PixelFormat} */
export const BC3 = {
    name: "BC3",
    side: 4,
    bytes: 16,
    decode(out, data, at) {
        decodeColors(out, data, at + 8, false);
        decodeRamp(out, data, at, 3);
    },
};

/**
 * Uncompressed pixels.
 * @param {number} bytes in a pixel, up to 4
 * @param {number[]} masks the bits of red, green, blue and alpha; 0 for one that is absent
 * @returns {PixelFormat}
 */
export function maskedFormat(bytes, masks) {
    const scales = masks.map((mask) => (mask ? 255 / mask : 0));
    const absent = masks.map((mask, c) => (c === 3 && !mask ? 255 : 0));
    return {
        name: `${8 * bytes}-bit`,
        side: 1,
        bytes,
        decode(out, data, at) {
            let pixel = 0;
            for (let i = 0; i < bytes; i++) {
                pixel |= data.getUint8(at + i) << (8 * i);
            }
            for (let c = 0; c < 4; c++) {
                out[c] = ((pixel & masks[c]) >>> 0) * scales[c] + absent[c] + 0.5;
            }
        },
    };
}

/**
 * @param {PixelFormat} format
 * @param {number} width
 * @param {number} height
 */
export function encodedSize({ side, bytes }, width, height) {
    return Math.ceil(width / side) * Math.ceil(height / side) * bytes;
}

/**
 * RGBA, rows from the top.
 * @param {PixelFormat} format
 * @param {{width: number, height: number, data: DataView}} level
 */
export function decodeLevel({ side, bytes, decode }, { width, height, data }) {
    const pixels = new Uint32Array(width * height);
    const block = new Uint32Array(side * side);
    const blockBytes = new Uint8Array(block.buffer);
    let at = 0;
    for (let top = 0; top < height; top += side) {
        for (let left = 0; left < width; left += side, at += bytes) {
            decode(blockBytes, data, at);
            for (let y = 0; y < side && top + y < height; y++) {
                for (let x = 0; x < side && left + x < width; x++) {
                    pixels[(top + y) * width + left + x] = block[y * side + x];
                }
            }
        }
    }
    return new Uint8Array(pixels.buffer);
}
