"""A daemon holds no more after many runs than after few. scripts/soak.py is the long form, which judges memory too."""

import importlib.util
import subprocess
import sys

from project import BIN, PATIENCE, ROOT

SCRIPT = ROOT / "scripts/soak.py"


def test_descriptors_threads_children_and_watches_stay_level():
    # Memory is still warming up, and a sanitizer holds on to what is freed.
    done = subprocess.run([sys.executable, SCRIPT, BIN, "--runs=120", f"--slack={1 << 30}"], capture_output=True,
                          text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_verdict_tells_growth_from_warming_up_and_from_blips():
    spec = importlib.util.spec_from_file_location("soak", SCRIPT)
    soak = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(soak)
    samples = [
        {"leak": n // 10, "blips": 9 + n % 2, f"leaking {soak.MEMORY}": 50 * n, f"warm {soak.MEMORY}": 900 * min(n, 20)}
        for n in range(40)
    ]
    assert soak.judge(samples, 512) == ["leak", f"leaking {soak.MEMORY}"]
