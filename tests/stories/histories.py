"""Seeded random histories: after every step, the output folder must equal a clean build.

A subclass supplies a project and ways to edit it. This adds what can happen to any project."""

import os
import random
import re
import shutil
import signal
import subprocess
import tempfile

from daemon import wait_until
from faults import KINDS, Faults, damage
from project import ROOT, tree
from snapshots import Snapshot


def seeds():
    """Those that the environment asks for; or else a fixed one, and in a git checkout one from its commit's id."""
    first, count = os.environ.get("SNAX_HISTORY_FIRST_SEED"), os.environ.get("SNAX_HISTORY_SEEDS")
    if first or count:
        return range(int(first or 0), int(first or 0) + int(count or 1))
    head = subprocess.run(["git", "--git-dir", ROOT / ".git", "rev-parse", "HEAD"], capture_output=True, text=True)
    return [0] if head.returncode else [0, int(head.stdout[:8], 16)]


STEPS = int(os.environ.get("SNAX_HISTORY_STEPS", 25))
SETTINGS = ["commit", "work tree, faults", "either, shared cache, faults", "either, daemon, faults"]
SEEDS = seeds()
CASES = [(setting, seed) for seed in SEEDS for setting in SETTINGS]
if not isinstance(SEEDS, range) and len(SEEDS) == 2:
    # For time, the fixed seed and the commit's share the settings between them, in turns that the commit decides.
    CASES = [(setting, SEEDS[(place + SEEDS[1]) % 2]) for place, setting in enumerate(SETTINGS)]


def problems(result, key):
    """But for those of budgets, which count stale files too."""
    return sorted((problem["source"], problem["code"]) for problem in result[key] if problem["code"] != "over-budget")


def over_budget(result):
    """All that is said of each but what grew, which only history tells."""
    return sorted((failure["source"], re.sub("; (what grew|it grew|it is new)[^;]*", "", failure["message"]))
                  for failure in result["failures"] if failure["code"] == "over-budget")


def check_budgets(result, published):
    """Those over all files, against the folder itself."""
    sizes = [len(data) for data, _ in published.values()]
    for budget in result["budgets"]:
        if budget["filename"] == "*" and not budget["reach"]:
            assert budget["used"] == (sum(sizes) if budget["kind"] == "total" else max(sizes, default=0))


def lasting_warnings(result):
    return [
        (warning["source"], warning["message"])
        for warning in result["warnings"]
        if warning["code"] in ("broken-reference", "orphan-sidecar", "dropped-source")
    ]


def collides_for_want_of_history(clean, result):
    """Only history tells that a broken source feeds a group, so a clean build runs one that is otherwise blocked."""
    return any((blocked["source"], "collision") in problems(clean, "failures") for blocked in result["blocked"])


def files(folder):
    """Each one's bytes, and whether it is executable."""
    return {path: (data, os.access(f"{folder}/{path}", os.X_OK)) for path, data in tree(folder).items()
            if data is not None and not path.startswith(".snax-staging/")}


