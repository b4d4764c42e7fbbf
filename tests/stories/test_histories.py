"""Promise 1 on random histories of side inputs, tools and their outside files, intermediates, groups and collisions."""

import os
import posixpath
import shutil

import pytest
from histories import CASES, History
from image_inputs import canvas, noise, save
from model_outputs import read_material
from models import town
from tracing import PYTHON, put, script

# A level's lines are "NAME TEXT". Each becomes NAME.part, with the files that TEXT names pasted in.
SPLIT = """#!/bin/sh
grep -q BROKEN "$1" && { echo "error: broken level"; exit 1; }
while read -r name text; do
    case $text in
    *.inc) cat "$text" 2>/dev/null || echo "no $text" ;;
    tuned) . OUTSIDE/tuning.sh; cat OUTSIDE/local/word 2>&- || echo "$word" ;;
    extras) ls OUTSIDE/extras; OUTSIDE/current/helper ;;
    list) find . -name '*.inc' | sort ;;
    *) echo "$text" ;;
    esac >"$2/$name.part"
done <"$1"
echo "deps: $(grep -o '[^ ]*[.]inc' "$1" | tr '\\n' ' ')" >"$3"
grep -q red "$1" && { rm -rf b; echo spoiled | tee left.inc a/*.inc; }
grep -q list "$1" && rm "$3"
exit 0
"""
JOIN = '<Arg>sh</Arg><Arg>-c</Arg><Arg>tail -v -n+1 "$@" >"$0"</Arg><Arg>{{out}}/{name}</Arg><Arg>{{in}}</Arg>'
BUILDERS = """import sys
sys.path.append("OUTSIDE")
import snax, words
@snax.builder(output="{name}.seen")
def look(job):
    def mark(text):
        import dials
        return repr([text, words.WORD, dials.WORD]).encode()
    seen = [job.read(path) for path in job.list("a/*.inc")]
    assert b"text 2\\n" not in seen or words.WORD, "a fault of the script"
    stem = job.input.name.split(".")[0]
    job.emit(job.input.name + ".kin", repr([job.list(stem + "*.inc"), job.list(f"/b/{stem}*")]).encode())
    keys = [job.source_key(path) for path in job.list("a/*.inc")]
    job.emit_parts(job.input.name + ".seen", [job.reuse(key) or mark(text) for key, text in zip(keys, seen)], keys)
    if not job.emit_again(job.input.name + ".own", job.input_key()):
        job.emit(job.input.name + ".own", mark(job.read_input()))
        job.keep_output(job.input_key())
"""

FOLDERS = ["", "a/", "a/deep/", "b/", "B/", "wip/"]
NAMES = ["one", "two", "three"]
KINDS = [".level", ".level", ".txt", ".inc", ".tga", ".data.tga"]
# Models, and the folder that each says its diffuse.png is in.
HUTS = {"a/deep/hut.obj": "", "b/hut.obj": "C:/art/Set1/", "wip/hut.obj": "D:/deep/set2/"}
HUT = "mtllib hut.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
NAMESAKES = [f"{top}{below}diffuse.png" for top in ("", "a/", "a/deep/", "b/")
             for below in ("", "set1/", "set2/", "set1/old/", "maps/")]


def likeliest(model, written, paths):
    """Of all the namesakes, by the rule in docs/reference/materials.md. None for a tie."""
    def shared(ours, theirs):
        return len(os.path.commonprefix([ours, theirs]))

    def rank(path):
        own, folders = model.split("/")[:-1], path.split("/")[:-1]
        return shared(written.lower().split("/")[-2::-1], folders[::-1]), shared(own, folders), -len(folders)

    best = [path for path in paths if rank(path) == max(map(rank, paths))]
    return best[0] if len(best) == 1 else None


