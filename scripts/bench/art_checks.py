"""What a converted picture or model holds, read without SNAX's code."""

import json
import math
import struct
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageStat

CHANNELS = {"bc1": 3, "bc3": 4, "bc4": 1, "bc5": 2, "bc7": 4, "rgba8": 4}


def dds_format(path: Path) -> str:
    """By the name that SNAX's graphs give it; empty for the rest."""
    with path.open("rb") as file:
        header = file.read(132)
    if header[84:88] == b"DX10":
        return "bc7" if header[128] in (98, 99) else ""
    return {b"DXT1": "bc1", b"DXT5": "bc3", b"ATI1": "bc4", b"ATI2": "bc5", bytes(4): "rgba8"}.get(header[84:88], "")


def has_all_mips(path: Path) -> bool:
    height, width, _, _, mips = struct.unpack_from("<5I", path.read_bytes(), 12)
    return bool(max(mips, 1) == max(width, height).bit_length())


def top_mip(path: Path) -> Any:
    with Image.open(path) as image:
        return image.convert("RGBA")


def psnr(source: Any, picture: Any, channels: int) -> float:
    """Infinite for the same picture. The colour of a wholly transparent pixel does not count."""
    if source.size != picture.size:
        return 0
    difference = ImageChops.difference(source, picture)
    visible = source.getchannel("A").point(lambda alpha: 255 if alpha else 0)
    squares = ImageStat.Stat(difference, visible).sum2[:3] + ImageStat.Stat(difference).sum2[3:]
    error = sum(squares[:channels]) / (channels * source.width * source.height)
    return 10 * math.log10(255 ** 2 / error) if error else math.inf


def glb_triangles(path: Path) -> int:
    """With every instance counted."""
    data = path.read_bytes()
    document = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]].decode(errors="replace"), strict=False)
    nodes = document.get("nodes", [])
    waiting = list(document["scenes"][document.get("scene", 0)].get("nodes", [])) if nodes else []
    triangles = 0
    while waiting:
        node = nodes[waiting.pop()]
        waiting += node.get("children", [])
        for part in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            if part.get("mode", 4) == 4:
                triangles += document["accessors"][part.get("indices", part["attributes"]["POSITION"])]["count"] // 3
    return triangles
