"""Tokens, Host and Origin, limits, and mistakes in the daemon's HTTP flags."""

import contextlib
import re
import resource
import subprocess

import pytest
from api import SPEC, V1, Api
from daemon import wait_until
from project import BIN, PATIENCE, Project

STATUS = f"{V1}status"


def test_everything_but_health_and_webhooks_needs_a_token(project, daemon):
    server = daemon(project)
    webhook_secret = (project.root / ".snax/webhook-secret").read_text().strip()
    for token in (None, server.token[:-1], server.token + "0", webhook_secret):
        api = Api(server, token)
        for path, operations in SPEC["paths"].items():
            for method in operations:
                api.request(method.upper(), path.replace("{run}", "1"), status=200 if path == "/healthz" else 401)
        for path in ("/style.css", "/nowhere", f"{STATUS}?token={server.token}"):
            assert api.error("GET", path, 401) == "unauthorized"
    assert b"listening on" in Api(server, None).request("GET", "/", status=401).body
    assert Api(server).get("builds")["runs"] == []
    for path in ("/../snax.xml", "/%2e%2e/.snax/token", "/.snax/token"):
        assert Api(server).error("GET", path, 404) == "not-found"


def test_the_read_only_token_cannot_build_or_cancel(project, daemon):
    server = daemon(project)
    reader = Api(server, server.read_token)
    assert reader.get("status")["role"] == "read"
    for route in ("builds", "builds/1/cancel"):
        assert reader.post(route, status=403)["error"]["code"] == "forbidden"
    assert reader.get("builds")["runs"] == []


def test_secrets_are_made_once_and_kept_private(project, daemon):
    first = daemon(project)
    first.stop()
    files = [project.root / ".snax" / name for name in ("token", "read-token", "webhook-secret")]
    secrets = [file.read_text().strip() for file in files]
    assert secrets[:2] == [first.token, first.read_token] and len(set(secrets)) == 3 and len(first.token) == 64
    files[0].chmod(0o644)
    second = daemon(project)
    assert (second.token, second.read_token) == (first.token, first.read_token)
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 3


def test_the_link_becomes_a_cookie(project, daemon):
    server = daemon(project, env={"SNAX_TOKEN": "a+b/c=;&d", "SNAX_READ_TOKEN": "team"})
    assert not (project.root / ".snax/token").exists()
    assert Api(server, "a+b/c=;&d").get("status")["role"] == "build"
    browser = Api(server, None)
    for link, role in ((server.link, "build"), (server.read_link, "read")):
        reply = browser.request("GET", link.removeprefix(server.url), status=303)
        cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
        assert reply.headers["Location"] == "/" and cookie.startswith(f"snax_{browser.port}=")
        assert {"HttpOnly", "SameSite=Strict"} <= set(attributes) and "Secure" not in attributes
        headers = {"Cookie": f"other=1; {cookie}"}
        assert browser.request("GET", STATUS, headers=headers).json["role"] == role
        assert browser.request("GET", "/style.css", headers=headers).headers.get_content_type() == "text/css"
    page = browser.request("GET", "/", headers=headers)
    script = "/" + re.search(r'src="(\w{16}/main.js)"', page.body.decode())[1]
    assert page.headers["Cache-Control"] == "no-store"
    assert "immutable" in browser.request("GET", script, headers=headers).headers["Cache-Control"]
    browser.request("GET", script, status=401)
    browser.request("GET", f"/{'0' * 16}/main.js", headers=headers, status=404)
    assert "Set-Cookie" not in browser.request("GET", "/?token=wrong", status=401).headers
    proxied = browser.request("GET", "/?token=team", headers={"X-Forwarded-Proto": "https"}, status=303)
    assert proxied.headers["Set-Cookie"].endswith("; Secure")


