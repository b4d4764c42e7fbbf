"""The rows on copied files: what the engine itself costs, at each size of project."""

import time
from pathlib import Path

from measure import Bench, Snax, Times, note, print_faster, print_row, print_slower, require, run
from peers import Ninja, bazel_server, find_bazel, tup_monitor
from synthetic import Copies, Repository, noise

WITH_DAEMON = "one-file commit, daemon"
WITHOUT_DAEMON = "one-file commit, no daemon"
NINJA = "one-file commit, checkout and ninja"
FULL = "full build"
THROUGH_CP = '<File filename="*.bin" builder="command"><Arg>cp</Arg><Arg>{in}</Arg><Arg>{out}/{in.name}</Arg></File>'


def one_commit(times: Times, project: Copies, snax: Snax) -> None:
    commit, path, data = project.change_one()
    times.take(snax.build("--commit", commit))
    require((snax.out / path).read_bytes() == data, f"{path} was not published")


def commits(bench: Bench, project: Copies, snax: Snax, ninja: Ninja | None = None) -> tuple[Times, Times]:
    """SNAX's times and ninja's, taken in turn."""
    ours, theirs = Times(), Times()
    for _ in range(2):  # a daemon's first runs look at every output
        one_commit(Times(), project, snax)
    if ninja:
        project.check_out()
        run(ninja.build)
    for _ in range(7 * bench.rounds):
        one_commit(ours, project, snax)
        if ninja:
            theirs.take(["git", "-C", project.root, "checkout", "--quiet", "--detach", "main"], ninja.build)
    snax.expect(ran=1, changed=1)
    return ours, theirs


def built(bench: Bench, project: Copies, times: Times, *flags: str | Path) -> Snax:
    snax = Snax(bench, project.root)
    times.take(snax.build(*flags))
    snax.expect(ran=project.size, changed=project.size)
    return snax


