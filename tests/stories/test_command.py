"""The command builder: what a tool is given, what it depends on, and how it fails."""

from xml.sax.saxutils import escape

import pytest


def command(*args, extra="", filename="*.txt", attributes=""):
    elements = "".join(f"<Arg>{escape(arg)}</Arg>" for arg in args)
    return f'<File filename="{filename}" builder="command" {attributes}>{elements}{extra}</File>'


def shell(script, *args, **options):
    """What the script prints becomes <input's name>.out."""
    return command("sh", "-c", f'exec > "$0"; {script}', "{out}/{in.name}.out", *args, **options)


def ran(project, **options):
    return project.build(**options)["jobs"]["ran"]


def only_failure(project):
    [failure] = project.build(status=1)["failures"]
    return failure


def test_arguments_arrive_as_written_with_no_shell(project):
    project.write("my art/-a'b.c.txt", "")
    written = ["{in}", "--name={in.name}:{in.stem}", "", " $HOME * ", "{{in}} }", "a\\b", "\n   laid out\n  "]
    project.graph(shell('printf "[%s]" "$@"', *written))
    project.build()
    expected = "[./my art/-a'b.c.txt][--name=-a'b.c.txt:-a'b.c][][ $HOME * ][{in} }][a\\b][laid out]"
    assert project.outputs() == {"my art/-a'b.c.txt.out": expected.encode()}


def test_an_argument_that_names_the_input_is_repeated_for_a_group(project):
    project.write("b.txt", "")
    project.write("a/c.txt", "")
    project.graph(
        command("sh", "-c", 'echo "$@" > "$0"', "{out}/args", "-i{in}", "--", "{in.stem}.x", attributes='group="all"')
    )
    project.build()
    assert project.outputs() == {"args": b"-i./a/c.txt -i./b.txt -- c.x b.x\n"}


def test_every_file_left_in_out_is_emitted(project):
    project.write("x/a.txt", "one two")
    project.graph(command("sh", "-c", 'for w in $(cat "$1"); do mkdir "$0/$w"; : > "$0/$w/f"; done', "{out}", "{in}"))
    assert project.build()["added"] == ["x/one/f", "x/two/f"]
    project.write("x/a.txt", "two")
    assert project.build()["removed"] == ["x/one/f"]


def test_leaving_nothing_is_a_warning(project):
    project.write("a.txt", "")
    project.graph(command("cat", "{in}"))
    [warning] = project.build()["warnings"]
    assert (warning["source"], warning["code"]) == ("a.txt", "no-output")
    assert "add an <Arg> that tells it to write there" in warning["message"]


def test_a_tool_sees_a_copy_of_its_input_and_needs_only(project):
    for path in ("a.txt", "lib/x.inc", "lib/y.other"):
        project.write(path, "original")
    needs = '<Needs filename="lib/*.inc"/><Needs filename="{*.inc,*.txt}"/>'
    project.graph(shell('find . -type f | sort; echo spoiled > "$1"', "{in}", extra=needs))
    project.build()
    assert project.outputs() == {"a.txt.out": b"./a.txt\n./lib/x.inc\n"}
    assert (project.root / "a.txt").read_text() == "original"


def test_needs_are_dependencies_by_name_and_content(project):
    project.write("a.txt", "")
    project.write("lib/1.inc", "1")
    project.graph(shell("cat lib/*", extra='<Needs filename="lib\\*.inc"/>'))
    project.build()
    project.write("lib/unrelated.md", "?")
    assert ran(project) == 0
    project.write("lib/1.inc", "one")
    project.write("lib/2.inc", "2")
    assert ran(project) == 1
    assert project.outputs() == {"a.txt.out": b"one2"}
    (project.root / "lib/1.inc").unlink()
    assert ran(project) == 1
    assert project.outputs() == {"a.txt.out": b"2"}


