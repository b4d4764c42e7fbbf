"""The shared cache: a hit is always right, and any trouble costs a warning and a local build."""

import hashlib
import shutil
import signal
import socket
import subprocess

import pytest
import servers
from nodes import changes, copy, join, node, problems, shout, split
from project import Project, tree

HEAD = ("--commit", "HEAD")
JOBS = 5


@pytest.fixture
def studio(repo):
    """Five jobs: a chain of two, one with a side input, and two plain ones."""
    repo.graph(split(inside=shout("*.part")) + shout()
               + node("*.frag", 'cat "$1" *.inc >"$0/shader"', '<Needs filename="*.inc"/>'))
    files = {"one.level": "a.part red\n", "a.txt": "a", "b.txt": "b" * 9000, "s.frag": "s", "x.inc": "1"}
    for path, text in files.items():
        repo.write(path, text)
    repo.commit()
    return repo


@pytest.fixture
def web(tmp_path):
    with servers.nginx(tmp_path / "nginx") as url:
        yield url


def elsewhere(repo):
    """A fresh clone, as on a machine with no history."""
    number = len(list(repo.root.parent.glob("machine*")))
    clone = Project(repo.root.parent / f"machine{number}")
    clone.env.update({name: value for name, value in repo.env.items() if name.startswith(("SNAX_", "AWS_", "GIT_LFS"))})
    clone.git("clone", "-q", repo.root, ".")
    return clone


def counts(result):
    return result["jobs"]["ran"], result["jobs"]["cached"]


def assert_shares(studio, cache):
    first = studio.build(*HEAD, "--cache", cache, "--cache-write")
    assert (counts(first), first["warnings"]) == ((JOBS, 0), [])
    fresh = elsewhere(studio)
    second = fresh.build("--cache", cache)
    assert (counts(second), second["warnings"]) == ((0, JOBS), [])
    assert tree(fresh.out) == tree(studio.out)
    shard = elsewhere(studio).build("--cache", cache, "--shard", "1/1")
    assert (counts(shard), shard["warnings"]) == ((0, JOBS), [])


def assert_builds_locally(project, cache, words, *flags, ran=JOBS):
    result = project.build("--cache", cache, *flags)
    assert (result["jobs"]["ran"], problems(result, "warnings")) == (ran, [("", "shared-cache")])
    assert words in result["warnings"][0]["message"]
    project.assert_equals_clean()


@pytest.mark.parametrize("form", ["{}/my cache", "file://{}/my%20cache"])
def test_a_fresh_clone_with_a_warm_folder_runs_no_builder(studio, tmp_path, form):
    assert_shares(studio, form.format(tmp_path))
    files = list((tmp_path / "my cache/cas").iterdir())
    assert files and all(hashlib.sha256(file.read_bytes()).hexdigest() == file.name for file in files)


@pytest.mark.parametrize("area, env", [
    ("open", {}),
    ("basic", {"SNAX_CACHE_USER": "builder", "SNAX_CACHE_PASSWORD": servers.PASSWORD}),
    ("bearer", {"SNAX_CACHE_TOKEN": servers.PASSWORD}),
])
def test_so_does_one_with_nginx(studio, web, area, env):
    studio.env.update(env)
    assert_shares(studio, f"{web}/{area}/")


def test_so_does_one_with_s3_and_a_wrong_key_is_a_warning(studio, tmp_path):
    with servers.minio(tmp_path / "s3") as env:
        studio.env.update(env)
        assert_shares(studio, "s3://art/snax")
        stranger = elsewhere(studio)
        stranger.env["AWS_SECRET_ACCESS_KEY"] = "0" * 24
        assert_builds_locally(stranger, "s3://art/snax", "HTTP status 403")


def test_a_result_hits_only_where_its_side_inputs_are_the_same(studio, tmp_path):
    flags = ("--cache", tmp_path / "cache")
    for text in "12":
        studio.write("x.inc", text)
        studio.build(*flags, "--cache-write")
    for files, ran in [({"x.inc": "1"}, 0), ({"x.inc": "2"}, 0), ({"x.inc": "3"}, 1), ({"y.inc": "new"}, 1)]:
        fresh = elsewhere(studio)
        for path, text in files.items():
            fresh.write(path, text)
        assert fresh.build(*flags)["jobs"]["ran"] == ran
        fresh.assert_equals_clean()


