"""The output folder: collisions, stale files, repairs, and files that are not SNAX's."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from nodes import changes, copy, join, node, problems, reasons, rebuilt, shout, split, stamps
from project import tree


@pytest.fixture
def built(project):
    project.graph(shout())
    for path, text in (("a.txt", "first"), ("b.txt", "second"), ("deep/c.txt", "third")):
        project.write(path, text)
    project.build()
    return project


def cached_copy(project, data):
    [file] = [file for file in (project.root / ".snax").rglob("*") if file.is_file() and file.read_bytes() == data]
    file.chmod(0o644)
    return file


def saved_copy(project, warning):
    """What is at the path that the warning gives."""
    [file] = [file for file in (project.root / ".snax").rglob("*") if f"{file};" in warning["message"]]
    return file


# ---- Two jobs, one path ----

COLLISIONS = {
    "content": ("wood.material", "wood.material", "different content"),
    "case": ("wood.material", "Wood.material", "one file"),
    "folder's case": ("m/wood", "M/wood", "one file"),
    "Unicode form": ("caf\u00e9", "cafe\u0301", "one file"),
    "file and folder": ("wood", "wood/grain", "both a file and a folder"),
    "file and folder's case": ("wood", "WOOD/deep/grain", "both a file and a folder"),
}


@pytest.mark.parametrize("jobs", ["-j1", "-j8"])
@pytest.mark.parametrize("kind", COLLISIONS)
def test_a_collision_fails_both_until_one_gives_way(project, kind, jobs):
    first, second, cause = COLLISIONS[kind]
    project.graph(split())
    project.write("one.level", f"{first} oak\none.scene 1\n")
    project.write("two.level", f"{second} pine\ntwo.scene 2\n")
    project.write("three.level", "three.scene 3\n")
    result = project.build(jobs, status=1)
    assert problems(result) == [("one.level", "collision"), ("two.level", "collision")]
    for failure in result["failures"]:
        assert all(word in failure["message"] for word in ("one.level", "two.level", first, second, cause))
    assert tree(project.out) == {"three.scene": b"3"}
    assert project.build(jobs, status=1)["failures"] == result["failures"]

    project.write("one.level", "one.scene 1\n")
    assert rebuilt(project, jobs) == ["one.level"]
    assert project.outputs() == {second: b"pine", "one.scene": b"1", "two.scene": b"2", "three.scene": b"3"}


@pytest.mark.parametrize("older, newer", [("a.level", "z.level"), ("z.level", "a.level")])
def test_a_newcomer_fails_the_owner_too_and_leaves_its_file(project, older, newer):
    project.graph(split())
    project.write(older, "wood oak\n")
    project.build()
    newcomer = project.write(newer, "wood pine\n")
    result = project.build(status=1)
    assert problems(result) == [("a.level", "collision"), ("z.level", "collision")]
    assert (result["stale"], project.outputs()) == (["wood"], {"wood": b"oak"})
    newcomer.unlink()
    result = project.build()
    assert (result["stale"], changes(result), result["jobs"]["ran"]) == ([], {}, 0)


def test_two_nodes_can_collide_over_one_source(project):
    project.graph(shout() + copy(attributes='output="{name}.up"'))
    project.write("a.txt", "text")
    [failure] = project.build(status=1)["failures"]
    assert failure["code"] == "collision"
    assert "(command)" in failure["message"] and "(copy)" in failure["message"]
    assert project.outputs() == {}


def test_the_same_bytes_are_shared_until_the_last_owner_goes(project):
    project.graph(split())
    levels = [project.write(f"{name}.level", "shared/wood oak\n") for name in "abc"]
    assert project.build()["added"] == ["shared/wood"]
    for level in levels:
        level.write_text("shared/wood pine\n")
    assert changes(project.build()) == {"changed": ["shared/wood"]}
    for level in levels:
        assert project.outputs() == {"shared/wood": b"pine"}
        level.unlink()
        project.build()
    assert tree(project.out) == {}


def test_sources_can_swap_their_outputs_in_one_run(project):
    project.graph(split())
    project.write("a.level", "x a\n")
    project.write("b.level", "y/z b\n")
    project.build()
    project.write("a.level", "y a\n")
    project.write("b.level", "X/z b\n")
    assert project.build()["warnings"] == []
    assert tree(project.out) == {"X": None, "X/z": b"b", "y": b"a"}


def test_intermediates_never_collide(project):
    project.graph(split(inside=node("*.part", 'cp "$1" "$0/$(cat "$1")"')))
    project.write("a.level", "same.part oak\n")
    project.write("b.level", "same.part pine\n")
    project.build()
    assert project.outputs() == {"oak": b"oak", "pine": b"pine"}


def test_no_output_can_replace_the_manifest(project):
    project.graph(split())
    project.write("a.level", ".snax-manifest mine\n")
    assert problems(project.build(status=1)) == [("a.level", "bad-name")]


# ---- Stale and blocked ----


def test_a_sources_jobs_publish_together_or_not_at_all(project):
    project.graph(split(inside=shout()) + copy("*.level"))
    project.write("one.level", "a.txt old\nb.txt old\ndropped old\n")
    project.build()
    before = project.outputs()
    project.write("one.level", "a.txt new\nb.txt broken\nfresh new\n")
    for _ in range(2):
        result = project.build(status=1)
        assert problems(result) == [("one.level", "tool-failed")]
        assert result["stale"] == ["a.txt.up", "b.txt.up", "dropped", "one.level"]
        assert project.outputs() == before
    project.write("one.level", "a.txt new\nb.txt mended\nfresh new\n")
    assert project.build()["stale"] == []
    project.assert_equals_clean()


def test_a_stale_output_is_repaired_too(built):
    built.write("a.txt", "broken")
    built.build(status=1)
    (built.out / "a.txt.up").unlink()
    assert built.build(status=1)["stale"] == ["a.txt.up"]
    assert built.outputs()["a.txt.up"] == b"FIRST"


@pytest.mark.parametrize("cure", ["mend", "delete"])
def test_a_failure_blocks_the_groups_below_it_and_no_other(project, cure):
    project.graph(shout(inside=join("*.up", "pack", group="folder")))
    for path in ("x/a.txt", "x/b.txt", "y/c.txt"):
        project.write(path, "old")
    project.build()
    project.write("x/a.txt", "new")
    bad = project.write("x/b.txt", "broken")
    project.write("y/c.txt", "new")
    result = project.build(status=1)
    assert problems(result) == [("x/b.txt", "tool-failed")]
    [blocked] = result["blocked"]
    assert "x/b.txt" in blocked["message"]
    assert (result["stale"], project.outputs()) == (["x/pack"], {"x/pack": b"OLDOLD", "y/pack": b"NEW"})

    bad.write_text("good") if cure == "mend" else bad.unlink()
    result = project.build()
    assert result["blocked"] == result["stale"] == []
    assert project.outputs()["x/pack"] == (b"NEWGOOD" if cure == "mend" else b"NEW")


def test_a_group_is_not_built_without_a_member_that_never_built(project):
    project.graph(shout(inside=join("*.up", "pack")))
    project.write("a.txt", "good")
    project.write("b.txt", "broken")
    assert project.build(status=1)["jobs"] == {"ran": 2, "cached": 0, "failed": 1, "blocked": 1}
    assert project.outputs() == {}


# ---- Repairs ----


@pytest.mark.parametrize("damage", [b"THI", b"THIRT"], ids=["cut", "altered"])
def test_one_run_repairs_a_deleted_output_an_edited_one_and_the_cache(built, damage):
    before = tree(built.out)
    (built.out / "a.txt.up").unlink()
    (built.out / "b.txt.up").write_text("SECANT")
    shutil.rmtree(built.out / "deep")
    cached_copy(built, b"THIRD").write_bytes(damage)
    result = built.build()
    assert tree(built.out) == before
    assert list(reasons(built)) == ["deep/c.txt"]
    [warning] = result["warnings"]
    assert (warning["source"], warning["code"]) == ("b.txt.up", "edited-output")
    assert saved_copy(built, warning).read_text() == "SECANT"
    assert rebuilt(built, "--out", "second") == []
    assert tree(built.root / "second") == before


def test_a_damaged_intermediate_is_never_handed_on(project):
    project.graph(shout(inside=join("*.up", "pack")))
    project.write("a.txt", "first")
    project.write("b.txt", "second")
    project.build()
    cached_copy(project, b"FIRST").write_bytes(b"WORST")
    project.write("b.txt", "edited")
    project.build()
    assert project.outputs() == {"pack": b"FIRSTEDITED"}


def test_a_deleted_output_folder_comes_back_from_the_cache(built):
    before = tree(built.out)
    shutil.rmtree(built.out)
    assert rebuilt(built) == []
    assert tree(built.out) == before


@pytest.mark.parametrize("lose_state", [False, True])
def test_a_folder_goes_even_if_its_last_output_went_first(built, lose_state):
    (built.out / "deep/c.txt.up").unlink()
    (built.root / "deep/c.txt").unlink()
    if lose_state:
        shutil.rmtree(built.root / ".snax")
    assert changes(built.build()) == {}
    built.assert_equals_clean()


def test_a_limited_run_repairs_outputs_too(built):
    (built.out / "b.txt.up").unlink()
    assert changes(built.build("a.txt")) == {"added": ["b.txt.up"]}


def test_a_copy_is_no_link_to_its_source_and_is_not_stored_twice(project):
    project.graph(copy())
    source = project.write("a.txt", "the original")
    project.build()
    assert b"the original" not in tree(project.root / ".snax").values()
    (project.out / "a.txt").write_text("by hand")
    project.build()
    assert source.read_text() == (project.out / "a.txt").read_text() == "the original"


def test_unchanged_outputs_are_not_touched_and_changed_ones_are_replaced_whole(built):
    before = stamps(built.out)
    built.write("a.txt", "FIRST")
    built.write("b.txt", "edited")
    with open(built.out / "b.txt.up") as held_by_the_game:
        assert changes(built.build("--full")) == {"changed": ["b.txt.up"]}
        assert held_by_the_game.read() == "SECOND"
    after = stamps(built.out)
    assert all(after[path] == before[path] for path in ("a.txt.up", "deep", "deep/c.txt.up"))


# ---- Other people's files ----


@pytest.mark.parametrize("lose_state", [False, True])
def test_a_foreign_file_is_left_alone_with_its_folder(built, lose_state):
    built.write("build/assets/deep/notes", "mine")
    (built.out / "empty").mkdir()
    built.graph("")
    if lose_state:
        shutil.rmtree(built.root / ".snax")
    assert built.build()["warnings"] == []
    assert tree(built.out) == {"deep": None, "deep/notes": b"mine", "empty": None}


@pytest.mark.parametrize("foreign", ["new/d.txt.up", "new", "new/d.txt.up/inside"])
def test_a_foreign_file_in_the_way_is_saved_first(built, foreign):
    built.write(f"build/assets/{foreign}", "mine")
    built.write("new/d.txt", "fourth")
    [warning] = built.build()["warnings"]
    assert warning["code"] == "in-the-way"
    saved = saved_copy(built, warning)
    assert (saved / "inside" if saved.is_dir() else saved).read_text() == "mine"
    built.assert_equals_clean()
    assert built.build()["warnings"] == []


def test_an_edited_output_is_saved_when_its_source_goes(built):
    (built.out / "a.txt.up").write_text("an evening's work")
    (built.root / "a.txt").unlink()
    [warning] = built.build()["warnings"]
    assert saved_copy(built, warning).read_text() == "an evening's work"
    built.assert_equals_clean()


@pytest.mark.parametrize("then", ["edit", "delete"])
@pytest.mark.parametrize("planted, target", [("deep", ""), ("deep/c.txt.up", "c.txt.up")])
def test_nothing_is_written_or_removed_through_a_symlink(built, tmp_path, planted, target, then):
    outside = tmp_path / "outside"
    shutil.copytree(built.out / "deep", outside)
    before = stamps(outside)
    link = built.out / planted
    shutil.rmtree(link) if link.is_dir() else link.unlink()
    link.symlink_to(outside / target)
    source = built.root / "deep/c.txt"
    source.write_text("edited") if then == "edit" else source.unlink()
    built.build()
    assert stamps(outside) == before
    if then == "edit":
        assert not link.is_symlink()
        built.assert_equals_clean()


# ---- The manifest and the database ----


def test_the_manifest_does_not_grow_without_bound(project):
    count = 300
    for number in range(count):
        project.write(f"{number}.txt", "")
    lengths = []
    for turn in range(5):
        project.graph(copy(attributes=f'output="{turn}/{{name}}"'))
        project.build()
        lengths.append(len((project.out / ".snax-manifest").read_text().splitlines()))
    assert lengths != sorted(lengths)
    shutil.rmtree(project.root / ".snax")
    project.graph("")
    assert len(project.build()["removed"]) == count
    assert tree(project.out) == {}


def test_a_manifest_cut_off_in_a_line_still_serves(built):
    with open(built.out / ".snax-manifest", "a") as manifest:
        manifest.write('{"path":"half')
    built.write("new.txt", "new")
    built.build()
    shutil.rmtree(built.root / ".snax")
    built.graph("")
    built.build()
    assert tree(built.out) == {}


def test_a_deleted_manifest_is_written_again(built):
    (built.out / ".snax-manifest").unlink()
    assert changes(built.build()) == {}
    shutil.rmtree(built.root / ".snax")
    built.graph("")
    built.build()
    assert tree(built.out) == {}


def test_two_states_can_take_turns_at_one_output_folder(built):
    extra = built.write("extra.txt", "extra")
    built.write("a.txt", "edited")
    built.build("--state", built.root.parent / "other")
    extra.unlink()
    built.write("a.txt", "first")
    result = built.build()
    assert (changes(result), result["warnings"]) == ({"changed": ["a.txt.up"], "removed": ["extra.txt.up"]}, [])


def test_a_newer_manifest_is_refused_untouched(built):
    (built.out / ".snax-manifest").write_text(json.dumps({"snax_manifest": 999}) + "\n")
    built.write("a.txt", "edited")
    before = stamps(built.out)
    error = built.build(status=2)["error"]
    assert error["code"] == "newer" and "upgrade" in error["message"]
    assert stamps(built.out) == before


@pytest.mark.parametrize("command", ["build", "log"])
def test_a_newer_database_is_refused_untouched(built, command):
    database = built.root / ".snax/snax.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 999")
    built.write("a.txt", "edited")
    before = database.read_bytes(), stamps(built.out)
    error = built.json(command, status=2)["error"]
    assert error["code"] == "newer" and "999" in error["message"]
    assert (database.read_bytes(), stamps(built.out)) == before


@pytest.mark.parametrize("damage", ["overwritten", "cut", "middle"])
@pytest.mark.parametrize("name", ["snax.db", "cache/index.db"])
def test_a_damaged_database_is_set_aside(built, name, damage):
    database = built.root / ".snax" / name
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    data = database.read_bytes()
    half = len(data) // 2
    damaged = {"overwritten": b"?" * len(data), "cut": data[:half], "middle": data[:half] + b"?" * half}
    database.write_bytes(damaged[damage])
    built.write("a.txt", "edited")
    (built.root / "b.txt").unlink()
    # Damage that is only met midway may cost the run that meets it.
    first = built.snax("build", status=None if damage == "middle" else 0)
    assert "damaged" in first.stderr
    built.build()
    built.assert_equals_clean()
    assert rebuilt(built) == []


def test_a_group_goes_stale_when_an_edit_to_its_node_breaks_it(project):
    project.write("a.txt", "a")
    project.graph(join("*.txt", "all.out"))
    project.build()
    project.graph(node("*.{txt,md}", "exit 1", attributes='group="all"'))
    assert project.build(status=1)["stale"] == ["all.out"]
    assert project.outputs() == {"all.out": b"a"}
    project.graph(join("*.{txt,md}", "every.out"))
    project.build()
    project.assert_equals_clean()


@pytest.mark.parametrize("leaving, staying", ["ab", "ba"])
def test_the_manifest_follows_a_shared_file_to_its_last_owner(project, leaving, staying):
    project.graph(node("*.txt", 'grep -q good "$1" && echo same >"$0/shared"'))
    for name in "ab":
        project.write(f"{name}.txt", "good")
    project.build()
    (project.root / f"{leaving}.txt").unlink()
    project.build()
    shutil.rmtree(project.root / ".snax")
    project.write(f"{staying}.txt", "bad")
    assert project.build(status=1)["stale"] == ["shared"]


def test_a_dry_run_warns_of_an_edited_output_as_the_build_will(project):
    project.graph(copy())
    project.write("a.txt", "a")
    project.build()
    (project.out / "a.txt").write_text("by hand")
    rehearsal = project.build("--dry-run", "--strict", status=1)
    assert (project.out / "a.txt").read_text() == "by hand"
    assert problems(rehearsal, "warnings") == problems(project.build(), "warnings") == [("a.txt", "edited-output")]


def test_sources_hidden_by_a_mistaken_out_are_warned_of(project):
    project.graph(copy())
    project.write("ui/a.txt", "a")
    project.build()
    project.build("--out", "ui")
    assert problems(project.build(), "warnings") == [("ui", "hidden-sources")]


def test_objects_that_the_cache_has_lost_track_of_are_trimmed(project):
    project.graph(node("*.txt", 'head -c 300000 /dev/zero >"$0/big"'))
    project.write("a.txt", "a")
    project.build()
    (project.root / ".snax/cache/index.db").unlink()
    project.build("--cache-size", "100K")
    assert not [path for path in (project.root / ".snax/cache/objects").rglob("*") if path.is_file()]
