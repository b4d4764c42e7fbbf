"""Work follows the change, and what comes of it equals a clean build."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import models
import pytest
from daemon import wait_until
from nodes import changes, copy, join, node, problems, reasons, rebuilt, shout, split, stamps
from project import Project, tree, unblamed

MODELS = '<File filename="*.{dae,obj,gltf}" builder="model"/>'
RED, GREEN = (1, 0, 0), (0, 1, 0)


def fill(project):
    project.graph(shout())
    for path in ("a.txt", "b.txt", "deep/c.txt"):
        project.write(path, Path(path).stem)
    return project


@pytest.fixture
def built(project):
    assert rebuilt(fill(project)) == ["a.txt", "b.txt", "deep/c.txt"]
    return project


def forget(project):
    shutil.rmtree(project.root / ".snax")


# ---- Edits ----


def test_a_second_run_does_nothing(built):
    result = built.build()
    assert result["jobs"] == {"ran": 0, "cached": 0, "failed": 0, "blocked": 0}
    assert changes(result) == {}


def test_a_level_drops_a_material_is_renamed_and_is_deleted(project):
    child = shout("*.material", inside=copy("*.up", 'output="{dir}/final/{name}"'))
    project.graph(f'<File filename="*.dae" builder="collada_to_material">{child}</File>')
    project.write("keep.dae", models.collada({"stone": RED}))
    level = project.write("levels/old/one.dae", models.collada({"wood": RED, "grass": GREEN}))
    project.build()

    level.write_text(models.collada({"wood": RED}))
    assert changes(project.build()) == {"removed": ["levels/old/one.dae/final/grass.material.up"]}
    assert reasons(project) == {"levels/old/one.dae": "input changed"}
    project.assert_equals_clean()

    level = level.rename(project.root / "levels/two.dae")
    assert changes(project.build()) == {
        "added": ["levels/two.dae/final/wood.material.up"],
        "removed": ["levels/old/one.dae/final/wood.material.up"],
    }
    project.assert_equals_clean()

    level.unlink()
    assert rebuilt(project) == []
    assert list(tree(project.out)) == ["keep.dae", "keep.dae/final", "keep.dae/final/stone.material.up"]


def test_a_side_input_rebuilds_its_readers_only(repo):
    repo.graph(MODELS)
    for name, library in (("a", "shared"), ("b", "shared"), ("c", "own")):
        repo.write(f"{name}.obj", models.obj(f"{library}.mtl"))
        repo.write(f"{library}.mtl", models.mtl({"wood": RED}))
    repo.write("box.gltf", json.dumps(models.gltf_document()))
    repo.write("box.bin", models.gltf_buffer())
    repo.build("--commit", repo.commit())

    repo.write("shared.mtl", models.mtl({"wood": GREEN}))
    assert changes(repo.build("--commit", repo.commit())) == {"changed": ["a.obj/wood.material", "b.obj/wood.material"]}
    assert reasons(repo) == {"a.obj": "shared.mtl changed", "b.obj": "shared.mtl changed"}

    repo.write("box.bin", models.gltf_buffer(size=2))
    repo.build("--commit", repo.commit())
    assert reasons(repo) == {"box.gltf": "box.bin changed"}
    repo.assert_equals_clean("--commit", "HEAD")


def test_a_side_input_that_was_missing(project):
    project.graph(MODELS + shout())
    project.write("other.txt", "")
    project.write("box.gltf", json.dumps(models.gltf_document()))
    [failure] = project.build(status=1)["failures"]
    assert failure["source"] == "box.gltf" and "box.bin" in failure["message"]
    project.write("unrelated.bin", "")
    assert rebuilt(project, status=1) == []

    buffer = project.write("box.bin", models.gltf_buffer())
    project.build()
    assert reasons(project) == {"box.gltf": "box.bin appeared"}
    project.assert_equals_clean()

    buffer.unlink()
    assert unblamed(project.build(status=1)["failures"]) == unblamed([failure])


def test_each_kind_of_change_runs_its_own_jobs_and_says_why(project, tmp_path):
    tool = tmp_path / "tool"
    tool.write_text('#!/bin/sh\necho one >"$1"\n')
    tool.chmod(0o755)

    def graph(scale, version):
        project.graph(
            f'<File filename="*.dae" builder="model"><Param name="scale" value="{scale}" filename="a.*"/></File>'
            f'<File filename="*.in" builder="command"><Arg>{tool}</Arg><Arg>{{out}}/made</Arg></File>'
            + shout(attributes=f'version="{version}"')
        )

    def why():
        project.build()
        return reasons(project)

    graph(1, 1)
    for path in ("a.dae", "b.dae", "c.in", "d.txt"):
        project.write(path, models.collada({"wood": RED}))
    assert why() == dict.fromkeys(("a.dae", "b.dae", "c.in", "d.txt"), "new")
    graph(2, 1)
    assert why() == {"a.dae": "parameter scale changed"}
    project.write("b.dae.snax", '<Params><Param name="scale" value="3"/></Params>')
    assert why() == {"b.dae": "parameter scale changed"}
    tool.write_text('#!/bin/sh\necho two >"$1"\n')
    assert why() == {"c.in": f"tool {tool} changed"}
    graph(2, 2)
    assert why() == {"d.txt": "builder, version or command changed"}
    project.write("d.txt", "edited")
    assert why() == {"d.txt": "input changed"}
    project.assert_equals_clean()


def test_an_unchanged_intermediate_stops_the_traversal(project):
    project.graph(split(inside=shout(inside=join("*.up", "all"))))
    project.write("one.level", "a.txt red\nb.txt green\n")
    project.build()
    project.write("one.level", "b.txt green\na.txt red\n")
    assert rebuilt(project) == ["one.level"]
    project.write("one.level", "b.txt GREEN\na.txt red\n")
    assert rebuilt(project) == ["b.txt", "one.level"]
    project.write("one.level", "b.txt blue\na.txt red\n")
    assert project.build()["jobs"]["ran"] == 3
    assert project.outputs() == {"all": b"REDBLUE"}


def test_a_node_taken_out_of_the_graph_takes_its_outputs_along(built):
    built.graph(shout("a.txt"))
    assert changes(built.build()) == {"removed": ["b.txt.up", "deep/c.txt.up"]}
    assert reasons(built) == {}
    built.assert_equals_clean()


def test_a_bad_commit_then_an_unrelated_good_one(repo):
    fill(repo).write("a.txt", "broken")
    assert problems(repo.build("--commit", repo.commit(), status=1)) == [("a.txt", "tool-failed")]
    repo.write("good.txt", "good")
    result = repo.build("--commit", repo.commit(), status=1)
    assert problems(result) == [("a.txt", "tool-failed")]
    assert changes(result) == {"added": ["good.txt.up"]}
    repo.write("a.txt", "mended")
    assert rebuilt(repo, "--commit", repo.commit()) == ["a.txt"]


# ---- Content decides ----


def test_touching_every_file_builds_nothing(built):
    for path in built.root.rglob("*"):
        os.utime(path, (2e9, 2e9))
    result = built.build()
    assert (result["jobs"]["ran"], changes(result), result["warnings"]) == (0, {}, [])


def test_going_between_a_commit_and_the_disk_checks_only_what_differs(repo, tmp_path):
    def checks_a_source(*flags):
        assert changes(repo.build(*flags)) == {}
        repo.snax("show", "--trace", tmp_path / "trace")
        events = json.loads((tmp_path / "trace").read_text())["traceEvents"]
        return "build" in [event["name"] for event in events if event.get("cat") == "phase"]

    commit = ("--commit", fill(repo).commit())
    repo.build(*commit)
    assert checks_a_source()
    wait_until(lambda: not any([checks_a_source(*commit), checks_a_source()]), "the files' hashes to be kept")
    repo.write("a.txt", "b")
    for flags in ((), commit, (), commit):
        assert changes(repo.build(*flags)) == {"changed": ["a.txt.up"]}


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_in_a_new_place_builds_nothing(built, tmp_path, carry):
    carry(built.root, tmp_path / "elsewhere")
    moved = Project(tmp_path / "elsewhere")
    result = moved.build()
    assert (result["jobs"]["ran"], changes(result), result["warnings"]) == (0, {}, [])
    moved.write("a.txt", "edited")
    assert rebuilt(moved) == ["a.txt"]
    assert moved.outputs()["a.txt.up"] == b"EDITED"


@pytest.mark.parametrize("source", [[], ["--commit", "HEAD"]], ids=["work tree", "commit"])
def test_going_to_another_branch_and_back_builds_nothing(repo, source):
    fill(repo).commit()
    repo.build(*source)
    on_main = tree(repo.out)
    repo.git("switch", "-qc", "topic")
    repo.git("mv", "deep/c.txt", "d.txt")
    repo.write("a.txt", "edited")
    repo.commit()
    assert rebuilt(repo, *source) == ["a.txt", "d.txt"]
    on_topic = tree(repo.out)
    for branch, expected in (("main", on_main), ("topic", on_topic)):
        repo.git("switch", "-q", branch)
        assert repo.build(*source)["jobs"] == {"ran": 0, "cached": 2, "failed": 0, "blocked": 0}
        assert tree(repo.out) == expected


@pytest.mark.parametrize("seconds_older", [0, 3600])
def test_new_content_of_the_same_size_with_an_old_time_stamp(project, seconds_older):
    file = fill(project).root / "a.txt"
    os.utime(file, (1e9, 1e9))
    project.build()
    project.build()
    file.write_text("z")
    os.utime(file, (1e9 - seconds_older,) * 2)
    assert rebuilt(project) == ["a.txt"]
    assert project.outputs()["a.txt.up"] == b"Z"


def test_full_runs_every_builder_and_replaces_what_the_cache_holds(project, tmp_path):
    unseen = tmp_path / "unseen"
    unseen.touch()
    project.graph(node("*.txt", f'stat --printf %Y "{unseen}" >"$0/made"'))  # a time stamp is no input
    project.write("a.txt", "")
    project.build()
    os.utime(unseen, (2, 2))
    assert rebuilt(project) == []
    assert changes(project.build("--full")) == {"changed": ["made"]}
    assert reasons(project) == {"a.txt": "full rebuild"}
    assert rebuilt(project, "--out", "second") == []
    assert tree(project.root / "second") == {"made": b"2"}


# ---- Names and places ----


def test_a_folder_renamed_by_case_only(built):
    (built.root / "deep").rename(built.root / "Deep")
    assert changes(built.build()) == {"added": ["Deep/c.txt.up"], "removed": ["deep/c.txt.up"]}
    built.assert_equals_clean()


def test_a_source_becomes_a_folder_and_a_file_again(project):
    project.graph(copy())
    file = project.write("a.txt", "file")
    project.build()
    file.unlink()
    project.write("a.txt/b.txt", "inside")
    assert project.build()["warnings"] == []
    assert project.outputs() == {"a.txt/b.txt": b"inside"}
    shutil.rmtree(file)
    file.write_text("again")
    assert project.build()["warnings"] == []
    assert tree(project.out) == {"a.txt": b"again"}


@pytest.mark.parametrize("source", [[], ["--commit", "HEAD"]], ids=["work tree", "commit"])
def test_odd_names_build_or_are_refused_alone(tmp_path, source):
    project = Project(tmp_path / "My Game")
    good = ["carré 1.png", "-x.png", "a'b.png", "X.PNG", 'q"$x%s.png']
    bad = ["line\nbreak.png", os.fsdecode(b"latin\xe9.png")]
    project.graph(shout("*.png"))
    for name in good + bad:
        project.write(name, "art")
    project.git("init", "-q")
    project.commit()
    for _ in range(2):
        failures = project.build(*source, status=1)["failures"]
        assert [failure["code"] for failure in failures] == ["bad-name"] * 2
        latin, line = sorted(failures, key=lambda failure: failure["source"])
        assert "UTF-8" in latin["message"] and "line break" in line["message"]
        assert project.outputs() == {f"{name}.up": b"ART" for name in good}
    for name in bad:
        (project.root / name).unlink()
    project.commit()
    assert rebuilt(project, *source) == []


def test_a_project_with_a_long_path(tmp_path):
    project = fill(Project(tmp_path / ("long" * 40) / ("path" * 40)))
    project.git("init", "-q")
    assert rebuilt(project, "--commit", project.commit()) == ["a.txt", "b.txt", "deep/c.txt"]
    project.write("a.txt", "edited")
    assert rebuilt(project) == ["a.txt"]
    project.assert_equals_clean()


def test_a_state_folder_on_another_file_system(project):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == project.root.stat().st_dev:
        pytest.skip("/dev/shm is not another file system that can be written")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as state:
        assert fill(project).build("--state", state)["jobs"]["ran"] == 3
        project.write("a.txt", "edited")
        (project.out / "b.txt.up").write_text("by hand")
        assert project.build("--state", state)["jobs"]["ran"] == 1
        assert [file.read_text() for file in Path(state).rglob("b.txt.up")] == ["by hand"]
    assert not (project.root / ".snax").exists()
    project.assert_equals_clean()


def test_litter_and_snaxs_own_folders_are_never_sources(repo):
    repo.graph(copy("*"), 'exclude="snax.xml"')
    for name in ("real", "._real", ".DS_Store", "Thumbs.db", "real~", "real.bak", "#real#", ".real.swp", "a.blend1"):
        repo.write(f"art/{name}", "")
    commit = repo.commit()
    for flags in ([], ["--out", "other"], ["--state", "state"], ["--commit", commit]):
        repo.build(*flags)
        assert list(repo.outputs()) == ["art/real"], flags
        shutil.rmtree(repo.root / "state", ignore_errors=True)


@pytest.mark.parametrize("source", [[], ["--commit", "HEAD"]], ids=["work tree", "commit"])
def test_a_symlink_among_the_sources_is_its_target(repo, source):
    repo.graph(shout())
    repo.write("data/one", "one")
    repo.write("data/two", "two")
    link = repo.root / "link.txt"
    link.symlink_to("data/one")

    def published():
        repo.commit()
        repo.build(*source)
        return repo.outputs()

    assert published() == {"link.txt.up": b"ONE"}
    repo.write("data/one", "edited")
    assert published() == {"link.txt.up": b"EDITED"}
    link.unlink()
    link.symlink_to("data/two")
    assert published() == {"link.txt.up": b"TWO"}


@pytest.mark.parametrize("source", [[], ["--commit", "HEAD"]], ids=["work tree", "commit"])
def test_no_symlink_leads_out_of_the_sources(repo, source):
    repo.graph(copy(), 'source="art"')
    repo.write("art/good.txt", "good")
    outside = repo.write("private/notes.txt", "private")
    links = {"absolute.txt": outside, "dangling.txt": "later", "loop.txt": "loop.txt", "up.txt": "../private/notes.txt"}
    for name, target in {**links, "folder": "../private"}.items():
        (repo.root / "art" / name).symlink_to(target)
    repo.commit()
    assert problems(repo.build(*source, status=1)) == [(name, "symlink") for name in links]
    assert repo.outputs() == {"good.txt": b"good"}
    repo.write("art/later", "here now")
    repo.commit()
    assert changes(repo.build(*source, status=1)) == {"added": ["dangling.txt"]}


# ---- Limited runs ----


def test_paths_advance_only_those_sources(built):
    for path in ("a.txt", "b.txt", "deep/new.txt"):
        built.write(path, "edited")
    (built.root / "deep/c.txt").unlink()
    assert changes(built.build("a.txt")) == {"changed": ["a.txt.up"]}
    assert changes(built.build("deep")) == {"added": ["deep/new.txt.up"], "removed": ["deep/c.txt.up"]}
    assert rebuilt(built) == ["b.txt"]
    built.assert_equals_clean()


def test_paths_in_a_commit_leave_the_rest_of_it_owed(repo):
    repo.build("--commit", fill(repo).commit())
    repo.write("deep/c.txt", "edited")
    repo.write("deep/d.txt", "new")
    commit = repo.commit()
    assert rebuilt(repo, "deep/d.txt", "--commit", commit) == ["deep/d.txt"]
    assert rebuilt(repo, "--commit", commit) == ["deep/c.txt"]


def test_a_changed_list_may_name_deleted_files_and_side_inputs(project):
    project.graph(shout(inside='<Needs filename="*.inc"/>') + copy("*.wav"))
    for path in ("a.txt", "x.inc", "gone/b.wav", "unlisted.wav"):
        project.write(path, "old")
    project.build()
    shutil.rmtree(project.root / "gone")
    project.write("x.inc", "new")
    project.write("unlisted.wav", "new")
    result = project.build("--changed", "-", stdin="gone/b.wav\nx.inc\n")
    assert changes(result) == {"removed": ["gone/b.wav"]}
    assert reasons(project) == {"a.txt": "x.inc changed"}
    assert changes(project.build()) == {"changed": ["unlisted.wav"]}


def test_a_graph_edit_outlasts_a_limited_run(built):
    built.graph(shout(attributes='version="2"'))
    assert built.build("a.txt")["pending"] == 2
    assert list(reasons(built)) == ["a.txt"]
    assert rebuilt(built, "--changed", "-") == ["b.txt", "deep/c.txt"]


def test_a_limited_run_still_reports_an_old_failure(built):
    built.write("b.txt", "broken")
    built.build(status=1)
    built.write("a.txt", "edited")
    result = built.build("a.txt", status=1)
    assert problems(result) == [("b.txt", "tool-failed")]
    assert list(reasons(built)) == ["a.txt"]


def test_full_with_paths_runs_only_those(built):
    assert rebuilt(built, "--full", "deep") == ["deep/c.txt"]
    assert rebuilt(built) == []


# ---- Dry runs ----


def test_a_dry_run_names_what_the_next_build_does_and_touches_nothing(built):
    built.write("a.txt", "edited")
    built.write("new.txt", "new")
    (built.root / "deep/c.txt").unlink()
    (built.out / "b.txt.up").write_text("by hand")
    before, log = stamps(built.out), built.json("log")
    expected = {"added": ["new.txt.up"], "changed": ["a.txt.up", "b.txt.up"], "removed": ["deep/c.txt.up"]}
    for ran in (2, 0):
        result = built.build("--dry-run")
        assert (changes(result), result["jobs"]["ran"], result["run"]) == (expected, ran, None)
    assert (stamps(built.out), built.json("log")) == (before, log)
    result = built.build()
    assert (changes(result), result["jobs"]["ran"]) == (expected, 0)


def test_a_first_dry_run_makes_no_output_folder(project):
    assert fill(project).build("--dry-run")["added"] == ["a.txt.up", "b.txt.up", "deep/c.txt.up"]
    assert not (project.root / "build").exists()


def test_a_dry_runs_failure_is_not_the_output_folders(built):
    built.write("a.txt", "broken")
    result = built.build("--dry-run", status=1)
    assert (problems(result), result["stale"]) == ([("a.txt", "tool-failed")], ["a.txt.up"])
    assert built.json("failures")["failures"] == []


# ---- Losing the state ----


def test_a_deleted_state_folder_costs_only_time(built):
    forget(built)
    built.write("a.txt", "edited")
    shutil.rmtree(built.root / "deep")
    untouched = stamps(built.out)["b.txt.up"]
    result = built.build()
    assert (changes(result), result["warnings"]) == ({"changed": ["a.txt.up"], "removed": ["deep/c.txt.up"]}, [])
    assert stamps(built.out)["b.txt.up"] == untouched
    built.assert_equals_clean()


def test_a_failing_asset_keeps_its_outputs_when_the_state_is_deleted(built):
    source = built.write("a.txt", "broken")
    forget(built)
    assert built.build(status=1)["stale"] == ["a.txt.up"]
    assert built.outputs()["a.txt.up"] == b"A"
    source.unlink()
    assert changes(built.build()) == {"removed": ["a.txt.up"]}


def test_paths_after_the_state_is_deleted_remove_nothing_else(built):
    forget(built)
    built.write("a.txt", "edited")
    assert changes(built.build("a.txt")) == {"changed": ["a.txt.up"]}
    (built.root / "b.txt").unlink()
    assert changes(built.build()) == {"removed": ["b.txt.up"]}
    built.assert_equals_clean()


def test_one_state_serves_many_output_folders(built):
    assert rebuilt(built, "--out", "second") == []
    built.write("a.txt", "edited")
    assert rebuilt(built) == ["a.txt"]
    assert changes(built.build("--out", "second")) == {"changed": ["a.txt.up"]}
    assert tree(built.root / "second") == tree(built.out)


def test_the_cache_keeps_to_its_cap_and_drops_the_oldest(project):
    size = 100_000
    project.graph(shout())

    def build(letter):
        project.write("a.txt", letter * size)
        return project.build("--cache-size", 3 * size + size // 2)["jobs"]["ran"]

    assert [build(letter) for letter in "abcdef"] == [1] * 6
    assert sum(map(len, filter(None, tree(project.root / ".snax/cache/objects").values()))) <= 3 * size
    assert [build(letter) for letter in "ea"] == [0, 1]


def test_a_cache_too_small_for_anything_changes_no_result(project):
    project.graph(split(inside=join("*.txt", "all")))
    project.write("a.level", "a.txt one\n")
    project.write("b.level", "b.txt two\n")
    project.build("--cache-size", 1)
    assert rebuilt(project, "--cache-size", 1) == []
    project.write("b.level", "b.txt three\n")
    project.build("--cache-size", 1)
    assert project.outputs() == {"all": b"onethree"}
