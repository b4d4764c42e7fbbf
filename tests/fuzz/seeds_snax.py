"""Seeds for the files and messages of SNAX itself, and for the small formats of git and Make."""

import functools
import json
import re
import struct
import subprocess

import gltf_files
import level_files
import pulling
from project import ROOT, Project
from seeds_scenes import animated_gltf, saved_by_blender
from test_relink import FORMATS

DEFAULT_GRAPH = (ROOT / "graphs/default.xml").read_text()
GRAPH = """<?xml version="1.0" encoding="ISO-8859-1"?>
<Graph version="1" source="art" out="game\\data" exclude="wip/" roots="*.dae" xmlns="urn:snax">
<Target name="mobile" out="game/mobile"/>
<Script path="tools\\builders.py" python="python3" timeout="5"/><File filename="*.lvl" builder="level"/>
<File filename="*.{png,tga}" builder="texture" exclude="old/" output="{dir}/{stem}.{ext}" keep="true" version="é">
<Param name="max-size" value="1024" target="mobile" filename="props/**"/>
<Param name="kind" value="normal"/>
</File>
<File filename="*.svg" builder="command" timeout="1.5" max-jobs="2" group="folder">
<Arg>draw</Arg><Arg>{in}</Arg><Arg><![CDATA[{out}/{{a}}.png]]></Arg><Arg>{depfile}</Arg>
<Needs filename="*.css"/>
<Env name="LANG" value="C"/>
<Tool path="tools/draw"/>
<File filename="*.png" builder="atlas" group="all"/>
</File>
<File filename="*.dae" builder="model"><Param name="scale" value="0.5"/><Param name="shadow" value="yes"/></File>
<Output filename="*" builder="package" group="all"/>
<Budget filename="levels/**/*.scene" each="64M" reach="true" exclude="test/" target="mobile"/>
<Budget filename="*" each="4096" total="1.5GiB"/>
</Graph>
"""
SIDECAR = """<Params>
<Param name="max-size" value="256" target="mobile"/>
<!-- a comment -->
<Param name="kind" value="ui" filename="*.png"/>
</Params>
"""


COMPOSED = """<Graph><Include path="g/a.xml" exclude="wip/"><Param name="mips" value="no" target="mobile"/></Include>
<Include name="maya"/><File filename="*" otherwise="true" builder="copy" output="{target}/{source.stem}.{ext}"/>
</Graph>"""
INCLUDED = """<Graph exclude="old/"><Target name="mobile"/>
<Include name="default"/><Include path="../a.xml"/></Graph>"""
PER_TARGET = """<File filename="*.wav" builder="command" otherwise="true"><Arg target="mobile">./{target}.sh</Arg>
<Arg>cp</Arg><Arg>{out}/{target}</Arg><Env name="A" value="1"/><Env name="A" target="mobile"/></File>"""


def graph(_):
    yield COMPOSED, {"g/a.xml": INCLUDED, "a.xml": PER_TARGET, "a.wav": "<Params/>"}
    yield DEFAULT_GRAPH, {"a.png": '<Params><Param name="mips" value="false"/></Params>'}
    yield '<File filename="*" builder="copy"/>'
    for encoding in ("utf-8-sig", "latin-1", "utf-16", "utf-32-be"):
        yield GRAPH.encode(encoding), {"props/a.png": SIDECAR.replace("\n", "\r\n").encode(encoding)}


def glob(_):
    patterns = ["/props/**/é?[!a-c[:digit:]]*", "wip/", "a/**", "{a,{b,c}/}\\*[]x]", "**/*.PNG "]
    paths = "a.png\nprops/x/É1z_normal_2k.PNG\nwip/a/b\na/b/ui/c.tga"
    return [f"{pattern}\n{paths}" for pattern in patterns + re.findall('filename="(.*?)"', DEFAULT_GRAPH)]


