"""An untimed trial, which finds the files that SNAX and the peers both convert, and the peers' quickest way."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

from art_checks import dds_format, psnr, top_mip
from art_peers import copy_command, model_command, ninja_build, preparations, texture_command
from measure import Bench, Snax, note, require

PICTURES = (".png", ".jpg", ".jpeg", ".tga", ".psd", ".psb", ".bmp", ".hdr")
MODELS = (".dae", ".zae", ".fbx", ".obj", ".gltf", ".glb", ".blend")
OTHERS = (".dds", ".ma", ".mb")
UNNAMEABLE = re.compile(r"[\n\\]|/\.")  # in ninja's file or a graph; or hidden, as SNAX's own state is
SAME_PICTURE = 48  # dB: one level everywhere, by which two decoders or colour engines may round apart


@dataclass
class Asset:
    path: str
    output: str  # the peer's
    command: str = ""  # the peer's
    kind: str = ""  # this and the rest are a picture's
    format: str = ""
    reading: Path | None = None  # its pixels as the peer reads them, uncompressed

    @property
    def suffix(self) -> str:
        return Path(self.path).suffix.lower()


def graph_for(bench: Bench, assets: list[Asset], formats: Callable[[str], str] = str) -> Path:
    """Builds these assets alone. Like the peers, it takes no images out of models to compress them."""
    nodes = []
    for asset in assets:
        glob = quoteattr("/" + re.sub(r"[][{}*?,]", r"[\g<0>]", asset.path))
        values = {"kind": asset.kind, "format": formats(asset.format)} if asset.kind else {}
        params = "".join(f'<Param name="{name}" value="{value}"/>' for name, value in values.items())
        builder = "model" if asset.suffix in MODELS else "texture"
        nodes.append(f'<File filename={glob} builder="{builder}">{params}</File>\n')
    graph = bench.fresh("graph")
    graph.write_text(f'<Graph version="1">\n{"".join(nodes)}</Graph>')
    return graph


def try_snax(bench: Bench, graph: Path) -> tuple[Path, set[str]]:
    """The output folder, and the sources that failed."""
    snax = Snax(bench, bench.art, "--graph", graph)
    report = json.loads(subprocess.run(snax.build("--json"), capture_output=True).stdout)
    require("error" not in report, f"the trial failed: {report.get('error')}")
    return snax.out, {problem["source"] for problem in report["failures"] + report["blocked"]}


def try_peers(bench: Bench, commands: dict[str, str]) -> dict[str, Path]:
    """The outputs that were made."""
    guarded = {output: f"({line}) || rm -f {output}" for output, line in commands.items()}
    folder, build = ninja_build(bench, guarded)
    subprocess.run(build, capture_output=True)
    return {output: folder / output for output in commands if (folder / output).exists()}


def choose_format(asset: Asset, built: Path) -> None:
    """As SNAX did, but Debian's nvcompress has no BC7: in its place both make BC1, or BC3 if there is alpha."""
    asset.format, flags = dds_format(built), built.read_bytes()[36]
    asset.kind = "color" if flags & 1 else "normal" if flags & 2 else "data"
    if asset.format == "bc7":
        asset.format = "bc1" if top_mip(built).getchannel("A").getextrema()[0] == 255 else "bc3"


def find_picture_commands(bench: Bench, pictures: list[Asset]) -> None:
    """Gives a command to each picture that the peers can read as SNAX does."""
    plain, _ = try_snax(bench, graph_for(bench, pictures, lambda _: "rgba8"))
    for preparation in preparations(bench):
        waiting = {asset.output: asset for asset in pictures if not asset.command}
        commands = {output: texture_command(bench.art / asset.path, output, preparation, "rgba8", "-nomips")
                    for output, asset in waiting.items()}
        for output, reading in try_peers(bench, commands).items():
            asset = waiting[output]
            if psnr(top_mip(reading), top_mip(plain / f"{asset.path}.dds"), 4) >= SAME_PICTURE:
                flags = ["-normal"] if asset.kind == "normal" else []
                asset.command = texture_command(bench.art / asset.path, output, preparation, asset.format, *flags)
                asset.reading = reading


def note_left_out(reason: str, assets: list[Asset]) -> None:
    if assets:
        counts = Counter(asset.suffix for asset in assets).most_common()
        note(f"left out, as {reason}: {', '.join(f'{count} {suffix}' for suffix, count in counts)}")


def common_assets(bench: Bench) -> list[Asset]:
    """The slowest first, which is the best order for ninja."""
    paths = [path for path in bench.art.rglob("*") if path.suffix.lower() in PICTURES + MODELS + OTHERS]
    paths = [path for path in paths if path.is_file() and not UNNAMEABLE.search(f"/{path.relative_to(bench.art)}")]
    paths.sort(key=lambda path: (path.suffix.lower() != ".blend", -path.stat().st_size, path))
    assets = [Asset(str(path.relative_to(bench.art)), f"{number}.{'glb' if path.suffix.lower() in MODELS else 'dds'}")
              for number, path in enumerate(paths)]

    built, failed = try_snax(bench, Path(__file__).resolve().parents[2] / "graphs/default.xml")
    note_left_out("SNAX does not build them here", [asset for asset in assets if asset.path in failed])
    assets = [asset for asset in assets if asset.path not in failed]
    for asset in assets:
        if asset.suffix in PICTURES:
            choose_format(asset, built / f"{asset.path}.dds")
        elif asset.suffix in MODELS:
            asset.command = model_command(bench.art / asset.path, asset.output)
        elif asset.suffix == ".dds":
            asset.command = copy_command(bench.art / asset.path, asset.output)
    find_picture_commands(bench, [asset for asset in assets if asset.format])
    made = try_peers(bench, {asset.output: asset.command for asset in assets if asset.command})
    note_left_out("the peers fail, or read another picture", [asset for asset in assets if asset.output not in made])
    return [asset for asset in assets if asset.output in made]
