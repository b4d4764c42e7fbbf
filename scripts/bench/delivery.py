"""Times pull, push, diff, archives, previews and thumbnails, each beside a peer. See docs/measurements.md."""

import argparse
import contextlib
import os
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measure import note, require, run
from PIL import Image
from pull import free_port, rsync_daemon, running

GRAPH = '<Graph version="1"><File filename="*.bin" builder="copy"/><File filename="*.png" builder="texture"/></Graph>'
NGINX = """daemon off; master_process off; pid {home}/pid; events {{ }}
http {{ access_log off; client_body_temp_path {home}/body; proxy_temp_path {home}/body; fastcgi_temp_path {home}/body;
  uwsgi_temp_path {home}/body; scgi_temp_path {home}/body;
  server {{ listen 127.0.0.1:{port}; root {home}; dav_methods PUT; create_full_put_path on; client_max_body_size 0; }}
}}"""

# The rows are shell commands in the project. $A and $B are new paths in each round; `was` is the output folder before
# the last `change`, and the tag of that name.
SHELL = """set -eo pipefail; OUT=build/assets
get() { curl -fsS --noproxy '*' -H "Authorization: Bearer $TOKEN" "$@"; }
copy() { rsync --recursive --perms --times --modify-window=-1 --delete --exclude='.snax-*' "$@"; }
same() { diff -rq -x '.snax-*' $OUT "$1"; }
differ() { diff -rq -x '.snax-*' ../was $OUT || [ $? = 1 ]; }
edit() { case $EDITED in
    *.png) mogrify -fill "#$(printf %06x $RANDOM)" -draw 'rectangle 0,0 20,20' $EDITED;;
    *) n=$(($(stat -c%s $EDITED) / 3)); { head -c$n $EDITED; printf %08d $RANDOM; tail -c+$((n + 1)) $EDITED; } > ../new
       mv ../new $EDITED;;
    esac; git commit -qm Edit $EDITED; }
change() { copy $OUT/ ../was; snax tag was --force; edit; snax build --commit HEAD; }
"""


class Row(NamedTuple):
    work: str
    ours: str
    peer_name: str = ""
    peer: str = ""
    before: str = ":"
    check: str = ":"


FILE_ROWS = [
    Row("First pull", 'snax pull "$LINK" --out $A', "rsync", "copy $MODULE $B", check="same $A"),
    Row("Pull of an edit", 'snax pull "$LINK" --out ../pulled', "rsync", "copy $MODULE ../synced",
        'snax pull "$LINK" --out ../pulled; copy $MODULE ../synced; change', "same ../pulled"),
    Row("Its build, and `--follow`", 'trap "kill $(<$B)" EXIT; snax build --commit HEAD; head -1 $A', "rsync",
        "copy $MODULE ../synced", 'copy $MODULE ../synced; edit; mkfifo $A;'
        'snax pull "$LINK" --out ../pulled --follow --json 1<>$A 2>/dev/null & echo $! > $B; head -1 $A',
        "same ../pulled"),
    Row("First push, to a folder", "snax push $A", "rsync -z", "copy -z $OUT/ $B"),
    Row("First push, to nginx", "snax push $WEB/$ROUND", "rsync -z", "copy -z $MODULE $B"),
    Row("Push of an edit", "snax push $WEB/store", "rsync", "copy $MODULE ../synced",
        "snax push $WEB/store; copy $MODULE ../synced; change"),
    Row("First pull, from a folder", "snax pull ../store --out $A", "rsync", "copy $OUT/ $B", "snax push ../store",
        "same $A"),
    Row("First pull, from nginx", "snax pull $WEB/store --out $A", "rsync", "copy $MODULE $B", "snax push ../store",
        "same $A"),
    Row("`diff` of an edit", "snax diff was latest", "diff -r", "differ", "change"),
    Row("The same by HTTP", 'get "$API/diff?from=was&to=latest"', "diff -r", "differ", "change"),
    Row("`diff --patch`", "snax diff was latest --patch $A.zip", "diff -r, zip", "differ; zip -q $B.zip $EDITED",
        "change", "python3 -m zipfile -t $A.zip"),
    Row("Archive", "get $API/archive -o $A.zip", "zip -1", "zip -qr -1 $B.zip $OUT",
        check="python3 -m zipfile -t $A.zip"),
    Row("`--base`, of a commit", "snax build --dry-run --commit HEAD --base HEAD~", "diff -r", "differ",
        "change; edit"),
    Row("`--base`, of the disk", "snax build --dry-run --base HEAD~", "diff -r", "differ",
        "change; edit; snax build --dry-run"),
]
PICTURE_ROWS = [
    Row("Thumbnails", "for f in $(find art -type f); do echo \"url=$API/thumbnail?path=$f.dds&size=$((192 + $ROUND))\";"
        " done | get -Z --parallel-max 6 -K- | wc -c", "mogrify",
        "find art -type f | xargs -P$(nproc) -n2 mogrify -path $B -thumbnail 192x192", "mkdir $B"),
    Row("`--preview` of an edit", "snax build --dry-run --commit HEAD --base HEAD~ --preview $A", "compare",
        "compare $B.png $EDITED $B-difference.png || [ $? = 1 ]", "cp $EDITED $B.png; edit", "test -s $A/index.html"),
    Row("`--preview` of all", "snax build --dry-run --commit HEAD --base empty --preview $A", "mogrify",
        "find art -type f | head -100 | xargs -P$(nproc) -n2 mogrify -path $B -thumbnail 192x192",
        "snax build --commit HEAD; mkdir $B", "test -s $A/index.html"),
]
# Each is followed by ten times as many files, or as large ones: their number, and their size or side.
INPUTS = {"bin": (FILE_ROWS, [(2000, 2048), (20000, 2048), (2, 8 << 20), (2, 80 << 20)]),
          "png": (PICTURE_ROWS, [(10, 256), (100, 256), (10, 800)])}


