"""Projects of *.link files, which refer to the source on each of their lines: see tests/plugins/linker.c."""

import io
import zipfile

from project import Project

LINKS = '<File filename="*.link" builder="linker"/>'


class Linked(Project):
    def __init__(self, root, plugin):
        super().__init__(root)
        self.plugin = plugin

    def command(self, *args):
        return super().command(*args, *([self.plugin] if args[0] in ("build", "check") else []))

    def link(self, path, *lines):
        self.write(path, "".join(f"{line}\n" for line in lines))


def unzip(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert archive.testzip() is None
        return {name: archive.read(name) for name in archive.namelist()}
