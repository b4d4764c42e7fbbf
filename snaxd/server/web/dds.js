// Reads a DDS file's header, and finds its levels. dds_pixels.js decodes them.
import { FileError, fourLetters } from "./container.js";
import { BC1, BC2, BC3, encodedSize, maskedFormat } from "./dds_pixels.js";

const HEADER_SIZE = 128;
const MAX_SIDE = 16384;
const AT = { size: 4, height: 12, width: 16, mips: 28, flags: 80, code: 84, bits: 88, masks: 92, caps2: 112 };
const FLAG = { alpha: 0x3, code: 0x4, rgb: 0x40, luminance: 0x20000 };
const CUBE_OR_VOLUME = 0x200200;

const FORMATS = new Map([["DXT1", BC1], ["DXT3", BC2], ["DXT5", BC3]]);

/** @param {DataView} header */
function pixelFormat(header) {
    const flags = header.getUint32(AT.flags, true);
    if (flags & FLAG.code) {
        return FORMATS.get(fourLetters(header, AT.code));
    }
    const bits = header.getUint32(AT.bits, true);
    if (![8, 16, 24, 32].includes(bits) || !(flags & (FLAG.rgb | FLAG.luminance | FLAG.alpha))) {
        return undefined;
    }
    const [red, green, blue, alpha] = [0, 4, 8, 12].map((offset) => header.getUint32(AT.masks + offset, true));
    const color = flags & FLAG.luminance ? [red, red, red] : [red, green, blue];
    return maskedFormat(bits / 8, [...color, flags & FLAG.alpha ? alpha : 0]);
}

/** @param {ArrayBuffer} bytes */
export function isDds(bytes) {
    return bytes.byteLength >= 4 && fourLetters(new DataView(bytes), 0) === "DDS ";
}

/**
 * @param {ArrayBuffer} bytes for which isDds holds
 * @returns {EncodedImage}
 */
export function readDds(bytes) {
    if (bytes.byteLength < HEADER_SIZE) {
        throw FileError.cutShort();
    }
    const header = new DataView(bytes);
    const word = (/** @type {number} */ at) => header.getUint32(at, true);
    const [width, height] = [word(AT.width), word(AT.height)];
    if (word(AT.size) !== HEADER_SIZE - 4 || !width || !height || Math.max(width, height) > MAX_SIDE) {
        throw FileError.damaged();
    }
    const format = pixelFormat(header);
    if (!format || word(AT.caps2) & CUBE_OR_VOLUME) {
        throw new FileError("is a kind of DDS that this page cannot show; use a 2D one in DXT1, DXT3, DXT5 or RGB");
    }
    const levelCount = Math.min(word(AT.mips) || 1, 32 - Math.clz32(Math.max(width, height)));
    let at = HEADER_SIZE;
    const levels = Array.from({ length: levelCount }, (_, level) => {
        const extent = { width: width >> level || 1, height: height >> level || 1 };
        const size = encodedSize(format, extent.width, extent.height);
        at += size;
        if (at > bytes.byteLength) {
            throw FileError.cutShort();
        }
        return { ...extent, data: new DataView(bytes, at - size, size) };
    });
    return { format, levels };
}
