"""Promise 1 on seeded random histories: after every step, the output folder equals a clean build."""

import os
import random
import shutil
import tempfile

import pytest
from project import tree

SEEDS = int(os.environ.get("SNAX_HISTORY_SEEDS", 2))
STEPS = int(os.environ.get("SNAX_HISTORY_STEPS", 25))

# A level's lines are "NAME TEXT". Each becomes NAME.part, with the files that TEXT names pasted in.
SPLIT = """#!/bin/sh
grep -q BROKEN "$1" && { echo "error: broken level"; exit 1; }
while read -r name text; do
    case $text in
    *.inc) cat "$text" 2>/dev/null || echo "no $text" ;;
    list) find . -name '*.inc' | sort ;;
    *) echo "$text" ;;
    esac >"$2/$name.part"
done <"$1"
echo "deps: $(grep -o '[^ ]*[.]inc' "$1" | tr '\\n' ' ')" >"$3"
"""
JOIN = '<Arg>sh</Arg><Arg>-c</Arg><Arg>tail -v -n+1 "$@" >"$0"</Arg><Arg>{{out}}/{name}</Arg><Arg>{{in}}</Arg>'

FOLDERS = ["", "a/", "a/deep/", "b/", "B/", "wip/"]
NAMES = ["one", "two", "three"]
KINDS = [".level", ".level", ".txt", ".inc"]


def render_graph(options):
    def pick(name, text, otherwise=""):
        return text if name in options else otherwise

    parts = pick("flat", "{dir}/{path}", "{dir}/parts/{path}")
    return f"""<Graph version="1" {pick("exclude", 'exclude="wip/"')}>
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
      <File filename="*.txt" builder="copy" {pick("lower", 'output="text/{dir}/{name}"')}/>
      {pick("list", f'<File filename="*.txt" builder="command" group="all">{JOIN.format(name="texts")}</File>')}
    </Graph>"""


class History:
    OPTIONS = ["flat", "exclude", "keep", "version", "all-parts", "no-groups", "lower", "list"]

    def __init__(self, repo, seed):
        self.repo = repo
        self.random = random.Random(seed)
        self.options = set()
        self.commits = []
        repo.write(".gitignore", "/build/\n")
        repo.write("split.sh", SPLIT)
        repo.write("snax.xml", render_graph(self.options))
        for _ in range(6):
            self.add()
        self.commit()

    def commit(self):
        self.repo.git("add", "-A")
        self.repo.git("commit", "-q", "--allow-empty", "-m", "Step")
        self.commits.append(self.repo.git("rev-parse", "HEAD"))

    def sources(self, *kinds):
        paths = self.repo.git("ls-files", "-co", "--exclude-standard").splitlines()
        return [path for path in paths if path.endswith(kinds or tuple(KINDS)) and (self.repo.root / path).is_file()]

    def some(self, *kinds):
        return self.random.choice(self.sources(*kinds) or [None])

    def new_path(self, kind):
        return self.random.choice(FOLDERS) + self.random.choice(NAMES) + kind

    def content(self, path):
        if not path.endswith(".level"):
            return f"text {self.random.randrange(3)}\n"
        stem = os.path.basename(path).split(".")[0]
        names = {self.random.choice("xyz") + (stem if self.random.random() < 0.85 else "shared") for _ in range(3)}
        texts = ["red", "list", self.some(".inc") or "blue", self.new_path(".inc")]
        return "".join(f"{name} {self.random.choice(texts)}\n" for name in sorted(names))

    def add(self):
        path = self.new_path(self.random.choice(KINDS))
        self.repo.write(path, self.content(path))

    def edit(self):
        if path := self.some():
            self.repo.write(path, self.content(path))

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

    def branch(self):
        self.commit()
        self.repo.git("checkout", "-q", "-B", self.random.choice(["main", "topic"]), self.random.choice(self.commits))

    def revert(self):
        self.commit()
        self.repo.git("read-tree", "-u", "--reset", self.commits[-min(3, len(self.commits))])

    def edit_graph(self):
        self.options ^= {self.random.choice(self.OPTIONS)}
        self.repo.write("snax.xml", render_graph(self.options))

    def edit_tool(self):
        self.repo.write("split.sh", SPLIT + self.random.choice(["", 'echo made >"$2/znote.part"\n']))

    def break_level(self):
        if path := self.some(".level"):
            self.repo.write(path, "BROKEN\n")

    def mend(self):
        for path in self.sources(".level"):
            if any(word in (self.repo.root / path).read_text() for word in ("BROKEN", "shared")):
                self.repo.write(path, self.content(path))

    def damage_output(self):
        if outputs := sorted(self.repo.outputs()):
            file = self.repo.out / self.random.choice(outputs)
            file.unlink() if self.random.random() < 0.5 else file.write_text("by hand")

    def lose_state(self):
        lost = self.repo.root / ".snax" / self.random.choice(["", "cache", "cache/objects", "snax.db"])
        lost.unlink() if lost.is_file() else shutil.rmtree(lost, ignore_errors=True)

    def build_part(self):
        path = self.some() or "a"
        self.repo.build(path, *self.random.choice([[], ["--commit", self.random.choice(self.commits)]]), status=None)

    def try_and_drop(self):
        """Builds one level against includes that the next full run never sees."""
        self.commit()
        self.repo.build("--commit", "HEAD", status=None)
        for path in [*self.sources(".inc"), self.new_path(".inc")]:
            self.repo.write(path, "on trial\n")
        self.commit()
        self.repo.build(self.some(".level") or "a", "--commit", "HEAD", status=None)
        self.repo.git("reset", "-q", "--hard", "HEAD~")

    def step(self):
        weights = {
            self.add: 5, self.edit: 5, self.delete: 2, self.delete_folder: 1, self.rename: 2, self.branch: 2,
            self.revert: 1, self.edit_graph: 2, self.edit_tool: 1, self.break_level: 1, self.mend: 4,
            self.damage_output: 1, self.lose_state: 1, self.build_part: 2, self.try_and_drop: 1,
        }
        actions = self.random.choices(list(weights), list(weights.values()), k=self.random.randint(1, 3))
        for action in actions:
            action()
        return [action.__name__ for action in actions]