def commit_rows(bench: Bench) -> None:
    for size in (bench.size // 10, bench.size):
        project = Copies(bench.work, size)
        ninja = Ninja.up_to_date(bench, project)
        snax = built(bench, project, Times(), "--commit", "main")
        alone, peer_alone = commits(bench, project, snax, ninja)
        with snax.daemon():
            served, peer = commits(bench, project, snax, ninja)
        project.check_copies(snax.out)
        project.check_copies(ninja.out)
        for curve, times in ((WITH_DAEMON, served), (WITHOUT_DAEMON, alone), (NINJA, peer)):
            bench.plot(curve, size, times)
    print_faster(f"One-file commit in {size:,}, daemon", served, "checkout and ninja", peer, 50)
    print_faster("The same with no daemon", alone, "checkout and ninja", peer_alone, 4)


def idle_row(bench: Bench) -> None:
    project = Copies(bench.work, bench.size)
    ninja = Ninja.up_to_date(bench, project)
    snax = built(bench, project, Times())
    run(snax.build())  # files that were saved just before the first build are hashed once more
    ours, theirs = Times(), Times()
    for _ in range(7 * bench.rounds):
        ours.take(snax.build())
        theirs.take(ninja.build)
    snax.expect(ran=0, changed=0)
    print_faster("Work tree, nothing changed, no daemon", ours, "ninja", theirs, 2)


def full_rows(bench: Bench) -> None:
    for size in (bench.size // 10, bench.size):
        project = Copies(bench.work, size)
        project.check_out()
        from_disk, from_commit, copying = Times(), Times(), Times()
        for _ in range(bench.rounds):
            project.warm()
            outs = [built(bench, project, from_disk).out, built(bench, project, from_commit, "--commit", "main").out]
            project.warm()
            copying.take(["cp", "-r", project.root / "art", bench.fresh("copy")])
        for out in outs:
            project.check_copies(out)
        bench.plot(FULL, size, from_commit)
        bench.plot("cp -r", size, copying)
    print_slower(f"Full build of {size:,}, work tree", from_disk, "`cp -r`", copying, 1.5)
    print_slower("The same from a commit", from_commit, "`cp -r`", copying, 1.5)


def command_row(bench: Bench) -> None:
    project = Copies(bench.work, bench.size // 10)
    project.check_out()
    graph = bench.fresh("graph")
    graph.write_text(THROUGH_CP)
    ours, theirs = Times(), Times()
    for _ in range(bench.rounds):
        project.warm()
        snax, ninja = built(bench, project, ours, "--graph", graph), Ninja(bench, project, bench.fresh("ninja"))
        theirs.take(ninja.build)
    project.check_copies(snax.out)
    project.check_copies(ninja.out)
    print_faster(f"Full build of {project.size:,} through `command` and `cp`", ours, "ninja", theirs, 1)
    print_row("Cores busy during that", f"{ours.busy_cores:.2f} of {bench.jobs}", f"ninja: {theirs.busy_cores:.2f}")


def needs_row(bench: Bench) -> None:
    count = bench.size // 200
    sources, needs = ([f"{folder}/{number}.{suffix}" for number in range(count)]
                      for folder, suffix in (("art", "bin"), ("include", "inc")))
    graph = THROUGH_CP.replace("</File>", '<Needs filename="*.inc"/></File>').encode()
    project = Repository(bench.work / f"needs-{count}",
                         [("snax.xml", graph), *((path, noise(path)) for path in sources + needs)])
    project.check_out()
    implicit = " ".join(f"{project.root}/{path}" for path in needs)
    rules = "".join(f"build {path}: copy {project.root}/{path} | {implicit}\n" for path in sources)
    ours, theirs = Times(), Times()
    for _ in range(bench.rounds):
        snax, folder = Snax(bench, project.root), bench.fresh("ninja")
        folder.mkdir()
        (folder / ".ninja").write_text(f"rule copy\n  command = cp $in $out\n{rules}")
        ours.take(snax.build())
        theirs.take(["ninja", "-C", folder, f"-j{bench.jobs}", "-f", ".ninja"])
        snax.expect(ran=count, changed=count)
    project.check_copies(snax.out)
    project.check_copies(folder)
    print_slower(f"{count:,} jobs of `cp` that each have {count:,} `Needs`", ours, "ninja", theirs, 2)
    print_row("Processor time for that", f"{ours.processor / bench.rounds:.2f} s",
              f"ninja: {theirs.processor / bench.rounds:.2f} s", f"{ours.processor / theirs.processor:.3g}× the time")


def status_of(pid: int, name: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


def nanoseconds_run(pid: int) -> int:
    return sum(int(thread.read_text().split()[0]) for thread in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def daemon_rows(pid: int, size: int) -> None:
    time.sleep(2)
    before = nanoseconds_run(pid)
    time.sleep(5)
    idle = (nanoseconds_run(pid) - before) / 1e6
    now, most = (status_of(pid, name) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
    print_row(f"`snaxd` at {size:,} assets", f"{now:.0f} MB resident; {most:.0f} MB at the peak of the full build",
              target="at most 400 MB", met=most <= 400)
    print_row("Its processor time in 5 idle seconds", f"{idle:g} ms", target="none", met=idle == 0)


def million_rows(bench: Bench, flat: bool = False) -> None:
    served, full = {}, {}
    for size in (bench.size // 10, bench.size * 10):
        project, full[size] = Copies(bench.work, size, flat), Times()
        note(f"building {size:,} files")
        snax = Snax(bench, project.root)
        with snax.daemon() as pid:
            full[size].take(snax.build("--commit", "main"))
            served[size], _ = commits(bench, project, snax)
            if size > bench.size and not flat:
                daemon_rows(pid, size)
        if size > bench.size and not flat:
            alone = Times()
            for _ in range(bench.rounds):
                one_commit(alone, project, snax)
            for curve, times in ((WITH_DAEMON, served[size]), (WITHOUT_DAEMON, alone), (FULL, full[size])):
                bench.plot(curve, size, times)
        project.check_copies(snax.out)
    small, large = served
    layout = ", all folders side by side" if flat else ""
    print_slower(f"One-file commit in {large:,}, daemon{layout}", served[large], f"in {small:,}", served[small], 1.5)
    growth = full[large].median / large / (full[small].median / small)
    print_row(f"Full build of {large:,}{layout}", full[large], f"of {small:,}: {full[small]}",
              f"{growth:.3g}× the time a file", "linear", growth <= 1.5)


def flat_rows(bench: Bench) -> None:
    million_rows(bench, flat=True)


def tup_rows(bench: Bench) -> None:
    project = Copies(bench.work, bench.size // 10)
    ours, theirs, full = Times(), Times(), Times()
    snax = built(bench, project, Times(), "--commit", "main")
    with tup_monitor(bench, project, full) as folder, snax.daemon():
        if not folder:
            print_row("Against tup", "not run: tup is not installed, or has no FUSE")
            return
        one_commit(Times(), project, snax)
        for _ in range(7 * bench.rounds):
            commit, path, data = project.change_one()
            ours.take(snax.build("--commit", commit))
            theirs.take(["git", "checkout", "--quiet", "--detach", commit], ["tup", f"-j{bench.jobs}"], folder=folder)
            require((folder / f"{path}.out").read_bytes() == (snax.out / path).read_bytes() == data, f"{path} is wrong")
    print_faster(f"One-file commit in {project.size:,}, daemon", ours, "checkout and tup, with its monitor", theirs)


def bazel_rows(bench: Bench) -> None:
    if not (program := find_bazel()):
        print_row("Against Bazel", "not run: conda-forge's `bazel` is not on PATH")
        return
    project = Copies(bench.work, bench.size // 10)
    project.check_out()
    ours, theirs, ours_idle, theirs_idle = Times(), Times(), Times(), Times()
    snax, from_disk = built(bench, project, Times(), "--commit", "main"), built(bench, project, Times())
    with bazel_server(bench, project, program, Times()) as (folder, build), snax.daemon():
        for turn in range(-3, 7 * bench.rounds):  # the first warm both up
            commit, path, data = project.change_one()
            (ours if turn >= 0 else Times()).take(snax.build("--commit", commit))
            (theirs if turn >= 0 else Times()).take(["git", "checkout", "--quiet", "--detach", commit], build,
                                                    folder=folder)
            require((folder / "bazel-bin" / path).read_bytes() == (snax.out / path).read_bytes() == data,
                    f"{path} is wrong")
        run(from_disk.build())
        for _ in range(7 * bench.rounds):
            ours_idle.take(from_disk.build())
            theirs_idle.take(build, folder=folder)
        from_disk.expect(ran=0, changed=0)
    print_faster(f"One-file commit in {project.size:,}, daemon", ours, "checkout and Bazel, with its server", theirs)
    print_faster(f"Work tree of {project.size:,}, nothing changed, no daemon", ours_idle, "Bazel, with its server",
                 theirs_idle)
