"""ZIPs from /api/v1/archive, and the routes that list and compare snapshots."""

import http.client
import io
import os
import random
import re
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from api import V1, Api
from daemon import wait_until
from linking import unzip
from nodes import copy, shout
from project import tree

LIMIT = 32
large = pytest.mark.skipif(not os.environ.get("SNAX_LARGE"), reason="takes minutes and 20 GB; set SNAX_LARGE=1")


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def fetch(api, status=200, **query):
    return api.request("GET", f"{V1}archive?{urlencode(query, doseq=True)}", status=status)


def files(api, **query):
    return unzip(fetch(api, **query).body)


def saved_as(reply):
    return re.search('filename="(.*?)"', reply.headers["Content-Disposition"])[1]


def process_status(server, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])


def test_other_programs_read_the_archive_from_a_file_and_from_a_pipe(project, daemon, tmp_path):
    project.graph(copy("art/**"))
    block = 256 << 10
    for path, content in {"empty": "", "tiny": "x", "Über/木 & ?.txt": "text " * 999, "noise": noise(16 << 10),
                          "one block": noise(block), "two blocks": b"a" * 2 * block, "deep/er/zeros": bytes(5_000_000),
                          "mixed": noise(block) + b"words " * block + noise(block + 1, 2)}.items():
        project.write(f"art/{path}", content)
    project.write("art/tool", "#!/bin/sh\n").chmod(0o755)
    project.build()
    server = daemon(project)
    reply = fetch(Api(server, server.read_token))
    assert (saved_as(reply), reply.headers["Snax-Run"]) == ("game-run-1.zip", "1")
    assert unzip(reply.body) == project.outputs()
    assert len(reply.body) < 5 * block
    (archive := tmp_path / "all.zip").write_bytes(reply.body)
    for number, command in enumerate((["unzip", "-q", archive], ["bsdtar", "-xf", archive], ["bsdtar", "-xf", "-"])):
        (folder := tmp_path / str(number)).mkdir()
        subprocess.run(command, cwd=folder, input=reply.body, env={**project.env, "LC_ALL": "C.UTF-8"}, check=True)
        assert tree(folder) == tree(project.out)
        if archive in command:  # modes are in the directory, which a pipe gives last
            assert [path.name for path in folder.rglob("*") if path.is_file() and os.access(path, os.X_OK)] == ["tool"]


def test_paths_come_with_all_that_they_refer_to(linked, daemon):
    linked.graph('<File filename="**/*.link" builder="linker"/>' + copy("**/*.txt"))
    for path in ("maps/wood.txt", "maps/stone.txt", "maps2/other.txt", "ui/logo.txt"):
        linked.write(path, path)
    linked.link("props/crate.link", "parts/lid.link")
    linked.link("parts/lid.link", "maps/wood.txt", "props/crate.link")
    linked.build()
    api = Api(daemon(linked))
    crate, lid = (next(path for path in linked.outputs() if name in path) for name in ("crate", "lid"))
    assert files(api, path=crate) == {path: linked.outputs()[path] for path in (crate, lid, "maps/wood.txt")}
    assert list(files(api, path=["ui/logo.txt", "./maps/", "maps/wood.txt"])) == [
        "maps/stone.txt", "maps/wood.txt", "ui/logo.txt"]
    assert files(api, path="") == files(api, path=".", at="") == linked.outputs()
    assert [saved_as(fetch(api, path=path)) for path in ("maps/", "ui/logo.txt")] == [
        "maps-run-1.zip", "logo-run-1.zip"]
    [snapshot] = api.get("snapshots", at="latest", path="props")["snapshots"]
    assert snapshot["selected"] == {"files": 3, "bytes": sum(map(len, files(api, path="props").values()))}
    assert {each["path"]: each["references"] for each in api.get("outputs", references=1)["outputs"]
            if each["references"]} == {crate: 1, lid: 2}

    for status, query in ((404, {"path": ["ui", "map"]}), (404, {"at": "v9"}), (404, {"at": 9}), (404, {"folder": 9}),
                          (404, {"target": "none"}), (400, {"path": "../snax.xml"}), (400, {"path": "/ui"})):
        fetch(api, status, **query)
    assert api.get("snapshots", at="latest", path="map")["snapshots"] == []
    api.token = None
    fetch(api, 401)


