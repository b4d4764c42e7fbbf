"""How the time of each reader, encoder and kind of job grows: full builds at three sizes, by command and by HTTP."""

import http.client
import json
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import growth_inputs as inputs
from art_peers import ASSIMP_STEPS, MAGICK
from growth_inputs import Maker, converted, picture, surface
from measure import Bench, Snax, Times, print_row, require
from model_files import FORMATS
from synthetic import files_below

STEPS = (100, 10, 1)  # what the largest size is divided by
ENDS = ("ok", "failed", "cancelled")
WORST_GROWTH = 15  # for ten times the size


@dataclass
class Case:
    title: str
    unit: str
    size: int  # the largest
    make: Maker
    graph: str
    peer: str = ""  # a shell command, in the sources' folder, which may write to names that start with $0


def node(builder: str, glob: str = "in/*", more: str = "", **params: object) -> str:
    settings = "".join(f'<Param name="{name.replace("_", "-")}" value="{value}"/>' for name, value in params.items())
    return f'<File filename="{glob}" builder="{builder}" {more}>{settings}</File>'


def image_reader(title: str, name: str, *flags: str) -> Case:
    make = converted(picture, name, "oiiotool", "{0}", *flags, "-o", "{1}") if name != "a.psd" else converted(
        picture, name, MAGICK, "{0}", "-compress", "RLE", "{1}")
    return Case(title, "pixels", 4_000_000, make, node("texture", format="rgba8", mips="false"),
                "oiiotool * -d uint8 --compression none -o $0.tif")


def encoder(title: str, pixels: int, peer: str = "", container: str = "ktx2", **params: str) -> Case:
    return Case(title, "pixels", pixels, picture, node("texture", container=container, **params), peer)


def by_blender(make: Maker, extension: str) -> Maker:
    return converted(make, f"b.{extension}", "blender", "-b", "--factory-startup", "--python-exit-code", "1",
                     "--python-expr", inputs.THROUGH_BLENDER, "--", "{0}", "{1}")


GLB, ASSIMP, GLTFPACK = node("model_to_glb"), f"assimp export * $0.glb -fglb2 {ASSIMP_STEPS}", "gltfpack -i * -o $0.glb"
MESHOPT = node("model_to_glb", compress="meshopt")
EXPORTS = {"binary FBX": "fbx", "COLLADA": "dae"}
CASES = [
    image_reader("PNG", "a.png"), image_reader("JPEG", "a.jpg"), image_reader("TGA, RLE", "b.tga"),
    image_reader("BMP", "a.bmp"), image_reader("PSD", "a.psd"), image_reader("WebP", "a.webp"),
    image_reader("TIFF, LZW", "a.tif", "--compression", "lzw"), image_reader("OpenEXR", "a.exr"),
    image_reader("Radiance HDR", "a.hdr"),
    *(encoder(f"To {name.upper()}", 4_000_000, f"nvcompress -fast -nocuda -{name} * $0.dds", format=name)
      for name in ("bc1", "bc3", "bc4", "bc5")),
    encoder("To BC6H", 4_000_000, format="bc6h"), encoder("To BC7", 4_000_000, format="bc7"),
    encoder("To ASTC 6×6", 400_000, "astcenc -cs * $0.astc 6x6 -medium", format="astc-6x6", mips="false"),
    encoder("To UASTC", 2_000_000, format="uastc"),
    encoder("To PNG", 2_000_000, "oiiotool * -o $0.png", container="png"),
    encoder("To JPEG", 4_000_000, "oiiotool * -o $0.jpg", container="jpg"),
    encoder("To WebP", 2_000_000, "oiiotool * --compression webp:90 -o $0.webp", container="webp"),
    Case("Atlas", "sprites", 5000, inputs.sprites, node("atlas", more='group="all"')),
    *(Case(kind, "triangles", 200_000, surface(kind), GLB, GLTFPACK if kind in ("OBJ", "GLB") else ASSIMP)
      for kind in FORMATS),
    Case(".blend", "triangles", 200_000, by_blender(surface("OBJ"), "blend"), GLB),
    Case("OBJ", "objects", 5000, inputs.boxes, GLB, GLTFPACK),
    Case("GLB", "objects", 5000, converted(inputs.boxes, "a.glb", "assimp", "export", "{0}", "{1}"), GLB,
         GLTFPACK),
    *(Case(title, "objects", 2000, by_blender(inputs.boxes, to), GLB, ASSIMP) for title, to in EXPORTS.items()),
    Case(".blend", "objects", 2000, by_blender(inputs.boxes, "blend"), GLB),
    *(Case(f"Maya .{kind}", "objects", 5000, inputs.maya_boxes(kind), node("maya_to_collada"))
      for kind in ("ma", "mb")),
    Case("glTF", "keys", 400_000, inputs.long_clip, GLB, GLTFPACK),
    *(Case(title, "keys", 40_000, by_blender(inputs.long_clip, to), GLB, "assimp info *")
      for title, to in EXPORTS.items()),
    Case("glTF", "moving nodes", 10_000, inputs.wide_clip, GLB, GLTFPACK),
    Case("To meshopt", "triangles", 200_000, surface("GLB"), MESHOPT, f"{GLTFPACK} -cc"),
    Case("To meshopt", "keys", 400_000, inputs.long_clip, MESHOPT, f"{GLTFPACK} -cc"),
    Case("To 3 levels of detail", "triangles", 200_000, surface("GLB"), node("model", lods=3), f"{GLTFPACK} -si 0.125"),
    Case("To compact meshes and shadows", "triangles", 200_000, surface("GLB"),
         node("model", precision="compact", shadow="true")),
    Case("To `.mesh` files", "objects", 5000, inputs.boxes, node("model")),
    Case("`clips-from`", "models", 1000, inputs.models_with_clips,
         node("model", more='exclude="*@*"', clips_from="{stem}@*.gltf")),
    Case("WAV, `plain`", "samples", 20_000_000, inputs.sound, node("sound", plain="true"), "cp * $0"),
    Case("FLAC", "samples", 10_000_000, converted(inputs.sound, "a.flac", "flac", "{0}", "-o", "{1}"), node("sound"),
         "flac -t *"),
    Case("Ogg", "samples", 4_000_000, converted(inputs.sound, "a.ogg", "oggenc", "{0}", "-o", "{1}"), node("sound"),
         "ogginfo *"),
    Case("`relink`", "references", 100_000, inputs.linked_files,
         node("relink", "*.xml") + node("copy", "*.png", 'output="{dir}/{name}.dds"'),
         r"sed 's/\.png/.png.dds/' *.xml >$0"),
    Case("`Script`", "jobs", 2000, inputs.small_files,
         '<Script path="in/builders.py" python="/usr/bin/python3"/>' + node("reverse", "*.bin")),
    Case("`command`, traced", "jobs", 500, inputs.small_files,
         '<File filename="*.bin" builder="command"><Arg>cp</Arg><Arg>{in}</Arg><Arg>{out}</Arg></File>',
         "mkdir $0 && find . -name '*.bin' >$0.list && xargs -a $0.list -P$(nproc) -n1 cp -t $0"),
]


