#!/usr/bin/python3
"""Paints the example models' textures into a folder, so that the repository holds no binary art."""

import math
import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

SIZE = 128

Colour = tuple[int, int, int]
Painter = Callable[[int, int], Colour]


def noise(*place: int) -> float:
    """From -1 to 1, and always the same for one place."""
    once = zlib.crc32(repr(place).encode())
    return (once * once >> 16) % 2001 / 1000 - 1


def shade(colour: Colour, light: float) -> Colour:
    red, green, blue = (max(0, min(255, round(channel * light))) for channel in colour)
    return red, green, blue


def bricks(x: int, y: int) -> Colour:
    course, down = divmod(y, 16)
    brick, along = divmod((x + 16 * course) % SIZE, 32)
    if down < 2 or along < 2:
        return shade((200, 192, 176), 1 + 0.06 * noise(x, y))
    bevel = 0.12 if down == 2 else -0.15 if down == 15 else 0
    return shade((165, 78, 56), 1 + bevel + 0.15 * noise(brick, course, 0) + 0.06 * noise(x, y))


def roof_tiles(x: int, y: int) -> Colour:
    """Rows of rounded slates, each lying over the top of the row below."""
    for row in (y // 16 - 1, y // 16):
        tile, along = divmod((x + 8 * row) % SIZE, 16)
        to_edge = 16 * row + 16 + math.sqrt(64 - (along - 7.5) ** 2) - y
        if to_edge > 0:
            break
    light = 0.55 if to_edge < 1.5 else 1.15 - to_edge / 40
    return shade((88, 106, 128), light + 0.1 * noise(tile, row % 8, 1) + 0.03 * noise(x, y))


def wood(along: int, across: int, plank: int) -> Colour:
    grain = math.sin(1.3 * across + 2 * math.sin(along / 17 + 3 * plank))
    return shade((178, 130, 76), 1 + 0.06 * grain + 0.1 * noise(plank) + 0.03 * noise(along, across))


def crate(x: int, y: int) -> Colour:
    """Upright planks behind a nailed frame and a diagonal brace."""
    from_side, from_end = min(x, SIZE - 1 - x), min(y, SIZE - 1 - y)
    from_brace = abs(x + y - SIZE + 1)
    if math.hypot(from_side - 7, from_end - 7) < 2.5:
        return 70, 70, 76
    if from_end < 15:
        return shade(wood(x, y, 10), 1.12)
    if from_end < 17 or 15 <= from_side < 17:
        return 74, 50, 28
    if from_side < 15:
        return shade(wood(y, x, 11), 1.12)
    if from_brace < 11:
        return shade(wood(x - y, x + y, 12), 1.08)
    if from_brace < 14 or x % 16 == 0:
        return 74, 50, 28
    return shade(wood(y, x, x // 16), 0.85)


def rows(paint: Painter) -> list[bytes]:
    return [bytes(channel for x in range(SIZE) for channel in paint(x, y)) for y in range(SIZE)]


def png(paint: Painter) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", SIZE, SIZE, 8, 2, 0, 0, 0)  # 8-bit RGB
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows(paint)))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def tga(paint: Painter) -> bytes:
    header = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, SIZE, SIZE, 24, 0x20)  # 24-bit BGR, top row first
    return header + b"".join(rows(lambda x, y: paint(x, y)[::-1]))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: paint_textures.py FOLDER")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bricks.png").write_bytes(png(bricks))
    (folder / "crate.png").write_bytes(png(crate))
    (folder / "roof.tga").write_bytes(tga(roof_tiles))


if __name__ == "__main__":
    main()
