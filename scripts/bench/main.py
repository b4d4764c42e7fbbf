"""Times SNAX and its peers in turn, checks what they build, and prints a table. See docs/measurements.md."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import art
import chart
import edits
import growth
import reach
import relink
import scale
import scripted
import tracing
from measure import Bench, Times, note

ROWS: dict[str, Callable[[Bench], None]] = {
    "commit": scale.commit_rows,
    "idle": scale.idle_row,
    "full": scale.full_rows,
    "command": scale.command_row,
    "needs": scale.needs_row,
    "tracing": tracing.tracing_rows,
    "python": scripted.python_rows,
    "art": art.art_rows,
    "branch": reach.branch_rows,
    "move": edits.move_rows,
    "namesakes": edits.namesake_rows,
    "graph-edit": edits.graph_edit_row,
    "paint": edits.paint_rows,
    "package": edits.package_rows,
    "side-inputs": reach.side_input_rows,
    "relink": relink.relink_rows,
    "growth": growth.growth_rows,
    "schedule": reach.schedule_row,
    "tup": scale.tup_rows,
    "bazel": scale.bazel_rows,
    "million": scale.million_rows,
    "flat": scale.flat_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds snax")
    parser.add_argument("work", type=Path, help="a folder for the projects, which later runs use again")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--size", type=int, default=100000, help="files in the usual project")
    parser.add_argument("--rounds", type=int, default=3, help="of each full build; quick work gets seven times as many")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--art", type=Path, default=Path(os.environ.get("SNAX_ART", "art")),
                        help="a folder of real art")
    parser.add_argument("--no-sync", action="store_true", help="do not flush the disk before each timing")
    options = parser.parse_args()
    Times.syncs = not options.no_sync
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.programs.resolve(), work, work, options.jobs, options.rounds, options.size, options.art)
    print("| Work | SNAX: median (range) | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        bench.scratch = Path(scratch)
        for name in options.rows:
            ROWS[name](bench)
        if bench.curves:
            (work / "speed.svg").write_text(chart.draw(bench.curves))
            note(f"the chart is {work / 'speed.svg'}")


if __name__ == "__main__":
    main()
