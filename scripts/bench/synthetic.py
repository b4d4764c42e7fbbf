"""Generated projects: distinct 1 KiB files, 50 to a folder, in a git repository."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import note, require, run

PER_FOLDER = 50
COPY = b'<File filename="*.bin" builder="copy"/>'


def noise(seed: str, size: int = 1024) -> bytes:
    """Text, so that it compresses as sources do."""
    return hashlib.shake_128(seed.encode()).hexdigest(size // 2).encode()


def folder_of(number: int, flat: bool = False) -> str:
    """Folders too are 50 to a folder, unless all lie side by side."""
    folder = number // PER_FOLDER
    if flat:
        return f"art/{folder:05}"
    return f"art/{folder // PER_FOLDER**2:02}/{folder // PER_FOLDER % PER_FOLDER:02}/{folder % PER_FOLDER:02}"


def path_of(number: int, suffix: str = "bin", flat: bool = False) -> str:
    return f"{folder_of(number, flat)}/{number:07}.{suffix}"


def files_below(top: Path) -> Iterator[str]:
    for folder, _, names in os.walk(top):
        yield from (f"{folder}/{name}"[len(str(top)) + 1:] for name in names if not name.startswith("."))


class Repository:
    def __init__(self, root: Path, files: Iterable[tuple[str, bytes]]) -> None:
        """Made only if an earlier run has not."""
        self.root = root
        ready = root / ".git/ready"
        if not ready.exists():
            note(f"making {root.name}")
            shutil.rmtree(root, ignore_errors=True)
            run(["git", "init", "--quiet", "--initial-branch=main", root])
            self.git("config", "gc.auto", "0")
            self.commit(files, parent="")
            ready.touch()

    def git(self, *args: str) -> str:
        return run(["git", *args], self.root).decode().strip()

    def commit(self, files: Iterable[tuple[str, bytes]], branch: str = "main", parent: str = "main") -> str:
        """Without touching the work tree. As with `git commit`, a few objects are loose; many are packed."""
        command = ["git", "fast-import", "--quiet", "--force", "--depth=0"]
        with subprocess.Popen(command, cwd=self.root, stdin=subprocess.PIPE) as importer:
            assert importer.stdin
            importer.stdin.write(f"commit refs/heads/{branch}\ncommitter Benchmark <bench@example.invalid> 0 +0000\n"
                                 f"data 0\n{f'from {parent}^0' if parent else ''}".strip().encode() + b"\n")
            for path, data in files:
                importer.stdin.write(b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data))
        require(importer.returncode == 0, "git fast-import failed")
        return self.git("rev-parse", branch)

    def check_out(self) -> None:
        self.git("checkout", "--quiet", "--force", "--detach", "main")

    def warm(self) -> None:
        """Reads the work tree, so that no one has to wait for the disk because the one before did not."""
        subprocess.run(["grep", "-rq", "!", self.root / "art"])

    def check_copies(self, out: Path, commit: str = "main") -> None:
        """The folder must hold just what git has below art/."""
        lines = (line.split(None, 3) for line in self.git("ls-tree", "-r", commit, "art").splitlines())
        expected = {path: blob for _, _, blob, path in lines}
        for path in files_below(out):
            with open(f"{out}/{path}", "rb") as file:
                data = file.read()
            require(expected.pop(path, None) == hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest(),
                    f"{out}/{path} is wrong")
        require(not expected, f"{out} lacks {len(expected)} files")


class Copies(Repository):
    def __init__(self, work: Path, size: int, flat: bool = False) -> None:
        self.size, self.flat = size, flat
        super().__init__(work / f"copies-{size}{'-flat' if flat else ''}", self.files())

    def paths(self) -> Iterator[str]:
        return (path_of(number, flat=self.flat) for number in range(self.size))

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield "snax.xml", COPY
        yield from ((path, noise(path)) for path in self.paths())

    def change_one(self) -> tuple[str, str, bytes]:
        """The commit, and the path and content that it brings."""
        tip = self.git("rev-parse", "main")
        path, data = path_of(int(tip, 16) % self.size, flat=self.flat), noise(tip)
        return self.commit([(path, data)]), path, data
