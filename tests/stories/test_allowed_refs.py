"""Which commits a daemon builds, however the branches move, and what its fetches may touch."""

import pytest
from project import Project


def commit_on(repo, branch, text):
    repo.git("checkout", "-q", "-B", branch)
    repo.write("a.txt", text)
    return repo.commit()


def clone(repo, *flags):
    copy = Project(repo.root.parent / "clone")
    repo.git("clone", "-q", *flags, ".", copy.root)
    return copy


@pytest.mark.parametrize("asked", ["HEAD", "wip"])
def test_a_waiting_request_does_not_follow_a_branch_that_is_not_allowed(repo, gate, daemon, asked):
    allowed = repo.git("rev-parse", "HEAD")
    repo.git("branch", "wip")
    server = daemon(repo, "--allow-ref", "main")
    server.submit(target="mobile")
    gate.wait_for_a_job()
    waiting = server.submit(commit=asked)
    commit_on(repo, "wip", "not reviewed")
    gate.open()
    result = server.wait(waiting)
    assert (result["status"], result["commit"]) == ("ok", allowed)


def test_another_remotes_branch_of_an_allowed_name_is_not_allowed(repo, gate, daemon):
    ours = clone(repo)
    commit_on(repo, "main", "from a fork")
    ours.git("remote", "add", "fork", repo.root)
    ours.git("fetch", "-q", "fork")
    refusal = daemon(ours, "--allow-ref", "main").call("builds", {"commit": "fork/main"}, 403)
    assert "(main)" in refusal["error"]["message"]


def test_a_fetch_moves_a_bare_branch_unless_that_would_lose_commits(repo, gate, daemon):
    gate.open()
    bare = clone(repo, "--bare")
    server = daemon(bare)
    first = repo.git("rev-parse", "HEAD")

    def fetch(commit="main"):
        return server.wait(server.submit(commit=commit, fetch=True))["commit"], bare.git("rev-parse", "main")

    ahead = commit_on(repo, "main", "two")
    assert fetch() == (ahead, ahead)
    repo.git("reset", "-q", "--hard", first)
    rewritten = commit_on(repo, "main", "rewritten")
    assert fetch() == (rewritten, rewritten)

    only_here = commit_on(repo, "side", "pushed only to the builder")
    repo.git("push", "-q", bare.root, "side:main")
    assert fetch() == (rewritten, only_here)
    assert fetch("deadbeef00") == (None, only_here)


def test_a_request_that_fetches_stands_in_for_no_other(repo, gate, daemon):
    ours = clone(repo)
    server = daemon(ours)
    server.submit()
    gate.wait_for_a_job()
    fetching = server.submit(commit="main", fetch=True)
    assert server.submit(commit="main", fetch=True) == fetching
    local = commit_on(ours, "main", "local")
    plain = server.submit(commit="main", full=True)
    gate.open()
    assert (server.wait(plain)["commit"], server.wait(fetching)["full"]) == (local, False)


def test_main_is_current_in_a_bare_repository_whose_head_names_no_branch(repo, gate, daemon):
    gate.open()
    bare = Project(repo.root.parent / "bare.git")
    bare.git("init", "-q", "--bare", "-b", "master")
    server = daemon(bare)
    assert "has no commit yet" in server.call("builds", {}, 400)["error"]["message"]
    repo.git("push", "-q", bare.root, "main", "main:art")
    assert server.wait(server.submit())["branch"] == "main"
    assert bare.outputs() == {"a.txt.up": b"ONE"}