def problems(result, key):
    return sorted((problem["source"], problem["code"]) for problem in result[key])


def lasting_warnings(result):
    return [warning for warning in result["warnings"] if warning["code"] in ("broken-reference", "orphan-sidecar")]


def files(folder):
    return {path: data for path, data in tree(folder).items() if data is not None}


def check_step(repo, source, stale_files_reach_further=False):
    """Builds, and returns whether that was free of failures."""
    before = files(repo.out)
    rehearsal = repo.build("--dry-run", *source, status=None)
    assert files(repo.out) == before
    result = repo.build(*source, status=None)
    after = files(repo.out)
    for key in ("status", "added", "changed", "removed", "stale"):
        assert rehearsal[key] == result[key], key
    assert result["added"] == sorted(after.keys() - before.keys())
    assert result["removed"] == sorted(before.keys() - after.keys())
    assert result["changed"] == sorted(path for path in after.keys() & before.keys() if after[path] != before[path])
    assert result["pending"] == 0

    with tempfile.TemporaryDirectory() as scratch:
        clean = repo.build("--state", f"{scratch}/state", "--out", f"{scratch}/out", *source, status=None)
        assert result["status"] == clean["status"]
        assert result["unmatched"] == clean["unmatched"]
        if clean["status"] == "ok":
            assert tree(repo.out) == tree(f"{scratch}/out")
            assert result["stale"] == result["blocked"] == []
            assert lasting_warnings(result) == lasting_warnings(clean)
        elif stale_files_reach_further:
            assert set(problems(result, "failures")) >= set(problems(clean, "failures"))
        else:
            assert problems(result, "failures") == problems(clean, "failures")
            fresh = {path: data for path, data in after.items() if path not in result["stale"]}
            assert fresh.items() <= files(f"{scratch}/out").items()
    return clean["status"] == "ok"


@pytest.mark.parametrize("mode", ["commit", "work tree", "either", "daemon"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_incremental_equals_clean(repo, daemon, mode, seed):
    history = History(repo, f"{mode} {seed}")
    if mode == "daemon":
        daemon(repo)
    green = 0
    for number in range(STEPS):
        print(f"step {number}:", *history.step())
        from_commit = mode == "commit" or (mode != "work tree" and history.random.random() < 0.5)
        if from_commit:
            history.commit()
        green += check_step(repo, ["--commit", "HEAD"] if from_commit else [])
    assert green > 0, "no step was free of failures, so nothing was compared whole"
