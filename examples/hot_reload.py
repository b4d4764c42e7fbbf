#!/usr/bin/env python3
"""Follows a daemon's events as a running game would, and says which assets it would reload.

    snax watch --listen 127.0.0.1:0
    examples/hot_reload.py 'http://127.0.0.1:PORT/?token=TOKEN'    # the link that was printed
"""

import http.client
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

SILENCE_SECONDS = 45  # three missed heartbeats


def events(host: str, token: str) -> Iterator[dict[str, Any]]:
    """Each event is one `data:` line of JSON, so the stream's other lines can be skipped."""
    connection = http.client.HTTPConnection(host, timeout=SILENCE_SECONDS)
    try:
        connection.request("GET", "/api/v1/events", headers={"Authorization": f"Bearer {token}"})
        reply = connection.getresponse()
        if reply.status != 200:
            sys.exit(f"the daemon answered {reply.status} {reply.reason}; use the link that it printed")
        for line in reply:
            if line.startswith(b"data:") and line.endswith(b"\n"):
                yield json.loads(line.removeprefix(b"data:"))
    finally:
        connection.close()


def reload(out: Path, path: str) -> None:
    try:
        data = (out / path).read_bytes()  # whole, as outputs arrive by rename
    except FileNotFoundError:
        return  # a later build has removed it, and its event is on the way
    print(f"reload {path} ({len(data)} bytes)", flush=True)


def handle(event: dict[str, Any]) -> None:
    if event["event"] in ("ready", "resync"):  # whatever came before is unknown
        print("reload everything", flush=True)
    elif event["event"] == "published":  # with several targets or branches, check event["out"] too
        for path in event["removed"]:
            print(f"unload {path}", flush=True)
        for path in event["added"] + event["changed"]:
            reload(Path(event["out"]), path)


def main() -> None:
    link = urlsplit(sys.argv[1] if len(sys.argv) == 2 else "")
    tokens = parse_qs(link.query).get("token")
    if not tokens:
        sys.exit(__doc__)
    while True:
        try:
            for event in events(link.netloc, tokens[0]):
                handle(event)
        except (OSError, http.client.HTTPException) as error:
            print(f"waiting for the daemon: {error}", file=sys.stderr)
        time.sleep(1)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
