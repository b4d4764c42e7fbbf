"""`snax build --dry-run --preview DIR`."""

import base64
import io
import re

from nodes import changes, copy, stamps
from PIL import Image
from project import tree
from texture_outputs import encode, noise

GRAPH = '<File filename="*.png" builder="texture"/><File filename="*.obj" builder="model"/>' + copy("*.{txt,html}")
AWKWARD = '<img src=x onerror="alert(1)">&amp;.png'


def paint(project, path, color, size=(64, 32)):
    file = io.BytesIO()
    Image.new("RGB", size, color).save(file, "PNG")
    project.write(path, file.getvalue())


def prepare(project):
    project.graph(GRAPH)
    paint(project, "art/wood.png", "red")
    paint(project, "old.png", "yellow")
    project.write("same.txt", "same")
    project.build()
    paint(project, "art/wood.png", "blue", (1024, 512))
    paint(project, AWKWARD, "lime")
    (project.root / "old.png").unlink()
    project.write("box.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    project.write("bad.png", "to be painted")


def files(folder):
    return {path: data for path, data in tree(folder).items() if data is not None}


def test_a_preview_holds_what_a_build_would_write(project):
    prepare(project)
    before = stamps(project.out)
    result = project.build("--dry-run", "--preview", "review", status=1)
    assert stamps(project.out) == before
    previewed = files(project.root / "review")
    page = previewed.pop("index.html").decode()
    assert result["preview_page"] == str(project.root / "review/index.html")

    built = project.build(status=1)  # in which the preview is no source
    assert changes(built) == changes(result)
    assert previewed == {path: project.outputs()[path] for path in built["added"] + built["changed"]}
    pictures = [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'base64,([^"]*)"', page)]
    colors = [tuple(round(value / 255) for value in one.convert("RGB").getpixel((0, 0))) for one in pictures]
    assert colors == [(1, 0, 0), (0, 0, 1), (0, 1, 0), (1, 1, 0)]
    assert max(pictures[1].size) < 1024


def test_the_page_stands_by_itself_in_a_browser(project, chromium, tmp_path):
    prepare(project)
    assert "index.html" in project.snax("build", "--dry-run", "--preview", tmp_path / "review", status=1).stderr
    alone = (tmp_path / "review/index.html").rename(tmp_path / "attached.html")
    chromium.driver.get(alone.as_uri())
    widths = chromium.driver.execute_script("return [...document.images].map((image) => image.naturalWidth)")
    assert len(widths) == 4 and all(widths)
    text = chromium.texts("body")[0]
    for words in (AWKWARD, "64×32", "1024×512", "1 triangle", "bad.png", "Removed (1)"):
        assert words in text
    assert str(tmp_path) not in alone.read_text()


def test_pictures_stop_once_they_pass_5_mib(project):
    project.graph(copy("*.png"))
    for number in range(32):
        project.write(f"{number}.png", encode(noise((192, 192))))
    project.build("--dry-run", "--preview", "review")
    page = (project.root / "review/index.html").read_text()
    lengths = [len(data) for data in re.findall(r'base64,([^"]*)"', page)]
    assert sum(lengths[:-1]) < 5 << 20 <= sum(lengths)
    assert "only the first files have pictures" in page and "31.png" in page


def test_a_preview_replaces_the_last_one_and_nothing_else(repo, daemon, tmp_path):
    repo.graph(GRAPH)
    repo.write("deep/a.txt", "one")
    repo.write("index.html", "an output")
    daemon(repo)
    folder = tmp_path / "review"
    repo.build("--dry-run", "--preview", folder)
    assert (files(folder).keys(), files(folder)["index.html"]) == (
        {"deep/a.txt", "index.html", "snax-preview.html"}, b"an output")
    (folder / "notes.md").write_text("mine")
    repo.build()
    repo.write("b.txt", "two")
    repo.build("--dry-run", "--preview", folder)
    assert sorted(tree(folder)) == ["b.txt", "index.html", "notes.md"]

    before = tree(repo.out)
    for refused in ("deep", ".", "build/assets", "build/assets/new", ".snax/new"):
        assert "--preview" in repo.snax("build", "--dry-run", "--preview", refused, status=2).stderr
    assert "--dry-run" in repo.snax("build", "--preview", folder, status=2).stderr
    assert tree(repo.out) == before
