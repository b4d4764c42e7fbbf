"""Shows that the random histories bite: plants one bug at a time in a copy of the engine, and runs them on it."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
HISTORIES = ["tests/stories/test_histories.py", "tests/stories/test_reference_histories.py"]


class Bug(NamedTuple):
    name: str
    file: str  # below snaxd/
    right: str
    wrong: str = ";"


BUGS = [
    Bug("side inputs are not followed", "engine/dirty/baseline.c",
        "snax_mark_readers(&run->store, SNAX_READ_FILE, path, SNAX_DIRTY); if (came_or_went)", "if (came_or_went)"),
    Bug("a file that was missing is not followed", "engine/dirty/baseline.c",
        "if (came_or_went) snax_mark_readers(&run->store, SNAX_READ_EXISTS, path, SNAX_DIRTY);"),
    Bug("a file is the same on disk as in any commit", "engine/dirty/baseline.c",
        "snax_hash_equal(&was.hash, &now.hash);", "true;"),
    Bug("listings are not followed", "engine/dirty/listings.c", "snax_map_add(&run->dirty->changed, pattern);"),
    Bug("the deepest namesake is taken", "engine/inputs/nearest.c", "size_t depth = snax_path_depth(paths->items[i]);",
        "size_t depth = 99 - snax_path_depth(paths->items[i]);"),
    Bug("searches by stem are not followed", "engine/dirty/listings.c",
        "snax_mark_readers(&run->store, SNAX_READ_NAMESAKES, stem, SNAX_DIRTY);"),
    Bug("a sidecar does not reach those who refer to its source", "engine/dirty/baseline.c",
        "snax_mark_readers(&run->store, SNAX_READ_PRODUCT, owner, SNAX_DIRTY);"),
    Bug("a graph edit leaves groups alone", "engine/dirty/graph.c",
        "snax_mark_kind(store, SNAX_UNIT_GROUP, SNAX_DIRTY_LATER);"),
    Bug("a graph edit does not reach those who refer to its sources", "engine/dirty/graph.c",
        "snax_mark_readers(&run->store, SNAX_READ_PRODUCT, path, SNAX_DIRTY_LATER);"),
    Bug("a limited run forgets what it saw beyond its paths", "engine/inputs/sources.c",
        "if (!listing || !listing->scanned)", "if (false)"),
    Bug("tools are not followed", "engine/dirty/dirty.c",
        "snax_mark_readers(&run->store, fact->kind, fact->name, SNAX_DIRTY_LATER);"),
    Bug("parameters are not in the key", "engine/jobs/key.c",
        "snax_put_hash(&part, &job->row.code);", "part.len = 0; snax_put_hash(&part, &job->row.code);"),
    Bug("a shared record's reads are not tested", "engine/jobs/lookup.c",
        "job->at < job->record.reads.count;", "!job->asked_shared && job->at < job->record.reads.count;"),
    Bug("a cached file is published unchecked", "engine/finish/publish.c",
        "rc < 0 || !snax_hash_equal(&copied.hash, &step->file.content.hash)", "rc < 0"),
    Bug("a group does not notice a member leaving", "engine/dirty/dirty.c",
        "edges); snax_mark_groups_of(&run->store, unit->id, SNAX_DIRTY);", "edges);"),
    Bug("what roots no longer reach stays", "engine/dirty/roots.c",
        "if (!snax_map_get(&kept, key_of(&scratch, edge)))", "if (false)"),
    Bug("Output jobs do not follow what they read", "engine/dirty/claims.c",
        "SNAX_EACH (path, *paths) mark_path(run, *path); mark_referrers(run, &scratch, &done, unit);"),
    Bug("the manifest is not learnt from", "engine/setup.c", "snax_dirty_adopted(run, &found);"),
    Bug("new files are not named in the manifest", "publish/apply.c",
        "else snax_manifest_add_file(", "else if (step->listed) snax_manifest_add_file("),
    Bug("emptied folders stay", "publish/apply.c", "snax_cursor_prune(cursor, step->file.path) < 0", "false"),
    Bug("a failed publish is forgotten", "publish/apply.c",
        "snax_outputs_add_unpublished(output->store, plan->steps.items[i].file.path);"),
    Bug("collisions are not looked for", "store/state/pending.c",
        "(is_folder_contested || snax_column_number(rows, 2))", "false"),
    Bug("a side input stays counted as read", "store/state/units.c", "snax_baseline_count_reader(store, *path, 1);"),
    Bug("a daemon ignores its file notifications", "publish/audit.c",
        "snax_strings paths = snax_map_keys(&scratch, suspects);", "snax_strings paths = {0};"),
]


def planted(bug: Bug) -> str:
    text = (ROOT / "snaxd" / bug.file).read_text()
    found = list(re.finditer(r"\s*".join(map(re.escape, bug.right.split())), text))
    if len(found) != 1:
        sys.exit(f"`{bug.right}` stands {len(found)} times in {bug.file}; bring scripts/plant_bugs.py up to date")
    return text[:found[0].start()] + bug.wrong + text[found[0].end():]


def first_catching_seed(copy: Path, seeds: int) -> int | None:
    made = subprocess.run(["make", "--silent", f"-j{os.cpu_count()}"], cwd=copy, capture_output=True, text=True)
    if made.returncode:
        sys.exit(made.stderr)
    for seed in range(seeds):
        settings = {"SNAX_BIN": str(copy / "build/bin"), "SNAX_HISTORY_SEEDS": "1",
                    "SNAX_HISTORY_FIRST_SEED": str(seed)}
        status = subprocess.run([sys.executable, "-m", "pytest", "-x", "--basetemp", copy / "scratch", *HISTORIES],
                                cwd=copy, env=os.environ | settings, stdout=subprocess.DEVNULL).returncode
        if status not in (0, 1):
            sys.exit(f"pytest could not run the histories (status {status})")
        if status:
            return seed
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="plant only the bugs whose names hold one of these")
    parser.add_argument("--seeds", type=int, default=10, help="how many to try before a bug counts as missed")
    parser.add_argument("--check", action="store_true", help="only check that each bug can still be planted")
    options = parser.parse_args()
    texts = {bug: planted(bug) for bug in BUGS if any(word in bug.name for word in options.words or [""])}
    if options.check:
        return 0
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(ROOT, Path(scratch, "snax"), ignore=shutil.ignore_patterns(".git", "build")))
        if first_catching_seed(copy, 1) is not None:
            sys.exit("the histories fail with no bug planted")
        for bug, text in texts.items():
            file = copy / "snaxd" / bug.file
            original = file.read_text()
            file.write_text(text)
            seed = first_catching_seed(copy, options.seeds)
            file.write_text(original)
            missed += seed is None
            print("MISSED        " if seed is None else f"caught, seed {seed}", bug.name, flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
