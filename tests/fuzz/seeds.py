"""Writes the seeds of the fuzz targets: seeds.py FOLDER TARGET...

Each comes from the stories' own writers, from Blender, or from SNAX, and each is a file that its target takes."""

import shutil
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "stories"))

import seeds_images  # noqa: E402
import seeds_scenes  # noqa: E402
import seeds_snax  # noqa: E402

MAKERS = {**seeds_images.MAKERS, **seeds_scenes.MAKERS, **seeds_snax.MAKERS}


def joined(seed):
    """A seed of several files is (the first, the others by path). See fuzz_split."""
    if isinstance(seed, tuple):
        return joined(seed[0]) + b"".join(joined(f"\n\f\f{path}\n") + joined(data) for path, data in seed[1].items())
    return seed.encode() if isinstance(seed, str) else seed


def write(folder, targets):
    with tempfile.TemporaryDirectory() as scratch:
        for target in targets:
            shutil.rmtree(folder / target, ignore_errors=True)
            (folder / target).mkdir(parents=True)
            for number, seed in enumerate(MAKERS[target](Path(scratch))):
                (folder / target / f"{number:03}").write_bytes(joined(seed))


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2:] or MAKERS)
