"""Promise 1 on seeded random histories of references, roots and Output nodes."""

import posixpath
import random
import shutil

import pytest
from linking import unzip
from test_histories import SEEDS, STEPS, check_step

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


class History:
    def __init__(self, project, seed):
        self.project = project
        self.random = random.Random(seed)
        self.options = {"roots", "packs", self.random.choice(OPTIONS)}
        project.write("snax.xml", render_graph(self.options))
        for _ in range(14):
            self.write()

    def sources(self, *kinds):
        paths = (folder + name + kind for folder in FOLDERS for name in NAMES for kind in kinds or set(KINDS))
        return sorted(path for path in paths if (self.project.root / path).exists())

    def some(self, *kinds):
        return self.random.choice(self.sources(*kinds) or [self.any_path()])

    def any_path(self):
        return self.random.choice(FOLDERS) + self.random.choice(NAMES) + self.random.choice(KINDS)

    def fill(self, path):
        lines = [self.some(), self.some(), self.some(), self.any_path(), "?" + self.random.choice(NAMES)]
        if path.endswith(".txt"):
            self.project.write(path, "rare" if self.random.random() < 0.15 else "usual")
        else:
            self.project.link(path, *self.random.sample(lines, self.random.randrange(3)))

    def write(self):
        self.fill(self.any_path())

    def edit(self):
        self.fill(self.some())

    def delete(self):
        (self.project.root / self.some()).unlink(missing_ok=True)

    def break_one(self):
        self.project.link(self.some(".link", ".bundle"), "BROKEN")

    def mend(self):
        for path in self.sources():
            if (self.project.root / path).read_text() in ("BROKEN\n", "rare"):
                self.fill(path)

    def edit_sidecar(self):
        suffix = self.random.choice(["out", "bin"])
        self.project.write(self.some(".link") + ".snax", f'<Params><Param name="suffix" value="{suffix}"/></Params>')

    def edit_graph(self):
        self.options ^= {self.random.choice(OPTIONS)}
        self.project.write("snax.xml", render_graph(self.options))

    def lose_something(self):
        shutil.rmtree(self.project.root / self.random.choice([".snax", ".snax/cache/objects", "build/assets/props"]),
                      ignore_errors=True)

    def build_part(self):
        self.project.build(self.some(), status=None)

    def step(self):
        weights = {self.write: 3, self.edit: 8, self.delete: 2, self.break_one: 1, self.mend: 4, self.edit_sidecar: 1,
                   self.edit_graph: 1, self.lose_something: 1, self.build_part: 2}
        actions = self.random.choices(list(weights), list(weights.values()), k=self.random.randint(1, 4))
        for action in actions:
            action()
        return [action.__name__ for action in actions]

    def reached(self):
        """Worked out from the sources alone."""
        sources = self.sources()
        found = [path for path in sources if path.startswith("levels/") or "roots" not in self.options]
        for path in found:
            for line in [] if path.endswith(".txt") else (self.project.root / path).read_text().split():
                found += [other for other in sources if other not in found and line in (other, f"?{stem(other)}")]
        return found


def stem(path):
    return posixpath.splitext(posixpath.basename(path))[0]


def check_against_the_sources(history):
    outputs = history.project.outputs()
    links = {path.rsplit(".", 1)[0] for path in outputs if path.endswith((".link.out", ".link.bin"))}
    assert links == {path for path in history.reached() if path.endswith(".link")}
    for package in (unzip(data) for path, data in outputs.items() if path.endswith(".zip")):
        assert package.items() <= outputs.items()
        for path, text in package.items():
            for line in [] if path.endswith(".txt") else text.decode().split():
                assert line == "?" or posixpath.normpath(posixpath.join(posixpath.dirname(path), line)) in package


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_incremental_equals_clean(linked, seed):
    history = History(linked, seed)
    green = 0
    for number in range(STEPS):
        print(f"step {number}:", *history.step())
        if check_step(linked, [], stale_files_reach_further="roots" in history.options):
            check_against_the_sources(history)
            green += 1
    assert green > 0, "no step was free of failures, so nothing was compared whole"