def test_the_graphs_exclude_hides_files_from_needs(project):
    for path in ("a.txt", "x.inc", "wip/y.inc"):
        project.write(path, "")
    project.graph(shell("find . -name '*.inc'", extra='<Needs filename="*.inc"/>'), 'exclude="wip/"')
    project.build()
    assert project.outputs() == {"a.txt.out": b"./x.inc\n"}


def test_only_declared_variables_reach_the_tool_and_its_key(project):
    project.write("a.txt", "")
    variables = '<Env name="PASSED"/><Env name="SET" value="a b"/><Env name="ABSENT"/>'
    project.graph(shell('echo "$PASSED,$SET,$SECRET,${{ABSENT-unset}},$TZ,$LC_ALL,$(umask)"', extra=variables))
    project.env.update(PASSED="1", SET="no", SECRET="hidden", TZ="Asia/Tokyo")
    project.build()
    assert project.outputs() == {"a.txt.out": b"1,a b,,unset,UTC,C.UTF-8,0022\n"}
    project.env.update(SET="other", SECRET="other")
    assert ran(project) == 0
    project.env.update(PASSED="2")
    assert ran(project) == 1
    project.env.update(ABSENT="")
    assert ran(project) == 1
    assert project.outputs() == {"a.txt.out": b"2,a b,,,UTC,C.UTF-8,0022\n"}


@pytest.mark.parametrize(
    "path, args, extra",
    [
        ("tools/t.sh", ["tools/t.sh"], ""),
        ("tools/t.sh", [".\\tools\\t.sh"], ""),
        ("t.sh", ["./t.sh"], ""),
        ("t.sh", ["t.sh"], '<Tool path="t.sh"/>'),
        ("tools/t.sh", ["sh", "tools/t.sh"], '<Tool path="tools/t.sh"/>'),
        ("art/tools/t.sh", ["sh", "tools/t.sh"], '<Tool path="tools/t.sh"/>'),
    ],
)
def test_editing_a_script_in_the_project_rebuilds(project, path, args, extra):
    project.write("art/a.txt", "")
    project.graph(command(*args, "{out}/o", extra=extra), 'source="art"')
    for word in ("one", "two"):
        project.write(path, f'#!/bin/sh\nprintf {word} > "$1"\n')
        assert ran(project) == 1
        assert project.outputs() == {"o": word.encode()}
    assert ran(project) == 0


@pytest.mark.parametrize("found_by", ["PATH", "absolute path"])
def test_a_program_is_known_by_its_content(project, tmp_path, found_by):
    program = tmp_path / "bin" / "convert-it"
    program.parent.mkdir()
    project.env["PATH"] = f"{program.parent}:{project.env['PATH']}"
    project.write("a.txt", "")
    project.graph(command(program.name if found_by == "PATH" else str(program), "{out}/o"))
    failure = only_failure(project)
    assert failure["code"] == "tool-missing" and "convert-it" in failure["message"]
    for word in ("one", "two"):
        program.write_text(f'#!/bin/sh\nprintf {word} > "$1"\n')
        program.chmod(0o755)
        assert ran(project) == 1
        assert project.outputs() == {"o": word.encode()}
    project.env["PATH"] += ":/nowhere"
    assert ran(project) == 0


@pytest.fixture
def sources(project):
    """Two C files with a header each, preprocessed by the real gcc."""
    project.write("src/a.c", '#include <stddef.h>\n#include "../lib/a $#.h"\n')
    project.write("src/b.c", '#include "b.h"\n')
    project.write("lib/a $#.h", "int a;\n")
    project.write("lib/b.h", "int b;\n")
    project.write("lib/unused.h", "")
    args = "gcc -E -P -Ilib {in} -o {out}/{in.stem}.i -MD -MP -MF {depfile}".split()
    project.graph(command(*args, filename="*.c", extra='<Needs filename="*.h"/>'))
    assert ran(project) == 2
    return project


