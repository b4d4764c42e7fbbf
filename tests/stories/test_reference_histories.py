"""Promise 1 on random histories of references, sidecars, roots and Output nodes."""

import posixpath

import pytest
from histories import CASES, History
from linking import unzip

FOLDERS = ["", "levels/", "props/"]
NAMES = ["one", "two", "three"]
KINDS = [".link", ".link", ".link", ".txt", ".bundle"]
OPTIONS = ["roots", "flat", "grouped", "child", "packs", "game", "index"]


def render_graph(options):
    def pick(name, text):
        return text if name in options else ""

    return f"""<Graph version="1" {pick("roots", 'roots="levels/*"')}>
      <File filename="*.link" builder="linker" keep="true">
        {pick("child", '<File filename="two.link.*" builder="copy" group="folder" output="{dir}/{stem}.again"/>')}
      </File>
      <File filename="*.bundle" builder="linker" group="folder"/>
      <File filename="*.txt" builder="copy" {pick("flat", 'output="text/{name}"')}
            {pick("grouped", 'group="folder"')}/>
      {pick("packs", '<Output filename="levels/*.link.*" builder="package"/>')}
      {pick("game", '<Output filename="*.txt" builder="package" group="all"/>')}
      {pick("index", '''<Output filename="one.link.*" builder="command"><Needs filename="*.txt"/>
        <Arg>sh</Arg><Arg>-c</Arg>
        <Arg>find . -type f | sort | xargs tail -v >"$0"</Arg><Arg>{out}/{in.name}.index</Arg></Output>''')}
    </Graph>"""


class Links(History):
    def populate(self):
        self.options = {"roots", "packs", self.random.choice(OPTIONS)}
        self.repo.write("snax.xml", render_graph(self.options))
        for _ in range(14):
            self.write()

    def sources(self, *kinds):
        paths = (folder + name + kind for folder in FOLDERS for name in NAMES for kind in kinds or set(KINDS))
        return sorted(path for path in paths if (self.repo.root / path).exists())

    def some(self, *kinds):
        return self.random.choice(self.sources(*kinds) or [self.any_path()])

    def any_path(self):
        return self.random.choice(FOLDERS) + self.random.choice(NAMES) + self.random.choice(KINDS)

    def fill(self, path):
        lines = [self.some(), self.some(), self.some(), self.any_path(), "?" + self.random.choice(NAMES)]
        if path.endswith(".txt"):
            self.repo.write(path, "rare" if self.random.random() < 0.15 else "usual")
        else:
            self.repo.link(path, *self.random.sample(lines, self.random.randrange(3)))

    def write(self):
        self.fill(self.any_path())

    def edit(self):
        self.fill(self.some())

    def delete(self):
        (self.repo.root / self.some()).unlink(missing_ok=True)

    def break_one(self):
        self.repo.link(self.some(".link", ".bundle"), "BROKEN")

    def mend(self):
        for path in self.sources():
            if (self.repo.root / path).read_text() in ("BROKEN\n", "rare"):
                self.fill(path)

    def edit_sidecar(self):
        suffix = self.random.choice(["out", "bin"])
        self.repo.write(self.some(".link") + ".snax", f'<Params><Param name="suffix" value="{suffix}"/></Params>')

    def edit_graph(self):
        self.options ^= {self.random.choice(OPTIONS)}
        self.repo.write("snax.xml", render_graph(self.options))

    def edits(self):
        return {self.write: 3, self.edit: 8, self.delete: 2, self.break_one: 1, self.mend: 4, self.edit_sidecar: 2,
                self.edit_graph: 1}

    def has_roots(self):
        return "roots=" in (self.repo.root / "snax.xml").read_text()

    def stale_files_reach_further(self):
        return self.has_roots()

    def reached(self):
        """Worked out from the sources alone."""
        sources = self.sources()
        found = [path for path in sources if path.startswith("levels/") or not self.has_roots()]
        for path in found:
            for line in [] if path.endswith(".txt") else (self.repo.root / path).read_text().split():
                found += [other for other in sources if other not in found and line in (other, f"?{stem(other)}")]
        return found

    def check_further(self):
        outputs = self.repo.outputs()
        links = {path.rsplit(".", 1)[0] for path in outputs if path.endswith((".link.out", ".link.bin"))}
        assert links == {path for path in self.reached() if path.endswith(".link")}
        for package in (unzip(data) for path, data in outputs.items() if path.endswith(".zip")):
            assert package.items() <= outputs.items()
            for path, text in package.items():
                for line in [] if path.endswith(".txt") else text.decode().split():
                    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), line))
                    assert line == "?" or target in package


def stem(path):
    return posixpath.splitext(posixpath.basename(path))[0]


@pytest.mark.parametrize("setting, seed", CASES)
def test_incremental_equals_clean(linked, fault_library, daemon, setting, seed):
    Links(linked, setting, seed, fault_library, daemon).live()