def sources_of(bench: Bench, case: Case, size: int) -> Path:
    """Made only if an earlier run has not."""
    folder = bench.work / "growth" / re.sub(r"\W+", "-", f"{size} {case.unit} {case.title}")
    if not folder.exists():
        (draft := bench.fresh("draft")).mkdir()
        case.make(draft, size)
        folder.parent.mkdir(exist_ok=True)
        draft.rename(folder)
    return folder


def set_up(root: Path, sources: Path, graph: str) -> None:
    shutil.rmtree(root / "in", ignore_errors=True)
    shutil.copytree(sources, root / "in")
    (root / "snax.xml").write_text(f'<Graph version="1">{graph}</Graph>')


def build_by_http(snax: Snax) -> tuple[Times, Any]:
    """From the request until the daemon says that the run is over."""
    def ask(method: str, route: str, body: str | None = None) -> Any:
        connection.request(method, f"/api/v1/{route}", body, {"Authorization": f"Bearer {token}"})
        return json.load(connection.getresponse())

    connection, token = http.client.HTTPConnection(snax.address), (snax.state / "token").read_text().strip()
    began = time.perf_counter()
    number = ask("POST", "builds", "{}")["run"]
    while (last := ask("GET", "builds?limit=1")["runs"][0])["run"] != number or last["status"] not in ENDS:
        time.sleep(max(0.001, (time.perf_counter() - began) / 30))
    return Times([time.perf_counter() - began]), last


def time_case(bench: Bench, case: Case) -> None:
    largest = case.size * max(1, bench.size // 100_000)
    (root := bench.fresh("project")).mkdir()
    (root / "snax.xml").write_text('<Graph version="1"/>')
    by_command, by_http, peer = [Times() for _ in STEPS], [], Times()
    served = Snax(bench, root)
    with served.daemon():
        for step, times in zip(STEPS, by_command):
            set_up(root, sources_of(bench, case, largest // step), case.graph)
            alone = Snax(bench, root)
            times.take(alone.build())
            taken, last = build_by_http(served)
            by_http.append(taken)
            require(last["status"] == "ok" and last["jobs"]["ran"], f"{case.title} was not built: {last}")
            require(all((Path(last["out"]) / path).read_bytes() == (alone.out / path).read_bytes()
                        for path in files_below(alone.out)), f"{case.title} differs by HTTP")
    if case.peer:
        peer.take(["sh", "-c", case.peer, bench.fresh("peer")], folder=root / "in")
    growth = by_http[-1].median / by_http[-2].median
    print_row(f"{case.title}: {largest:,} {case.unit}",
              "; by HTTP ".join(", ".join(map(str, each)) for each in (by_command, by_http)),
              case.peer and f"{case.peer.split('&& ')[-1].split()[0]}: {peer}", f"{growth:.1f}× for 10×",
              "linear", growth < WORST_GROWTH)


def growth_rows(bench: Bench) -> None:
    for case in CASES:
        time_case(bench, case)