def test_a_depfile_narrows_needs_to_what_was_read(sources):
    sources.write("lib/unused.h", "int unused;\n")
    assert ran(sources) == 0
    for header, output in {"lib/a $#.h": "src/a.i", "lib/b.h": "src/b.i"}.items():
        sources.write(header, "int changed;\n")
        report = sources.build()
        assert (report["jobs"]["ran"], report["changed"]) == (1, [output])
    sources.assert_equals_clean()


def test_a_new_header_can_shadow_one_that_was_read(sources):
    sources.write("src/b.h", "int nearer;\n")
    assert sources.build()["changed"] == ["src/b.i"]
    assert b"nearer" in sources.outputs()["src/b.i"]


def test_mending_a_header_mends_its_reader(sources):
    sources.write("lib/b.h", "#error not yet\n")
    failure = only_failure(sources)
    assert failure["source"] == "src/b.c" and "not yet" in failure["message"]
    sources.write("lib/b.h", "int mended;\n")
    assert sources.build()["changed"] == ["src/b.i"]


@pytest.mark.parametrize(
    "writes", [":", ': > "$1"', 'echo "my x.inc" > "$1"', 'echo "o: a.txt my x.inc" > "$1"'],
    ids=["nothing", "empty", "not-make", "unescaped-space"],
)
def test_a_doubtful_depfile_keeps_all_needs(project, writes):
    project.write("a.txt", "")
    project.graph(shell(f"cat *.inc; {writes}", "{depfile}", extra='<Needs filename="*.inc"/>'))
    for word in ("one", "two"):
        project.write("my x.inc", word)
        project.build()
        assert project.outputs() == {"a.txt.out": word.encode()}


def test_a_depfile_may_use_absolute_paths_and_omit_the_input_and_tool(project):
    files = {"a.txt": "a", "x.inc": "x", "y.inc": "y", "t.sh": 'cat a.txt x.inc > "$1"; echo "o: $PWD/x.inc" > "$2"'}
    for path, content in files.items():
        project.write(path, content)
    extra = '<Needs filename="*.{txt,inc,sh}"/><Tool path="t.sh"/>'
    project.graph(command("sh", "t.sh", "{out}/o", "{depfile}", extra=extra))
    project.build()
    for path, content in files.items():
        project.write(path, content + "\n")
        assert ran(project) == (0 if path == "y.inc" else 1), path


@pytest.mark.parametrize(
    "script, expected",
    [
        ("echo working; echo bad header >&2; exit 3", "sh exited with status 3: bad header"),
        ("exit 1", "sh exited with status 1 and printed nothing"),
        ("kill -TERM $$", "sh was ended by signal 15"),
        ("cat palette.inc", "name other files it reads with <Needs>"),
    ],
)
def test_a_failed_tool_is_one_clear_line_and_is_tried_again(project, script, expected):
    project.write("a.txt", "")
    project.write("palette.inc", "")
    project.graph(command("sh", "-c", f': > "$0"; {script}', "{out}/partial"))
    failure = only_failure(project)
    assert (failure["source"], failure["builder"], failure["code"]) == ("a.txt", "command", "tool-failed")
    assert expected in failure["message"]
    assert project.outputs() == {}
    assert ran(project, status=1) == 1


def test_failures_shows_all_a_tool_printed(project):
    project.write("a.txt", "")
    project.graph(command("sh", "-c", "echo first words; echo last words; exit 1"))
    assert "first words" not in only_failure(project)["message"]
    assert "first words" in project.snax("failures", status=None).stdout


def test_max_jobs_keeps_to_the_licence(project, tmp_path):
    for index in range(6):
        project.write(f"{index}.txt", str(index))
    script = 'mkdir "$1" || exit 1; sleep 0.05; rmdir "$1"'
    project.graph(shell(script, str(tmp_path / "seat"), attributes='max-jobs="1"'))
    assert project.build("-j", "4")["jobs"] == {"ran": 6, "cached": 0, "failed": 0, "blocked": 0}
