"""The rows on real art: a full build, against ninja driving the usual converters."""

import json
import math
import shutil
import statistics
from collections import Counter
from pathlib import Path

from art_checks import CHANNELS, dds_format, glb_triangles, has_all_mips, psnr, top_mip
from art_peers import MAGICK, TOOLS, ninja_build
from art_trial import MODELS, Asset, common_assets, graph_for
from measure import Bench, Snax, Times, note, print_faster, print_row, require, run

TARGET = 5


def time_snax(bench: Bench, times: Times, assets: list[Asset], graph: Path) -> Path:
    snax = Snax(bench, bench.art, "--graph", graph)
    times.take(snax.build())
    require(snax.last_run()["jobs"]["ran"] == len(assets), "SNAX did not run one job for each file")
    return snax.out


def time_peers(bench: Bench, times: Times, assets: list[Asset]) -> Path:
    folder, build = ninja_build(bench, {asset.output: asset.command for asset in assets})
    times.take(build)
    return folder


def race(bench: Bench, work: str, assets: list[Asset]) -> tuple[Path, Path]:
    """The two output folders of the last round."""
    ours, theirs, graph = Times(), Times(), graph_for(bench, assets)
    for _ in range(bench.rounds):
        folders = time_snax(bench, ours, assets, graph), time_peers(bench, theirs, assets)
    print_faster(f"Full build of {len(assets)} files of real art, {work}", ours, "ninja and converters", theirs, TARGET)
    return folders


def bc7_row(bench: Bench, assets: list[Asset]) -> None:
    times, graph = Times(), graph_for(bench, assets, lambda name: "bc7" if name in ("bc1", "bc3") else name)
    for _ in range(bench.rounds):
        time_snax(bench, times, assets, graph)
    print_row("The same with BC7, SNAX's default, for BC1 and BC3", times, "nvcompress has no BC7")


def picture_row(assets: list[Asset], ours: Path, theirs: Path) -> None:
    scores = {}
    for asset in assets:
        files = ours / f"{asset.path}.dds", theirs / asset.output
        if asset.suffix == ".dds":
            require(files[0].read_bytes() == files[1].read_bytes(), f"{asset.path} was not passed on")
        if not asset.reading:
            continue
        require(all(dds_format(file) == asset.format for file in files), f"{asset.path} is not {asset.format} twice")
        require(all(map(has_all_mips, files)), f"{asset.path} lacks mips")
        if asset.format != "rgba8":
            source = top_mip(asset.reading)
            scores[asset.path] = [psnr(source, top_mip(file), CHANNELS[asset.format]) for file in files]
    gains = {path: 0 if our == their else our - their for path, (our, their) in scores.items()}
    for path in (path for path, gain in gains.items() if gain < 0):
        note(f"{path}: {scores[path][0]:.2f} dB, against {scores[path][1]:.2f}")
    lossy = [pair for pair in scores.values() if max(pair) < math.inf]
    if lossy:
        our, their = (statistics.mean(side) for side in zip(*lossy))
        worst = min(gains.values())
        print_row(f"Mean PSNR of its {len(lossy)} textures that lose anything", f"{our:.2f} dB",
                  f"nvcompress: {their:.2f} dB", f"{worst:+.2f} dB on SNAX's worst file", "no lower", worst >= 0)


def model_row(bench: Bench, assets: list[Asset], ours: Path, theirs: Path) -> None:
    counts = {}
    for asset in (asset for asset in assets if asset.suffix in MODELS):
        scenes = [run([bench.programs / "snax", "inspect", "--json", scene])
                  for scene in (ours / asset.path).glob("*.scene")]
        require(scenes, f"{asset.path} has no scene")
        triangles = sum(json.loads(scene)["triangles"] for scene in scenes)
        counts[asset.path] = triangles, glb_triangles(theirs / asset.output)
    apart = {path: pair for path, pair in counts.items() if pair[0] != pair[1]}
    for path, (our, their) in apart.items():
        note(f"{path}: {our} triangles, against {their}")
    require(4 * len(apart) <= len(counts), "the two sides did not build the same models")
    if counts:
        our, their = (sum(side) for side in zip(*counts.values()))
        print_row(f"Triangles in its {len(counts)} models", f"{our:,}", f"assimp and Blender: {their:,}",
                  f"the same in {len(counts) - len(apart)}")


def art_rows(bench: Bench) -> None:
    missing = [tool for tool in TOOLS if not shutil.which(tool)]
    if missing or not bench.art.is_dir():
        note(f"skipping real art: {'no ' + ', '.join(missing) if missing else 'give a folder of it with --art'}")
        return
    bench.art = bench.art.resolve()
    assets = common_assets(bench)
    if not assets:
        note(f"skipping real art: {bench.art} has nothing that both sides convert")
        return
    kinds = Counter(asset.format or asset.suffix for asset in assets).most_common()
    note(f"both convert {', '.join(f'{count} {kind}' for kind, count in kinds)}; "
         f"{sum(asset.command.startswith(MAGICK) for asset in assets)} pictures need ImageMagick")

    others = [asset for asset in assets if asset.suffix != ".blend"]
    if len(others) < len(assets):
        folders = race(bench, f"with {len(assets) - len(others)} `.blend`", assets)
    if others:
        without = race(bench, "without `.blend`", others)
        folders = without if others == assets else folders
        bc7_row(bench, others)
    picture_row(assets, *folders)
    model_row(bench, assets, *folders)