def write_file(path: Path, number: int, size: int, text: bytes) -> None:
    """Every other one is text, and the rest do not compress."""
    chance = random.Random(number)
    if path.suffix == ".png":
        Image.frombytes("RGB", (size // 8, size // 8), chance.randbytes(size * size)).resize((size, size)).save(path)
        return
    with path.open("wb") as file:
        for left in range(size, 0, -4096):
            start, length = chance.randrange(len(text) - 4096), min(left, 4096)
            file.write(chance.randbytes(length) if number % 2 else text[start:start + length])


def shell(command: str, home: Path) -> float:
    began = time.perf_counter()
    run(["bash", "-c", SHELL + command], home / "game")
    return time.perf_counter() - began


@contextlib.contextmanager
def serving(home: Path, kind: str, count: int, size: int) -> Iterator[None]:
    """Makes and builds a project, which snaxd and rsync serve, while nginx takes pushes."""
    chance = random.Random(1)
    text = "".join(f"v {chance.random():.4f} {chance.random():.4f}\n" for _ in range(100000)).encode()
    for number in range(count):
        (path := home / f"game/art/{number // 100}/{number}.{kind}").parent.mkdir(parents=True, exist_ok=True)
        write_file(path, number, size, text)
    (home / "game/snax.xml").write_text(GRAPH)
    shell("git init -q; git config user.name Benchmark; git config user.email bench@example.invalid;"
          "git config gc.auto 0; git config core.compression 0; git config core.bigFileThreshold 1;"
          "git add snax.xml; git commit -qm Graph; git tag empty; git add art; git commit -qm Art;"
          "snax build --commit HEAD", home)
    web = free_port()
    (home / "nginx.conf").write_text(NGINX.format(home=home, port=web))
    with rsync_daemon(home, home / "game/build/assets") as module, \
            running("nginx", "-e", home / "errors", "-c", home / "nginx.conf"), \
            running("snaxd", "-C", home / "game", "--listen", "127.0.0.1:0") as daemon:
        link = re.search(r"(http://\S+)/\?token=(\S+)", daemon.stdout.readline() if daemon.stdout else "")
        require(link, "snaxd did not start")
        assert link
        os.environ.update(LINK=link[0], API=f"{link[1]}/api/v1", TOKEN=link[2], WEB=f"http://127.0.0.1:{web}",
                          MODULE=module, EDITED=f"art/0/0.{kind}")
        yield


def measure(row: Row, home: Path, rounds: int) -> str:
    """Nothing is removed meanwhile, as ext4 is slow to reuse what it has just freed."""
    ours, theirs = [], []
    for number in range(rounds):
        fresh = tempfile.mkdtemp(dir=home)
        os.environ.update(A=f"{fresh}/a", B=f"{fresh}/b", ROUND=str(len(os.listdir(home))))
        shell(row.before, home)
        ours.append(shell(row.ours, home))
        theirs.append(shell(row.peer, home))
        if number == 0:
            shell(row.check, home)
    mine = statistics.median(ours)
    note(f"{row.work}: {(cell := f'{mine * 1000:,.0f} ms, {statistics.median(theirs) / mine:.1f}×')}")
    return cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("--rows", default="", help="a pattern for the work")
    parser.add_argument("--input", nargs=3, metavar=("bin|png", "COUNT", "SIZE"), help="instead of the usual ones")
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    os.environ["PATH"] = f"{args.programs.resolve()}:{os.environ['PATH']}:/usr/sbin"
    for kind, (rows, inputs) in INPUTS.items():
        rows = [row for row in rows if re.search(args.rows, row.work)]
        if args.input:
            inputs = [(int(args.input[1]), int(args.input[2]))] if args.input[0] == kind else []
        if not rows or not inputs:
            continue
        columns = [["Work", "---", *(row.work for row in rows)], ["Peer", "---", *(row.peer_name for row in rows)]]
        for count, size in inputs:
            title = f"{count:,} of " + (f"{size}²" if kind == "png" else f"{size >> 10:,} KiB")
            note(title)
            with tempfile.TemporaryDirectory() as home, serving(Path(home), kind, count, size):
                columns.append([title, "---", *(measure(row, Path(home), args.rounds) for row in rows)])
        print(*(f"| {' | '.join(line)} |\n" for line in zip(*columns)), sep="", flush=True)


if __name__ == "__main__":
    main()
