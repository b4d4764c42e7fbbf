"""`snax pull` against kills, full disks, lines that break, and sources that lie."""

import contextlib
import ctypes
import functools
import http.server
import itertools
import os
import random
import shutil
import subprocess
import threading
import zlib

import pytest
from faults import Faults
from nodes import changes, copy
from project import tree
from pulling import Line, Puller, Store, number, pack, sha256

MIB = 1 << 20
TURNS = 200 if os.environ.get("SNAX_LARGE") else 12


@pytest.fixture
def puller(tmp_path):
    return Puller(tmp_path / "tester")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def versions(project, daemon):
    """A daemon, and the files of its runs 1 and 2."""
    project.graph(copy("**/*.bin"))
    built = {}
    for run in (1, 2):
        shutil.rmtree(project.root / "art", ignore_errors=True)
        for path in (f"only{run}/deep/a", f"only{run}/b", "both/c", f"both/d{run}", "e.bin/f" if run == 1 else "e"):
            project.write(f"art/{path}.bin", f"{path} of {run}")
        project.write("art/large.bin", random.Random(0).randbytes(MIB // 2) + random.Random(run).randbytes(MIB // 2))
        project.build()
        built[run] = tree(project.out)
    return daemon(project), built


@pytest.mark.parametrize("kind", ["kill", "full disk"])
def test_a_pull_that_is_struck_anywhere_is_finished_by_the_next(versions, puller, fault_library, kind):
    server, built = versions
    faults, chance, at = Faults(puller, fault_library), random.Random(kind), 1
    puller.pull(server.read_link, "--at", at)
    edits, struck = [], []
    for turn in range(TURNS):
        edits.append(b"edit %03d" % turn)
        puller.write("assets/art/both/c.bin", edits[-1])
        with faults.strike(kind, chance.randrange(1, 75 if kind == "kill" else 40)):
            puller.snax("pull", server.read_link, "--out", "assets", "--at", 3 - at, status=None)
        struck.append(faults.struck)
        for path, data in puller.outputs().items():
            assert data in (built[1].get(path), built[2].get(path), edits[-1]), (faults.struck, path)
        at = chance.choice([1, 2])
        puller.pull(server.read_link, "--at", at)
        assert puller.tree() == built[at] and puller.saved() == edits, faults.struck
    assert sum(map(bool, struck)) > TURNS / 3, struck


def test_a_pull_that_was_killed_while_applying_is_finished_without_its_source(versions, puller, fault_library):
    server, built = versions
    faults = Faults(puller, fault_library)
    for call in itertools.count(1, 6):
        shutil.rmtree(puller.out, ignore_errors=True)
        puller.pull(server.read_link, "--at", 1)
        with faults.strike("kill", call):
            puller.snax("pull", server.read_link, "--out", "assets", status=-9)
        if puller.tree() != built[1]:
            break
    assert puller.tree() != built[2] and puller.refusal("no-store")["code"] == "usage"
    assert puller.tree() == built[2]


def test_a_folder_that_may_not_be_written_is_found_before_any_change(store, puller):
    old = {"a": b"1", "locked/b": b"2"}
    store.publish(old)
    puller.pull(store.folder)
    (puller.out / "locked").chmod(0o555)
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for new in ({}, {"locked/b": b"3"}, {"locked/b": b"2", "locked/deep/c": b"4"}):
        store.publish({"a": b"new", **new})
        done = subprocess.run([*bound, *puller.command("pull", store.folder, "--out", "assets")], env=puller.env,
                              capture_output=True, text=True)
        assert done.returncode == 2 and "permission" in done.stderr and puller.outputs() == old
    (puller.out / "locked").chmod(0o755)


def test_cut_connections_are_tried_again_and_what_came_is_kept(project, daemon, puller):
    chance = random.Random(3)
    project.graph(copy("*.bin"))
    project.write("large.bin", chance.randbytes(24 * MIB))
    for index in range(40):
        project.write(f"{index}.bin", chance.randbytes(100000))
    project.build()
    with Line(daemon(project)) as line:
        line.meddle = lambda data: data if line.moved < 20 * MIB else b""
        assert puller.refusal(line.link)["code"] == "network" and puller.tree() == {}
        line.meddle = lambda data: data
        assert puller.pull(line.link)["bytes"] < 10 * MIB and puller.tree() == tree(project.out)

        shutil.rmtree(puller.out)
        line.meddle = lambda data: data[:chance.randrange(len(data))] if chance.random() < 0.04 else data
        puller.pull(line.link)
        assert puller.tree() == tree(project.out)

        shutil.rmtree(puller.out)
        line.meddle = lambda data: data[:-1] + bytes([data[-1] ^ 1]) if len(data) > 10000 else data
        assert puller.refusal(line.link)["code"] == "damaged" and puller.tree() == {}


def test_a_former_version_that_changes_once_it_has_been_cut_does_no_harm(versions, puller):
    server, built = versions
    puller.pull(server.link, "--at", "1")

    def spoil(data):
        if len(data) > 10000:  # what is lacking comes before the rest is copied
            (puller.out / "art/large.bin").write_bytes(bytes(MIB // 4))
        return data

    with Line(server) as line:
        line.meddle = spoil
        assert puller.pull(line.link)["bytes"] > MIB and puller.tree() == built[2]


def test_a_snapshot_that_is_trimmed_meanwhile_is_resolved_again(versions, project, puller):
    server, _ = versions

    def replace_it(data):
        if b"snax snapshot" in data:
            line.meddle = lambda data: data
            project.write("art/large.bin", "no longer")
            project.build()
            project.snax("gc", "--cache-size", "1K", "--keep-runs", 1)
        return data

    with Line(server) as line:
        line.meddle = replace_it
        assert puller.pull(line.link)["run"] == 3 and puller.tree() == tree(project.out)


def test_paths_that_no_sound_snapshot_has_are_refused(store, puller, tmp_path):
    store.publish({"a": b"good"})
    puller.pull(store.folder)
    for path in ("../escaped", f"{tmp_path}/escaped", "b/../../escaped", "b//c", "a/below", ".snax-pull/files",
                 "b/.SNAX-PULL/files", ".snax-manifest", ".git/hooks/pre-commit", "b/" + "c" * 256):
        store.publish({"a": b"other", "a.b": b"between", path: b"bad"})
        assert puller.refusal(store.folder)["code"] in ("damaged", "bad-name"), path
        assert puller.tree() == {"a": b"good"} and not list(tmp_path.rglob("escaped"))
    store.publish({"a": b"good", "\x1b[2J\n": b"odd"})
    assert "\x1b" not in puller.snax("pull", store.folder, "--out", "assets", "--verbose").stderr


def test_content_that_is_not_as_promised_changes_nothing(store, puller):
    large = random.Random(4).randbytes(300000)
    files = {"a": b"new", "b": b"small", "c": large}
    store.publish({"a": b"old"})
    puller.pull(store.folder)
    bomb = zlib.compress(bytes(64 * MIB))[2:-4]
    reordered = b"".join(sha256(large[at:at + 100000]) + number(100000) for at in (0, 200000, 100000))
    for area, key, lie in [("objects", b"small", pack(b"SMALL")), ("objects", b"small", pack(b"smaller")),
                           ("objects", b"small", b""), ("objects", large[:100000], pack(bytes(100000))),
                           ("objects", large[:100000], number(100000) + number(len(bomb)) + bomb),
                           ("chunks", large, pack(reordered)), ("chunks", large, pack(reordered[:35]))]:
        shutil.rmtree(puller.out / ".snax-pull/new", ignore_errors=True)
        store.publish(files)
        store.put(area, sha256(key), lie)
        assert puller.refusal(store.folder)["code"] == "damaged" and puller.tree() == {"a": b"old"}
    for sizes in ({"b": 4}, {"c": 2**62}):
        store.publish(files, sizes=sizes)
        assert puller.refusal(store.folder)["code"] == "damaged" and puller.tree() == {"a": b"old"}
    store.publish(files).write_bytes(b"<html>")
    assert puller.refusal(store.folder)["code"] == "protocol"
    store.publish(files, at="abcdef0", commit="abcdef0" + "1" * 33)
    assert puller.refusal(store.folder, "--at", "abcdef02")["code"] == "not-found"
    assert changes(puller.pull(store.folder.as_uri(), "--at", "ABCDEF01")) == {"added": ["b", "c"], "changed": ["a"]}
    assert puller.tree() == files


@contextlib.contextmanager
def served(folder, troubles, credentials):
    """Each request meets the next trouble, while there are any."""
    over = threading.Event()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            credentials.add(self.headers["Authorization"])
            trouble = troubles.pop(0) if troubles and "/api/" not in self.path else None
            if trouble == "stall":
                over.wait()
            elif trouble == "endless":
                self.send_response(200)
                self.end_headers()
                with contextlib.suppress(OSError):
                    for _ in range(1000):
                        self.wfile.write(bytes(MIB))
            elif trouble:
                self.send_error(trouble)
            else:
                super().do_GET()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            over.set()
            server.shutdown()


def test_a_store_behind_a_server_that_fails_is_followed(store, puller):
    troubles, credentials = [503, "stall", None, 500], set()
    puller.env.update(SNAX_TOKEN="of-a-daemon", SNAX_CACHE_TOKEN="of-the-store", SNAX_CACHE_TIMEOUT="1")
    store.publish({"a": b"1"})
    with served(store.folder, troubles, credentials) as url:
        with puller.follow(url) as next_event:
            assert next_event()["added"] == ["a"] and not troubles
            store.publish({"a": b"2"})
            assert next_event()["changed"] == ["a"] and puller.tree() == {"a": b"2"}
        assert credentials == {None, "Bearer of-the-store"}
        troubles.append(403)
        assert "SNAX_CACHE_TOKEN" in puller.refusal(url)["message"]
        store.publish({"a": b"3"})
        troubles += [None] * 4 + ["endless"]
        assert puller.pull(url)["bytes"] < 10 * MIB and puller.tree() == {"a": b"3"} and not troubles


def test_the_last_files_are_read_once_after_a_restart(puller, versions):
    served, _ = versions
    puller.pull(served.read_link)
    libc, in_open = ctypes.CDLL(None), 0x20
    watches = libc.inotify_init1(os.O_NONBLOCK)
    libc.inotify_add_watch(watches, bytes(puller.out / min(puller.outputs())), in_open)
    with open(watches, "rb", buffering=0) as opened:
        def reads():
            assert changes(puller.pull(served.read_link)) == {}
            return bool(opened.read(4096))

        assert not reads()
        os.utime(puller.out / ".snax-pull/files", (1e9, 1e9))  # as if the last pull was before the machine started
        assert [reads(), reads()] == [True, False]
