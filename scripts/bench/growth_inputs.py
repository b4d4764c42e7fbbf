"""Sources of any size for growth.py. Each function fills a folder; where it can, another program writes the file."""

import base64
import importlib
import json
import math
import sys
import wave
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
from measure import run
from model_files import Array, write_surface
from PIL import Image
from relink import ENTITY
from scripted import BUILDER
from synthetic import noise, path_of

Maker = Callable[[Path, int], object]
THROUGH_BLENDER = """import bpy, numpy, sys
numpy.bool, (source, saved), ops = bool, sys.argv[-2:], bpy.ops
ops.wm.read_homefile(use_empty=True)
bpy.context.scene.render.fps = 30
(ops.wm.obj_import if source.endswith("obj") else ops.import_scene.gltf)(filepath=source)
bpy.context.scene.frame_end = int(max([1] + [action.frame_range[1] for action in bpy.data.actions]))
if saved.endswith("fbx"):
    ops.export_scene.fbx(filepath=saved, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)
else:
    (ops.wm.collada_export if saved.endswith("dae") else ops.wm.save_as_mainfile)(filepath=saved)
"""
CUBE = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def write(path: Path, data: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)


def converted(make: Maker, name: str, *command: str) -> Maker:
    """The command has {0} for the one file that `make` writes, and {1} for the file that takes its place."""
    def convert(folder: Path, size: int) -> None:
        make(folder, size)
        (source,) = folder.iterdir()
        run([word.format(source, folder / name) for word in command])
        source.unlink()
    return convert


def picture(folder: Path, pixels: int) -> None:
    """Clouds with grain and hard edges, as detailed at one size as at another."""
    side, chance = round(math.sqrt(pixels) / 4) * 4, numpy.random.default_rng(pixels)
    layers = [Image.fromarray(chance.integers(256, size=(side // cell + 2,) * 2 + (3,), dtype="u1")).resize(
        (side, side), Image.BICUBIC if cell != 37 else Image.NEAREST) for cell in (2, 9, 37, 150)]
    mixed = sum(numpy.asarray(layer, "f4") * share for layer, share in zip(layers, (0.06, 0.14, 0.3, 0.5)))
    Image.fromarray(numpy.asarray(mixed, "u1")).save(folder / "a.tga")


def sprites(folder: Path, count: int) -> None:
    chance = numpy.random.default_rng(count)
    for number in range(count):
        Image.new("RGBA", tuple(chance.integers(4, 40, 2)), tuple(chance.integers(256, size=4))).save(
            folder / f"{number}.png")


def surface(kind: str) -> Maker:
    return lambda folder, triangles: write_surface(folder, triangles, kind)


def boxes(folder: Path, count: int) -> None:
    write(folder / "a.obj", "".join(
        f"o box{i}\n" + "".join(f"v {x + 2 * i} {y * (1 + i / count)} {z}\n" for x, y, z in CUBE)
        + "".join("f %d %d %d %d\n" % tuple(at - 8 for at in side) for side in SIDES) for i in range(count)))


def maya_boxes(extension: str) -> Maker:
    def make(folder: Path, count: int) -> None:
        sys.path.append(str(Path(__file__).resolve().parents[2] / "tests/stories"))
        ma, mb = map(importlib.import_module, ("maya_scenes", "maya_binary"))
        named = [(f"box{i}", [(x + 2 * i, y * (1 + i / count), z) for x, y, z in CUBE]) for i in range(count)]
        if extension == "ma":
            return write(folder / "a.ma", ma.scene(*(
                ma.node("transform", name) + ma.shape(f"{name}Shape", name, points, SIDES) for name, points in named)))
        write(folder / "a.mb", mb.scene(*(node for name, points in named for node in (
            mb.node("XFRM", name),
            mb.node("DMSH", f"{name}Shape", mb.mesh(points, [[side] for side in SIDES]), parent=name)))))
    return make


def motion(joints: int, keys: int) -> str:
    """A glTF of a tree of nodes that each turn."""
    angles = numpy.cumsum(numpy.random.default_rng(keys).normal(0, 0.03, (joints, keys, 1)), axis=1)
    turns: Array = numpy.dstack([numpy.sin(angles) * [0.6, 0, 0.8], numpy.cos(angles)])
    data = numpy.concatenate([numpy.arange(keys) / 30, turns.reshape(-1)]).astype("<f4").tobytes()
    nodes: list[dict[str, Any]] = [{"name": f"joint{i}", "translation": [0, 1, 0]} for i in range(joints)]
    for i in range(1, joints):
        nodes[(i - 1) // 3].setdefault("children", []).append(i)
    floats = {"bufferView": 0, "componentType": 5126, "count": keys}
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "buffers": [{"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{**floats, "type": "SCALAR", "min": [0], "max": [(keys - 1) / 30]},
                      *({**floats, "type": "VEC4", "byteOffset": keys * (4 + 16 * i)} for i in range(joints))],
        "animations": [{"samplers": [{"input": 0, "output": i + 1} for i in range(joints)], "channels": [
            {"sampler": i, "target": {"node": i, "path": "rotation"}} for i in range(joints)]}]})


def long_clip(folder: Path, keys: int) -> None:
    write(folder / "a.gltf", motion(20, keys // 20))


def wide_clip(folder: Path, joints: int) -> None:
    write(folder / "a.gltf", motion(joints, 10))


def models_with_clips(folder: Path, count: int) -> None:
    for number in range(count):
        for ending in (".gltf", "@run.gltf"):
            write(folder / f"hero{number}{ending}", motion(2, 3) + " " * number)


def sound(folder: Path, samples: int) -> None:
    with wave.open(str(folder / "a.wav"), "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        hiss = numpy.random.default_rng(samples).normal(0, 200, samples)
        file.writeframes((9000 * numpy.sin(numpy.arange(samples) / 17) + hiss).astype("<i2").tobytes())


def linked_files(folder: Path, references: int) -> None:
    """A hundred to a file."""
    for number in range(100):
        write(folder / f"props/wall_{number}.png", str(number))
    for number in range(references // 100):
        write(folder / f"{number}.xml", f'<level id="{number}">\n{"".join(map(ENTITY.format, range(100)))}</level>\n')


def small_files(folder: Path, count: int) -> None:
    write(folder / "builders.py", BUILDER)
    for path in map(path_of, range(count)):
        write(folder / path, noise(f"{count}{path}"))
