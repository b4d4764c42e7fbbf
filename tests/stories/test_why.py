"""`snax why`, `snax graph`, and a run's timeline and highlights."""

import json
import subprocess
from xml.etree import ElementTree

import models
from api import Api
from daemon import wait_until
from nodes import copy, join, node, shout, split


def chain(why):
    return [(step["builder"], step["input"]) for step in why["steps"]]


def differences(project, path):
    return [one["text"] for one in project.json("why", path)["steps"][-1]["differences"]]


def test_the_chain_runs_through_intermediates_groups_and_output_nodes(repo):
    repo.graph(split(inside=shout(inside=join("*.up", "all.bin"))) + '<Output filename="*.bin" builder="package"/>',
               'source="art"')
    repo.write("art/one.level", "a.txt red\nb.txt green\n")
    repo.write("art/two.level", "c.txt blue\n")
    repo.commit()
    repo.build("--commit", "HEAD")
    repo.write("art/two.level", "c.txt navy blue\n")
    edit = repo.commit("Darken the blue")
    repo.build("--commit", "HEAD")

    why = repo.json("why", "build/assets/all.bin.zip")
    inputs = ["two.level", "c.txt", "one.level", "a.txt", "b.txt", "*.up", "all.bin"]
    assert [step["input"] for step in why["steps"]] == inputs
    assert [step["run"]["run"] for step in why["steps"]] == [2, 2, 1, 1, 1, 2, 2]
    group = why["steps"][5]
    assert (group["run"]["commit"], group["run"]["author"]) == (edit, "Test Author <author@example.invalid>")
    assert [one["text"] for one in group["differences"]] == ["input c.txt.up changed (from 4 to 9 bytes)"]
    assert [one["source"] for one in group["inputs"]] == ["one.level", "one.level", "two.level"]
    assert {"kind": "program", "name": "program sh", "found": True} in group["reads"]

    forward = repo.json("why", "art/two.level")
    assert [step["input"] for step in forward["steps"]] == ["two.level", "c.txt", "*.up", "all.bin"]
    assert (forward["verdict"], forward["last_commit"]["commit"]) == ("built", edit)
    assert "Darken the blue (Test Author)" in repo.snax("why", "all.bin").stdout

    through = {"a.txt": ["one.level", "a.txt"], "build/assets/a.txt.up": ["one.level", "a.txt", "*.up"]}
    for path, steps in through.items():
        inner = repo.json("why", path)
        assert (inner["verdict"], inner["source"]) == ("intermediate", "one.level")
        assert [step["input"] for step in inner["steps"]] == steps
    group = repo.json("why", "*.up")
    assert (group["verdict"], group["outputs"]) == ("built", ["all.bin"])


def test_all_that_differed_is_kept_until_the_job_is_answered_again(project, tmp_path):
    tool = tmp_path / "tool"

    def build(scale, version, word, *flags):
        tool.write_text(f'#!/bin/sh\necho {word} >"$1"\n')
        tool.chmod(0o755)
        project.graph(f'<File filename="*.dae" builder="model"><Param name="scale" value="{scale}"/></File>'
                      f'<File filename="*.in" builder="command" version="{version}"><Arg>{tool}</Arg>'
                      f'<Arg>{{out}}/made</Arg><Env name="KEY" value="secret-{word}"/></File>')
        project.write("c.in", word)
        project.build(*flags)

    project.write("a.dae", models.collada({"wood": (1, 0, 0, 1)}))
    build(1, 1, "one")
    assert differences(project, "c.in") == ["it was new to this output folder"]
    build(2, 2, "three")
    assert differences(project, "a.dae") == ['parameter scale changed from "1" to "2"']
    changed, version, command, tool_changed = differences(project, "c.in")
    assert (changed, tool_changed) == ("input c.in changed (from 3 to 5 bytes)", f"tool {tool} changed")
    assert version.endswith('from "1" to "2"') and "it gained Env KEY" in command
    assert "secret" not in project.snax("why", "c.in", "--json").stdout
    assert 'scale=2 (the default is "1")' in project.snax("why", "a.dae").stdout

    build(2, 1, "one")
    step, = project.json("why", "a.dae")["steps"]
    assert (step["run"]["run"], step["answer"], step["reason"]) == (2, "ran", "parameter scale changed")
    assert project.json("why", "c.in")["steps"][0]["answer"] == "cache"
    build(2, 1, "one", "--full")
    assert differences(project, "a.dae") == ["a full rebuild was asked for"]

    project.snax("gc", "--cache-size", "1", "--keep-runs", "1")
    (project.out / "made").unlink()
    assert "deleted since" in project.json("why", "build/assets/made")["hints"][0]
    project.build()
    assert "no longer in the cache" in differences(project, "c.in")[0]
    project.snax("gc", "--keep-runs", "1")
    assert project.json("why", "a.dae")["steps"][0]["run"]["run"] == 4
    assert "Trimmed" in project.snax("show", "4").stdout
    assert "trimmed" in project.snax("show", "4", "--trace", tmp_path / "trace", status=2).stderr


