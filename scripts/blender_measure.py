"""Runs inside Blender, for compare_with_blender.py: imports models and writes what it finds, one JSON line for each.

blender -b --factory-startup -Y --python-exit-code 1 --python blender_measure.py -- RESULTS MODEL...
"""

import importlib
import json
import sys
from typing import Any

bpy: Any = importlib.import_module("bpy")
numpy: Any = importlib.import_module("numpy")
SAMPLES = 300  # points kept of each pose


def load(path: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    kind = path.rsplit(".", 1)[-1].lower()
    if kind == "dae":
        bpy.ops.wm.collada_import(filepath=path, keep_bind_info=True)
    elif kind == "fbx":
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    elif kind == "obj":
        bpy.ops.wm.obj_import(filepath=path)
    else:
        numpy.bool = bool  # Blender 3.4's importer predates its removal
        bpy.ops.import_scene.gltf(filepath=path)


def measure() -> dict[str, Any]:
    """The evaluated scene's triangles, bounds and some of its vertices, turned to Y up."""
    graph = bpy.context.evaluated_depsgraph_get()
    triangles, points = 0, []
    for instance in graph.object_instances:
        if instance.object.type == "MESH":
            mesh = instance.object.data
            triangles += len(mesh.loops) - 2 * len(mesh.polygons)
            for index in sorted({loop.vertex_index for loop in mesh.loops}):
                x, y, z = instance.matrix_world @ mesh.vertices[index].co
                points.append((x, z, -y))
    axes = list(zip(*points))
    return {"triangles": triangles, "bounds": [*map(min, axes), *map(max, axes)] or [0] * 6,
            "points": points[::len(points) // SAMPLES + 1]}


def find_clips(path: str) -> dict[str, list[tuple[Any, Any]]]:
    """Each clip's actions, with what they animate. Each importer has its own way of saying which belong together."""
    clips: dict[str, list[tuple[Any, Any]]] = {}
    owners = [owner for owner in (*bpy.data.objects, *bpy.data.shape_keys) if owner.animation_data]
    for owner in owners:
        data = owner.animation_data
        if path.lower().endswith(".fbx"):
            for action in bpy.data.actions:
                if action.name.startswith(f"{owner.name}|") and action.fcurves:
                    take = action.name[len(owner.name) + 1:]
                    clips.setdefault(take, []).append((owner, action))
        elif data.nla_tracks:
            for track in data.nla_tracks:
                clips.setdefault(track.name, []).append((owner, track.strips[0].action))
        elif data.action and data.action.fcurves:
            clips.setdefault("default", []).append((owner, data.action))
    for owner in owners:
        owner.animation_data.action = None
        owner.animation_data.use_nla = False
    return clips


def save_state() -> list[tuple[Any, str, Any]]:
    """All that a clip can change, so that one clip leaves nothing behind for the next."""
    bones = [bone for thing in bpy.data.objects if thing.pose for bone in thing.pose.bones]
    state = [(thing, "matrix_basis", thing.matrix_basis.copy()) for thing in (*bpy.data.objects, *bones)]
    return state + [(key, "value", key.value) for keys in bpy.data.shape_keys for key in keys.key_blocks]


def measure_clip(actions: list[tuple[Any, Any]]) -> dict[str, Any]:
    frames = [key.co.x for _, action in actions for curve in action.fcurves for key in curve.keyframe_points]
    first, last, scene, state = min(frames), max(frames), bpy.context.scene, save_state()
    for owner, action in actions:
        owner.animation_data.action = action
    whole, part = divmod((first + last) / 2, 1)
    scene.frame_set(int(whole), subframe=part)
    result = {**measure(), "seconds": (last - first) * scene.render.fps_base / scene.render.fps}
    for owner, _ in actions:
        owner.animation_data.action = None
    for thing, name, value in state:
        setattr(thing, name, value)
    return result


def describe(path: str) -> dict[str, Any]:
    load(path)
    clips = {name: measure_clip(actions) for name, actions in find_clips(path).items()}
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    return {**measure(), "clips": clips}


def main() -> None:
    results, *paths = sys.argv[sys.argv.index("--") + 1:]
    for path in paths:
        try:
            found = describe(path)
        except RuntimeError as error:
            found = {"error": str(error).strip().splitlines()[-1]}
        with open(results, "a") as file:
            print(json.dumps(found), file=file)


if __name__ == "__main__":
    main()
