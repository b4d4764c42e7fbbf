"""Quick graph nodes for stories in which the builder does not matter, and ways to ask what a run did."""

from xml.sax.saxutils import escape


def node(filename, script, inside="", attributes=""):
    """A shell script that has the output folder in $0 and its inputs from $1."""
    args = "".join(f"<Arg>{escape(arg)}</Arg>" for arg in ("sh", "-c", script, "{out}", "{in}"))
    return f'<File filename="{filename}" builder="command" {attributes}>{args}{inside}</File>'


def shout(filename="*.txt", first=":", **options):
    """Turns a.txt into a.txt.up, in capitals, after running `first`. Fails on the word "broken"."""
    refuse = 'if grep -q broken "$1"; then echo "error: it is broken"; exit 1; fi'
    return node(filename, f'{first}; {refuse}; tr a-z A-Z <"$1" >"$0/$(basename "$1").up"', **options)


def split(filename="*.level", **options):
    """Turns each line "PATH TEXT" into a file."""
    script = 'while read -r path text; do mkdir -p "$0/$(dirname "$path")"; printf %s "$text" >"$0/$path"; done <"$1"'
    return node(filename, script, **options)


def join(filename, name, group="all", inside=""):
    return node(filename, f'cat "$@" >"$0/{name}"', inside, f'group="{group}"')


def copy(filename="*.txt", attributes=""):
    return f'<File filename="{filename}" builder="copy" {attributes}/>'


def reasons(project):
    """Why each builder ran in the latest run, by its input."""
    jobs = [job for job in project.json("show")["job_list"] if job["outcome"] != "cached"]
    found = {job["input"]: job["reason"] for job in jobs}
    assert len(found) == len(jobs), f"an input was built twice: {jobs}"
    return found


def rebuilt(project, *args, **options):
    """Builds, and gives the input of each builder that ran."""
    result = project.build(*args, **options)
    inputs = sorted(job["input"] for job in project.json("show")["job_list"] if job["outcome"] != "cached")
    assert len(inputs) == result["jobs"]["ran"]
    return inputs


def changes(result):
    return {key: result[key] for key in ("added", "changed", "removed") if result[key]}


def problems(result, key="failures"):
    return sorted((problem["source"], problem["code"]) for problem in result[key])


def stamps(folder):
    """What would differ if anything in or below the folder were written, replaced, made or removed."""
    statuses = {str(path.relative_to(folder)): path.lstat() for path in [folder, *folder.rglob("*")]}
    return {path: (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses.items()}
