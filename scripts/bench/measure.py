"""Timing commands, and the table that they end up in."""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

Command = Sequence[str | Path]


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"bench: {complaint}")


def note(text: str) -> None:
    print(f"  {text}", file=sys.stderr, flush=True)


def run(command: Command, folder: Path | None = None, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True)
    require(done.returncode == 0, f"{command} failed:\n{(done.stderr or done.stdout).decode(errors='replace')[-2000:]}")
    return done.stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Times:
    seconds: list[float] = field(default_factory=list)
    processor: float = 0  # of all of them together
    syncs: ClassVar[bool] = True

    def take(self, *commands: Command, folder: Path | None = None) -> None:
        """From the start of the first process to the end of the last. What others left unwritten is synced first."""
        if self.syncs:
            os.sync()
        used, began = children_seconds(), time.perf_counter()
        for command in commands:
            run(command, folder)
        self.seconds.append(time.perf_counter() - began)
        self.processor += children_seconds() - used

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def busy_cores(self) -> float:
        return self.processor / sum(self.seconds)

    def __str__(self) -> str:
        scale, unit = (1000, "ms") if self.median < 1 else (1, "s")
        values = min(self.seconds), self.median, max(self.seconds)
        low, middle, high = (f"{float(f'{value * scale:.3g}'):g}" for value in values)
        return f"{middle} {unit}" + (f" ({low}–{high})" if len(self.seconds) > 1 else "")


def print_row(work: str, ours: object, peer: object = "", ratio: str = "", target: str = "", met: bool = True) -> None:
    print(f"| {work} | {ours} | {peer} | {ratio} | {target}{'' if met else ': **missed**'} |", flush=True)


def print_faster(work: str, ours: Times, peer_name: str, peer: Times, target: float = 0) -> None:
    ratio = peer.median / ours.median
    print_row(work, ours, f"{peer_name}: {peer}", f"{ratio:.3g}× as fast", f"{target:g}×" if target else "",
              ratio >= target)


def print_slower(work: str, ours: Times, peer_name: str, peer: Times, target: float = 0) -> None:
    ratio = ours.median / peer.median
    print_row(work, ours, f"{peer_name}: {peer}", f"{ratio:.3g}× the time", f"at most {target:g}×" if target else "",
              not target or ratio <= target)


@dataclass
class Bench:
    programs: Path
    work: Path  # kept from one run to the next: the projects, and what the peers built
    scratch: Path  # removed at the end
    jobs: int
    rounds: int  # of full builds; quick work gets seven times as many
    size: int  # of the usual project; the others are a tenth of it, and ten times it
    art: Path
    curves: dict[str, dict[int, float]] = field(default_factory=dict)  # seconds by work and project size
    made: int = 0

    def fresh(self, name: str) -> Path:
        self.made += 1
        return self.scratch / f"{name}-{self.made}"

    def plot(self, curve: str, size: int, times: Times) -> None:
        self.curves.setdefault(curve, {})[size] = times.median


class Snax:
    """A new state and output folder for a project."""

    def __init__(self, bench: Bench, project: Path, *flags: str | Path) -> None:
        self.bench, self.project, self.flags = bench, project, flags
        self.state, self.out = bench.fresh("state"), bench.fresh("out")
        self.address = ""  # of its daemon

    def command(self, *args: str | Path) -> Command:
        return [self.bench.programs / "snax", "-C", self.project, *args, "--state", self.state]

    def build(self, *flags: str | Path) -> Command:
        return self.command("build", "--out", self.out, f"-j{self.bench.jobs}", *self.flags, *flags)

    def last_run(self) -> Any:
        return json.loads(run(self.command("log", "-n1", "--json")))["runs"][0]

    def expect(self, ran: int, changed: int) -> None:
        last = self.last_run()
        found = last["jobs"]["ran"], last["outputs"]["added"] + last["outputs"]["changed"]
        require(found == (ran, changed), f"expected {ran} jobs and {changed} files, not {found}")

    @contextmanager
    def daemon(self) -> Iterator[int]:
        """Gives its process id."""
        command: Command = [self.bench.programs / "snaxd", "-C", self.project, "--state", self.state,
                            "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            greeting = process.stdout.readline().decode() if process.stdout else ""
            require("listening" in greeting, "snaxd did not start")
            self.address = re.findall(r"127\.0\.0\.1:\d+", greeting)[0]
            try:
                yield process.pid
            finally:
                process.terminate()