def test_a_source_that_built_nothing_says_why(repo):
    repo.graph(shout("notes/*.txt", attributes='exclude="draft*"') + node("*.void", ":") + copy("*.jpeg")
               + '<File filename="*.obj" builder="model"/>', 'source="art" exclude="old/"')
    repo.write(".gitignore", "*.tmp\n")
    for name in ("notes/a.txt", "notes/draft.txt", "b.txt", "old/c.jpeg", "d.tmp", "e.jpeg~", "f.void", "g.jpg",
                 "Thumbs.db", "../README"):
        repo.write(f"art/{name}", "text")
    repo.write("art/notes/bad.txt", "broken")
    repo.write("art/notes/a.txt.snax", "<Params/>")
    repo.write("art/notes/gone.txt.snax", "<Params/>")
    repo.write("art/notes/c.txt", "text")
    repo.write("art/notes/c.txt.snax", "<Params")
    repo.write("art/box.obj", "mtllib box.mtl\nmtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    repo.write("art/box.mtl", "newmtl wood\n")
    repo.build(status=1)
    repo.write("art/new.jpeg", "new")
    repo.write("build/assets/mine.txt", "mine")
    repo.write("art/box.mtl", "newmtl stone\n")
    repo.write("snax.xml", "<Graph")
    expected = {
        "art/notes/a.txt": ("built", ""), "art/notes/draft.txt": ("unmatched", 'exclude="draft*"'),
        "art/b.txt": ("unmatched", "in another folder"), "art/g.jpg": ("unmatched", "takes .jpeg files"),
        "art/old/c.jpeg": ("excluded", "old/"), "art/d.tmp": ("ignored", "git"), "art/e.jpeg~": ("backup", ""),
        "art/Thumbs.db": ("litter", ""), "art/notes/a.txt.snax": ("sidecar", "for notes/a.txt"),
        "art/box.mtl": ("side-input", "box.obj"), "README": ("outside", "art"), "art/f.void": ("nothing", ""),
        "art/notes/bad.txt": ("failed", "it is broken"), "art/new.jpeg": ("new", "snax build"),
        "art/box.obj": ("built", "box.mtl has changed since"), "art/lost.mtl": ("missing", "Wanted by box.obj"),
        "art/note/a.text": ("missing", "did you mean art/notes/a.txt?"), "art/notes": ("folder", ""),
        "build/assets/notes/a.txt.u": ("missing", "the output notes/a.txt.up?"),
        "build/assets/mine.txt": ("foreign", ""), "snax.xml": ("graph", ""), ".": ("folder", ""),
        "art/notes/gone.txt.snax": ("sidecar", "[orphan-sidecar]"),
        "art/notes/c.txt.snax": ("sidecar", "c.txt.snax:1:"),
    }
    for path, (verdict, words) in expected.items():
        status = int(verdict == "missing")
        assert repo.json("why", path, status=status)["verdict"] == verdict, path
        assert not words or words in repo.snax("why", path, status=status).stdout, path
    assert "lost.mtl (looked for, not there)" in repo.snax("why", "art/box.obj").stdout


def test_a_path_is_found_however_it_is_written(repo, daemon):
    repo.graph(shout(), 'source="art"')
    for name in ("props/crate.txt", "old/crate.txt", "props/Épée.txt"):
        repo.write(f"art/{name}", "text")
    repo.build()
    api = Api(daemon(repo))
    both = ["art/old/crate.txt", "art/props/crate.txt"]
    for path, suggested in {
        "crate.txt": both, "CRATE": both, "épée.txt": ["art/props/Épée.txt"], "props/Crate.txt": both[1:],
        "/home/artist/game/art/props/crate.txt": both[1:], "../art/old/crate.txt": both[:1], "c%.txt": [],
        "Épée.txt.up": ["build/assets/props/Épée.txt.up"],
    }.items():
        assert api.get("why", path=path)["suggestions"] == suggested, path
        assert repo.json("why", path, status=None)["suggestions"] == suggested, path
    assert "did you mean art/old/crate.txt?" in repo.snax("why", "crate.txt", status=1).stdout
    for path in (repo.root / both[1], f"../{repo.root.name}/{both[1]}", "./art/old/..//props/crate.txt"):
        assert api.get("why", path=path)["outputs"] == ["props/crate.txt.up"], path


def test_only_what_is_not_committed_is_told_to_commit(repo):
    def said(path):
        why = repo.json("why", path)
        return " ".join([why["message"], *why["hints"]])

    repo.graph(copy())
    repo.write("old.txt", "one")
    repo.commit()
    repo.build("--commit", "HEAD")
    for name in ("old.txt", "new.txt"):
        repo.write(name, "changed")
        assert "so commit it" in said(name)
    commit = repo.commit()
    for name in ("old.txt", "new.txt"):
        assert f"committed in {commit[:7]}, which has not been built" in said(name) and "commit it" not in said(name)


def test_a_path_in_a_targets_folder_needs_no_flag(project):
    project.graph(copy() + '<Target name="mobile"/>')
    project.write("a.txt", "")
    project.build("--target", "mobile")
    why = project.json("why", "build/assets-mobile/a.txt")
    assert (why["verdict"], why["out"]) == ("built", str(project.root / "build/assets-mobile"))
    assert "no build of build/assets is on record" in project.snax("why", "a.txt", status=2).stderr


def test_a_source_that_no_root_reaches(project):
    project.graph(copy(), 'roots="a.txt"')
    project.write("a.txt", "a")
    project.write("b.txt", "b")
    assert "snax build" in project.snax("why", "b.txt", status=2).stderr
    project.build()
    assert project.json("why", "b.txt")["verdict"] == "unreached"


def test_a_large_group_is_shortened_and_leads_with_what_changed(project):
    project.graph(f'<File filename="*.txt" builder="copy">{join("*", "all")}</File>')
    for number in range(40):
        project.write(f"{number:02}.txt", "one")
    project.build()
    project.write("33.txt", "two")
    project.build()
    brief = project.snax("why", "all").stdout
    assert "1. copy: 33.txt" in brief and "32 more" in brief and "more steps" in brief and "20.txt" not in brief
    assert "copy: 20.txt" in project.snax("why", "all", "--verbose").stdout
    assert len(project.json("why", "all")["steps"]) == 41


def test_why_answers_during_a_build_and_with_the_read_only_token(repo, gate, daemon):
    server = daemon(repo)
    api = Api(server, server.read_token)
    assert api.get("why", path="a.txt", status=404)["error"]["code"] == "not-found"
    run = server.submit()
    wait_until(lambda: repo.json("why", "a.txt", status=None).get("verdict") == "pending", "the scan")
    assert "run 1 has not ended" in api.get("why", source="a.txt")["hints"][-1]
    api.get(f"builds/{run}/trace", status=404)
    gate.open()
    made, = server.wait(run)["added"]
    assert api.get("why", output=made)["steps"] == repo.json("why", "a.txt")["steps"]
    for path in ("../home", "/etc", ""):
        api.get("why", path=path, status=400)


def test_the_graph_as_text_and_through_graphviz(project):
    odd = 'a"b&lt;<c>.txt'
    project.graph(split(inside=shout()) + copy(odd.replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;"))
                  + '<Output filename="*.up" builder="package"/>')
    assert "jobs" not in project.snax("graph").stdout
    project.write("one.level", "a.txt red\nb.txt green\n")
    project.build()
    assert "|   `-- *.txt -> command  (2 jobs" in project.snax("graph").stdout
    assert [one["jobs"] for one in project.json("graph")["nodes"]] == [1, 2, 0, 2]
    drawn = subprocess.run(["dot", "-Tsvg"], input=project.snax("graph", "--dot").stdout, capture_output=True,
                           text=True, check=True)
    texts = {element.text for element in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")}
    assert {odd, "*.level", "package", str(project.out)} <= texts and not drawn.stderr


def test_a_run_has_a_timeline_and_highlights(project):
    project.graph(shout("*.in") + copy())
    for number in range(1, 31):
        project.write(f"{number}.{'in' if number < 4 else 'txt'}", "x" * number)
    project.build("-j2")
    shown = project.json("show", "--trace", "deep/trace.json")
    assert [one["path"] for one in shown["largest"]] == [f"{number}.txt" for number in range(30, 20, -1)]
    seconds = sorted((job["seconds"] for job in shown["job_list"]), reverse=True)
    assert [job["seconds"] for job in shown["slowest"]] == seconds[:10]
    assert "+30 B  added  30.txt" in project.snax("show").stdout

    events = json.loads((project.root / "deep/trace.json").read_text())["traceEvents"]
    lanes = {one["tid"]: one["args"]["name"] for one in events if one["name"] == "thread_name"}
    spans = {name: sorted((one["ts"], one["ts"] + one["dur"], one["name"]) for one in events
                          if one["ph"] == "X" and one["tid"] == lane) for lane, name in lanes.items()}
    assert [name for _, _, name in spans.pop("engine")][:3] == ["scan", "build", "publish"]
    inputs = {builder: sorted(job["input"] for job in shown["job_list"] if job["builder"] == builder)
              for builder in ("command", "copy")}
    assert sorted(span[2] for lane in spans.values() for span in lane) == inputs["command"] == ["1.in", "2.in", "3.in"]
    assert sorted(one["name"] for one in events if one["ph"] == "i") == inputs["copy"] and len(inputs["copy"]) == 27
    assert all(one[1] <= following[0] for lane in spans.values() for one, following in zip(lane, lane[1:]))
    assert any(one["ph"] == "C" and one["args"]["peak bytes"] for one in events)
