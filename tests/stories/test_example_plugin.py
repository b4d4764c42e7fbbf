"""The plug-in of docs/plugins.md, built as that page says."""

import re
import subprocess

from project import ROOT


def test_the_example_plugin_builds_as_documented(project):
    page = (ROOT / "docs/plugins.md").read_text()
    compile_line = re.search(r"^cc .*$", page, re.M).group().replace("table.so", str(project.root / "table.so"))
    subprocess.run(compile_line.split(), cwd=ROOT, check=True)
    project.write("snax.xml", re.search(r"^<File .*$", page, re.M).group())
    project.write("menu.lines", "Play\r\nQuit")
    project.build("--plugin", "table.so")
    assert project.outputs() == {"menu.lines.table": b"Play\0Quit\0"}
