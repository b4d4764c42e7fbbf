"""The fuzz targets, run with no libFuzzer: they must take their seeds, or a campaign would stop at the first check."""

import os
import subprocess
import sys

from project import BIN, ROOT

TARGETS = sorted(source.stem for source in (ROOT / "tests/fuzz/targets").glob("*.c"))
REPLAY = BIN.parent / "replay"


def refused(target, *inputs):
    done = subprocess.run([REPLAY / target, *inputs], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, f"{target}: {done.stderr}"
    return done.stdout.splitlines()


def test_each_target_takes_its_seeds_and_survives_them_cut_short(tmp_path):
    subprocess.run([sys.executable, ROOT / "tests/fuzz/seeds.py", tmp_path], check=True,
                   env={**os.environ, "PYTHONPATH": str(ROOT / "tests/stories")})
    assert sorted(folder.name for folder in tmp_path.iterdir()) == TARGETS
    for target in TARGETS:
        seeds = sorted((tmp_path / target).iterdir())
        assert seeds and refused(target, *seeds) == []
        for seed in seeds:
            seed.write_bytes(seed.read_bytes()[:seed.stat().st_size // 2])
        refused(target, *seeds)