def lfs(_):
    for host, end in (("git-lfs", "\n"), ("hawser", "\r\n")):
        yield end.join([f"version https://{host}.github.com/spec/v1", f"oid sha256:{'0123abcd' * 8}", "size 1234", ""])


def relink(_):
    for text in FORMATS.values():
        yield text.replace("¦", "")
    yield FORMATS["a.json"].replace("¦", "").encode("utf-16")
    yield '<?xml version="1.0" encoding="Shift_JIS"?><a b="表.png"/>'.encode("sjis")


def shaders(_):
    includes = {"water/b.glsl": '\ufeff#include "..\\c.glsl"\r\n', "c.glsl": '#include "b.glsl"'.encode("utf-16"),
                "include/d/e.glsl": "# include <c.glsl>\n#include <gone.glsl>\n"}
    yield '#version 450\n#include "b.glsl"\n#include <d/e.glsl>\nvoid main() {}\n', includes


def depfile(scratch):
    names = ["plain.h", "a b.h", "cost$.h", "#1.h", "c:d.h", "./up/../" + "long" * 20 + ".h"]
    project = Project(scratch / "depfile")
    for name in ["up/other.h", *names]:
        project.write(name, "")
    project.write("main.c", "".join(f'#include "{name}"\n' for name in names))
    rules = subprocess.run(["cc", "-M", "-MP", "main.c"], cwd=project.root, check=True, capture_output=True).stdout
    return [rules, b"# a comment\n" + rules.replace(b"\n", b"\r\n")]


@functools.cache
def built(scratch):
    """A project that has been built twice, with a shared cache. It has a warning, a failure and a removed file."""
    project = Project(scratch / "built")
    project.graph('<File filename="*.{glb,dae}" builder="model"><Param name="lods" value="2"/>'
                  '<File filename="*.png" builder="texture"/></File>'
                  '<File filename="*.txt" builder="copy" group="folder"/>')
    project.write("box.glb", animated_gltf())
    project.write("tube.glb", (saved_by_blender(scratch, "blender_rig") / "tube.glb").read_bytes())
    project.write("crate.dae", (ROOT / "examples/art/models/crate.dae").read_bytes())
    project.write("level.glb", level_files.marked().bytes())
    project.write("broken.dae", "<COLLADA>")
    project.write("notes/kept.txt", "kept")
    gone = project.write("gone é.txt", "gone")
    for _ in range(2):
        project.build("--cache", scratch / "shared", "--cache-write", status=1)
        gone.unlink(missing_ok=True)
    return project


@functools.cache
def built_compact(scratch):
    compact = Project(scratch / "compact")
    graph = (built(scratch).root / "snax.xml").read_text()
    compact.write("snax.xml", graph.replace("<Param ", '<Param name="precision" value="compact"/><Param '))
    for name in ("box.glb", "tube.glb", "crate.dae"):
        compact.write(name, (built(scratch).root / name).read_bytes())
    compact.build()
    return compact


def formats(scratch):
    return [data for project in (built(scratch), built_compact(scratch)) for path, data in project.outputs().items()
            if path.endswith((".scene", ".mesh", ".material", ".anim"))]


def draw(scratch):
    for project in (built(scratch), built_compact(scratch)):
        for folder in ("box.glb", "tube.glb", "crate.dae"):
            files = {path.split("/", 1)[1]: data for path, data in project.outputs().items() if path.startswith(folder)}
            yield from ((data, files if path.endswith(".scene") else {}) for path, data in files.items()
                        if path.endswith((".scene", ".mesh", ".material")))
    yield from (animated_gltf(), gltf_files.painted().bytes(), (built(scratch).root / "tube.glb").read_bytes())


def manifest(scratch):
    return [(built(scratch).out / ".snax-manifest").read_bytes()]


def record(scratch):
    built(scratch)
    for path in sorted((scratch / "shared/ac").rglob("*")):
        if path.is_file():
            unsealed = path.read_bytes()[:-32]
            yield unsealed
            # Its one record follows the version, two hashes and a length.
            yield re.sub(rb"(?s)\A.{65}[\x80-\xff]*.", b"", unsealed)


