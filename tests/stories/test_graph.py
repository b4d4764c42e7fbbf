"""What a graph says decides what is built, with which parameters, and where it goes."""

import struct

import pytest

UPPER = """<Arg>sh</Arg><Arg>-c</Arg><Arg>tr a-z A-Z &lt; "$0" > "$1"</Arg>
           <Arg>{in}</Arg><Arg>{out}/{in.stem}.up</Arg>"""
JOIN = """<Arg>sh</Arg><Arg>-c</Arg><Arg>cat "$@" > "$0"</Arg><Arg>{out}/joined</Arg><Arg>{in}</Arg>"""

CLEAN = """<?xml version="1.0" encoding="UTF-8"?>
<Graph version="1" source="art/décor" exclude="wip/">
  <File filename="café/*.txt" builder="copy" output="text/{name}"/>
</Graph>
"""
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16-declared-utf-8": lambda text: text.encode("utf-16"),
    "utf-16-be-no-bom": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "blank-lines-first": lambda text: ("\n\n" + text).encode(),
    "comments": lambda text: text.replace(">\n", "> <!-- <File/> -->\n").encode(),
    "backslashes": lambda text: text.replace("t/", "t\\").replace("é/", "é\\").replace("p/", "p\\").encode(),
}


def tga(shade, side=16):
    return struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, side, side, 24, 0x20) + bytes([shade]) * (3 * side * side)


def width(dds):
    return struct.unpack_from("<I", dds, 16)[0]


def widths(project):
    return {path: width(data) for path, data in project.outputs().items()}


def sidecar(size, attributes=""):
    return (f'<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<Params>\n<Param name="max-size" value="{size}" {attributes}/>\n</Params>\n')


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_graph_means_the_same_however_it_was_saved(project, form):
    project.write("art/décor/café/a.txt", "a")
    project.write("art/décor/other/b.txt", "b")
    project.write("snax.xml", SAVED_AS[form](CLEAN))
    project.build()
    assert project.outputs() == {"text/a.txt": b"a"}

    project.write("snax.xml", CLEAN)
    report = project.build()
    assert (report["jobs"]["ran"], report["added"], report["changed"], report["removed"]) == (0, [], [], [])


@pytest.mark.parametrize("form", ["bom", "crlf", "utf-16-declared-utf-8", "latin-1", "comments"])
def test_so_does_a_sidecar(project, form):
    project.write("é.tga", tga(1))
    project.write("é.tga.snax", SAVED_AS[form](sidecar(4, 'filename="é.*"')))
    project.build()
    assert widths(project) == {"é.tga.dds": 4}


def test_an_encoding_is_not_guessed(project):
    project.write("é.tga", tga(1))
    project.write("é.tga.snax", sidecar(4, 'filename="é.*"').encode("latin-1"))
    (failure,) = project.build(status=1)["failures"]
    assert "é.tga.snax:3: this line is not valid UTF-8" in failure["message"]
    project.write("snax.xml", CLEAN.split("\n", 1)[1].encode("latin-1"))
    assert project.build(status=2)["error"]["message"].endswith(
        "snax.xml:1: this line is not valid UTF-8 text, and the file declares no other known encoding; "
        "save the file as UTF-8")


def test_a_mistake_stops_the_run_and_leaves_the_outputs(project):
    project.write("a.txt", "a")
    project.graph('<File filename="*.txt" builder="copy"/>')
    project.build()
    project.graph('<File filename="*.txt"\n builder="cpoy"/>')
    for command in ("build", "check"):
        error = project.json(command, status=2)["error"]
        assert error["code"] == "graph"
        assert error["message"].endswith('snax.xml:3: unknown builder "cpoy"; did you mean "copy"?')
    assert project.outputs() == {"a.txt": b"a"}


def test_a_bare_file_is_a_whole_graph(project):
    project.write("a/X.TXT", "x")
    project.write("snax.xml", '<File filename="*.txt" builder="copy"/>')
    project.build()
    assert project.outputs() == {"a/X.TXT": b"x"}


def test_a_file_goes_to_every_sibling_unless_excluded(project):
    for path in ("a.txt", "old/b.txt", "deep/wip/c.txt"):
        project.write(path, path)
    project.graph(
        f"""<File filename="*.txt" builder="copy"/>
            <File filename="*.txt" exclude="old/" builder="command">{UPPER}</File>""",
        'exclude="wip/"',
    )
    project.build()
    assert project.outputs() == {"a.txt": b"a.txt", "old/b.txt": b"old/b.txt", "a.up": b"A.TXT"}


