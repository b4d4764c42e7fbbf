"""Times `snax pull` against an rsync daemon, both over loopback. See docs/measurements.md."""

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import require

MIB = 1 << 20
GRAPH = '<Graph version="1"><File filename="**/*.bin" builder="copy"/></Graph>\n'
WORDS = [b"%d.%02d " % divmod(n * 7919 % 10000, 100) for n in range(512)]
RSYNC = ["rsync", "--recursive", "--perms", "--times", "--modify-window=-1", "--delete", "--exclude=.snax-manifest"]


@contextlib.contextmanager
def running(*command: object) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextlib.contextmanager
def rsync_daemon(scratch: Path, served: Path) -> Iterator[str]:
    """Gives the address of the folder."""
    port, config = free_port(), scratch / "rsyncd.conf"
    owner = "uid = 0\ngid = 0\n" if os.geteuid() == 0 else ""
    config.write_text(f"use chroot = no\nreverse lookup = no\n{owner}[assets]\npath = {served}\n")
    with running("rsync", "--daemon", "--no-detach", "--address=127.0.0.1", f"--port={port}", f"--config={config}",
                 "--log-file=/dev/null"):
        yield f"rsync://127.0.0.1:{port}/assets/"


def next_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    line = process.stdout.readline()
    require(bool(line), "a program ended early")
    return line