def test_any_snapshot_is_listed_compared_and_downloaded(repo, daemon, tmp_path):
    repo.graph(shout() + '<Target name="mobile"/>')
    server = daemon(repo, "--out", tmp_path / "out", "--allow-ref", "*")
    api = Api(server, server.read_token)
    assert api.get("snapshots")["snapshots"] == api.get("snapshots", at="green")["snapshots"] == []
    assert "start one" in fetch(api, 404).json["error"]["message"]

    def build(text, **options):
        repo.write("a.txt", text)
        server.wait(server.submit(commit=repo.commit(), **options))

    build("one")
    repo.snax("tag", "release/1")
    build("two")
    repo.write("b.txt", "bee")
    build("broken")
    build("phone", target="mobile")
    repo.git("switch", "-qc", "side")
    repo.write("a.txt", "side")
    repo.commit()
    repo.git("switch", "-q", "main")
    server.wait(server.submit(commit="side"))
    folders = {folder["run"]: folder["id"] for folder in api.get("status")["folders"]}
    for query, run in (({}, 3), ({"at": "green"}, 2), ({"at": "release/1"}, 1), ({"at": 2}, 2), ({"at": "HEAD~2"}, 2),
                       ({"target": "mobile"}, 4), ({"folder": folders[4]}, 4), ({"branch": "side"}, 5),
                       ({"folder": folders[5], "at": "green"}, 5)):
        assert fetch(api, **query).headers["Snax-Run"] == str(run), query
    assert files(api, at="release/1") == {"a.txt.up": b"ONE"}
    assert files(api) == {"a.txt.up": b"TWO", "b.txt.up": b"BEE"}
    assert [saved_as(fetch(api, **query)) for query in ({"at": "release/1"}, {"target": "mobile"})] == [
        "game-release-1.zip", "game-mobile-run-4.zip"]

    assert [(each["run"], each["green"], each["tags"]) for each in api.all("snapshots", "snapshots", limit=2)] == [
        (5, True, []), (4, True, []), (3, False, []), (2, True, []), (1, True, ["release/1"])]
    assert api.get("tags") == repo.json("tag")
    assert api.get("diff", **{"from": "release/1", "to": 3}) == repo.json("diff", "release/1", 3)
    api.get("diff", 400)


def test_a_commit_with_no_snapshot_is_built_on_the_side_only_for_a_token_that_may(repo, daemon):
    repo.write("snax.xml", "not a graph")
    commits = [repo.commit()]
    repo.graph(shout())
    for text in ("one", "two", "three", "four"):
        repo.write("a.txt", text)
        commits.append(repo.commit())
    server = daemon(repo)
    server.wait(server.submit())
    path = f"{V1}archive?at={commits[1]}"
    cookie = {"Cookie": f"snax_{urlsplit(server.url).port}={server.token}"}
    assert Api(server, server.read_token).error("GET", path, 404) == "no-snapshot"
    assert Api(server, None).error("GET", path, 404, headers=cookie) == "no-snapshot"
    api = Api(server)
    api.request("HEAD", path, status=404)
    assert len(api.get("builds")["runs"]) == 1

    assert files(api, at=commits[1]) == files(Api(server, server.read_token), at=commits[1]) == {"a.txt.up": b"ONE"}
    diff = api.get("diff", **{"from": commits[2], "to": commits[3]})
    assert (diff["from"]["run"], diff["to"]["run"], diff["changed"], diff["bytes"]) == (3, 4, ["a.txt.up"], 5)
    assert "/api/v1/builds/5 says why" in fetch(api, 404, at=commits[0]).json["error"]["message"]
    assert repo.outputs() == files(api) == {"a.txt.up": b"FOUR"}
    assert "run 1: ok" in server.log() and "run 2 (on the side): ok" in server.log()


