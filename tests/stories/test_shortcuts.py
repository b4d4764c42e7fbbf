"""What SNAX does for speed, and that none of it shows in the results. Nothing here is timed."""

import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from nodes import copy, node, shout
from project import BIN, PATIENCE, ROOT


@pytest.mark.parametrize("source", [(), ("--commit", "HEAD")], ids=["work tree", "commit"])
def test_a_first_build_starts_with_the_largest_and_the_next_with_the_slowest(repo, source):
    repo.graph(node("*.txt", 'grep -q slow "$1" && sleep 0.3; sleep 0.1; echo >"$0/$(basename "$1").out"'))
    for name, content in {"a": "", "b": "slow", "c": "x" * 40000, "d": "", "e": "x" * 80000}.items():
        repo.write(f"{name}.txt", content)
    repo.commit()

    def order(*flags):
        repo.build("-j1", *source, *flags)
        return "".join(job["source"][0] for job in sorted(repo.json("show")["job_list"], key=lambda job: job["start"]))

    # Whichever is hashed first may find the worker idle.
    first, again = order(), order("--full")
    assert first.index("e") <= 1 and first.index("c") <= 2
    assert again.index("b") <= 1


def test_a_tool_sees_nothing_of_the_one_before(project):
    look = 'find . "$0" "$TMPDIR" -mindepth 1 -printf "%P %m\\n" | sort >../seen; mv ../seen "$0/$(basename "$1").seen"'
    litter = 'mkdir x "$TMPDIR/x"; touch "$(dirname "$1")/y" "$TMPDIR/y"; chmod 500 "$(dirname "$1")"'
    project.graph(node("*.txt", f"{look}; case $1 in *1.txt) {litter};; *3.txt) rm -r a; ln -s /etc a;; esac"))
    paths = ["a/b/1.txt", "a/b/2.txt", "a/b/c/3.txt", "a/d/4.txt", "a/5.txt", "6.txt"]
    for size, path in enumerate(reversed(paths)):
        project.write(path, "x" * 20000 * size)
    project.build("-j1")
    for path in paths:
        folders = [f"{path[:at]} 755" for at, letter in enumerate(path) if letter == "/"]
        assert project.outputs()[f"{path}.seen"].decode().splitlines() == [*folders, f"{path} 644"]


def test_what_a_killed_run_staged_is_not_published_with_a_new_folder(project):
    project.graph(copy())
    project.write("a.txt", "a")
    project.build()
    for number in range(3):
        project.write(f"build/assets/.snax-staging/{number}/leftover.txt", "")
    project.write("new/deep/b.txt", "b")
    assert project.build()["added"] == ["new/deep/b.txt"]
    assert project.outputs() == {"a.txt": b"a", "new/deep/b.txt": b"b"}
    assert project.build()["warnings"] == []


def test_a_new_folder_is_published_whole_when_some_of_it_must_be_made_again(project):
    project.graph(shout())
    for name in "abc":
        project.write(f"notes/{name}.txt", name)
    project.build("--out", project.root.parent / "first")
    damaged = sorted(project.root.glob(".snax/cache/objects/*/*"))[0]
    damaged.write_bytes(b"?")
    assert project.build()["jobs"]["ran"] == 1
    assert project.outputs() == {f"notes/{name}.txt.up": name.upper().encode() for name in "abc"}


def test_every_job_of_a_large_build_is_in_the_history_and_in_the_reports_that_ask_for_them(project, tmp_path):
    project.graph(copy())
    for number in range(9000):  # more than the audit takes at once
        project.write(f"{number // 100}/{number}.txt", "")
    project.build()
    assert len(project.json("show")["job_list"]) == 9000
    assert project.snax("build", "--full", "--verbose").stderr.count("(copy") == 9000
    project.build("--full", "--junit", tmp_path / "report.xml")
    assert len(list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))) >= 9000
    for path in ("0/0.txt", "9/999.txt"):
        (project.out / path).unlink()
    assert project.build()["added"] == ["0/0.txt", "9/999.txt"]


def test_the_benchmark_runs_at_a_small_size(tmp_path):
    rows = "commit idle full command branch side-inputs".split()
    flags = ["--size", "100", "--rounds", "1", "--no-sync", "--rows", *rows]
    done = subprocess.run(["/usr/bin/python3", ROOT / "scripts/bench/main.py", BIN, tmp_path, *flags],
                          capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("×") >= 2 * len(rows)
    assert ElementTree.parse(tmp_path / "speed.svg").getroot().tag.endswith("svg")
