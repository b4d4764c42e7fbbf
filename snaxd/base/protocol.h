/* protocol.h: what snax and snaxd say to each other, as one JSON object a line.
 *
 * The client sends one request. It may follow it with {"command": "cancel"}; closing the socket cancels too. Paths
 * are written with snax_json_path and are absolute. Members that do not apply are left out.
 *
 *   {"version": SNAX_VERSION, "command": "build" | "check" | "init" | "builders" | "log" | "show" | "failures" | "ls",
 *    "root": the project, "state", "out", "graph": paths, "plugins": [paths], "target", "commit": text,
 *    "paths": [paths]   limits a build, or ls, to these; an empty list is a limit too
 *    "changed": bool    paths is a full list of what changed, so work left from earlier runs is done as well
 *    "full", "dry_run", "strict": bool, "jobs", "memory", "cache_size": numbers,
 *    "run": for show, 0 is the latest, "limit": for log}
 *
 * snaxd answers with any number of these:
 *
 *   {"event": "progress", "phase": "scan" | "build" | "publish", "done", "total", "current": a path or ""}
 *   {"event": "job", "source", "builder", "outcome": "ran" | "cached" | "failed", "reason", "seconds"}
 *   {"event": "notice", "message"}
 *
 * and then one of these, where result is what --json prints (see docs/cli.md):
 *
 *   {"event": "result", "exit": a snax_exit, "result": {...}}
 *   {"event": "error", "code", "message"}                        the exit status is SNAX_EXIT_USAGE */
#pragma once

#define SNAX_VERSION "0.1.0"
#define SNAX_JSON_SCHEMA 1

/* `snaxd --private` serves the one client at the other end of this descriptor, then exits. */
#define SNAX_PRIVATE_FLAG "--private"
enum { SNAX_PRIVATE_FD = 3 };

typedef enum { SNAX_EXIT_OK = 0, SNAX_EXIT_FAILED = 1, SNAX_EXIT_USAGE = 2, SNAX_EXIT_INTERRUPTED = 130 } snax_exit;
