"""ninja and tup, set up to copy a synthetic project."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Bench, Command, Times, note, require, run
from synthetic import Copies


class Ninja:
    def __init__(self, bench: Bench, project: Copies, folder: Path) -> None:
        self.out = folder
        self.build: Command = ["ninja", "-C", folder, f"-j{bench.jobs}", "-f", ".ninja"]
        if not (folder / ".ninja").exists():
            folder.mkdir(exist_ok=True)
            top = os.path.relpath(project.root, folder)
            rules = "".join(f"build {path}: copy {top}/{path}\n" for path in project.paths())
            (folder / ".ninja").write_text(f"rule copy\n  command = cp $in $out\n{rules}")

    @classmethod
    def up_to_date(cls, bench: Bench, project: Copies) -> "Ninja":
        ninja = cls(bench, project, bench.work / f"ninja-{project.root.name}")
        if not (ninja.out / ".ninja_log").exists():
            note(f"building {project.root.name} with ninja, once")
        project.check_out()
        run(ninja.build)
        return ninja


@contextmanager
def tup_monitor(bench: Bench, project: Copies, full: Times) -> Iterator[Path | None]:
    """A work tree that tup has built, and is watching. None where tup cannot run: it needs FUSE."""
    folder = bench.fresh("tup")
    run(["git", "clone", "--quiet", "--shared", "--branch=main", project.root, folder])
    for directory in {path.rpartition("/")[0] for path in project.paths()}:
        (folder / directory / "Tupfile").write_text(": foreach *.bin |> cp %f %o |> %b.out\n")
    (folder / "Tupfile").write_text(": |> touch %o |> trial\n")
    trial = "command -v fusermount3 && tup init && tup trial"  # without it, tup leaves a dead mount behind
    if subprocess.run(trial, shell=True, cwd=folder, capture_output=True).returncode:
        yield None
        return
    full.take(["tup", f"-j{bench.jobs}"], folder=folder)
    with subprocess.Popen(["tup", "monitor", "--foreground"], cwd=folder, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as monitor:
        try:
            run(["tup", "flush"], folder)
            require(monitor.poll() is None, "tup's monitor stopped")
            yield folder
        finally:
            monitor.terminate()
