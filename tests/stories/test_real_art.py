"""The whole job on real art, with no configuration."""

import shutil

from nodes import changes, reasons
from project import tree

HEAD = ("--commit", "HEAD")
KINDS = {".dae", ".png", ".jpg", ".jpeg", ".tga"}


def test_a_commit_of_real_art_builds_and_then_only_changes_do(repo, art):
    shutil.copytree(art, repo.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in [repo.root, *repo.root.rglob("*/")]:
        folder.chmod(0o755)
    wanted = {str(path.relative_to(art)) for path in art.rglob("*") if path.suffix.lower() in KINDS and path.is_file()}
    repo.git("config", "core.compression", "0")
    repo.commit()

    first = repo.build(*HEAD, status=None)
    failed = {failure["source"] for failure in first["failures"]}
    status = 1 if failed else 0
    owners = {output["path"]: output["source"] for output in repo.json("ls")["outputs"]}
    assert sorted(owners) == first["added"] == sorted(repo.outputs())
    assert wanted - set(owners.values()) == wanted & failed
    assert len(wanted & failed) <= len(wanted) // 20
    summary = repo.snax("build", *HEAD, status=status).stderr
    listed = repo.snax("failures", status=None).stdout.splitlines()
    assert not failed or f"{len(first['failures'])} failure" in summary
    for failure in first["failures"]:
        assert failure["code"] not in ("crash", "killed", "timeout", "out-of-memory"), failure
        assert any(line.endswith(f"{failure['source']}: {failure['message']}") for line in listed)

    second = repo.json("show")
    assert (second["jobs"]["ran"], changes(second), second["failures"]) == (0, {}, first["failures"])

    edited, donor, deleted = sorted(path for path in wanted - failed if path.endswith(".dae"))[:3]
    shutil.copyfile(art / donor, repo.root / edited)
    third = repo.build("--commit", repo.commit(), status=status)
    assert (third["jobs"]["ran"], reasons(repo)[edited]) == (1, "input changed")
    touched = sum(changes(third).values(), [])
    assert touched and all(path.startswith(f"{edited}/") for path in touched)

    images = sorted(path for path in wanted - failed if path.endswith(".png"))
    shutil.copyfile(art / images[0], repo.root / images[-1])
    shutil.copyfile(art / images[0], repo.root / "new.png")
    (repo.root / deleted).unlink()
    repo.commit()
    before = tree(repo.out)
    rehearsal = changes(repo.build(*HEAD, "--dry-run", status=status))
    assert tree(repo.out) == before
    assert rehearsal == {
        "added": ["new.png.dds"],
        "changed": [f"{images[-1]}.dds"],
        "removed": sorted(path for path, source in owners.items() if source == deleted),
    }
    assert changes(repo.build(*HEAD, status=status)) == rehearsal
