"""The rows on jobs that convert, read other files and refer to them: cost must follow the jobs affected."""

import io
import random
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Snax, Times, print_row, print_slower, require, run
from PIL import Image
from synthetic import PER_FOLDER, Repository, files_below, folder_of, noise, path_of

ROOT = Path(__file__).resolve().parents[2]
MATERIALS = b"""<Graph version="1">
  <File filename="*.mat" builder="paste"/>
  <File filename="*.tex" builder="copy"/>
</Graph>"""
SLEEPERS = b"""<File filename="*.wait" builder="command">
  <Arg>sh</Arg><Arg>-c</Arg><Arg>read -r time &lt;"$0"; sleep "$time"; cp "$0" "$1"</Arg>
  <Arg>{in}</Arg><Arg>{out}/{in.name}</Arg>
</File>"""


def material(number: int, seed: str) -> bytes:
    """For tests/bench/paste.c: each reads its folder's include and refers to its texture; one in ten reads another."""
    folder = folder_of(number)
    common = "<art/common.inc\n" if number % 10 == 0 else ""
    return f"<{folder}/folder.inc\n>{folder}/folder.tex\n{common}".encode() + noise(seed, 900)


def materials(size: int) -> Iterator[tuple[str, bytes]]:
    yield from {"snax.xml": MATERIALS, "art/common.inc": b"common"}.items()
    for number in range(size):
        yield path_of(number, "mat"), material(number, str(number))
        for suffix in ("inc", "tex") if number % PER_FOLDER == 0 else ():
            yield f"{folder_of(number)}/folder.{suffix}", noise(f"{number} {suffix}", 100)


def side_input_rows(bench: Bench) -> None:
    plugin = bench.fresh("paste")
    run(["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT}/include", ROOT / "tests/bench/paste.c", "-o", plugin])
    one, common, full = {}, {}, {}
    for size in (bench.size // 10, bench.size):
        project = Repository(bench.work / f"materials-{size}", materials(size))
        snax = Snax(bench, project.root, "--plugin", plugin, "--commit", "main")
        one[size], common[size], full[size] = Times(), Times(), Times()
        with snax.daemon():
            full[size].take(snax.build())
            for turn in range(-2, 7 * bench.rounds):
                tip = project.git("rev-parse", "main")
                number = int(tip, 16) % size
                project.commit([(path_of(number, "mat"), material(number, tip))])
                (one[size] if turn >= 0 else Times()).take(snax.build())
                snax.expect(ran=1, changed=1)
            for _ in range(bench.rounds):
                text = project.git("rev-parse", "main").encode()
                project.commit([("art/common.inc", text)])
                common[size].take(snax.build())
                snax.expect(ran=size // 10, changed=size // 10)
        for number in range(0, size, 7):
            made = (snax.out / f"{path_of(number, 'mat')}.out").read_bytes()
            require((text in made) == (number % 10 == 0) and b"\nfolder.tex\n" in made, f"material {number} is wrong")
    small, large = one
    print_slower(f"One-file commit in {large:,} with side inputs and references, daemon", one[large],
                 f"in {small:,}", one[small])
    print_slower(f"A side input that {large // 10:,} of them read", common[large], "all of them", full[large])
    print_slower("The same", common[large], f"{small // 10:,} of {small:,}", common[small])


def pictures(count: int, branch: str) -> Iterator[tuple[str, bytes]]:
    dice = random.Random(branch)
    yield "snax.xml", b'<File filename="*.png" builder="texture"/>'
    for number in range(count):
        png = io.BytesIO()
        Image.frombytes("RGB", (8, 8), dice.randbytes(192)).resize((256, 256)).save(png, "PNG", compress_level=1)
        yield path_of(number, "png"), png.getvalue()


def branch_rows(bench: Bench) -> None:
    count = bench.size // 100
    project = Repository(bench.work / f"branches-{count}", pictures(count, "main"))
    if not project.git("branch", "--list", "topic"):
        project.commit(pictures(count, "topic"), "topic")
    snax, kept, copy = Snax(bench, project.root), {}, bench.fresh("copy")
    for branch in ("main", "topic"):
        run(snax.build("--commit", branch))
        kept[branch] = bench.fresh(branch)
        run(["cp", "-r", snax.out / "art", kept[branch]])
    run(["cp", "-r", kept["topic"], copy])

    afresh = Times()

    def switch() -> tuple[Times, Times]:
        ours, copying = Times(), Times()
        for branch in ("main", "topic") * 2 * bench.rounds:
            ours.take(snax.build("--commit", branch))
            snax.expect(ran=0, changed=count)
            copying.take(["cp", "-rT", kept[branch], copy])
            afresh.take(["cp", "-r", kept[branch], bench.fresh("copy")])
        for path in files_below(copy):
            require((snax.out / "art" / path).read_bytes() == (copy / path).read_bytes(), f"{path} is wrong")
        return ours, copying

    ours, copying = switch()
    print_slower(f"Back to a branch, {count:,} textures differing; no builder runs", ours,
                 "`cp -r` over them", copying, 2)
    print_slower("The same", ours, "`cp -r` to an empty folder", afresh)
    with snax.daemon():
        ours, copying = switch()
    print_slower("The same with a daemon", ours, "`cp -r` over them", copying, 2)


def schedule_row(bench: Bench) -> None:
    """One job is as long as the others on a core each, and last by name. Only starting it first keeps all busy."""
    short = 20 * (bench.jobs - 1)
    files = {f"art/{number:04}.wait": f"0.1\n{number}".encode() for number in range(short)}
    files |= {"art/long.wait": b"2\n" + noise("long", 100000), "snax.xml": SLEEPERS}
    project = Repository(bench.fresh("waits"), files.items())
    first, again = Times(), Times()
    for _ in range(bench.rounds):
        snax = Snax(bench, project.root, "--commit", "main")
        first.take(snax.build())
        again.take(snax.build("--full"))
        snax.expect(ran=short + 1, changed=0)
    print_row(f"{short} jobs of 0.1 s and one of 2 s: a first build, then `--full`", f"{first}, {again}",
              "longest first: 2 s; longest last: about 3 s", target="longest first",
              met=max(first.median, again.median) < 2.5)