def test_a_hit_on_an_lfs_source_needs_no_download(repo, tmp_path):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.txt")
    repo.graph(shout())
    repo.write("a.txt", "kept in lfs")
    repo.commit()
    repo.build(*HEAD, "--cache", tmp_path / "cache", "--cache-write")
    fresh = elsewhere(repo)
    assert counts(fresh.build(*HEAD, "--cache", tmp_path / "cache")) == (0, 1)
    assert fresh.outputs() == {"a.txt.up": b"KEPT IN LFS"}
    assert not [path for path in (fresh.root / ".git").glob("lfs/objects/**/*") if path.is_file()]


def test_nothing_is_written_without_cache_write_or_by_a_dry_run(studio, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir()
    studio.build("--cache", cache, "--cache-write", "--dry-run")
    studio.build("--cache", cache, "--full")
    assert tree(cache) == {}


def test_a_verdict_is_shared_and_a_tools_failure_is_not(repo, tmp_path):
    repo.graph(shout() + '<File filename="*.png" builder="texture"/>')
    repo.write("a.txt", "broken")
    repo.write("b.png", "")
    repo.commit()
    first = repo.build("--cache", tmp_path / "cache", "--cache-write", status=1)
    second = elsewhere(repo).build("--cache", tmp_path / "cache", status=1)
    assert (counts(second), problems(second)) == ((1, 1), problems(first))


def test_full_replaces_a_shared_result_and_refresh_takes_it(repo, tmp_path):
    outside = tmp_path / "outside"
    flags = ("--cache", tmp_path / "cache")
    repo.graph(node("*.txt", f'cat {outside} >"$0/out"'))
    repo.write("a.txt", "")
    repo.commit()
    outside.write_text("bad")
    repo.build(*flags, "--cache-write")
    outside.write_text("good")
    assert counts(elsewhere(repo).build(*flags, "--cache-write", "--full")) == (1, 0)
    assert counts(repo.build(*flags, "--refresh")) == (0, 1)
    assert repo.outputs() == {"out": b"good"}


def flip(data):
    return bytes([data[0] ^ 1]) + data[1:]


@pytest.mark.parametrize("area", ["ac", "cas"])
@pytest.mark.parametrize("damage", [flip, lambda data: data[:-1], lambda data: data + b"more"],
                         ids=["flip", "cut", "grow"])
def test_a_damaged_cache_gives_no_wrong_file_and_is_mended(studio, web, tmp_path, area, damage):
    cache = f"{web}/open"
    studio.build("--cache", cache, "--cache-write")
    for file in (tmp_path / "nginx/root/open" / area).iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert_builds_locally(elsewhere(studio), cache, "damaged", "--cache-write")
    assert counts(elsewhere(studio).build("--cache", cache)) == (0, JOBS)


def test_an_entry_filed_under_another_key_is_refused(studio, tmp_path):
    cache = tmp_path / "cache"
    studio.build("--cache", cache, "--cache-write")
    entries = sorted((cache / "ac").iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for entry, content in zip(entries, contents[1:] + contents[:1]):
        entry.write_bytes(content)
    assert_builds_locally(elsewhere(studio), cache, "damaged")


def test_a_well_sealed_entry_cannot_name_a_path_outside(project, tmp_path):
    cache = tmp_path / "cache"
    project.graph(node("*.txt", 'cp "$1" "$0/abcdef"'))
    project.write("a.txt", "a")
    project.build("--cache", cache, "--cache-write")
    [entry] = (cache / "ac").iterdir()
    body = entry.read_bytes()[:-32].replace(b"abcdef", b"../out")
    entry.write_bytes(body + hashlib.sha256(body).digest())
    for folder in (".snax", "build"):
        shutil.rmtree(project.root / folder)
    assert counts(project.build("--cache", cache)) == (1, 0)
    assert tree(project.root / "build") == {"assets": None, "assets/abcdef": b"a"}


def test_evicted_files_are_built_again(studio, tmp_path):
    cache = tmp_path / "cache"
    studio.build("--cache", cache, "--cache-write")
    shutil.rmtree(cache / "cas")
    fresh = elsewhere(studio)
    assert counts(fresh.build("--cache", cache)) == (JOBS, 0)
    assert tree(fresh.out) == tree(studio.out)


@pytest.mark.parametrize("area, words, flags", [
    ("failing", "HTTP status 503", []), ("bearer", "HTTP status 403", []),
    ("full", "HTTP status 507", ["--cache-write"]),
])
def test_a_cache_that_refuses_costs_one_warning(studio, web, area, words, flags):
    assert_builds_locally(studio, f"{web}/{area}", words, *flags)
    assert studio.build()["warnings"] == []


def test_so_does_one_that_is_down_or_missing(studio, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert_builds_locally(studio, f"http://127.0.0.1:{closed.getsockname()[1]}", "cannot read", "--cache-write")
    assert_builds_locally(elsewhere(studio), tmp_path / "not mounted", "No such file")


def test_so_does_one_that_trickles(studio, web):
    studio.build("--cache", f"{web}/open", "--cache-write")
    fresh = elsewhere(studio)
    fresh.env["SNAX_CACHE_TIMEOUT"] = "1"
    assert_builds_locally(fresh, f"{web}/slow", "Timeout")


def test_many_transfers_are_in_flight_and_ctrl_c_ends_them(project):
    project.graph(shout())
    for number in range(20):
        project.write(f"{number}.txt", "text")
    project.env["SNAX_CACHE_TIMEOUT"] = "1000"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        command = project.command("build", "--cache", f"http://127.0.0.1:{silent.getsockname()[1]}")
        client = subprocess.Popen(command, env=project.env)
        unanswered = [silent.accept()[0] for _ in range(20)]
        client.send_signal(signal.SIGINT)
        assert client.wait(60) == 130
        for connection in unanswered:
            connection.close()


def test_credentials_appear_in_no_output_log_or_tool(project, web):
    secret = "wrong" + servers.PASSWORD
    project.env.update(SNAX_CACHE_USER="builder", SNAX_CACHE_PASSWORD=secret)
    project.graph(node("*.txt", 'env | tee "$0/env"'))
    project.write("a.txt", "")
    said = [project.snax("build", "--verbose", "--cache", f"{web}/basic", "--cache-write"),
            project.snax("build", "--cache", web.replace("//", f"//builder:{secret}@"), status=2)]
    assert "HTTP status 401" in said[0].stderr and "SNAX_CACHE_PASSWORD" in said[1].stderr
    assert not any(secret in done.stdout + done.stderr for done in said)
    assert not any(secret.encode() in (data or b"") for data in tree(project.root).values())


def test_a_daemon_uses_its_cache_for_every_build(studio, tmp_path, daemon):
    server = daemon(studio, "--cache", tmp_path / "cache", "--cache-write")
    server.wait(server.submit())
    assert counts(elsewhere(studio).build("--cache", tmp_path / "cache")) == (0, JOBS)


def test_copies_are_not_put_in_the_cache(project, tmp_path):
    project.graph(copy())
    project.write("a.txt", "a")
    assert changes(project.build("--cache", tmp_path / "cache", "--cache-write")) == {"added": ["a.txt"]}
    assert tree(tmp_path / "cache") == {}


def test_a_machine_with_no_network_builds_locally(project):
    offline = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*offline, "true"]).returncode:
        pytest.skip("this user may not make a network namespace")
    project.graph(join("*.txt", "all.out"))
    project.write("a.txt", "a")
    project.build()
    project.write("a.txt", "b")
    subprocess.run([*offline, *project.command("build", "--cache", "http://127.0.0.1:8080")], env=project.env,
                   check=True, timeout=60)
    assert project.outputs() == {"all.out": b"b"}


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999/c", "ftp://127.0.0.1/c", "file://here", "me:secret@host/c"])
def test_what_is_no_caches_address_is_refused(project, url):
    done = project.snax("build", "--cache", url, status=2)
    assert "cache" in done.stderr or "absolute" in done.stderr
    assert "secret" not in done.stderr
