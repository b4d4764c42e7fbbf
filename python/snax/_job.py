"""The job API of snax/builder.h."""

from __future__ import annotations

import builtins
import errno
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, Union

from snax._channel import Channel, Failed as Failed
from snax._declarations import PLACEHOLDER, Builder

Path = Union[str, "os.PathLike[str]"]


class NotFound(FileNotFoundError):
    """There is no such file. The job runs again when there is."""


class Input(NamedTuple):
    path: str  # of this file: a source, or an intermediate that the parent node emitted
    source: str  # of the original source that it came from
    name: str  # what to call outputs so that no other source's collide with them: name + ".bin"
    local_path: str  # path, seen from the folder that outputs go to
    size: int


FINDINGS = ["nothing", "missing", "built", "unpredicted", "untaken", "several"]


class Sought(NamedTuple):
    """What a path names, as snax_sought has it. What does not apply is empty."""

    finding: str  # one of FINDINGS
    folder: int  # the index of the one that it was found from
    source: str
    rival: str
    published: str  # from the output folder


class Referent(str):
    """A built file's path, from the folder of the output that refers to it. Empty if there is none."""

    builder: str = ""  # that makes it
    value: str | None = None  # of the parameter that was asked for

    @property
    def path(self) -> str:
        return str(self)


class ToolResult(NamedTuple):
    status: int  # exit status, or minus the signal that ended it
    last_line: str  # the most telling line of what it printed