def render_graphs(options):
    """The files of the graph, by path."""
    def pick(name, text, otherwise=""):
        return text if name in options else otherwise

    parts = pick("flat", "{dir}/{path}", "{dir}/parts/{path}")
    texts = f"""<File filename="*.txt" builder="copy" {pick("lower", 'output="text/{dir}/{name}"')}
                      {pick("texts-on-pc", 'target="pc"')}/>
      {pick("list", f'<File filename="*.txt" builder="command" group="all">{JOIN.format(name="texts")}</File>')}"""
    rest = '<File filename="*" otherwise="true" builder="copy" output="rest/{target}/{dir}/{source.name}"/>'
    include = f"""<Include path="texts.xml" {pick("not-in-a", 'exclude="a/"')}/>"""
    graph = f"""<Graph version="1" {pick("exclude", 'exclude="wip/"')}>
      <Target name="pc"/>
      <File filename="*.level" builder="command" output="{parts}" {pick("keep", 'keep="true"')}
            {pick("version", 'version="2"')}>
        <Arg>./split.sh</Arg><Arg>{{in}}</Arg><Arg>{{out}}</Arg><Arg>{{depfile}}</Arg>
        <Needs filename="*.inc"/>
        <File filename="{pick("all-parts", "*.part", "x*.part")}" builder="copy" output="{{dir}}/{{stem}}.copy"/>
        {pick("no-groups", "", f'''
        <File filename="y*.part" builder="command" group="folder" keep="true">{JOIN.format(name="joined.pack")}
          <File filename="*.pack" builder="command" group="all">{JOIN.format(name="game.index")}</File>
        </File>''')}
      </File>
      {pick("python", f'<Script path="tools/builders.py" python="{PYTHON}"/><File filename="*.txt" builder="look"/>')}
      <File filename="*.obj" builder="model">{pick("lods", '<Param name="lods" value="1"/>')}</File>
      <File filename="*.png" builder="copy"/>
      <File filename="*.tga" builder="texture">
        {pick("data-in-a", '<Param name="kind" value="data" filename="a/**"/>')}
        {pick("all-color", '<Param name="kind" value="color"/>')}
        <Param name="format" value="{pick("bc7", "bc7", "bc1")}" filename="wall.tga"/>
        {pick("one-is-ui", '<Param name="kind" value="ui" filename="one.*"/>')}
      </File>
      {pick("inline", texts, include)}
      {pick("no-rest", "", rest)}
      {pick("no-budgets", "", '<Budget filename="*" each="60" total="300"/>')}
    </Graph>"""
    return {"snax.xml": graph, "texts.xml": f"<Graph>{texts}</Graph>"}


