"""`snax push` to a folder, nginx and MinIO, with `snax pull` to show what arrived."""

import itertools
import os
import random
import shutil
import signal
import subprocess
import threading

import pytest
import servers
from faults import Faults
from faulty_proxy import proxy_for
from nodes import changes, copy, shout
from project import PATIENCE, tree

THOROUGH = os.environ.get("SNAX_LARGE")
LARGE = random.Random(1).randbytes(1_500_000)


@pytest.fixture(scope="module")
def nginx(tmp_path_factory):
    with servers.nginx(tmp_path_factory.mktemp("nginx")) as url:
        yield url


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with servers.minio(tmp_path_factory.mktemp("minio") / "s3") as env:
        yield env


@pytest.fixture
def game(repo):
    repo.graph(shout() + copy("**/*.bin"))
    for path, content in {"a.txt": "first", "empty.bin": "", "deep/é #1.bin": "x" * 100_000, "pack.bin": LARGE}.items():
        repo.write(path, content)
    repo.write("run.bin", "#!/bin/sh\n").chmod(0o755)
    repo.store = repo.root.parent / "store"
    return repo


def connect(game, request, kind):
    """Puts the store behind a proxy, and gives that."""
    behind = request.getfixturevalue(kind)
    stack = proxy_for(behind if kind == "nginx" else behind["AWS_ENDPOINT_URL"])
    proxy = stack.__enter__()
    request.addfinalizer(lambda: stack.__exit__(None, None, None))
    place = game.root.parent.name
    if kind == "nginx":
        game.store = f"{proxy.url}/bearer/{place}"
        game.env["SNAX_CACHE_TOKEN"] = servers.PASSWORD
    else:
        game.store = f"s3://art/{place}"
        game.env.update(behind, AWS_ENDPOINT_URL=proxy.url, AWS_ENDPOINT_URL_S3=proxy.url)
    return proxy


def push(game, *args, **options):
    return game.json("push", game.store, *args, **options)


def pulled(game, *args):
    """What a pull into a new folder gives."""
    folder = game.root.parent / "pulled"
    shutil.rmtree(folder, ignore_errors=True)
    game.snax("pull", game.store, "--out", folder, *args)
    return {path: data for path, data in tree(folder).items() if data is not None and not path.startswith(".snax-")}


def forget(game):
    for folder in (".snax", "build"):
        shutil.rmtree(game.root / folder)


@pytest.mark.parametrize("kind", ["folder", "nginx", "minio"])
def test_only_what_is_missing_is_sent(game, request, kind):
    proxy = connect(game, request, kind) if kind != "folder" else None
    game.build()
    result = push(game)
    assert result["added"] == sorted(game.outputs()) and len(LARGE) < result["bytes"] < len(LARGE) + 5000
    assert pulled(game) == game.outputs() and os.access(game.root.parent / "pulled/run.bin", os.X_OK)
    result = push(game)
    assert (result["sent"], result["bytes"], changes(result)) == (0, 0, {})

    game.write("pack.bin", LARGE[:700_000] + b"inserted" + LARGE[700_000:])
    game.write("moved.bin", "x" * 100_000)
    (game.root / "deep/é #1.bin").unlink()
    forget(game)
    game.build()
    if proxy:
        proxy.set()
    result = push(game)
    assert changes(result) == {"added": ["moved.bin"], "changed": ["pack.bin"], "removed": ["deep/é #1.bin"]}
    assert result["bytes"] < 300_000 and (not proxy or proxy.seen.total() < 30)
    assert pulled(game) == game.outputs()


def test_requests_follow_the_change_not_the_project(game, request):
    proxy = connect(game, request, "nginx")
    for number in range(600):
        game.write(f"many/{number}.bin", str(number % 3))
    game.build()
    push(game)
    proxy.set()
    push(game)
    assert proxy.seen.total() <= 8 and {method for method, _ in proxy.seen} == {"GET"}
    game.write("many/100.bin", "changed")
    forget(game)
    game.build()
    proxy.set()
    assert changes(push(game)) == {"changed": ["many/100.bin"]} and proxy.seen.total() <= 24
    assert pulled(game) == game.outputs()


