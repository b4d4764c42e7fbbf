"""The event stream, and the daemon under many clients. tests/unit/test_backlog.c has clients that fall behind."""

from concurrent.futures import ThreadPoolExecutor

from api import V1, Api, held_back
from nodes import copy, shout


def test_a_stream_tells_of_a_run_and_replays_what_was_missed(project, daemon):
    project.graph(copy())
    project.write("a.txt", "a")
    server = daemon(project)
    api = Api(server)
    stream = api.events()
    assert stream.next() == {"event": "ready"}
    before = stream.last_id
    events = stream.until_finished(api.post("builds")["run"])
    told = [event for event in events if event["event"] not in ("progress", "notice")]
    assert [event["event"] for event in told] == ["queued", "started", "published", "finished"]
    assert (told[2]["out"], told[2]["added"]) == (str(project.out), ["a.txt"])
    assert api.events(before).until_finished(1) == api.events(query=f"?after={before}").until_finished(1) == events

    up_to_date = api.events(stream.last_id)
    run = api.post("builds")["run"]
    assert up_to_date.until_finished(run) == stream.until_finished(run)
    server.stop()
    assert stream.next() is None

    api = Api(daemon(project))
    after_restart = api.events(before)
    assert after_restart.next() == {"event": "resync"}
    assert after_restart.until_finished(api.post("builds")["run"])[0]["event"] == "queued"


def test_200_clients_and_1000_requests_lose_nothing(repo, daemon, tmp_path):
    gate = tmp_path / "gate"
    targets = [f"t{number}" for number in range(10)]
    repo.graph("".join(f'<Target name="{name}"/>' for name in targets) + shout(first=held_back(gate)))
    repo.write("a.txt", "a")
    repo.commit()
    server = daemon(repo)
    api = Api(server)
    streams = [api.events() for _ in range(200)]
    first = api.post("builds")["run"]

    def ask(number):
        return api.post("builds", {"target": targets[number % 10], "full": number == 503})["run"]

    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(ask, range(1000)))
    assert runs == runs[:10] * 100 and len(set(runs)) == 10
    gate.touch()
    server.wait(max(runs))
    assert [api.get(f"builds/{run}")["full"] for run in runs[:10]] == [name == "t3" for name in targets]

    events = streams[0].until_finished(max(runs))
    for name in ("started", "published", "finished"):
        assert [event["run"] for event in events if event["event"] == name] == sorted({first, *runs})
    assert {event["status"] for event in events if event["event"] == "finished"} == {"ok"}
    server.stop()
    heard = {stream.reply.read().replace(b"\n:\n\n", b"\n") for stream in streams[1:]}  # less the heartbeats
    assert [text.count(b"\ndata: ") for text in heard] == [len(events)]


def test_1000_runs_that_cannot_merge_all_wait_their_turn(project, daemon, tmp_path):
    project.graph(shout(first=held_back(tmp_path / "never")))
    project.write("a.txt", "a")
    server = daemon(project)
    api = Api(server)
    stream = api.events()
    runs = [server.submit()] + [server.submit(target=f"t{number}") for number in range(1000)]
    listed = api.all("builds", "runs", limit=400)
    assert [run["run"] for run in listed] == runs[::-1] and api.get("status")["queued"] == 1000
    server.stop()
    assert stream.reply.read().count(b"event: queued\n") == 1001


def test_clients_may_leave_and_the_daemon_may_stop_in_mid_request(project, daemon):
    project.graph(copy())
    project.write("large.txt", bytes(16 << 20))
    project.build()
    server = daemon(project)
    api = Api(server)
    routes = ["outputs", "events", "download?path=large.txt", "builds/1", "graph"]
    connections = [api.connect() for _ in range(100)]
    for number, connection in enumerate(connections):
        connection.request("GET", V1 + routes[number % 5], headers={"Authorization": f"Bearer {server.token}"})
        if number % 2:
            connection.close()
    api.request("GET", "/healthz")
    server.stop()
    assert server.process.returncode == 0
