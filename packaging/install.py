"""`make install` and `make uninstall`.

An install records what it adds. So an upgrade drops the files that are no longer shipped, and a checkout of any version
can uninstall, with no build, and leave the folders that were there before.
"""

import argparse
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from interface import read_interface
from layout import File, Places, installed_tree, source_date, write_tree

RECORD = "share/snax/installed-files"  # a path from the prefix on each line; a folder's ends in a slash


def read_record(base: Path) -> set[str]:
    try:
        return set((base / RECORD).read_text(encoding="utf-8").splitlines())
    except FileNotFoundError:
        return set()


def record_of(names: set[str]) -> File:
    return File("".join(f"{name}\n" for name in sorted(names)).encode())


def remove(base: Path, names: set[str]) -> None:
    """A folder stays if anything else has been put in it."""
    for name in sorted((name for name in names if not name.endswith("/")), key=lambda name: name == RECORD):
        (base / name).unlink(missing_ok=True)
        if name.endswith(".py"):
            shutil.rmtree((base / name).parent / "__pycache__", ignore_errors=True)
    for name in sorted((name for name in names if name.endswith("/")), reverse=True):
        with suppress(OSError):
            (base / name).rmdir()


def install(programs: Path, prefix: str, base: Path) -> None:
    tree = installed_tree(programs, read_interface(programs), Places(prefix), source_date())
    earlier = read_record(base)
    folders = {f"{folder}/" for name in tree for folder in Path(name).parents}
    ours = {RECORD, *tree, *(folder for folder in folders if folder in earlier or not (base / folder).exists())}
    # Recorded first, so that an install that stops halfway can be undone.
    write_tree({RECORD: record_of(earlier | ours)}, base)
    remove(base, earlier - ours)
    write_tree(tree | {RECORD: record_of(ours)}, base)
    print(f"Installed SNAX in {base}")


def uninstall(base: Path) -> None:
    names = read_record(base)
    remove(base, names)
    print(f"Removed SNAX from {base}" if names else f"`make install` has put nothing in {base}; is PREFIX right?")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "uninstall"])
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--prefix", required=True)
    parser.add_argument("--destdir", default="")
    options = parser.parse_args()
    # Not every shell expands the ~ of PREFIX=~/.local.
    prefix = os.path.expanduser(options.prefix)
    if not prefix.startswith("/"):
        sys.exit(f'PREFIX cannot be "{prefix}"; give an absolute path, such as /usr/local')
    prefix = os.path.normpath(prefix).rstrip("/")
    base = Path(f"{os.path.expanduser(options.destdir)}{prefix}/")
    try:
        if options.action == "install":
            install(options.programs, prefix, base)
        else:
            uninstall(base)
    except OSError as error:
        fix = "run it with sudo, or give a PREFIX of your own" if isinstance(error, PermissionError) else "mend that"
        path = error.filename2 or error.filename or base
        sys.exit(f"Cannot {options.action} SNAX: {path}: {error.strerror}; {fix}")


if __name__ == "__main__":
    main()