def test_a_parameter_rebuilds_only_what_it_applies_to(project):
    project.write("a.tga", tga(1))
    project.write("ui/b.tga", tga(2))
    node = '<File filename="*.tga" builder="texture">{}</File>'
    project.graph(node.format(""))
    project.build()

    project.graph(node.format('<Param name="max-size" value="8" filename="ui/*"/>'))
    report = project.build()
    assert (report["jobs"]["ran"], report["changed"]) == (1, ["ui/b.tga.dds"])
    assert widths(project) == {"a.tga.dds": 16, "ui/b.tga.dds": 8}

    project.graph(node.format('<Param name="mips" value="yes"/><Param name="max-size" value="08" filename="b.*"/>'))
    assert project.build()["jobs"]["ran"] == 0


@pytest.mark.parametrize("suffix", ["snax", "Snax"])
def test_a_sidecar_beats_the_graph_for_its_asset_alone(project, suffix):
    project.write("a.tga", tga(1))
    project.write("b.tga", tga(2))
    project.graph('<File filename="*.tga" builder="texture"><Param name="max-size" value="8"/></File>')
    project.build()

    file = project.write(f"a.tga.{suffix}", sidecar(4))
    assert project.build()["jobs"]["ran"] == 1
    assert widths(project) == {"a.tga.dds": 4, "b.tga.dds": 8}

    file.unlink()
    assert project.build()["jobs"]["ran"] == 0
    assert widths(project) == {"a.tga.dds": 8, "b.tga.dds": 8}


def test_a_group_finds_a_members_sidecar_however_their_names_sort(project):
    names = ["a/x", "a/x b", "a/x-y", "b/a", "b/m/x", "b/z", "c/x", "c/x.a", "c/y"]
    for name in names:
        project.write(name, tga(1))
    project.graph('<File filename="/*/**" builder="texture" group="all"><Param name="max-size" value="8"/></File>')
    for name in [None, *names, None]:
        file = name and project.write(f"{name}.Snax", sidecar(4))
        project.build()
        assert set(widths(project).values()) == {4 if name else 8}, name
        if file:
            file.unlink()


def test_a_bad_sidecar_fails_its_asset_until_it_is_mended(project):
    project.write("a.tga", tga(1))
    project.write("b.tga", tga(2))
    project.write("a.tga.snax", sidecar(4).replace("max-size", "maxsize"))
    for _ in range(2):
        [failure] = project.build(status=1)["failures"]
        assert (failure["source"], failure["code"]) == ("a.tga", "sidecar")
        assert "a.tga.snax:3: " in failure["message"] and 'did you mean "max-size"?' in failure["message"]
    assert widths(project) == {"b.tga.dds": 16}

    project.write("a.tga.snax", sidecar(4))
    project.build()
    assert widths(project) == {"a.tga.dds": 4, "b.tga.dds": 16}


def test_no_node_takes_a_sidecar_and_an_orphan_is_a_warning(project):
    project.write("art/a.txt", "a")
    project.write("art/a.txt.snax", "<Params/>")
    project.write("art/gone.txt.snax", "<Params/>")
    project.graph('<File filename="*" builder="copy"/>', 'source="art"')
    [warning] = project.build()["warnings"]
    assert warning["code"] == "orphan-sidecar" and "gone.txt.snax" in warning["message"]
    assert project.outputs() == {"a.txt": b"a"}

    project.write("art/gone.txt", "back")
    assert project.build()["warnings"] == []


def test_each_target_has_its_own_parameters_and_folder(project):
    project.write("a.tga", tga(1))
    project.graph(
        """<Target name="mobile" out="game/small"/><Target name="pc"/>
           <File filename="*.tga" builder="texture"><Param name="max-size" value="4" target="mobile"/></File>""",
        'out="game/data"',
    )
    project.build()
    project.build("--target", "mobile")
    assert project.build("--target", "pc")["jobs"]["ran"] == 0
    for folder, expected in {"game/data": 16, "game/small": 4, "build/assets-pc": 16}.items():
        assert width((project.root / folder / "a.tga.dds").read_bytes()) == expected
    assert 'did you mean "mobile"?' in project.snax("build", "--target", "mobil", status=2).stderr