def timed(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


class Servers:
    """One project, whose output folder both daemons serve."""

    def __init__(self, stack: contextlib.ExitStack, programs: Path, folder: Path) -> None:
        self.snax, self.folder = programs / "snax", folder
        self.project = folder / "project"
        self.out = self.project / "build/assets"
        self.write("snax.xml", GRAPH.encode())
        self.daemon = stack.enter_context(running(programs / "snaxd", "-C", self.project, "--listen", "127.0.0.1:0"))
        self.link = [re.findall(r"http://\S+", next_line(self.daemon))[0] for _ in range(2)][1]
        self.module = stack.enter_context(rsync_daemon(folder, self.out))

    def write(self, path: str, data: bytes) -> None:
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_bytes(data)

    def build(self, *paths: str) -> None:
        subprocess.run([str(self.snax), "-C", str(self.project), "build", "--quiet", *paths], check=True)

    def pull_command(self, name: str) -> list[str]:
        return [str(self.snax), "pull", self.link, "--out", str(self.folder / name), "--quiet"]

    def pull(self, name: str) -> None:
        subprocess.run(self.pull_command(name), check=True)

    def rsync(self, name: str, *flags: str) -> str:
        return subprocess.check_output([*RSYNC, *flags, self.module, str(self.folder / name)], text=True)

    def check(self, *names: str) -> None:
        for name in names:
            same = subprocess.run(["diff", "-rq", "-x", ".snax-*", self.out, self.folder / name]).returncode == 0
            require(same, f"{name} differs from the output folder")

    def time_to_follow(self, follower: "subprocess.Popen[str]", path: str) -> float:
        """From when the file is in the output folder, and so rsync could start, until the follower's event."""
        address, _, token = self.link.partition("?token=")
        request = urllib.request.Request(f"{address}api/v1/events", headers={"Authorization": f"Bearer {token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as events, \
                subprocess.Popen([self.snax, "-C", self.project, "build", "--quiet", path]):
            require(b"event: published\n" in events, "the daemon published nothing")
            return timed(lambda: require(json.loads(next_line(follower))["changed"] == [path], "another file came"))


def compare(label: str, ours: list[float], theirs: list[float], target: float) -> None:
    mine, other = statistics.median(ours), statistics.median(theirs)
    print(f"{label:32} {mine:8.3f} s   rsync {other:7.3f} s   {other / mine:6.1f} times as fast; target {target:g}",
          flush=True)


def many_files(servers: Servers, count: int, runs: int, followers: int) -> None:
    """Up to 4 KiB each, 100 to a folder. Half are text, and half do not compress."""
    chance = random.Random(1)
    paths = [f"{n // 10000}/{n // 100}/{n}.bin" for n in range(count)]
    for n, path in enumerate(paths):
        size = chance.randrange(64, 4096)
        servers.write(path, chance.randbytes(size) if n % 2 else b"".join(chance.choices(WORDS, k=size // 6)))
    servers.build()
    times: dict[str, list[float]] = {name: [] for name in ("first", "rsync first", "one", "follow", "rsync one")}
    for run in range(runs):
        # Nothing is removed meanwhile, as ext4 is slow to reuse what it has just freed.
        os.sync()
        times["first"].append(timed(lambda: servers.pull(f"pulled{run}")))
        os.sync()
        times["rsync first"].append(timed(lambda: servers.rsync(f"synced{run}")))
    compare(f"First pull of {count:,} files", times["first"], times["rsync first"], 1)

    def change() -> str:
        path = chance.choice(paths[:1000])
        servers.write(path, chance.randbytes(2000))
        return path

    os.sync()
    with running(*servers.pull_command("followed"), "--follow", "--json") as follower:
        next_line(follower)
        os.sync()
        for _ in range(3 * runs):
            times["follow"].append(servers.time_to_follow(follower, change()))
            times["one"].append(timed(lambda: servers.pull("pulled0")))
            times["rsync one"].append(timed(lambda: servers.rsync("synced0")))
    servers.check("pulled0", "followed", "synced0")
    compare("One changed file", times["one"], times["rsync one"], 3)
    compare("One changed file, --follow", times["follow"], times["rsync one"], 20)

    def time_builds(after: Callable[[], object]) -> float:
        spans = []
        for _ in range(5 * runs):
            path = change()
            spans.append(timed(lambda: servers.build(path)))
            after()
        return statistics.median(spans)

    alone = time_builds(lambda: time.sleep(0.3))
    with contextlib.ExitStack() as stack:
        # They stand for other machines, so they get only the processor time that is left.
        crowd = [stack.enter_context(running("chrt", "--idle", 0, *servers.pull_command(f"follower{n}"), "--follow",
                                             *(f"0/{folder}" for folder in range(10)))) for n in range(followers)]
        list(map(next_line, crowd))
        os.sync()
        followed = time_builds(lambda: list(map(next_line, crowd)))
    print(f"A build of one file              {alone:8.3f} s   with {followers} followers {followed:.3f} s")


def one_large_file(servers: Servers, mib: int) -> None:
    def write(inserted: bytes) -> None:
        chance = random.Random(2)
        with open(servers.project / "package.bin", "wb") as file:
            for n in range(mib):
                file.write((inserted if n == mib // 3 else b"") + chance.randbytes(MIB))
        servers.build()

    for label, inserted in ((f"First pull of {mib} MiB", b""), ("8 bytes inserted", b"inserted")):
        write(inserted)
        os.sync()
        started = time.monotonic()
        done = subprocess.run(["/usr/bin/time", "-f%M", *servers.pull_command("pulled"), "--json"], check=True,
                              capture_output=True, text=True)
        seconds = time.monotonic() - started
        os.sync()
        started = time.monotonic()
        moved = re.findall(r"Total bytes \w+: (\d+)", servers.rsync("synced", "--stats", "--no-human-readable"))
        print(f"{label:32} {seconds:8.3f} s   rsync {time.monotonic() - started:7.3f} s   moved "
              f"{json.loads(done.stdout)['bytes'] / mib / MIB:.3%}, rsync {sum(map(int, moved)) / mib / MIB:.3%}; "
              f"peak {int(done.stderr) / 1024:.0f} MiB", flush=True)
    servers.check("pulled", "synced")
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{servers.daemon.pid}/status").read_text())[0]
    print(f"The daemon's peak was {int(peak) / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("work", type=Path, help="a folder for scratch files")
    parser.add_argument("--files", type=int, default=100000, help="at least 1,000; 0 leaves that part out")
    parser.add_argument("--mib", type=int, nargs="*", default=[64, 1024], help="the sizes of the large file")
    parser.add_argument("--followers", type=int, default=50)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=options.work)).resolve()
    try:
        with contextlib.ExitStack() as stack:
            if options.files:
                many_files(Servers(stack, options.programs.resolve(), folder / "many"), options.files, options.runs,
                           options.followers)
        for mib in options.mib:
            with contextlib.ExitStack() as stack:
                one_large_file(Servers(stack, options.programs.resolve(), folder / str(mib)), mib)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
