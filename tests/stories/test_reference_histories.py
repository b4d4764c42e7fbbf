"""Promise 1 on random histories of references, uses, sidecars, roots, groups, modes and Output nodes."""

import posixpath

import pytest
from histories import CASES, History
from linking import unzip
from nodes import node

FOLDERS = ["", "levels/", "props/"]
NAMES = ["one", "two", "three"]
KINDS = [".link", ".link", ".link", ".txt", ".bundle", ".bundle", ".part", ".part"]
OPTIONS = ["roots", "flat", "grouped", "child", "packs", "game", "index", "one bundle", "two groups", "twin",
           "budgets", "tight", "by source", "uses", "grouped uses"]
BY_SOURCE = '<Output filename="*.txt" otherwise="true" builder="copy" output="by/{source.stem}/{dir}/{name}"/>'
LINK_ALL = '<File filename="*" builder="linker" output="parts.{ext}"/>'


def joined(filename, name, child):
    """Its child's references belong to no one member."""
    return node(filename, f'sort -u "$@" >"$0/{name}"', child, 'group="all"')


def render_graph(options):
    def pick(name, text):
        return text if name in options else ""

    return f"""<Graph version="1" {pick("roots", 'roots="levels/*"')}>
      <File filename="*.link" builder="linker" keep="true">
        {pick("child", '<File filename="two.link.*" builder="copy" group="folder" output="{dir}/{stem}.again"/>')}
      </File>
      <File filename="*.bundle" builder="linker" group="{"all" if "one bundle" in options else "folder"}"
            output="{{dir}}/bundle.{{ext}}"/>
      {pick("twin", joined("*.part", "twin.parts", ""))}
      {joined("*.part", "all.parts", joined("*", "again.parts", LINK_ALL) if "two groups" in options else LINK_ALL)}
      <File filename="*.txt" builder="copy" {pick("flat", 'output="text/{name}"')}
            {pick("grouped", 'group="folder"')}/>
      {pick("uses", '<File filename="*.{txt,link}" builder="used"/>')}
      {pick("grouped uses", '<File filename="*.txt" builder="used" group="folder" output="{dir}/all.uses"/>')}
      {pick("packs", '<Output filename="levels/*.link.*" builder="package"/>')}
      {pick("by source", BY_SOURCE)}
      {pick("game", '<Output filename="*.txt" builder="package" group="all"/>')}
      {pick("index", '''<Output filename="one.link.*" builder="command"><Needs filename="*.txt"/>
        <Arg>sh</Arg><Arg>-c</Arg>
        <Arg>find . -type f | sort | xargs tail -v >"$0"</Arg><Arg>{out}/{in.name}.index</Arg></Output>''')}
      {pick("budgets", f'<Budget filename="*" reach="true" each="{20 if "tight" in options else 40}" total="900"/>')}
    </Graph>"""


class Links(History):
    def populate(self):
        self.options = {"roots", "packs", "budgets", "uses", self.random.choice(OPTIONS)}
        self.repo.write("snax.xml", render_graph(self.options))
        for _ in range(18):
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
            self.repo.write(path, self.some() if self.random.random() < 0.3 else "usual")
        else:
            self.repo.link(path, *self.random.sample(lines, self.random.randrange(3)))

    def write(self):
        self.fill(self.any_path())

    def edit(self):
        self.fill(self.some())

    def delete(self):
        (self.repo.root / self.some()).unlink(missing_ok=True)

    def break_one(self):
        self.repo.link(self.some(".link", ".bundle", ".part"), "BROKEN")

    def draw_in_member(self):
        """A member refers to another of its group, which refers to itself or is broken. It may let that go again."""
        kind = self.random.choice([".bundle", ".part"])
        user, drawn = (self.random.choice(folders) + self.random.choice(NAMES) + kind
                       for folders in (["levels/", self.random.choice(FOLDERS)], ["", "props/"]))
        self.repo.link(drawn, self.random.choice([drawn, drawn, "BROKEN"]), self.some())
        self.repo.link(user, drawn)
        if self.random.random() < 0.5:
            self.build()
            self.repo.link(user)

    def drop_references(self):
        users = [path for path in self.reached() if not path.endswith(".txt")]
        self.repo.link(self.random.choice(users or ["one.link"]))

    def change_mode(self):
        """Of a source, or of an output by hand."""
        texts = [self.repo.root / path for path in self.sources(".txt")] + sorted(self.repo.out.rglob("*.txt"))
        if texts:
            file = self.random.choice(texts)
            file.chmod(file.stat().st_mode ^ 0o111)

    def mend(self):
        for path in self.sources():
            if (self.repo.root / path).read_text().startswith(("BROKEN\n", "rare")):
                self.fill(path)

    def edit_sidecar(self):
        """A bundle's is read by its group."""
        suffix, path = self.random.choice(["out", "bin", None]), self.some(".link", ".bundle") + ".snax"
        if suffix:
            self.repo.write(path, f'<Params><Param name="suffix" value="{suffix}"/></Params>')
        else:
            (self.repo.root / path).unlink(missing_ok=True)

    def edit_graph(self):
        self.options ^= {self.random.choice(OPTIONS)}
        self.repo.write("snax.xml", render_graph(self.options))

    def edits(self):
        return {self.write: 3, self.edit: 8, self.delete: 2, self.break_one: 1, self.mend: 4, self.edit_sidecar: 2,
                self.edit_graph: 2, self.draw_in_member: 4, self.drop_references: 4, self.change_mode: 2}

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
        texts = {posixpath.basename(path) for path in outputs if path.endswith(".txt")}
        assert texts == {posixpath.basename(path) for path in self.reached() if path.endswith(".txt")}
        for package in (unzip(data) for path, data in outputs.items() if path.endswith(".zip")):
            assert package.items() <= outputs.items()
            for path, text in package.items():
                for line in [] if path.endswith((".txt", ".parts", ".uses")) else text.decode().split():
                    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), line))
                    assert line == "?" or target in package


def stem(path):
    return posixpath.splitext(posixpath.basename(path))[0]


@pytest.mark.parametrize("setting, seed", CASES)
def test_incremental_equals_clean(linked, fault_library, daemon, setting, seed):
    Links(linked, setting, seed, fault_library, daemon).live()