def frame(kind, *fields):
    """The kind and fields are as in lib/message.c. Numbers are below 128, and texts are shorter."""
    def put(field):
        if isinstance(field, str):
            return bytes([len(field) + 1]) + field.encode() + b"\0"
        return field if isinstance(field, bytes) else bytes([field])

    body = bytes([kind]) + b"".join(map(put, fields))
    return struct.pack("I", len(body)) + body


def messages(scratch):
    content = bytes(range(32)) + b"\7"
    frames = [
        frame(0, "0.1.0", 0, 0, "package", 1, "copy", "copies", "copy 1", 0, "{path}", 1, 1, 1, "n", 4, "a", "a|b",
              0, 0, "help", 1, "no-output"),
        frame(1, "copy", "a.py", 0, "/objects", "/scratch", "/bin", 1, "a", 1, 0, 64, "/game", "/state", 9, 0, 1, 0,
              1, 2, "LANG", "C", 1, "a", "a", "a", "a", content, "/a", "cp", "/bin/cp", content),
        frame(2, 0, 2, "*.png", 0, 1, 0, 64, 8, 1, 3, content, 5, 6),
        frame(3, content, 0, "/a.png", 2, "a.png", "b.png", 1, 2, content, content, 5, 6),
        frame(5, 64, 8, 0, 0),
        frame(6, list(record(scratch))[1]),
    ]
    yield from frames
    yield b"".join(frames)
    version = re.search('SNAX_VERSION "(.*)"', (ROOT / "lib/protocol.h").read_text())[1]
    root = "/no such folder/game"
    yield json.dumps({
        "version": version, "command": "build", "root": root, "out": f"{root}/../out", "graph": [47, 255],
        "plugins": [f"{root}/a.so"], "paths": [f"{root}/./a.png"], "target": "mobile", "commit": "main", "full": True,
        "jobs": 4, "memory": 1e9, "cache": f"{root}/cache", "shard": 1, "shards": 2, "env": ["PATH=/bin"], "hook": True,
        "allow_refs": ["refs/heads/*"]}, indent=0)


def script(_):
    def fields(*texts):
        return "".join(f"{text}\0" for text in texts).encode()

    def message(*texts, data=b""):
        return struct.pack("QQ", len(fields(*texts)), len(data)) + fields(*texts) + data

    declarations = fields("level", "a.py:3", "Levels.", "{name}.bin", 2, "scale", "real", 1.5, "", 0, 9, "help",
                          "kind", "choice", "a", "a|b", 0, 0, "", "bare", "a.py:9", "", "", 0)
    yield declarations
    yield message("emit", "declarations", data=declarations)
    yield message("refer", "a.bin", "source", "b.png", "", "", "", 0) + message("run_tool", "/bin/cp", 1, "cp", "A=b")


def pull(_):
    number, text, sha256 = pulling.number, pulling.text, bytes(range(32))
    yield pulling.pack(b"words " * 50000)
    yield (sha256 + number(70000)) * 2
    yield b"".join(text(path) + sha256 + number(7) + number(1) + text("b/c") for path in ("a", "a.b", "b/c"))
    yield text("snax snapshot") + number(1) + sha256 + bytes(5) + text("abc") + text("main") + b"\0\1" + text("a")
    yield b"\1\2" + sha256 + b"\1" + text("a") + b"\1\2\3\1" + text("a/b") + sha256 + number(7) + sha256 + b"\0"
    yield json.dumps({"schema": 1, "error": {"code": "usage", "message": 'a "b" \\ c'}})
    yield "<Error><Code>NoSuchKey</Code></Error>"


MAKERS = {maker.__name__: maker
          for maker in (graph, glob, lfs, relink, shaders, depfile, formats, draw, manifest, record, messages, script,
                        pull)}
