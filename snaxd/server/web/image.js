// Reads a texture file of any kind that the page can show.
import { FileError } from "./container.js";
import { isDds, readDds } from "./dds.js";
import { decodeLevel } from "./dds_pixels.js";

const SAMPLE_SIDE = 256;

/**
 * @param {ArrayBuffer} bytes
 * @returns {Promise<EncodedImage | ImageBitmap>}
 */
export async function readImage(bytes) {
    if (isDds(bytes)) {
        return readDds(bytes);
    }
    // The pixels as stored, as a game would get them.
    const decoding = createImageBitmap(new Blob([bytes]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    return decoding.catch(() => {
        throw new FileError("is not an image that this browser reads; send its source to the texture builder");
    });
}

/**
 * RGBA of a small copy.
 * @param {EncodedImage | ImageBitmap} image
 */
function samplePixels(image) {
    if (!(image instanceof ImageBitmap)) {
        const { format, levels } = image;
        return decodeLevel(format, levels.find(({ width }) => width <= SAMPLE_SIDE) ?? levels[levels.length - 1]);
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: SAMPLE_SIDE, height: SAMPLE_SIDE });
    const context = canvas.getContext("2d");
    context?.drawImage(image, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    return context?.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE).data ?? new Uint8Array();
}

/** @param {EncodedImage | ImageBitmap} image */
export function hasTransparency(image) {
    return samplePixels(image).some((value, i) => i % 4 === 3 && value < 255);
}
