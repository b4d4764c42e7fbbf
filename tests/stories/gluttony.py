"""For the stories about memory and limits, which share the plug-in of tests/plugins/glutton.c."""

import pytest
from project import BIN, compile_plugin

SANITIZED = b"__asan_init" in (BIN / "snax-worker").read_bytes()
true_sizes = pytest.mark.skipif(SANITIZED, reason="the sanitizers take memory of their own")
GLUTTON = '<File filename="*.eat" builder="glutton"/>'


def glutton_flag(tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "glutton.so"
    return f"--plugin={path if path.exists() else compile_plugin('glutton', path)}"