class History:
    def __init__(self, repo, setting, seed, fault_library, start_daemon):
        self.repo, self.setting, self.start_daemon = repo, setting, start_daemon
        print(f"To repeat: SNAX_HISTORY_FIRST_SEED={seed} SNAX_HISTORY_STEPS={STEPS}",
              "make test PYTEST_FLAGS='-k histories'")
        self.random = random.Random(f"{setting} {seed}")
        self.commits = []
        self.is_damaged = False
        self.shared = repo.root.parent / "shared-cache"
        self.shared.mkdir()
        self.flags = ["--cache", self.shared, "--cache-write"] if "shared cache" in setting else []
        self.faults = Faults(repo, fault_library)
        repo.git("init", "-q", "-b", "main")
        repo.write(".gitignore", "/build/\n/.snax/\n")  # or git would commit a damaged state, and check it out
        self.populate()
        self.commit()
        self.daemon = start_daemon(repo) if "daemon" in setting else None

    def populate(self):
        raise NotImplementedError

    def edits(self):
        """The project's own actions, and their weights."""
        raise NotImplementedError

    def some(self):
        """The path of a source."""
        raise NotImplementedError

    def stale_files_reach_further(self):
        return False

    def check_further(self):
        """After a step without failures."""

    def commit(self):
        self.repo.git("add", "-A")
        self.repo.git("commit", "-q", "--allow-empty", "-m", "Step")
        self.commits.append(self.repo.git("rev-parse", "HEAD"))

    def any_source(self):
        """Flags for the work tree, or for some commit."""
        return self.random.choice([[], ["--commit", self.random.choice(self.commits)]])

    def build(self, *args):
        self.repo.snax("build", *args, *self.flags, status=None)

    def branch(self):
        self.commit()
        self.repo.git("checkout", "-q", "-B", self.random.choice(["main", "topic"]), self.random.choice(self.commits))

    def revert(self):
        self.commit()
        self.repo.git("read-tree", "-u", "--reset", self.commits[-min(3, len(self.commits))])

    def damage_output(self):
        if outputs := sorted(files(self.repo.out)):
            file = self.repo.out / self.random.choice(outputs)
            self.random.choice([file.unlink, lambda: file.write_text("by hand"), lambda: shutil.rmtree(file.parent)])()

    def lose_state(self):
        lost = self.repo.root / ".snax" / self.random.choice(["", "cache", "cache/objects", "snax.db"])
        lost.unlink() if lost.is_file() else shutil.rmtree(lost, ignore_errors=True)

    def build_part(self):
        self.build(self.some() or "a", *self.any_source())

    def build_otherwise(self):
        self.build(*self.random.choice([["--full"], ["--cache-size", "1K"], ["-j1"]]), *self.any_source())

    def collect(self):
        self.repo.snax("gc", "--keep-runs", 2, "--cache-size", self.random.choice(["1K", "1G"]), status=None)

    def build_elsewhere(self):
        with tempfile.TemporaryDirectory() as scratch:
            where = self.random.choice([["--out", f"{scratch}/out"], ["--shard", f"{self.random.randint(1, 2)}/2"]])
            self.build("--state", f"{scratch}/state", *where, *self.any_source())

    def damage_some(self, folder):
        found = sorted(path for path in folder.rglob("*") if path.is_file() and "saved" not in path.parts)
        # Damage to a live log's index is damage to the daemon's memory.
        found = [path for path in found if not (self.daemon and path.name.endswith("-shm"))]
        dice = random.Random(self.random.random())  # the files are not the same every time
        for file in dice.sample(found, min(len(found), 4)) + [folder / "snax.db"] * (dice.random() < 0.3):
            if file.exists() and not (self.daemon and file.name.startswith("queue.db")):
                damage(file, dice)

    def damage_shared_cache(self):
        self.damage_some(self.shared)

    def damage_state(self):
        self.is_damaged = True
        self.damage_some(self.repo.root / ".snax")

    def build_and_be_struck(self):
        if self.daemon:  # one that is struck as it replaces its lost state says so and ends
            wait_until(lambda: any(self.repo.root.glob(".snax/*.sock")), "the daemon's state")
        kind = self.random.choice(sorted(KINDS))
        scope, calls = self.random.choice([(self.repo.out, 40), (self.repo.root, 150)])
        with self.faults.strike(kind, self.random.randint(1, calls * (4 if kind == "I/O error" else 1)), scope):
            self.build(*self.any_source())
        print("  struck", self.faults.struck)
        if self.daemon and kind == "kill":
            self.restart_daemon()

    def restart_daemon(self):
        self.daemon.stop(signal.SIGKILL)
        self.daemon = self.start_daemon(self.repo)

    def jump_in_time(self):
        self.faults.set_clock(self.random.choice([0, 0, -10**8, -60]))
        self.faults.reboot()

    def choose_batch(self):
        """Half of the builds go as those of very many files do."""
        self.repo.env["SNAX_BATCH"] = self.random.choice(["", "", "", "2", "7", "400"])

    def step(self):
        self.choose_batch()
        weights = {
            **self.edits(), self.branch: 2, self.revert: 1, self.damage_output: 1, self.lose_state: 1,
            self.build_part: 2, self.build_otherwise: 1, self.collect: 0.5,
        }
        if self.flags:
            weights.update({self.build_elsewhere: 3, self.damage_shared_cache: 1})
        if "faults" in self.setting:
            weights.update({self.build_and_be_struck: 6, self.damage_state: 1, self.jump_in_time: 0.5})
        for action in self.random.choices(list(weights), list(weights.values()), k=self.random.randint(1, 4)):
            print(" ", action.__name__)
            action()

    def check_snapshot(self, result, published):
        """None if damage to their database lies where no build has read yet. `verify` must then find it."""
        try:
            snapshot = Snapshot(self.repo.root / ".snax", result["run"])
            snapshot.assert_lists(published)
            assert snapshot.stale == result["stale"]
            assert None not in snapshot.contents().values()
            return snapshot
        except Exception:
            found = self.repo.json("verify", status=None).get("damaged_databases", []) if self.is_damaged else []
            if not any(database["path"].endswith("snapshots.db") for database in found):
                raise
            return None

    def check(self, source):
        """Builds, and returns whether nothing failed but budgets."""
        repo = self.repo
        before = files(repo.out)
        dry_run = repo.build("--dry-run", *source, *self.flags, status=None) if self.random.random() < 0.5 else None
        assert files(repo.out) == before
        result = repo.build(*source, *self.flags, status=None)
        assert "error" not in result and "error" not in (dry_run or {}), (result.get("error"), dry_run)
        after = files(repo.out)
        assert result["added"] == sorted(after.keys() - before.keys())
        assert result["removed"] == sorted(before.keys() - after.keys())
        assert result["changed"] == sorted(path for path in after.keys() & before.keys() if after[path] != before[path])
        assert result["pending"] == 0
        check_budgets(result, after)
        snapshot = self.check_snapshot(result, after)
        for key in ("status", "added", "changed", "removed", "stale", "budgets") if dry_run else ():
            assert dry_run[key] == result[key], key

        self.choose_batch()
        with tempfile.TemporaryDirectory() as scratch:
            clean = repo.build("--state", f"{scratch}/state", "--out", f"{scratch}/out", *source, status=None)
            assert "error" not in clean, clean["error"]
            is_good = not problems(clean, "failures") and not clean["blocked"]
            assert result["status"] == clean["status"]
            assert result["unmatched"] == clean["unmatched"]
            if is_good:
                assert problems(result, "failures") == []
                assert (over_budget(result), result["budgets"]) == (over_budget(clean), clean["budgets"])
                assert tree(repo.out) == tree(f"{scratch}/out")
                assert after == files(f"{scratch}/out")
                assert not snapshot or snapshot.files == Snapshot(f"{scratch}/state", clean["run"]).files
                assert len({path.lower() for path in after}) == len(after), "a clean build too missed a collision"
                assert result["stale"] == result["blocked"] == []
                assert lasting_warnings(result) == lasting_warnings(clean)
                self.check_further()
            elif self.stale_files_reach_further():
                assert set(problems(result, "failures")) >= set(problems(clean, "failures"))
            elif collides_for_want_of_history(clean, result):
                assert set(problems(result, "failures")) <= set(problems(clean, "failures"))
            else:
                assert problems(result, "failures") == problems(clean, "failures")
                fresh = {path: data for path, data in after.items() if path not in result["stale"]}
                assert fresh.items() <= files(f"{scratch}/out").items()
        return is_good

    def delete_what_fails(self):
        for source, _ in problems(self.repo.build(*self.flags, status=None), "failures"):
            file = self.repo.root / source
            if file.is_file():
                file.unlink()
            elif other := self.some():  # a group failed, or this went already
                (self.repo.root / other).unlink()

    def build_and_check(self):
        from_commit = self.setting == "commit" or ("either" in self.setting and self.random.random() < 0.5)
        if from_commit:
            self.commit()
        return self.check(["--commit", "HEAD"] if from_commit else [])

    def live(self):
        green = 0
        for number in range(STEPS):
            print(f"step {number}")
            self.step()
            green += self.build_and_check()
        print(f"{green} of {STEPS} steps were free of failures")
        for _ in range(10):  # a short history may have had none
            if not green:
                self.delete_what_fails()
                green += self.build_and_check()
        assert green > 0, "nothing was compared whole"
