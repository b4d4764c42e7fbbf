"""Small files that claim to be huge or deep. Each must meet its parser's own refusal, within a small cap on memory."""

import functools
import json
import struct
import subprocess
import zipfile
import zlib
from io import BytesIO

import image_files
import maya_binary as mb
import maya_scenes as ma
import models
import numpy as np
from image_inputs import save
from project import SMALL_MEMORY

LARGEST, DEEP = 16384, 100_000
SMALL = np.zeros((8, 8, 3), "u1")


def patched(data, at, layout, *values):
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout):]


def png(side):
    data = patched(save(SMALL), 16, ">II", side, side)
    return patched(data, 29, ">I", zlib.crc32(data[12:29]))


def jpeg(side):
    data = save(SMALL, "JPEG")
    return patched(data, data.index(b"\xff\xc0") + 5, ">HH", side, side)


def psd(method, side):
    return patched(image_files.psd(SMALL, method=method), 14, ">II", side, side)


def ktx2(side):
    return b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 37, 1, side, side, 0, 0, 1, 1, 0) + bytes(32) + \
        struct.pack("<3Q", 104, 4 * side * side, 4 * side * side) + bytes(256)


IMAGES = {
    "png": png,
    "jpg": jpeg,
    "tga": lambda side: patched(save(SMALL, "TGA"), 12, "<HH", side, side),
    "rle.tga": lambda side: patched(save(SMALL, "TGA", rle=True), 12, "<HH", side, side),
    "bmp": lambda side: image_files.bmp((side, side), 24, SMALL),
    "rle.bmp": lambda side: image_files.bmp((side, side), 8, b"\xff\0\0\1", 1, bytes(1024)),
    "hdr": lambda side: b"#?RADIANCE\n\n-Y %d +X %d\n" % (side, side) + bytes(64),
    "dds": lambda side: patched(save(SMALL, "DDS"), 12, "<II", side, side),
    "ktx2": ktx2,
    **{f"{method}.psd": functools.partial(psd, method) for method in range(4)},
}


def collada(nodes, library=""):
    document = models.collada_document({"wood": (1, 0, 0)}, models.collada_box("box"), nodes)
    return document.replace("<library_visual_scenes", f"<library_nodes>{library}</library_nodes><library_visual_scenes")


def collada_instances(levels, copies):
    shown = "".join(f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * copies + "</node>"
                    for i in range(levels))
    return collada('<node><instance_node url="#n0"/></node>', f'{shown}<node id="n{levels}"/>')


def collada_spin(degrees):
    sources = models.collada_source("times", [(0,), (1,)], ["TIME"]) + \
        models.collada_source("angles", [(0,), (degrees,)], ["ANGLE"])
    return collada('<node id="top"><rotate sid="r">0 1 0 0</rotate></node>').replace("<library_nodes>", f"""
        <library_animations><animation>{sources}<sampler id="s"><input semantic="INPUT" source="#times"/>
        <input semantic="OUTPUT" source="#angles"/></sampler><channel source="#s" target="top/r.ANGLE"/></animation>
        </library_animations><library_nodes>""")


def collada_count(old):
    box = collada(models.collada_node("box", "box", 0))
    assert old in box
    return box.replace(old, old.split('count="')[0] + 'count="400000000"')


def gltf(**changes):
    return models.glb({**models.gltf_document(), "buffers": [{"byteLength": 168}], **changes}, models.gltf_buffer())