def test_host_and_origin_must_be_the_daemons_own(project, daemon):
    api = Api(daemon(project, "--allow-host", "Snax.example", "--allow-host", "other.example:8443"))
    own = f"127.0.0.1:{api.port}"
    for host in (f"localhost:{api.port}", "localhost:9000", f"[::1]:{api.port}", "192.0.2.1:7629", "snax.EXAMPLE"):
        api.request("GET", STATUS, headers={"Host": host, "Origin": f"http://{host}"})
    for host in (f"evil.example:{api.port}", "127.0.0.1.evil.example", "localhost@evil.example", "x.snax.example", ""):
        assert api.error("GET", STATUS, 403, headers={"Host": host}) == "host", host

    # Behind a proxy, which passes Host on, drops its port, or replaces it.
    for host, origin in (("snax.example", "https://snax.example"), (own, "https://snax.example"),
                         ("other.example", "https://other.example:8443"), (own, "https://other.example:8443")):
        api.request("GET", STATUS, headers={"Host": host, "Origin": origin})
    for origin in ("null", "", "http://evil.example", f"http://127.0.0.1:{api.port + 1}", "http://127.0.0.1",
                   f"http://{own}.evil.example", "https://snax.example:8443", "https://other.example", f"ftp://{own}"):
        assert api.error("POST", f"{V1}builds", 403, headers={"Origin": origin}) == "origin", origin
    assert api.get("builds")["runs"] == []


def test_sizes_are_limited(project, daemon):
    api = Api(daemon(project))
    padded = b" " * 65536 + b"{}"
    assert api.error("POST", f"{V1}builds", 413, padded) == "too-large"
    assert api.error("POST", f"{V1}builds", 413, iter([padded])) == "too-large"  # in chunks, with no length
    promise = {"Content-Length": str(26 << 20)}
    assert api.error("POST", f"{V1}webhooks/github", 413, headers=promise) == "too-large"
    with api.begin("GET", STATUS, headers={"X-Padding": "x" * 32700}) as reply:
        assert reply.status == 431
    assert api.get("builds")["runs"] == []


@contextlib.contextmanager
def open_files_limited_to(count):
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (count, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_streams_and_connections_are_limited_and_come_back(project, daemon):
    with open_files_limited_to(120):  # 40 connections, 30 of them for streams
        api = Api(daemon(project))
    streams = [api.events() for _ in range(30)]
    assert api.error("GET", f"{V1}events", 503) == "busy"

    idle = [api.connect() for _ in range(11)]
    for connection in idle:
        connection.request("GET", "/healthz")
    assert [connection.getresponse().status for connection in idle[:10]] == [200] * 10
    for connection in idle[:10]:
        connection.close()
    assert idle[10].getresponse().status == 200
    idle[10].close()

    def can_stream():
        with api.begin("GET", f"{V1}events") as reply:
            return reply.status == 200

    for stream in streams:
        stream.close()
    assert wait_until(can_stream)


def refusal(project, *flags, env=None):
    done = subprocess.run([BIN / "snaxd", "-C", project.root, "--listen", "127.0.0.1:0", *flags],
                          env={**project.env, **(env or {})}, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 2 and not done.stdout, done.stderr
    return done.stderr


@pytest.mark.parametrize("address", ["7629", "127.0.0.1", "127.0.0.1:65536", "127.0.0.1:http", "http://127.0.0.1:0"])
def test_a_malformed_address_is_explained(project, address):
    assert "--listen takes HOST:PORT" in refusal(project, "--listen", address)


def test_a_busy_port_and_unsafe_settings_are_explained(project, daemon, tmp_path):
    address = daemon(project).url.removeprefix("http://")
    other = Project(tmp_path / "other")
    assert f"cannot listen on {address}: Address already in use" in refusal(other, "--listen", address)
    assert "--allow-host takes NAME" in refusal(other, "--allow-host", "https://snax.example")
    assert "SNAX_READ_TOKEN" in refusal(other, env={"SNAX_TOKEN": "same", "SNAX_READ_TOKEN": "same"})
