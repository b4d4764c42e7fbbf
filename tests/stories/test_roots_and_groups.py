"""With roots, groups that draw in their own members."""

import shutil

import pytest
from linking import LINKS
from nodes import copy, node, problems, rebuilt, shout

LINK_ALL = '<File filename="*" builder="linker" output="all.links"/>'
BUNDLES = '<File filename="*.part" builder="linker" group="all"/>'


def joined(filename="*.part", inside=LINK_ALL):
    return node(filename, 'sort -u "$@" >"$0/all.joined"', inside, 'group="all"')


def checked(inside):
    return node("*.part", 'grep -v BROKEN "$1" >"$0/$1.ok"; ! grep -q BROKEN "$1"', inside)


SHAPES = {
    "below a group": joined(),
    "below two groups": joined(inside=joined("*")),
    "in a group of a group": joined(inside=LINK_ALL.replace("/>", ' group="all"/>')),
    "below a group of intermediates": checked(joined("*.ok")),
    "in the group": BUNDLES,
}
shapes = pytest.mark.parametrize("shape", SHAPES)


def start(linked, nodes):
    linked.graph(nodes + LINKS + copy(), 'roots="root.*"')
    linked.link("root.part", "kept.txt", "drawn.part")
    for name in ("kept.txt", "far.txt"):
        linked.write(name, "text")


def texts(linked):
    return sorted(path for path in linked.outputs() if path.endswith(".txt"))


@shapes
@pytest.mark.parametrize("back", ["drawn.part", "between.link", "other.part"])
def test_members_that_draw_each_other_in_go_with_the_last_reference_from_a_root(linked, shape, back):
    start(linked, SHAPES[shape])
    linked.link("drawn.part", back, "far.txt")
    linked.link("between.link", "drawn.part")
    linked.link("other.part", "drawn.part")
    linked.build()
    assert texts(linked) == ["far.txt", "kept.txt"]
    linked.link("root.part", "kept.txt")
    linked.build()
    assert texts(linked) == ["kept.txt"]
    linked.assert_equals_clean()


def test_they_go_though_the_group_once_fails_by_chance_without_them(linked):
    script = 'case "$*" in *drawn*) ;; *) rm ARMED && kill -KILL $$;; esac; sort -u "$@" >"$0/all.joined"'
    armed = linked.root.parent / "armed"
    start(linked, node("*.part", script.replace("ARMED", str(armed)), LINK_ALL, 'group="all"'))
    linked.link("drawn.part", "drawn.part", "far.txt")
    linked.build()
    assert texts(linked) == ["far.txt", "kept.txt"]
    linked.link("root.part", "kept.txt")
    armed.touch()
    linked.build()
    assert (armed.exists(), texts(linked)) == (False, ["kept.txt"])
    linked.assert_equals_clean()


@shapes
def test_they_go_when_that_reference_was_outside_the_group(linked, shape):
    start(linked, SHAPES[shape])
    linked.link("root.part", "kept.txt")
    linked.link("root.link", "between.link")
    linked.link("between.link", "drawn.part")
    linked.link("drawn.part", "between.link", "far.txt")
    linked.build()
    assert texts(linked) == ["far.txt", "kept.txt"]
    linked.link("root.link")
    linked.build("root.link")
    assert texts(linked) == ["kept.txt"]
    linked.assert_equals_clean()


@shapes
@pytest.mark.parametrize("roots", ["", 'roots="*.part"'])
def test_they_go_when_they_cease_to_be_roots(linked, shape, roots):
    start(linked, SHAPES[shape])
    linked.link("root.part", "kept.txt")
    linked.link("drawn.part", "drawn.part", "far.txt")
    linked.graph(SHAPES[shape] + LINKS + copy(), roots)
    linked.build()
    assert texts(linked) == ["far.txt", "kept.txt"]
    linked.graph(SHAPES[shape] + LINKS + copy(), 'roots="root.*"')
    linked.build()
    assert texts(linked) == ["kept.txt"]
    linked.assert_equals_clean()