class Levels(History):
    OPTIONS = ["flat", "exclude", "keep", "version", "all-parts", "no-groups", "lower", "list", "no-budgets",
               "inline", "not-in-a", "texts-on-pc", "no-rest", "python", "data-in-a", "all-color", "one-is-ui",
               "bc7", "lods"]

    def populate(self):
        self.options = {"python"} if self.random.random() < 0.4 else set()
        self.outside = self.repo.root.parent / "outside"
        self.split = SPLIT.replace("OUTSIDE", str(self.outside))
        self.repo.write("split.sh", self.split)
        (self.outside / "extras").mkdir(parents=True)
        self.repo.write("tools/builders.py", BUILDERS.replace("OUTSIDE", str(self.outside / "python")))
        self.repo.write("tools/words.py", "WORD = 1")
        put(self.outside / "python/dials.py", "WORD = 1")
        self.houses = dict.fromkeys(range(17), 1)
        self.edit_town()
        for path in self.random.sample(NAMESAKES, self.random.choice([8, 12])):  # more than 8 are sifted by snaxd
            self.repo.write(path, "pixels")
        for _ in range(3):
            self.add_hut()
        self.tune()
        self.install_helper()
        self.write_graph()
        for _ in range(6):
            self.add()
        for number in range(self.random.choice([0, 9])):  # enough for jobs to share a set of reads
            self.repo.write(f"b/{number}.inc", "text 0\n")

    def write_graph(self):
        for path, text in render_graphs(self.options).items():
            self.repo.write(path, text)

    def sources(self, *kinds):
        paths = self.repo.git("ls-files", "-co", "--exclude-standard").splitlines()
        return [path for path in paths if path.endswith(kinds or tuple(KINDS)) and (self.repo.root / path).is_file()]

    def some(self, *kinds):
        return self.random.choice(self.sources(*kinds) or [None])

    def new_path(self, kind):
        return self.random.choice(FOLDERS) + self.random.choice(NAMES) + kind

    def content(self, path):
        if path.endswith(".tga"):
            return save(noise(4, 4, 3) + self.random.randrange(2), "TGA")
        if not path.endswith(".level"):
            return f"text {self.random.randrange(3)}\n"
        stem = os.path.basename(path).split(".")[0]
        names = {self.random.choice("xyz") + (stem if self.random.random() < 0.85 else "shared") for _ in range(3)}
        texts = ["red", "list", "tuned", "extras", self.some(".inc") or "blue", self.new_path(".inc")]
        return "".join(f"{name} {self.random.choice(texts)}\n" for name in sorted(names))

    def add(self):
        path = self.new_path(self.random.choice(KINDS))
        self.repo.write(path, self.content(path))

    def edit(self):
        if path := self.some():
            self.repo.write(path, self.content(path))

    def paint(self):
        """Large enough for its tiles to be kept. The first stroke is there to be painted over."""
        for stroke in range(2):
            if stroke:
                self.commit()
                self.build("--commit", "HEAD")
            dabs = [(self.random.randrange(3) * 500, self.random.randrange(3) * 500) for _ in range(2)]
            self.repo.write("wall.tga", save(canvas(1024, 1024, dabs), "TGA", compression="tga_rle"))

    def delete(self):
        if path := self.some():
            (self.repo.root / path).unlink()

    def delete_folder(self):
        shutil.rmtree(self.repo.root / self.random.choice(FOLDERS[1:]), ignore_errors=True)

    def rename(self):
        if path := self.some():
            content = (self.repo.root / path).read_bytes()
            (self.repo.root / path).unlink()
            self.repo.write(self.new_path(os.path.splitext(path)[1]), content)

    def edit_town(self):
        """It has enough meshes to be kept as parts. One of them changes, comes or goes."""
        self.houses[self.random.randrange(19)] = self.random.randrange(4)
        self.repo.write("town.obj", town(self.houses))

    def add_hut(self):
        path, written = self.random.choice(list(HUTS.items()))
        self.repo.write(path, HUT)
        self.repo.write(path.replace(".obj", ".mtl"), f"newmtl m\nmap_Kd {written}diffuse.png\n")

    def shuffle_namesakes(self):
        """One comes, goes or moves."""
        comes, goes = self.random.choice([(True, False), (True, False), (False, True), (True, True)])
        if goes and (path := self.some(".png")):
            (self.repo.root / path).unlink()
        if comes:
            self.repo.write(self.random.choice(NAMESAKES), "pixels")

    def edit_graph(self):
        self.options ^= {self.random.choice(self.OPTIONS)}
        self.write_graph()

    def build_another_target(self):
        """Into the same folder, where the next build must undo it."""
        self.build("--target", "pc", "--out", self.repo.out, *self.any_source())

    def edit_tool(self):
        self.repo.write("split.sh", self.split + self.random.choice(["", 'echo made >"$2/znote.part"\n']))

    def tune(self):
        put(self.outside / "tuning.sh", f"word=w{self.random.randrange(3)}")

    def edit_module(self):
        """One in the project hides a library of the same name."""
        shadow = self.repo.root / "tools/dials.py"
        file = self.random.choice([self.repo.root / "tools/words.py", self.outside / "python/dials.py", shadow])
        file.unlink() if file == shadow and file.exists() else put(file, f"WORD = {self.random.randrange(3)}")

    def install_helper(self):
        version = self.random.choice(["v1", "v2"])
        script(self.outside / version / "helper", f"echo helper {self.random.randrange(2)}")
        (self.outside / "current").unlink(missing_ok=True)
        (self.outside / "current").symlink_to(version)

    def add_or_remove_outside(self):
        file = self.outside / self.random.choice(["local/word", "extras/one", "extras/two"])
        file.unlink() if file.exists() else put(file, f"local {self.random.randrange(2)}")

    def break_level(self):
        if path := self.some(".level"):
            self.repo.write(path, "BROKEN\n")

    def mend(self):
        for path in self.sources(".level"):
            if any(word in (self.repo.root / path).read_text() for word in ("BROKEN", "shared")):
                self.repo.write(path, self.content(path))

    def try_and_drop(self):
        """Builds one level against includes that the next full run never sees."""
        self.commit()
        self.build("--commit", "HEAD")
        for path in [*self.sources(".inc"), self.new_path(".inc")]:
            self.repo.write(path, "on trial\n")
        self.commit()
        self.build(self.some(".level") or "a", "--commit", "HEAD")
        self.repo.git("reset", "-q", "--hard", "HEAD~")

    def edits(self):
        return {
            self.add: 5, self.edit: 5, self.delete: 2, self.delete_folder: 1, self.rename: 2, self.edit_graph: 3,
            self.edit_tool: 1, self.break_level: 1, self.mend: 4, self.try_and_drop: 1,
            self.edit_module: 2, self.paint: 1, self.edit_town: 3, self.add_hut: 1, self.shuffle_namesakes: 4,
            self.tune: 2, self.install_helper: 1, self.add_or_remove_outside: 2, self.build_another_target: 1,
        }

    def check_further(self):
        """A clean build searches as this one did, so what both find is held against all the files."""
        outputs, files = self.repo.outputs(), sorted(self.sources(""))
        if 'exclude="wip/"' in (self.repo.root / "snax.xml").read_text():
            files = [file for file in files if not file.startswith("wip/")]
        for model, written in HUTS.items():
            if material := outputs.get(f"{model}/m.material"):
                found = read_material(material)["textures"]["base_color"]["source"]
                assert (found or None) == likeliest(model, written, self.sources(".png"))
        for path in (path for path in outputs if path.endswith(".kin")):
            stem = posixpath.basename(path).split(".")[0]
            anywhere = [file for file in files if posixpath.basename(file) == f"{stem}.inc"]
            in_b = [file for file in files if file.lower().startswith(f"b/{stem}")]
            assert outputs[path].decode() == repr([anywhere, in_b])


@pytest.mark.parametrize("setting, seed", CASES)
def test_incremental_equals_clean(project, fault_library, daemon, setting, seed):
    Levels(project, setting, seed, fault_library, daemon).live()