class Job:
    """One builder on one input, or on a group. Paths are from the source folder; under an Output node, from the output
    folder."""

    TOOL_OUT = "../out"
    TOOL_REPORT = "../report"

    def __init__(self, channel: Channel, builder: Builder, values: Sequence[str], inputs: Sequence[Input],
                 is_grouped: bool, first: bytes | None) -> None:
        self.inputs = inputs
        self.params: Mapping[str, Any] = {
            name: param.parse(text) for (name, param), text in zip(builder.params.items(), values)}
        self._open: Channel | None = channel
        self._builder, self._values, self._is_grouped, self._first = builder, values, is_grouped, first
        self._current = 0
        self._emitted: dict[int, str] = {}  # the first name for each input
        self._unanchored: builtins.list[tuple[builtins.list[str], int, str]] = []

    @property
    def _channel(self) -> Channel:
        if not self._open:
            raise RuntimeError("this job has ended; use the one that the builder was called with")
        return self._open

    def _need(self, call: str, path: Path = "") -> tuple[builtins.list[str], bytes]:
        reply = self._channel.ask(call, os.fspath(path))
        if not reply:
            raise NotFound(errno.ENOENT, "Not among the files that the job can read", os.fspath(path))
        return reply

    def _index(self, index: int | None) -> int:
        return self._current if index is None else range(len(self.inputs))[index]

    # Inputs and parameters

    @property
    def input(self) -> Input:
        """The first input; within each_input, the one whose turn it is."""
        return self.inputs[self._current]

    def input_count(self) -> int:
        return len(self.inputs)

    def is_grouped(self) -> bool:
        return self._is_grouped

    def input_size(self, index: int | None = None) -> int:
        return self.inputs[self._index(index)].size

    def read_input(self, index: int | None = None) -> bytes:
        index = self._index(index)
        return self._first if index == 0 and self._first is not None else self._need("read_input", str(index))[1]

    def each_input(self, build_one: Callable[[int], object]) -> None:
        """Calls build_one with each index. Meanwhile warnings and failures name that input's source."""
        for self._current in range(len(self.inputs)):
            self._channel.tell("concern", str(self._current + 1))
            build_one(self._current)
        self._current = 0
        self._channel.tell("concern", "0")

    def param(self, name: str) -> Any:
        """A declared parameter's value, of the type of its default."""
        return self.params[name]

    def param_bool(self, name: str) -> bool:
        return bool(self.params[name])

    def param_number(self, name: str) -> float:
        return float(self.params[name])

    def getenv(self, name: str) -> str | None:
        """A variable of SNAX's environment, which os.environ is not."""
        reply = self._channel.ask("getenv", name)
        return reply[0][0] if reply else None

    # Other sources

    def read(self, path: Path) -> bytes:
        """Raises NotFound."""
        return self._need("read", path)[1]

    def exists(self, path: Path) -> bool:
        return self._channel.ask("exists", os.fspath(path)) is not None

    def list(self, glob: str) -> builtins.list[str]:
        """The sources that match, sorted. The job depends on their names only."""
        return self._need("list", glob)[0]

    def find(self, stem: str) -> builtins.list[str]:
        """The sources, in any folder, with this name less its extension, whatever the case."""
        return self._need("find", stem)[0]

    def find_nearest(self, written: Path, holder: Path | None = None) -> builtins.list[str]:
        """Of many such, only the few that a path is likeliest to mean. It was written in holder, or else the input."""
        reply = self._channel.ask("find_nearest", os.fspath(written), os.fspath(holder or self.input.path))
        return reply[0] if reply else []

    # References

    def _main_output(self, index: int) -> str:
        input = self.inputs[index]
        known = {**dict(zip(self.params, self._values)), "name": input.name, "path": input.local_path,
                 "stem": os.path.splitext(os.path.basename(input.path))[0]}
        return PLACEHOLDER.sub(lambda found: known.get(found[1], found[0][0]), self._builder.output or "")

    def refer(self, source: Path | None = None, *, output: str | None = None, from_: str | None = None,
              sibling: str = "", builder: str = "", param: str = "", input: int | None = None) -> Referent:
        """Declares that an output needs what the graph makes of a source, or of another output of this job.

        from_ names the output that refers: by default the declared one, or else the first that is emitted.
        """
        if (source is None) == (output is None):
            raise TypeError("refer() takes one of source and output")
        index = self._index(input)
        wanted = ["output" if source is None else "source", os.fspath(source or output or ""), sibling, builder, param,
                  str(index)]
        referring = from_ or self._main_output(index)
        reply = self._channel.ask("refer" if referring else "locate", referring or self.inputs[index].name, *wanted)
        path, maker, *value = reply[0] if reply else ["", ""]
        if reply and not path:
            self.warn("broken-reference", f"it refers to {wanted[1]}, whose built file's name cannot be predicted; "
                      "have its builder declare its output")
        if not referring:
            self._unanchored.append((wanted, index, path))
        referent = Referent(path)
        referent.builder, referent.value = maker, value[0] if value else None
        return referent

    def predict(self, source: Path, *, builder: str = "", input: int | None = None) -> str | None:
        """The path that refer() would give, with no reference and no warning; None if there is none."""
        index = self._index(input)
        referring = self._main_output(index) or self.inputs[index].name
        reply = self._channel.ask("locate", referring, "source", os.fspath(source), "", builder, "", str(index))
        return reply[0][0] or None if reply else None

    def references(self, path: Path) -> builtins.list[str]:
        """Under an Output node: the published files that a published file refers to. Raises NotFound."""
        return self._need("references", path)[0]

    def declare_use(self, source: Path, use: str) -> None:
        """Says what this job uses a source as: "color", "normal" or "data" decides the kind of a texture."""
        self._channel.ask("declare_use", os.fspath(source), use)

    def uses(self, expected: str, input: int | None = None) -> builtins.list[str]:
        """All that other sources' jobs use an input's source as; nothing if that is only `expected`."""
        reply = self._channel.ask("uses", str(self._index(input)), expected)
        return reply[0] if reply else []

    def seek(self, paths: Sequence[Path], folders: Sequence[Path] = ("",)) -> builtins.list[Sought]:
        """What each path names from the first of the folders that has it, whatever the case."""
        reply = self._channel.ask("seek", str(len(paths)), *(os.fspath(path) for path in [*paths, *folders]))
        fields = reply[0] if reply else []
        return [Sought(FINDINGS[int(fields[at])], int(fields[at + 1]), fields[at + 2], fields[at + 3], fields[at + 4])
                for at in range(0, len(fields), len(Sought._fields))]

    def refer_to_found(self, from_: str, found: Sought) -> None:
        """Declares the reference from the output of that name to a source that seek found. It warns of nothing."""
        self._channel.tell("refer_to_found", from_, found.source, found.published)

    def place(self, name: Path) -> str:
        """Where the output of that name is published, from the output folder."""
        return self._need("place", name)[0][0]

    def _finish(self) -> None:
        for wanted, index, path in self._unanchored if self._emitted else []:
            referring = self._emitted.get(index) or next(iter(self._emitted.values()))
            reply = self._channel.ask("refer", referring, *wanted)
            if reply and reply[0][0] != path:
                self.fail("script-error", f"{self._builder.file}:{self._builder.line}: {referring} is not in the "
                          "folder that refer() took it to be in; give refer() that name as from_, or declare output")

    # Results

    def emit(self, name: Path, data: bytes | bytearray | memoryview | str) -> None:
        """Text is written as UTF-8. name may hold folders."""
        view = memoryview(data.encode() if isinstance(data, str) else data)
        self._channel.tell("emit", os.fspath(name), data=view.cast("B") if view and view.c_contiguous else bytes(view))
        self._emitted.setdefault(self._current, os.fspath(name))

    def emit_edited(self, name: Path, data: bytes | str, index: int | None = None) -> None:
        """Emits an edited copy of an input, which is executable if that is."""
        self._channel.tell("emit_edited", os.fspath(name), str(self._index(index)),
                           data=data.encode() if isinstance(data, str) else data)
        self._emitted.setdefault(self._index(index), os.fspath(name))

    def emit_input(self, name: Path, index: int | None = None) -> None:
        """Emits an input unchanged, without reading it or storing it again."""
        self._channel.tell("emit_input", os.fspath(name), str(self._index(index)))
        self._emitted.setdefault(self._index(index), os.fspath(name))

    def warn(self, code: str, message: str) -> None:
        """code is a short stable word. The message gives the cause and then the fix."""
        self._channel.tell("warn", code, printable(message))

    def fail(self, code: str, message: str, *, transient: bool = False) -> NoReturn:
        """Ends the job. It is not tried again until something that it read changes, unless the trouble is transient."""
        self._channel.tell("fail", "transient" if transient else "input", code, printable(message))
        raise Failed

    def reserve(self, size: int) -> None:
        """Waits until --memory has room for that many more bytes."""
        self._need("reserve", str(max(int(size), 0)))

    # Parts of earlier results. A key is any bytes that stand for all that shapes the part.

    @staticmethod
    def key(*pieces: bytes | bytearray | memoryview | str) -> bytes:
        """A short key for data of any size; a piece may be another key."""
        from hashlib import sha256  # here, as most scripts can do without its start-up
        digests = (sha256(piece.encode() if isinstance(piece, str) else piece).digest() for piece in pieces)
        return sha256(b"".join(digests)).digest()[:16]

    def input_key(self, index: int | None = None) -> bytes:
        """That of an input's content, without reading it."""
        return self._need("input_key", str(self._index(index)))[1]

    def source_key(self, path: Path) -> bytes:
        """The same for any source, on whose content the job comes to depend. Raises NotFound."""
        return self._need("source_key", path)[1]

    def keep(self, key: bytes, data: bytes) -> None:
        """Keeps a copy of data for the next job of this builder, parameters and input path."""
        self._channel.tell("keep", key.hex(), data=data)

    def keep_output(self, key: bytes) -> None:
        """Keeps the output that was emitted last."""
        self._channel.tell("keep_output", key.hex())

    def emit_parts(self, name: Path, pieces: Sequence[bytes], keys: Sequence[bytes | None]) -> None:
        """Emits the pieces as one file, and keeps each that has a key."""
        if len(pieces) != len(keys):
            raise ValueError("emit_parts() takes a key, or None, for each piece")
        fields = [field for piece, key in zip(pieces, keys) for field in (str(len(piece)), (key or b"").hex())]
        self._channel.tell("emit_parts", os.fspath(name), *fields, data=b"".join(pieces))
        self._emitted.setdefault(self._current, os.fspath(name))

    def reuse(self, key: bytes) -> bytes | None:
        """A part that the earlier job kept, if it is still there."""
        reply = self._channel.ask("reuse", key.hex())
        return reply[1] if reply else None

    def emit_again(self, name: Path, key: bytes) -> bool:
        """Emits a kept output without reading, hashing or storing it. False if there is none."""
        is_there = self._channel.ask("emit_again", os.fspath(name), key.hex()) is not None
        if is_there:
            self._emitted.setdefault(self._current, os.fspath(name))
        return is_there

    # External tools. They run in the current folder, which holds only what the job staged.

    def stage_input(self, index: int | None = None) -> str:
        """Copies an input into the current folder, and gives its path."""
        self._need("stage_input", str(self._index(index)))
        return self.inputs[self._index(index)].path

    def stage(self, path: Path) -> str:
        """The same for another source. Raises NotFound."""
        self._need("stage", path)
        return os.path.normpath(path)

    def tool_path(self, path: Path) -> str:
        """The absolute path, which must not shape outputs."""
        return self._need("tool_path", path)[0][0]

    def unread(self, path: Path) -> None:
        """Withdraws the dependency on a staged source."""
        self._channel.tell("unread", os.fspath(path))

    def use_tool(self, path: Path) -> str:
        """The path to run a tool by. It is absolute, or a file of the project, which is staged."""
        return self._need("use_tool", path)[0][0]

    def use_program(self, name: str) -> str:
        """The same for a program on PATH."""
        return self._need("use_program", name)[0][0]

    def find_program(self, name: str) -> str | None:
        reply = self._channel.ask("find_program", name)
        return reply[0][0] if reply else None

    def run_tool(self, argv: Sequence[Path], env: Mapping[str, str] | None = None) -> ToolResult:
        """Runs a program with no shell, however it ends. Only this job depends on what it reads."""
        if isinstance(argv, str) or not argv:
            raise TypeError("run_tool() takes a list: the program, then its arguments")
        words = [os.fspath(word) for word in argv]
        program = self.use_tool(words[0]) if "/" in words[0] else self.use_program(words[0])
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        reply = self._channel.ask("run_tool", program, str(len(words)), *words, *variables)
        assert reply
        return ToolResult(int(reply[0][0]), reply[0][1])

    def emit_tool_outputs(self) -> int:
        """Emits every file under TOOL_OUT, and counts them."""
        count, *names = self._need("emit_tool_outputs")[0]
        for name in names:
            self._emitted.setdefault(self._current, name)
        return int(count)

    def read_tool_report(self) -> bytes:
        """Reads TOOL_REPORT, less the scratch folder's path. Raises NotFound."""
        return self._need("read_tool_report", self.TOOL_REPORT)[1]


def printable(message: object) -> str:
    return str(message).replace("\0", " ").encode("utf-8", "backslashreplace").decode()