def test_a_request_that_waits_for_a_build_ends_with_that_or_with_the_daemon(repo, gate, daemon):
    server = daemon(repo)
    api = Api(server)
    with ThreadPoolExecutor() as pool:
        cancelled = pool.submit(fetch, api, 404, at="HEAD")
        gate.wait_for_a_job()
        api.post("builds/1/cancel")
        assert cancelled.result().json["error"]["code"] == "no-snapshot"
        gate.reached.unlink()
        stopped = pool.submit(fetch, api, 503, at="HEAD")
        gate.wait_for_a_job()
        server.stop()
        assert stopped.result().json["error"]["code"] == "busy"


@pytest.fixture
def heavy(project):
    """More than the sockets between a daemon and its client hold."""
    project.graph(copy("*.bin"))
    project.write("a.bin", noise(1 << 20) * 24)
    project.write("z.bin", "first")
    project.build()
    return project


def test_stalled_clients_hold_up_nothing_and_still_get_their_own_run(heavy, daemon):
    server = daemon(heavy, env={"SNAX_CLIENT_TIMEOUT": "600"})
    api = Api(server)
    first = heavy.outputs()
    threads = process_status(server, "Threads")
    replies = [api.begin("GET", f"{V1}archive") for _ in range(LIMIT)]
    assert {reply.read(2) for reply in replies} == {b"PK"}
    assert fetch(api, 503).headers["Retry-After"]
    assert api.get("outputs")["total"] == 2
    for reply in replies[2:]:
        reply.close()
    wait_until(lambda: process_status(server, "Threads") == threads + 2, "the work for those who left to stop")

    heavy.write("z.bin", "second")
    server.wait(server.submit())
    heavy.snax("gc", "--cache-size", "1", "--keep-runs", "1")
    assert files(api, path="z.bin") == {"z.bin": b"second"}
    assert unzip(b"PK" + replies[0].read()) == first
    server.stop()
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        replies[1].read()
    assert "cut off" not in server.log()


def test_a_client_that_stalls_for_too_long_loses_its_place(heavy, daemon):
    server = daemon(heavy, env={"SNAX_CLIENT_TIMEOUT": "1"})
    threads = process_status(server, "Threads")
    with Api(server).begin("GET", f"{V1}archive") as reply:
        assert reply.read(2) == b"PK"
        wait_until(lambda: process_status(server, "Threads") == threads, "the work to stop")
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            reply.read()


@pytest.mark.parametrize("fault", ["altered", "short", "missing"])
def test_damage_cuts_the_connection_before_the_zip_ends(project, daemon, fault):
    project.graph(copy("*.bin"))
    project.write("a.bin", noise(1 << 20))
    project.build()
    [kept] = (project.root / ".snax/snapshots/objects").glob("*/*")
    content = kept.read_bytes()
    kept.unlink()
    if fault != "missing":
        kept.write_bytes(b"!" + content[1:] if fault == "altered" else content[:-1])
    server = daemon(project)
    with pytest.raises(http.client.IncompleteRead) as cut:
        fetch(Api(server))
    assert not zipfile.is_zipfile(io.BytesIO(cut.value.partial))
    assert re.search("a download was cut off: .*a.bin.*snax verify --repair", server.log())


@large
def test_more_than_4_gib_and_65535_files_take_no_more_memory(project, daemon, tmp_path):
    project.graph(copy("art/**"))
    with project.write("art/a.bin", "").open("wb") as file:
        for _ in range(4100):
            file.write(noise(1 << 20))
    for number in range(66_000):
        project.write(f"art/z/{number // 1000}/{number}", str(number))
    project.build()
    server = daemon(project)
    with Api(server).begin("GET", f"{V1}archive") as reply, (archive := tmp_path / "all.zip").open("wb") as file:
        while piece := reply.read(1 << 20):
            file.write(piece)
    assert process_status(server, "VmHWM") < 100_000
    with zipfile.ZipFile(archive) as read:
        assert len(read.namelist()) == 66_001 and read.getinfo("art/a.bin").file_size == 4100 << 20
        assert read.read("art/z/65/65999") == b"65999" and read.testzip() is None
    subprocess.run(["unzip", "-tqq", archive], check=True)
    subprocess.run(["sh", "-c", f"cat {archive} | bsdtar -xOf - >/dev/null"], check=True)