def test_a_group_is_one_job_with_sorted_inputs(project):
    for path in ("x/2.txt", "x/1.txt", "y/3.txt"):
        project.write(path, path[2])
    project.graph(
        f"""<File filename="*.txt" builder="command" group="folder">{JOIN}</File>
            <File filename="*.txt" builder="command" group="all">{JOIN}</File>"""
    )
    assert project.build()["jobs"]["ran"] == 3
    assert project.outputs() == {"x/joined": b"12", "y/joined": b"3", "joined": b"123"}

    (project.root / "y/3.txt").rename(project.root / "x/0.txt")
    assert project.build()["jobs"]["ran"] == 2
    assert project.outputs() == {"x/joined": b"312", "joined": b"312"}
    project.assert_equals_clean()


@pytest.mark.parametrize("group", ["file", "folder", "all"])
def test_copy_keeps_paths_in_any_group(project, group):
    files = {"a.txt": b"a", "x/b.txt": b"b", "x/y/c.txt": b"c"}
    for path, content in files.items():
        project.write(path, content)
    project.graph(f'<File filename="*.txt" builder="copy" group="{group}"/>')
    project.build()
    assert project.outputs() == files


def test_a_group_takes_parameters_from_all_its_members(project):
    project.write("a.tga", tga(1))
    project.write("b.tga", tga(2))
    project.graph(
        '<File filename="*.tga" builder="texture" group="all"><Param name="max-size" value="8" filename="b.*"/></File>'
    )
    project.build()
    assert widths(project) == {"a.tga.dds": 8, "b.tga.dds": 8}
    project.write("b.tga.snax", sidecar(4))
    project.write("a.tga.snax", sidecar(2))
    project.build()
    assert widths(project) == {"a.tga.dds": 4, "b.tga.dds": 4}


def test_keep_publishes_an_intermediate(project):
    project.write("x/a.txt", "a")
    nodes = """<File filename="*.txt" builder="command" keep="{}">{}
                 <File filename="*.up" builder="command" group="all">{}</File>
               </File>"""
    project.graph(nodes.format("false", UPPER, JOIN))
    project.build()
    assert project.outputs() == {"joined": b"A"}

    project.graph(nodes.format("true", UPPER, JOIN))
    assert project.build()["jobs"]["ran"] == 0
    assert project.outputs() == {"joined": b"A", "x/a.up": b"A"}


def test_a_child_takes_parameters_by_the_original_source(project):
    project.write("x/a.raw", tga(1))
    project.write("x/b.raw", tga(2))
    project.write("x/b.raw.snax", sidecar(2))
    project.graph(
        """<File filename="*.raw" builder="command"><Arg>cp</Arg><Arg>{in}</Arg><Arg>{out}/{in.stem}.tga</Arg>
             <File filename="*.tga" builder="texture">
               <Param name="max-size" value="8" filename="*.raw"/>
               <Param name="max-size" value="4" filename="*.tga"/>
             </File>
           </File>"""
    )
    project.build()
    assert widths(project) == {"x/a.raw.dds": 8, "x/b.raw.dds": 2}


def test_a_new_output_template_moves_outputs_without_building(project):
    project.write("x/a.txt", "a")
    project.graph(f'<File filename="*.txt" builder="command">{UPPER}</File>')
    project.build()
    project.graph(f'<File filename="*.txt" builder="command" output="{{ext}}/{{dir}}/{{stem}}.bin">{UPPER}</File>')
    report = project.build()
    assert (report["jobs"]["ran"], report["added"], report["removed"]) == (0, ["up/x/a.bin"], ["x/a.up"])
    project.assert_equals_clean()


def test_a_template_cannot_place_a_file_outside_the_output_folder(project):
    project.write("top.txt", "t")
    project.write("x/a.txt", "a")
    project.graph('<File filename="*.txt" builder="copy" output="{dir}/../{name}"/>')
    assert [failure["source"] for failure in project.build(status=1)["failures"]] == ["top.txt"]
    assert project.outputs() == {"a.txt": b"a"}
    assert not (project.out.parent / "top.txt").exists()


def test_a_new_version_rebuilds_that_node_alone(project):
    project.write("a.txt", "a")
    project.write("b.md", "b")
    nodes = """<File filename="*.txt" builder="command" {0}>{1}</File>
               <File filename="*.md" builder="command">{1}</File>"""
    project.graph(nodes.format('version="1"', UPPER))
    project.build()
    project.graph(nodes.format('version="1" timeout="99" max-jobs="1"', UPPER))
    assert project.build()["jobs"]["ran"] == 0
    project.graph(nodes.format('version="2"', UPPER))
    assert project.build()["jobs"]["ran"] == 1