def gltf_of_zeros(use):
    """An accessor with no buffer stands for as many zeros as it says."""
    box = models.Gltf()
    box.document["buffers"] = [{"byteLength": 168}]
    box.document["accessors"].append({"componentType": 5126, "count": 60_000_000, "type": "VEC3"})
    box.document["accessors"].append({"componentType": 5126, "count": 60_000_000, "type": "SCALAR"})
    if use == "keys":
        box.document["animations"] = [{"samplers": [{"input": 3, "output": 2}],
                                       "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}]
    else:
        box.document["meshes"][0]["primitives"][0] = {"attributes": {"POSITION": 2}}
    return box.file([{"mesh": 0}])


def binary_fbx(depth=1, field=b""):
    """Records within records, the innermost with one field."""
    head, size = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400), 20
    end = len(head) + depth * size + len(field)
    records = struct.pack("<IIIB7s", end, 0, 0, 7, b"Objects") * (depth - 1)
    return head + records + struct.pack("<IIIB7s", end, bool(field), len(field), 7, b"Objects") + field + bytes(200)


def fbx_chain(depth):
    objects = "".join(f'Model: {1000 + i}, "Model::m", "Null" {{\nVersion: 232\n}}\n' for i in range(depth))
    links = "".join(f'C: "OO",{1000 + i},{i and 999 + i}\n' for i in range(depth))
    return models.fbx().replace("Objects:  {\n", "Objects:  {\n" + objects).replace(
        "Connections:  {\n", "Connections:  {\n" + links)


def zipped(files, claimed=None):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in files.items():
            writer.writestr(name, data)
    data = archive.getvalue()
    return patched(patched(data, 22, "<I", claimed), data.rindex(b"PK\1\2") + 24, "<I", claimed) if claimed else data


def nested_zip(levels):
    return zipped({"inner.zip": nested_zip(levels - 1)} if levels else {"a.dae": collada("")})


def zstd_zeros(head, mebibytes):
    def frame(data):
        return subprocess.run(["zstd", "-c"], input=data, check=True, capture_output=True).stdout

    return frame(head) + frame(bytes(1 << 20)) * mebibytes


def maya_instances(levels, copies):
    """Each level's group is under all of the copies in the level above."""
    parts = [ma.node("transform", "g0")]
    for level in range(levels):
        parts += [ma.node("transform", f"c{level}_{i}", f"g{level}") for i in range(copies)]
        parts.append(ma.node("transform", f"g{level + 1}", f"c{level}_0"))
        parts += [f'parent -s -nc -r -add "g{level + 1}" "c{level}_{i}";\n' for i in range(1, copies)]
    return parts


def maya_references(name, levels, copies):
    """The scene, and beside it the files that it refers to."""
    def scene(level):
        head = "".join(ma.reference(f"{name}{level + 1}.ma", f"r{i}") for i in range(copies * (level < levels)))
        return ma.scene(*(ma.node("transform", f"t{i}") for i in range(20)), head=head, views="")

    return scene(0), {f"{name}{level}.ma": scene(level) for level in range(1, levels + 1)}


def nested_mb(depth):
    groups = b"".join(b"FOR4" + struct.pack(">I", 12 * left - 8) + b"XFRM" for left in range(depth, 0, -1))
    start = mb.scene(width=4)
    return patched(start + groups, 4, ">I", len(start) + len(groups) - 8)


def cases():
    """By file name: its content, the failure's code, and words of its message."""
    for kind, make in IMAGES.items():
        yield f"past the limit.{kind}", make(LARGEST + 1), "too-large", "16384"
        yield f"at the limit with no pixels.{kind}", make(LARGEST), "damaged" if kind == "jpg" else "truncated", ""

    yield "deep nodes.dae", collada("<node>" * 1100 + "</node>" * 1100), "too-large", "deep"
    yield "deep tags.dae", collada("<node>" + "<a>" * DEEP + "</a>" * DEEP + "</node>"), "too-large", "deep"
    yield "deep instances.dae", collada_instances(1100, 1), "too-large", "1000 deep"
    yield "many instances.dae", collada_instances(9, 10), "too-large", "1000000 objects"
    yield "many turns.dae", collada_spin(1e12), "too-large", "10000 times"
    yield "many numbers.dae", collada_count('count="24"'), "damaged", ""
    yield "many faces.dae", collada_count('count="6"'), "damaged", ""
    entities = "".join(f'<!ENTITY e{i} "{f"&e{i + 1};" * 10}">' for i in range(9)) + '<!ENTITY e9 "x">'
    yield "entities.dae", f"<!DOCTYPE COLLADA [{entities}]><COLLADA>&e0;</COLLADA>", "built", ""

    yield "deep archives.zae", nested_zip(6), "too-large", "levels"
    yield "past the limit.zae", zipped({"a.dae": "a"}, 2 << 30), "too-large", "1 GiB"
    yield "false size.zae", zipped({"a.dae": "a"}, 1000 << 20), "damaged", "size"

    chain = [{"children": [i + 1]} for i in range(1100)] + [{}]
    yield "deep nodes.glb", gltf(nodes=chain), "too-large", "1000 deep"
    yield "deep arrays.gltf", json.dumps(models.gltf_document())[:-1] + ',"extras":' + "[" * DEEP + "]" * DEEP + "}", \
        "too-large", "deep"
    yield "many keys.glb", gltf_of_zeros("keys"), "too-large", "accessor"
    yield "many vertices.glb", gltf_of_zeros("vertices"), "too-large", "accessor"
    accessors = models.gltf_document()["accessors"]
    yield "false count.glb", gltf(accessors=[{**accessors[0], "count": 60_000_000}, accessors[1]]), "damaged", ""

    yield "deep records.fbx", binary_fbx(DEEP), "too-large", "64 deep"
    yield "deep braces.fbx", models.fbx() + "A: {\n" * DEEP + "}\n" * DEEP, "too-large", "64 deep"
    yield "deep nodes.fbx", fbx_chain(1100), "too-large", "1000 deep"
    array = b"d" + struct.pack("<III", 400_000_000, 1, 8) + zlib.compress(b"")
    yield "false count.fbx", binary_fbx(field=array), "damaged", "a record cannot be read"

    yield "past the limit.blend", zstd_zeros(b"BLENDER-v304", 2100), "too-large", "2 GiB"
    yield "zeros.blend", zstd_zeros(b"not one", 1000), "not-a-blend", ""

    chain = [ma.node("transform", f"t{i}", i and f"t{i - 1}") for i in range(300)]
    yield "deep parents.ma", ma.scene(*chain), "too-large", "200 deep"
    yield "many instances.ma", ma.scene(*maya_instances(9, 10)), "too-large", "1000000 objects"
    leaves = [ma.node("transform", f"leaf{i}", "g5") for i in range(20)]
    yield "many leaves.ma", ma.scene(*maya_instances(5, 10), *leaves), "too-large", "1000000 objects"
    yield "deep references.ma", maya_references("parts/deep", 40, 1), "too-large", "32 deep"
    yield "many references.ma", maya_references("parts/many", 9, 10), "too-large", "1000000 objects"
    yield "false count.ma", ma.scene(ma.square(), '\tsetAttr ".vt[400000000]" 0 0 0;\n'), "damaged", "'vt'"
    yield "deep groups.mb", nested_mb(DEEP), "needs-maya", ""
    huge = mb.value("MESH", "o", struct.pack(">I", 1_200_000_000) + bytes(64))
    yield "false count.mb", mb.scene(mb.node("XFRM", "a"), mb.node("DMSH", "b", huge, parent="a")), "damaged", ""

    yield "deep sidecar.txt", ("", {"deep sidecar.txt.snax": "<Params>" * DEEP}), "sidecar", "32"
    braces = f'<Params><Param name="a" value="b" filename="{"{a,b}" * 40}"/></Params>'
    yield "many choices.txt", ("", {"many choices.txt.snax": braces}), "sidecar", "choices"


def test_each_is_refused_by_its_parser_under_a_memory_cap(project):
    project.graph("""<File filename="*.{png,jpg,tga,bmp,hdr,dds,ktx2,psd}" builder="texture"/>
        <File filename="*.{dae,zae,glb,gltf,fbx,blend}" builder="model"/>
        <File filename="/*.{ma,mb}" builder="maya_to_collada"><Param name="reader" value="native"/></File>
        <File filename="*.txt" builder="copy"/>""")
    expected = {}
    for name, content, code, words in cases():
        content, others = content if isinstance(content, tuple) else (content, {})
        for path, data in {name: content, **others}.items():
            project.write(path, data)
        expected[name] = code, words
    result = project.build("--memory", SMALL_MEMORY, "-j1", status=1)
    failures = {failure["source"]: failure for failure in result["failures"]}
    found = {name: failures.get(name, {"code": "built", "message": ""}) for name in expected}
    assert [f"{name}: {found[name]['code']}: {found[name]['message']}" for name, (code, words) in expected.items()
            if found[name]["code"] != code or words not in found[name]["message"]] == []
