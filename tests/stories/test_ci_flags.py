"""The flags that a CI server passes: lists in a server's own words, revision labels and shards."""

import json
import re

import pytest
from nodes import copy, shout

NAMES = ["%40.txt", "a.txt", "odd/100% #1*.txt", "odd/icon@2x.txt", "ui/deep/b.txt"]


@pytest.fixture
def edited(project):
    """Every source has changed since the last build."""
    project.graph(copy())
    for name in NAMES:
        project.write(name, "old")
    project.build()
    for name in NAMES:
        project.write(name, "newer")
    return project


@pytest.mark.parametrize(
    "flags, listed, expected",
    [
        ("--strip /trunk", "/trunk/a.txt\r\n/trunkui\r\n/tags/ui\r\nodd", ["a.txt"]),
        ("--strip /trunk/ --strip /trunk/art/", "/trunk/a.txt\0/trunk/art/ui/\0", ["a.txt", "ui/deep/b.txt"]),
        ("--strip /trunk/", "/trunk/%40.txt\n/trunk/odd/100% #1*.txt", ["%40.txt", "odd/100% #1*.txt"]),
        ("--strip /trunk/", "/trunk", NAMES),
        ("--strip /trunk/art/", "/trunk", NAMES),
        ("--perforce", "%2540.txt\nodd/100%25 %231%2A.txt#2", ["%40.txt", "odd/100% #1*.txt"]),
        ("--perforce", "...", NAMES),
        ("--perforce --strip //d/g/", "//d/g/odd/icon%402x.txt#3 - edit change 8 (text)", ["odd/icon@2x.txt"]),
        ("--perforce --strip //d/g%40/...", "//d/g%40/ui/...#head", ["ui/deep/b.txt"]),
        ("--perforce --strip //d/g/", "//d/g/ui/de*/b.txt", ["ui/deep/b.txt"]),
        ("--perforce --strip //d/g/", "//d/...", NAMES),
        ("--strip /trunk/ a.txt", "/trunk/ui", ["a.txt", "ui/deep/b.txt"]),
    ],
)
def test_a_servers_list_is_translated(edited, flags, listed, expected):
    done = edited.snax("build", "--json", "--changed", "-", *flags.split(), stdin=listed)
    assert json.loads(done.stdout)["changed"] == expected
    assert "passed over" not in done.stderr


def test_a_prefix_that_matches_nothing_is_remarked_on(edited):
    flags = ("build", "--changed", "-", "--strip", "/trunk/")
    said = edited.snax(*flags, stdin="/branches/a.txt\n").stderr
    assert "all are passed over; the first is /branches/a.txt" in said and "Nothing to do" in said
    assert "passed over" not in edited.snax(*flags, stdin="").stderr


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--cache-write", "--cache-write needs --cache"),
        ("--refresh", "--refresh needs --cache"),
        ("--shard 1/2", "--shard needs --cache"),
        ("--strip /trunk", "--strip needs --changed"),
        ("--perforce", "--perforce needs --changed"),
        ("--perforce --changed -", "//depot/a.txt#1 is a depot path"),
        *((f"--cache c --shard {bad}", "give I/N") for bad in ("0/2", "3/2", "1/4097", "1", "1/", "/2", "1/2/3")),
        ("--cache c --shard 1/2 a.txt", "leave out the PATHs"),
        *((f"--cache c --shard 1/2 {flag}", "contradict") for flag in ("--changed -", "--dry-run", "--refresh")),
        ("--cache c --full --refresh", "contradict"),
        *((f"--commit HEAD {flag} x", "contradict") for flag in ("--revision", "--author", "--message")),
        ("--revision", "--revision needs a value"),
    ],
)
def test_mistakes_are_refused(project, flags, expected):
    error = project.build(*flags.split(), status=2, stdin="//depot/a.txt#1")["error"]
    assert error["code"] == "usage" and expected in error["message"]


@pytest.mark.parametrize("words", ["build --cache-write=", "build -cache=", "build --cache c --cache-write ", "watch "])
def test_a_misplaced_url_is_shown_without_its_password(project, words):
    done = project.snax(*f"{words}http://me:se@cr/et@cache.invalid/x".split(), "--json", status=2)
    assert "http://***@cache.invalid/x" in done.stderr and "cr/et" not in done.stderr + done.stdout


def test_a_revision_is_shown_where_a_commit_would_be(edited):
    said = edited.snax("build", "--revision", "812", "--author", "artist", "--message", "Repaint\nat length").stderr
    assert "Built revision 812 in" in said
    assert "Sources  812 Repaint (artist)\n" in edited.snax("show").stdout
    said = edited.snax("build", "--revision", "813", "--author", "", "--message=").stderr
    assert "no change for" in said and " at revision 813 (" in said
    runs = edited.json("log")["runs"]
    assert [(run["revision"], run["author"]) for run in runs] == [("813", None), ("812", "artist"), (None, None)]


def test_a_shard_says_what_it_did_and_leaves_the_daemon_alone(project, daemon, tmp_path):
    project.graph(shout())
    project.write("a.txt", "fine")
    project.write("b.txt", "broken")
    daemon(project)
    flags = ("build", "--cache", "../cache", "--shard", "1/1", "--revision", "r7", "--verbose")
    said = project.snax(*flags, status=1).stderr
    assert re.search(r"Built shard 1/1 of revision r7 in .*: 2 jobs ran, 1 failed\.\nIts share is 2 sources\.", said)
    assert "| error: it is broken" in said
    assert any((tmp_path / "cache").iterdir()) and not project.out.exists()
    assert project.json("log")["runs"] == []
