"""Shards split the sources alike everywhere, and a gather is right whatever became of them."""

import re
import shutil
import subprocess

import pytest
from daemon import wait_until
from nodes import copy, join, node, shout, split
from project import Project, tree

SOURCES = 9


@pytest.fixture
def studio(repo):
    repo.graph(shout() + split(inside=shout("*.part")))
    for number in range(SOURCES - 1):
        repo.write(f"d{number % 3}/{number}.txt", "x" * (40_000 * number))
    repo.write("one.level", "a.part red\n")
    repo.commit()
    return repo


def shard(project, tmp_path, share, *flags):
    """The sources that it built or found."""
    done = project.snax("build", "--verbose", "--shard", share, "--cache", tmp_path / "cache", *flags)
    return set(re.findall(r"^(?:ran|cached) +(\S+)", done.stderr, re.M))


def test_shares_are_disjoint_even_and_the_same_in_a_commit_and_a_work_tree(studio, tmp_path):
    shares = [shard(studio, tmp_path, f"{index}/3") for index in (1, 2, 3)]
    assert sum(map(len, shares)) == len(set.union(*shares)) == SOURCES
    costs = [sum(65536 + (studio.root / path).stat().st_size for path in share) for share in shares]
    assert max(costs) < 1.15 * min(costs)
    bare = Project(tmp_path / "bare.git")
    bare.git("clone", "-q", "--bare", studio.root, ".")
    assert [shard(bare, tmp_path, f"{index}/3") for index in (1, 2, 3)] == shares


def test_a_shard_publishes_nothing_and_the_gather_runs_no_builder(studio, tmp_path):
    results = [studio.build("--shard", f"{index}/2", "--cache", tmp_path / "cache", "--state", tmp_path / str(index))
               for index in (1, 2)]
    assert [(result["run"], result["out"], result["added"]) for result in results] == [(None, None, [])] * 2
    assert sum(result["shard"]["sources"] for result in results) == SOURCES
    assert not studio.out.exists()
    assert studio.build("--cache", tmp_path / "cache")["jobs"]["ran"] == 0
    studio.assert_equals_clean()


def test_a_lost_shard_only_means_that_the_gather_builds_more(studio, tmp_path):
    done = studio.build("--shard", "1/2", "--cache", tmp_path / "cache", "--state", tmp_path / "state")["jobs"]["ran"]
    gathered = studio.build("--cache", tmp_path / "cache")["jobs"]
    assert (gathered["cached"], gathered["ran"]) == (done, SOURCES + 1 - done)
    studio.assert_equals_clean()


def test_a_shard_shares_what_only_its_own_cache_had_and_leaves_its_folder_alone(studio, tmp_path):
    studio.build()
    before = tree(studio.out)
    assert studio.build("--shard", "1/1", "--cache", tmp_path / "cache")["jobs"]["ran"] == 0
    assert (tree(studio.out), len(studio.json("log")["runs"])) == (before, 1)
    gather = studio.build("--cache", tmp_path / "cache", "--state", tmp_path / "state", "--out", tmp_path / "out")
    assert gather["jobs"]["ran"] == 0


def test_groups_and_copies_are_left_to_the_gather(project, tmp_path):
    project.graph(shout(inside=join("*.up", "all.out")) + copy("*.ogg"))
    for path in ("a.txt", "b.txt", "c.ogg"):
        project.write(path, path)
    assert [shard(project, tmp_path, share) for share in ("1/2", "2/2")] == [{"a.txt"}, {"b.txt"}]
    assert project.build("--cache", tmp_path / "cache")["jobs"] == {"ran": 2, "cached": 2, "failed": 0, "blocked": 0}
    assert project.outputs() == {"all.out": b"A.TXTB.TXT", "c.ogg": b"c.ogg"}


def test_shards_in_one_folder_run_side_by_side(project, tmp_path):
    meet = tmp_path / "meet"
    meet.mkdir()
    project.graph(node("*.txt", f'touch {meet}/$$; until [ -e {meet}/go ]; do sleep 0.01; done; cp "$1" "$0"'))
    for name in "ab":
        project.write(f"{name}.txt", name)
    command = project.command("build", "--cache", tmp_path / "cache", "--shard")
    shards = [subprocess.Popen([*command, share], env=project.env) for share in ("1/2", "2/2")]
    try:
        wait_until(lambda: len(list(meet.iterdir())) == 2, "both shards' jobs")
    finally:
        (meet / "go").touch()
    assert [process.wait() for process in shards] == [0, 0]
    assert not list(project.root.glob(".snax/shard-*"))
    assert project.build("--cache", tmp_path / "cache")["jobs"]["ran"] == 0


def test_the_gather_of_a_full_rebuild_runs_the_groups_again(project, tmp_path):
    project.graph(shout(inside=join("*.up", "all.out")))
    project.write("a.txt", "a")
    project.build("--cache", tmp_path / "cache", "--cache-write")
    assert project.build("--cache", tmp_path / "cache", "--shard", "1/1", "--full")["jobs"]["ran"] == 1
    gathered = project.build("--cache", tmp_path / "cache", "--refresh")["jobs"]
    assert (gathered["cached"], gathered["ran"]) == (1, 1)


@pytest.mark.parametrize("state", ["warm", "fresh"])
def test_a_shard_puts_back_files_that_the_cache_has_lost(studio, tmp_path, state):
    flags = ("--cache", tmp_path / "cache", "--shard", "1/1")
    studio.build(*flags, "--state", tmp_path / "warm")
    shutil.rmtree(tmp_path / "cache/cas")
    studio.build(*flags, "--state", tmp_path / state)
    assert studio.build("--cache", tmp_path / "cache")["jobs"]["ran"] == 0


def test_a_full_shard_that_cannot_replace_results_says_so_in_its_status(studio, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/cas").write_text("not a folder")
    flags = ("--cache", tmp_path / "cache", "--shard", "1/1")
    assert studio.build(*flags)["warnings"][0]["code"] == "shared-cache"
    assert "cannot write to the shared cache" in studio.build(*flags, "--full", status=2)["error"]["message"]


def test_the_state_of_a_killed_shard_is_swept_up(studio):
    studio.write(".snax/shard-killed/snax.lock", "")
    studio.build()
    assert not (studio.root / ".snax/shard-killed").exists()