def test_a_store_is_asked_about_few_of_many_new_files_and_all_of_many_old_ones(game, request):
    proxy = connect(game, request, "nginx")
    for number in range(400):
        game.write(f"many/{number}.bin", str(number))
    game.build()
    push(game)
    assert sum(method == "HEAD" for method, _ in proxy.seen) < 200 and pulled(game) == game.outputs()
    shutil.rmtree(game.root / "many")
    game.build()
    push(game)
    assert push(game, "--at", "1")["sent"] < 10


def test_names_and_a_rollback(game):
    first = game.commit()
    game.git("tag", "from-git")
    game.build("--commit", "HEAD")
    good = game.outputs()
    for name in ("v1", "demo é/1"):
        game.snax("tag", name)
    assert push(game)["tags"] == ["demo é/1", "v1"]
    game.write("a.txt", "broken")
    game.write("b.txt", "new")
    game.build(status=1)
    assert "failures" in game.snax("push", "../store").stdout
    assert pulled(game) == pulled(game, "--at", "2") == game.outputs() != good
    for which in ("green", "demo é/1", first[:9]):
        assert pulled(game, "--at", which) == good
    assert push(game, "--at", "from-git")["removed"] == ["b.txt.up"]
    assert pulled(game) == pulled(game, "--at", "from-git") == pulled(game, "--branch", "main") == good
    assert push(game, "--at", "v2", status=2)["error"]["code"] == "not-found"


def test_branches_and_targets_keep_apart(game):
    def push_text(text, *flags, target=()):
        game.write("a.txt", text)
        game.build(*target)
        return push(game, *flags, *target)

    def text(*flags):
        return pulled(game, "a.txt.up", *flags)["a.txt.up"].decode().lower()

    game.graph('<Target name="web"/>' + shout())
    game.commit()
    game.git("switch", "-q", "-c", "early")
    assert push_text("early")["default"] and text() == "early"
    game.git("switch", "-q", "main")
    assert push_text("main")["default"]
    assert push(game, "--branch", "mistyped", status=2)["error"]["code"] == "not-found"
    game.git("switch", "-q", "early")
    assert not push_text("later")["default"] and "--branch early" in game.snax("push", game.store).stdout
    game.git("switch", "-q", "--detach")
    assert not push_text("topic", "--branch", "topic")["default"]
    push_text("web", target=("--target", "web"))
    assert [text(), text("--branch", "early"), text("--branch", "topic"), text("--target", "web")] == [
        "main", "later", "topic", "web"]
    assert push_text("detached", "--branch", "main")["changed"] == ["a.txt.up"] and text() == "detached"
    assert push_text("plain")["branch"] == "main" and text() == text("--branch", "main") == "plain"
    assert push_text("chosen", "--branch", "topic", "--force")["default"] and text() == "chosen"


def test_a_commit_is_built_on_the_side_and_an_empty_snapshot_is_one(repo):
    repo.store = repo.root.parent / "store"
    assert push(repo, status=2)["error"]["code"] == "not-found" and not repo.store.exists()
    repo.graph(shout())
    repo.commit()
    assert push(repo, "--at", "HEAD")["files"] == 0 and pulled(repo) == {}
    repo.write("a.txt", "a")
    repo.commit()
    assert push(repo, "--at", "HEAD")["tags"] == [] and pulled(repo) == {"a.txt.up": b"A"} and not repo.out.exists()


def test_a_full_push_mends_a_store(game):
    game.build()
    push(game)
    whole = tree(game.store)
    harms = itertools.cycle([lambda data: None, lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: data * 9])
    for file in sorted(path for path in game.store.rglob("*") if path.is_file()):
        harmed = next(harms)(file.read_bytes())
        file.write_bytes(harmed) if harmed else file.unlink()
    assert push(game, "--full")["mended"] > 5 and pulled(game) == game.outputs()
    assert tree(game.store).keys() == whole.keys() and push(game, "--full")["sent"] == 0
    shutil.rmtree(game.store / "objects")
    assert "all files are checked" in game.snax("push", game.store).stderr
    assert pulled(game) == game.outputs()


