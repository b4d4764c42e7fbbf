"""Runs that are limited to some paths never publish something that a full run would call wrong."""

import shutil
import signal
import subprocess

import pytest
from daemon import wait_until
from nodes import changes, copy, join, node, problems, rebuilt, shout


def three_texts(project, extra=""):
    for name in "abc":
        project.write(f"{name}.txt", name)
    project.graph(join("*.txt", "all.out") + extra)
    project.build()


def test_a_group_keeps_its_members_after_a_lost_state_and_a_killed_run(project, tmp_path):
    gate, started = tmp_path / "gate", tmp_path / "started"
    gate.touch()
    project.write("slow.wait", "")
    three_texts(project, node("*.wait", f'touch {started}; until [ -e {gate} ]; do sleep 0.01; done; touch "$0/done"'))
    shutil.rmtree(project.root / ".snax")
    gate.unlink()
    started.unlink()
    project.write("a.txt", "A")
    changed = project.write("../changed", "a.txt\n")
    client = subprocess.Popen(project.command("build", "--changed", changed), env=project.env)
    wait_until(started.exists)
    client.send_signal(signal.SIGINT)
    assert client.wait() == 130
    gate.touch()

    project.build("--changed", changed)
    assert project.outputs()["all.out"] == b"Abc"


def test_a_group_keeps_its_members_when_its_glob_is_edited_before_a_path_run(project):
    three_texts(project)
    project.graph(join("*.{txt,md}", "all.out"))
    result = project.build("a.txt")
    assert project.outputs() == {"all.out": b"abc"}
    assert result["pending"] == 0


def test_an_ignore_file_above_the_sources_counts_as_a_change(repo):
    repo.graph(copy(), 'source="art"')
    repo.write("art/wip/draft.txt", "draft")
    repo.build()
    repo.write(".gitignore", "wip/\n")
    assert changes(repo.build("--changed", "-", stdin=".gitignore\n")) == {"removed": ["wip/draft.txt"]}


def test_a_listed_file_reaches_the_links_to_it_and_no_others(project):
    project.graph(shout())
    project.write("real.data", "one")
    project.write("other.data", "two")
    (project.root / "near.link").symlink_to("real.data")
    (project.root / "far.txt").symlink_to("near.link")
    (project.root / "other.txt").symlink_to("other.data")
    project.build()
    project.write("real.data", "three")
    project.write("other.data", "four")
    assert rebuilt(project, "--changed", "-", stdin="real.data\n") == ["far.txt"]
    assert project.outputs() == {"far.txt.up": b"THREE", "other.txt.up": b"TWO"}
    (project.root / "real.data").unlink()
    assert problems(project.build(status=1)) == [("far.txt", "symlink")]


@pytest.mark.parametrize("trial", [{"old.inc": "edited"}, {"new.inc": "added"}, {"old.inc": None}])
def test_what_only_a_limited_run_saw_is_undone_by_the_next_full_one(repo, trial):
    repo.graph(node("*.txt", 'cat "$1" *.inc >"$0/out"', '<Needs filename="*.inc"/>'))
    for path in ("a.txt", "old.inc", "other.inc"):
        repo.write(path, path)
    base = repo.commit()
    repo.build("--commit", base)
    for path, text in trial.items():
        repo.write(path, text) if text else (repo.root / path).unlink()
    assert changes(repo.build("a.txt", "--commit", repo.commit())) == {"changed": ["out"]}
    assert changes(repo.build("--commit", base)) == {"changed": ["out"]}
    repo.assert_equals_clean("--commit", base)
