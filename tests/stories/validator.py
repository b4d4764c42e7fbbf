"""Runs the scripts in tests/validator, which need packages from npm."""

import json
import os
import subprocess

import pytest
from project import BIN, PATIENCE, ROOT

VALIDATOR = BIN.parent / "validator"


def ask(script, *paths):
    if not (VALIDATOR / "installed").exists():
        give_up = pytest.fail if os.environ.get("SNAX_NEEDS_VALIDATOR") else pytest.skip
        give_up(f"no validators in {VALIDATOR}; `make test` installs them with npm")
    done = subprocess.run(
        ["node", ROOT / "tests" / "validator" / script, *paths],
        env={**os.environ, "NODE_PATH": str(VALIDATOR / "node_modules")},
        capture_output=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