@pytest.mark.parametrize("path", ["pack.bin", "deep/é #1.bin"])
def test_damaged_content_is_not_published(game, path):
    game.build()
    [kept] = [file for file in game.root.glob(".snax/snapshots/objects/*/*")
              if file.read_bytes() == game.outputs()[path]]
    kept.chmod(0o644)
    kept.write_bytes(b"?" + kept.read_bytes()[1:])
    error = push(game, status=2)["error"]
    assert error["code"] == "damaged" and path in error["message"] and not (game.store / "refs").exists()
    game.snax("verify", "--repair")
    push(game)
    assert pulled(game) == game.outputs()


def test_trouble_is_named_and_no_secret_shown(game, nginx):
    game.build()
    game.write("file", "")
    game.env["SNAX_CACHE_TOKEN"] = "a-token-that-is-wrong"
    for store, words in {f"{nginx}/bearer/x": "HTTP status 403", f"{nginx}/full/x": "has room", "file/x": "file/x",
                         "ftp://127.0.0.1/x": "not a store's address", "me:hunter2@127.0.0.1/x": "password",
                         nginx.replace("//", "//me:hunter2@"): "SNAX_CACHE_PASSWORD"}.items():
        said = game.snax("push", store, status=2).stderr
        assert words in said and "hunter2" not in said and "a-token" not in said, said


def change_much(game, chance):
    """Builds, and gives the outputs from before."""
    before = game.outputs()
    game.write("pack.bin", chance.randbytes(600_000))
    for number in range(10):
        game.write(f"{number}.bin", chance.randbytes(100))
    game.build()
    return before


@pytest.mark.parametrize("kind", ["nginx", "minio"] if THOROUGH else ["nginx"])
def test_kills_and_cuts_lose_nothing(game, request, kind):
    proxy, chance = connect(game, request, kind), random.Random(kind)
    game.build()
    push(game)
    for how in ["kill", "interrupt", "cut"] * (10 if THOROUGH else 1):
        before = change_much(game, chance)
        countdown, arrived, started = itertools.count(chance.randrange(1, 50), -1), set(), threading.Event()

        def fault(request):
            left = next(countdown)
            if left > 0:
                request.answer(*request.forward())
                arrived.update([request.path] if request.command == "PUT" else [])
                return True
            if how == "cut":  # for good, without the waits of a retry
                return request.hang_up() if left > -3 else request.answer(403)
            if left == 0 and started.wait():
                os.killpg(process.pid, signal.SIGKILL if how == "kill" else signal.SIGINT)
            return request.hang_up()

        proxy.set(fault)
        process = subprocess.Popen(game.command("push", game.store), env=game.env, start_new_session=True,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        started.set()
        assert process.wait(PATIENCE) == {"kill": -signal.SIGKILL, "interrupt": 130, "cut": 2}[how]
        proxy.set()
        assert pulled(game) == before
        there = set(arrived)
        push(game)
        assert not there & {path for method, path in proxy.seen if method == "PUT"}
    assert pulled(game) == game.outputs()


def test_half_an_upload_that_a_server_kept_is_sent_again(game, request):
    proxy = connect(game, request, "nginx")
    game.build()
    lengths = itertools.cycle([0, 3])

    def keep_part(request):
        if request.command == "PUT":
            request.body = request.body[:next(lengths)]
            request.headers.replace_header("Content-Length", str(len(request.body)))
            request.forward()
            return request.answer(403)

    proxy.set(keep_part)
    push(game, status=2)
    proxy.set(lambda request: request.attempt == 1 and request.path.endswith("0") and request.hang_up())
    push(game)
    assert pulled(game) == game.outputs()


@pytest.mark.parametrize("kind", ["kill", "full disk"])
def test_a_fault_in_a_folder_loses_nothing(game, fault_library, kind):
    chance = random.Random(kind)
    game.build()
    push(game)
    faults = Faults(game, fault_library)
    for _ in range(20 if THOROUGH else 2):
        before = change_much(game, chance)
        with faults.strike(kind, chance.randrange(1, 60), game.store):
            game.snax("push", game.store, status=2)
        assert faults.struck and pulled(game) == before
        push(game)
        assert pulled(game) == game.outputs()
