"""What a build does to stay quick and small when it has very many files. SNAX_BATCH makes a few count as many."""

import pytest
from api import Api
from project import tree
from snapshots import Snapshot

# Holds the build up until a file has been staged.
WAIT = """<File filename="*.wait" builder="command" timeout="30"><Arg>sh</Arg><Arg>-c</Arg>
  <Arg>until [ -n "$(find "$0" -type f)" ]; do sleep 0.02; done; cp "$1" "$2"</Arg>
  <Arg>STAGING</Arg><Arg>{in}</Arg><Arg>{out}/waited</Arg></File>"""


def test_a_first_build_stages_files_while_jobs_run_and_publishes_only_those_that_it_should(project):
    project.env["SNAX_BATCH"] = "100"
    project.graph('<File filename="*.txt" builder="copy" output="{dir}/{stem}"/>'
                  '<File filename="*.also" builder="copy" output="{dir}/{stem}"/>'
                  + WAIT.replace("STAGING", str(project.out / ".snax-staging")))
    for path, text in {"top.txt": "top", "a/kept.txt": "kept", "a/same.txt": "same", "a/same.also": "same",
                       "a/deep/er/rival.txt": "one", "a/deep/er/rival.also": "other", "there/new.txt": "new",
                       "z.wait": "waited"}.items():
        project.write(path, text)
    project.write("build/assets/there/foreign", "foreign")
    result = project.build("-j2", status=1)
    assert sorted((failure["source"], failure["code"]) for failure in result["failures"]) == [
        ("a/deep/er/rival.also", "collision"), ("a/deep/er/rival.txt", "collision")]
    assert tree(project.out) == {"top": b"top", "a": None, "a/kept": b"kept", "a/same": b"same", "there": None,
                                 "there/new": b"new", "there/foreign": b"foreign", "waited": b"waited"}


@pytest.mark.parametrize("source", [[], ["--commit", "HEAD"]])
def test_only_a_first_build_publishes_in_batches(project, daemon, source):
    project.env["SNAX_BATCH"] = "4"
    project.git("init", "-q")
    project.graph('<File filename="*.txt" builder="copy"/>')
    paths = [f"{number // 3}/{number}.txt" for number in range(10)]
    events = Api(daemon(project)).events()
    for version, key, batches in ((1, "added", [4, 4, 2]), (2, "changed", [10])):
        for path in paths:
            project.write(path, f"{path} {version}")
        project.commit()
        result = project.build(*source)
        told = [event[key] for event in events.until_finished(result["run"]) if event["event"] == "published"]
        assert ([len(batch) for batch in told], sorted(sum(told, []))) == (batches, paths)
        assert result[key] == paths
        assert project.outputs() == {path: f"{path} {version}".encode() for path in paths}
        assert sorted(Snapshot(project.root / ".snax", result["run"]).contents().values()) == sorted(
            project.outputs().values())
    assert project.build(*source)["jobs"]["ran"] == 0