@shapes
@pytest.mark.parametrize("was_good", [False, True])
def test_a_broken_member_is_let_go(linked, shape, was_good):
    start(linked, SHAPES[shape])
    if was_good:
        linked.link("drawn.part", "far.txt")
        linked.build()
    linked.link("drawn.part", "BROKEN")
    linked.build(status=1)
    assert ("far.txt" in texts(linked)) == was_good  # the stale file needs it
    linked.link("root.part", "kept.txt")
    linked.build()
    assert texts(linked) == ["kept.txt"]
    linked.assert_equals_clean()


def test_a_member_that_makes_its_group_collide_is_let_go(linked):
    script = 'cat "$@" >"$0/all.joined"; if grep -q far "$@"; then echo other >"$0/kept.txt"; fi'
    start(linked, node("*.part", script, LINK_ALL.replace('"*"', '"*.joined"'), 'group="all"'))
    linked.link("drawn.part", "drawn.part")
    linked.build()
    linked.link("drawn.part", "drawn.part", "far.txt")
    assert problems(linked.build(status=1)) == [("*.part", "collision"), ("kept.txt", "collision")]
    linked.link("root.part", "kept.txt")
    linked.build()
    linked.assert_equals_clean()


@shapes
def test_a_failure_that_stays_keeps_its_age(linked, shape):
    start(linked, SHAPES[shape])
    linked.link("drawn.part", "BROKEN")
    (failure,) = linked.build(status=1)["failures"]
    linked.link("root.part", "drawn.part", "far.txt")
    assert linked.build(status=1)["failures"] == [failure]
    assert failure["broke"]["run"] == 1


def test_what_is_still_drawn_in_is_not_built_again(linked):
    start(linked, joined() + shout("*.tex"))
    linked.link("drawn.part", "drawn.part", "a.tex")
    linked.write("a.tex", "one")
    linked.build()
    linked.write("a.tex", "two")
    assert linked.build()["jobs"] == {"ran": 1, "cached": 0, "failed": 0, "blocked": 0}
    linked.link("root.part", "drawn.part", "far.txt")
    assert "a.tex" not in rebuilt(linked)
    linked.assert_equals_clean()


def test_a_long_chain_of_members_is_followed_to_its_end(linked):
    start(linked, BUNDLES)
    linked.link("drawn.part", "0.part")
    for number in range(300):
        linked.link(f"{number}.part", f"{number + 1}.part")
    linked.link("300.part", "BROKEN")
    assert problems(linked.build(status=1)) == [("*.part", "broken")]
    linked.link("300.part", "far.txt")
    linked.build()
    assert texts(linked) == ["far.txt", "kept.txt"]


@pytest.mark.parametrize("second", ["second.part", "second.piece"], ids=["one group", "two groups"])
def test_members_that_would_draw_each_other_in_by_turns_both_go(linked, second):
    start(linked, joined() + joined("*.piece", LINK_ALL.replace("all.links", "other.links")))
    linked.link("root.piece")
    linked.link("drawn.part")
    linked.link(second, "drawn.part")
    linked.build()
    linked.link("root.part", "kept.txt")
    linked.link("drawn.part", second)
    assert linked.build()["jobs"]["cached"] < 200
    linked.assert_equals_clean()


def test_a_cycle_through_two_groups_of_different_kinds_goes(linked):
    start(linked, joined() + BUNDLES.replace("part", "bundle"))
    linked.link("root.bundle")
    linked.link("drawn.part", "drawn.bundle", "far.txt")
    linked.link("drawn.bundle", "other.part")
    linked.link("other.part", "last.part")
    linked.link("last.part", "last.part", "drawn.part")
    linked.build()
    linked.link("root.part", "kept.txt")
    linked.build()
    assert texts(linked) == ["kept.txt"]
    linked.assert_equals_clean()


def test_a_lost_stale_file_comes_back_if_its_bytes_are_made_again(linked):
    linked.graph(LINKS)
    linked.link("good.link")
    linked.link("bad.link")
    linked.build()
    linked.link("bad.link", "BROKEN")
    shutil.rmtree(linked.out)
    shutil.rmtree(linked.root / ".snax/cache/objects")
    rehearsal = linked.build("--dry-run", status=1)
    assert rehearsal["added"] == linked.build(status=1)["added"] == ["bad.link.out", "good.link.out"]
