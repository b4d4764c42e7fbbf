"""A job that passes a limit fails alone, with the limit named. SNAX_LARGE=1 adds the stories that take minutes."""

import os
import zipfile

import pytest
from gluttony import GLUTTON, SANITIZED, glutton_flag
from nodes import copy, node, problems, shout

large = pytest.mark.skipif(not os.environ.get("SNAX_LARGE"), reason="set SNAX_LARGE=1")
CAP = "1G" if SANITIZED else "64M"
GIB = 1 << 30


@pytest.fixture
def refused(project, tmp_path_factory):
    """Builds one bad source and then a good one, and gives the failure's code and message."""

    def build(name, content=None, nodes=GLUTTON, memory=CAP):
        project.graph(nodes + shout())
        project.write("z.txt", "good")
        if content is not None:
            project.write(name, content)
        [failure] = project.build(glutton_flag(tmp_path_factory), "-j1", "--memory", memory, status=1)["failures"]
        assert failure["source"] == name and project.outputs() == {"z.txt.up": b"GOOD"}
        return f"{failure['code']}: {failure['message']}"

    return build


def sparse(project, name, size):
    os.truncate(project.write(name, ""), size)


@pytest.mark.parametrize(
    "order, memory, words",
    [
        ("emit 100001", CAP, "too-many-outputs: one job gives more than 100000 outputs; split"),
        ("emit 1 5000", CAP, "is longer than 2048 bytes; rename it"),
        ("emit 1 256", CAP, "has a part longer than 255 bytes; rename it"),
        ("babble 900", CAP, "over the limit of 64 MiB; tell its author"),
        ("warn 70 1000000", "1G", "result-too-large: the names of one job's outputs, reads and references"),
        ("getenv 1 70000", CAP, "too-many-reads: one job reads or looks for more than the limit"),
        pytest.param("getenv 1200 60000", "2G", "too-many-reads", marks=large),
        pytest.param("getenv 1000001", "2G", "too-many-reads", marks=large),
        pytest.param("refer 1000001", "2G", "too-many-references: one job makes more than 1000000", marks=large),
    ],
    ids=lambda value: value[:16],
)
def test_a_builder_that_passes_a_limit(refused, order, memory, words):
    assert words in refused("a.eat", order, memory=memory)


def test_a_flood_of_warnings_is_cut_short(project, tmp_path_factory):
    project.graph(GLUTTON)
    project.write("a.eat", "warn 1000000")
    codes = [code for _, code in problems(project.build(glutton_flag(tmp_path_factory), "--memory", CAP), "warnings")]
    assert len(codes) == 1001 and "too-many-warnings" in codes


def test_a_tool_that_prints_for_ever(project, refused):
    message = refused("a.run", "", node("*.run", "echo first words; yes again"))
    assert message.startswith("log-too-large") and "64 MiB" in message
    [log] = [job["log"] for job in project.json("show")["job_list"] if job["input"] == "a.run"]
    assert log.startswith("first words\nagain\n") and "bytes left out" in log and len(log) < 70000


@pytest.mark.parametrize("count", [100001, pytest.param(1000000, marks=large)])
def test_a_tool_that_leaves_too_many_files(refused, count):
    """They are links to a few files, which a file system makes much faster."""
    script = f"for (1..{count}) {{ $_ % 50000 == 1 ? open(F, '>', $first = $_) : link($first, $_) or die }}"
    message = refused("a.run", script, node("*.run", 'script=$(cat "$1"); cd "$0"; perl -e "$script"'))
    assert message.startswith("too-many-outputs") and "100000" in message


def test_a_tool_that_leaves_a_very_deep_tree_spoils_no_later_job(project, refused):
    """It is deeper than the worker has descriptors."""
    dig = "perl -e 'for (1..1100) {{ mkdir q(d); chdir q(d) or die }} open F, q(>f)'"
    message = refused("a.run", "", node("*.run", f'prlimit --pid $PPID --nofile=512; cd "$0"; {dig}'))
    assert message.startswith("bad-name") and "longer than 2048 bytes" in message


def test_a_depfile_that_is_too_large(refused):
    nodes = node("*.run", 'truncate -s 1G "$2"', "<Arg>{depfile}</Arg>")
    assert "over the limit of 16 MiB" in refused("a.run", "", nodes)


@pytest.mark.parametrize(
    "size, memory, words",
    [
        pytest.param(65 << 20, "64M", "larger than the 64 MiB", marks=pytest.mark.skipif(SANITIZED, reason="64M")),
        pytest.param(8 * GIB + 1, CAP, "too-large: a.png is over the limit of 8 GiB", marks=large),
    ],
)
def test_a_file_too_large_to_read(project, refused, size, memory, words):
    sparse(project, "a.png", size)
    assert words in refused("a.png", nodes='<File filename="*.png" builder="texture"/>', memory=memory)


@pytest.mark.parametrize("size", [80 << 20, pytest.param(4 * GIB + 1, marks=large)])
def test_copy_command_and_package_take_files_larger_than_the_budget(project, size):
    package = '<Output filename="*.film" builder="package"><Param name="compression" value="store"/></Output>'
    project.graph(copy("*.film") + node("*.film", 'mv "$1" "$0/moved"') + package)
    sparse(project, "a.film", size)
    project.build("--memory", CAP)
    assert [(project.out / name).stat().st_size for name in ("a.film", "moved")] == [size, size]
    with zipfile.ZipFile(project.out / "a.film.zip") as archive:
        assert archive.getinfo("a.film").file_size == size and archive.testzip() is None
