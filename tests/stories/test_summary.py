"""What a build says when there is much to say."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

import pytest
from daemon import wait_until
from models import mtl, obj
from project import compile_plugin


@pytest.fixture(scope="module")
def puppet(tmp_path_factory):
    return f"--plugin={compile_plugin('puppet', tmp_path_factory.mktemp('plugin') / 'puppet.so')}"


@pytest.fixture
def troubled(project):
    """Thirty warnings and thirty failures of one kind each, and one failure of another."""
    project.graph('<File filename="*.do" builder="puppet"/><File filename="*.png" builder="texture"/>')
    for number in range(30):
        project.write(f"w{number:02}.do", "warn it is odd; even it out")
        project.write(f"f{number:02}.do", "refuse it is bad; make it good")
    project.write("z.png", "")
    return project


def named(text):
    """The sources whose problems have a line of their own."""
    return re.findall(r"^(\w+\.\w+): ", text, re.M)


def test_a_first_run_shows_one_of_each_kind_and_later_ones_what_is_new(troubled, puppet):
    first = troubled.snax("build", puppet, status=1).stderr
    assert named(first) == ["w00.do", "f00.do", "z.png"]
    assert "[doubtful, and 29 more]" in first and "and 29 more like it [refused]: f01.do, f02.do" in first
    assert len(re.findall(r"^(?:ran|failed) ", first, re.M)) < 61 and "every few seconds" in first
    assert len(named(troubled.snax("failures", status=1).stdout)) == 61
    assert len(named(troubled.snax("build", puppet, "--verbose", status=1).stderr)) == 61

    again = troubled.snax("build", puppet, status=1).stderr
    assert named(again) == ["f00.do", "z.png"] and "30 warnings from earlier builds" in again
    assert "0 jobs ran, 31 failing." in again
    assert "w00.do" in named(troubled.snax("build", puppet, "--strict", status=1).stderr)

    troubled.write("w20.do", "warn it is odder")
    troubled.write("x.do", "refuse it is new")
    troubled.write("y.do", "refuse so is this")
    assert named(troubled.snax("build", puppet, status=1).stderr) == ["w20.do", "x.do", "y.do", "z.png"]


def test_a_watch_tells_of_the_file_that_was_saved(troubled, puppet, tmp_path):
    troubled.build(puppet, status=1)
    log = tmp_path / "log"
    with open(log, "w") as stderr, subprocess.Popen(troubled.command("watch", puppet), env=troubled.env,
                                                    stderr=stderr) as watch:
        try:
            wait_until(lambda: "Watching" in log.read_text(), "the watch")
            assert "31 failures from earlier builds" in log.read_text()
            troubled.write("../saved", "refuse it is bad; make it good\0again").rename(troubled.root / "f17.do")
            wait_until(lambda: "1 more from earlier builds" in log.read_text(), "a build")
        finally:
            watch.terminate()
    assert named(log.read_text()) == ["f17.do"]


def test_a_terminal_gets_whole_words(project, puppet):
    words = " ".join(f"word{number}" for number in range(30))
    project.graph('<File filename="*.do" builder="puppet"/>')
    project.write("a.do", f"warn {words}")
    project.build(puppet)
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
    subprocess.run(project.command("failures"), env={**project.env, "TERM": "xterm", "NO_COLOR": "1"}, stdout=slave,
                   check=True)
    os.close(slave)
    screen = b""
    with open(master, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # EIO is the end of a pty
        while chunk := terminal.read(4096):
            screen += chunk
    lines = screen.decode().split("1 warning:\r\n")[1].splitlines()
    assert max(map(len, lines)) < 40 and all(line.startswith("    ") for line in lines[1:])
    assert " ".join(line.strip() for line in lines) == f"a.do: {words} [doubtful]"


def test_files_that_jobs_read_are_not_called_unbuilt(project):
    def unbuilt():
        counts = project.build()["unmatched"]
        assert counts == project.build("--state", "../state", "--out", "../out", "--dry-run")["unmatched"]
        return {entry["kind"]: entry["count"] for entry in counts}

    for name in ("a", "b"):
        project.write(f"props/{name}.obj", obj("wood.mtl"))
    project.write("props/wood.mtl", mtl({"wood": (1, 0, 0)}))
    assert unbuilt() == {}
    project.write("spare.mtl", "")
    project.write("notes.txt", "")
    assert unbuilt() == {"mtl": 1, "txt": 1}
    (project.root / "props/a.obj").unlink()
    assert unbuilt() == {"mtl": 1, "txt": 1}
    (project.root / "props/b.obj").unlink()
    assert unbuilt() == {"mtl": 2, "txt": 1}


def test_init_outside_git_says_what_is_left_to_do(project):
    assert "run `snax init` again" in project.snax("init").stderr
    project.git("init", "-q")
    assert project.snax("init").stderr == "" and "/build/assets/" in (project.root / ".gitignore").read_text()


def test_why_names_the_graph_that_init_has_written(project):
    project.write("a.png", "")
    project.build(status=1)
    project.snax("init")
    project.build(status=1)
    assert project.json("why", "a.png")["graph"] == "snax.xml"
