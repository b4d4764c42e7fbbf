"""Results that serve a moved file, and parts of a result that serve the next."""

import os
import re
import shutil

import pytest
from faults import editing
from image_inputs import canvas, noise, save
from linking import unzip
from models import town
from project import Project
from tracing import PYTHON

TEXTURES = '<File filename="*.png" builder="texture"/>'
# Each line of a source is a part. The log says which were made, and plays no part in the outputs.
SCRIPT = """
import snax

def shout(line):
    from voice import loud
    print("made", line.decode().strip())
    return loud(line)

@snax.builder(params={"mark": ""})
def joined(job):
    lines = job.read_input().splitlines(keepends=True)
    keys = [job.key(line) for line in lines]
    pieces = [job.reuse(key) or shout(line) for key, line in zip(keys, lines)]
    job.emit_parts(job.input.name, [job.param("mark").encode(), *pieces], [None, *keys])

@snax.builder(params={"mark": ""})
def copied(job):
    pieces = []
    for line in job.read_input().splitlines(keepends=True):
        if (piece := job.reuse(job.key(line))) is None:
            job.keep(job.key(line), piece := shout(line))
        pieces.append(piece)
    job.emit(job.input.name, b"".join(pieces))

@snax.builder(params={"mark": ""})
def split(job):
    for number, line in enumerate(job.read_input().splitlines(keepends=True)):
        if not job.emit_again(f"{job.input.name}/{number}", job.key(line)):
            job.emit(f"{job.input.name}/{number}", shout(line))
            job.keep_output(job.key(line))
"""


def jobs(project, *args):
    counts = project.build(*args, status=None)["jobs"]
    return counts["ran"], counts["cached"]


def test_a_moved_renamed_or_copied_texture_is_not_encoded_again(project, tmp_path):
    shared = ["--cache", tmp_path / "shared", "--cache-write"]
    project.graph(TEXTURES)
    for number in range(3):
        project.write(f"old/{number}.png", save(noise(8, 8, 3) + number))
    assert jobs(project, *shared) == (3, 0)
    (project.root / "old").rename(project.root / "new")
    shutil.copytree(project.root / "new", project.root / "deep/copy")
    (project.root / "new/0.png").rename(project.root / "new/wood.png")
    assert jobs(project) == (0, 6)
    assert "new/wood.png.dds" in project.outputs()
    project.assert_equals_clean()
    assert project.json("verify", "--rebuild")["status"] == "ok"

    other = Project(tmp_path / "other")
    other.graph(TEXTURES)
    other.write("stone.png", (project.root / "new/1.png").read_bytes())
    assert jobs(other, *shared) == (0, 1)
    assert other.outputs() == {"stone.png.dds": project.outputs()["new/1.png.dds"]}


def test_a_name_that_shapes_a_texture_or_its_message_still_counts(project):
    picture = save(noise(8, 8, 3))
    project.graph(TEXTURES + '<File filename="*.obj" builder="model"/>')
    project.write("a.png", picture)
    project.build()
    for name in ("b.data.png", "rough.png", "both.png", "twice.png"):
        project.write(name, picture)
    project.write("m.mtl", "newmtl a\nmap_Pr rough.png\nmap_Kd both.png\nnewmtl b\nmap_Pm both.png\n")
    face = "f 1/1 2/1 3/1\n"
    project.write("m.obj", f"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\n{face}usemtl b\n{face}")
    project.build()
    project.write("m.mtl", "newmtl a\nmap_Pr rough.png\nmap_Kd twice.png\nnewmtl b\nmap_Pm twice.png\n")
    [warning] = project.build()["warnings"]
    assert warning["source"] == "twice.png" and '"twice.png"' in warning["message"]
    built = project.outputs()
    assert built["b.data.png.dds"] == built["rough.png.dds"] != built["a.png.dds"] == built["both.png.dds"]
    project.assert_equals_clean()


@pytest.mark.parametrize("builder", ["joined", "copied", "split"])
def test_only_the_parts_that_changed_are_made_again(project, builder):
    def made(text, *args):
        project.write("a.txt", text)
        [job] = project.json("show", project.build(*args)["run"])["job_list"]
        assert b"".join(data for _, data in sorted(project.outputs().items())) == loud(text.encode())
        return job.get("log", "").replace("made ", "").split()

    def graph(mark):
        project.graph(f'<Script path="tools/parts.py"/><File filename="*.txt" builder="{builder}">{mark}</File>')

    project.env["PATH"] = os.path.dirname(PYTHON) + ":/bin"
    project.write("tools/parts.py", SCRIPT)
    project.write("tools/voice.py", "loud = bytes.upper")
    loud = bytes.upper
    graph("")
    assert made("ab\ncd\nef\n") == ["ab", "cd", "ef"]
    assert made("ef\ngh\nab\n") == ["gh"]
    assert made("gh\nef\n") == []

    # That job never imported the module, but its parts came of it.
    project.write("tools/voice.py", "loud = bytes.title")
    loud = bytes.title
    assert made("gh\nef\n") == ["gh", "ef"]
    assert made("gh\nef\n", "--full") == ["gh", "ef"]

    for file in (project.root / ".snax/cache/objects").glob("*/*"):
        if file.read_bytes().startswith(b"Gh"):
            file.write_bytes(file.read_bytes().replace(b"Gh", b"Xx"))
    shutil.rmtree(project.out)
    project.write("a.txt", "ef\ngh\nij\n")
    project.build()
    project.assert_equals_clean()
    shutil.rmtree(project.root / ".snax/cache/objects")
    assert made("ef\nkl\n") == ["ef", "kl"]


def test_a_large_file_that_is_hashed_once_is_still_checked_at_each_reading(project, daemon, tmp_path):
    def spoil_cache():
        for file in (project.root / ".snax/cache/objects").glob("*/*"):
            if file.stat().st_size > 1 << 19:
                file.write_bytes(b"!" + file.read_bytes()[1:])

    def built():
        project.build()
        return project.outputs()["a.txt"]

    body, edit = b"." * (1 << 20), tmp_path / "edit"
    project.write("tools/big.py", f"""import os, snax
@snax.builder()
def big(job):
    if os.path.exists("{edit}"):
        os.rename("{edit}", "{project.root}/a.txt")
    data = job.read_input()
    job.emit_parts(job.input.name, [job.reuse(b"body") or data[:-3], data[-3:].upper()], [b"body", None])""")
    project.graph(f'<Script path="tools/big.py" python="{PYTHON}"/><File filename="*.txt" builder="big"/>')
    daemon(project)
    project.write("a.txt", body + b"old")
    edit.write_bytes(body + b"new")  # it takes the source's place between the hashing and the reading
    assert built() == body + b"NEW"
    project.write("a.txt", body + b"old")
    assert built() == body + b"OLD"
    spoil_cache()
    project.write("a.txt", body + b"new")  # a result of the cache, whose file is damaged; and so is its part
    shutil.rmtree(project.out)
    assert built() == body + b"NEW"
    spoil_cache()
    project.write("a.txt", body + b"end")
    assert built() == body + b"END"


def spared(project, *args):
    """By source, the two numbers in each log."""
    listed = project.json("show", project.build(*args)["run"])["job_list"]
    return {job["source"]: tuple(map(int, re.findall(r"\d+", job["log"]))) for job in listed if job.get("log")}


def test_only_the_tiles_that_were_painted_are_encoded_again(project):
    kinds = {"auto": "", "bc1": "format=bc1", "bc3": "format=bc3 container=ktx2", "bc5": "format=bc5",
             "hdr": "format=bc6h quality=fast", "astc": "format=astc-6x6 container=ktx2 quality=fast",
             "uastc": "format=uastc container=ktx2", "cube": "cube=strip format=uastc container=ktx2", "small": ""}
    sizes = {"bc3": (1030, 1026), "hdr": (1030, 1026), "cube": (6 * 420, 420), "small": (512, 512)}
    params = "".join('<Param name="{}" value="{}" filename="{}.*"/>'.format(*param.split("="), name)
                     for name, settings in kinds.items() for param in settings.split())
    project.graph(f'<File filename="*.tga" builder="texture">{params}</File>')

    def paint(*dabs):
        for name in kinds:
            width, height = sizes.get(name, (1024, 1024))
            picture = canvas(width, height, [(width - 16, height - 16), (width // 2, 200), *dabs])
            if name == "auto":  # swatches, which it tries out before it settles on BC7
                picture[(picture != picture[0, 0]).any(axis=2)] = 200
            project.write(f"{name}.tga", save(picture, "TGA", compression="tga_rle"))
        return spared(project)

    assert paint() == {}
    counts = paint((4, 4))
    assert set(counts) == {f"{name}.tga" for name in kinds if name != "small"}
    assert all(3 <= encoded <= 11 and tiles >= 90 for encoded, tiles in counts.values()), counts
    project.assert_equals_clean()


def test_only_the_files_that_changed_are_packed_again(linked):
    linked.graph('<File filename="*.link" builder="linker"/><File filename="*.{txt,dat}" builder="copy"/>'
                 '<Output filename="*.{txt,out}" builder="package" group="all"/>')

    def packed():
        counts = spared(linked)
        outputs = linked.outputs()
        assert unzip(outputs["package.zip"]).items() <= outputs.items()
        linked.assert_equals_clean()
        return list(counts.values())

    for name in ("a.txt", "é.txt", "deep/c.txt", "used.dat", "later.dat"):
        linked.write(name, name * 40)
    linked.write("empty.txt", "")
    linked.link("one.link", "used.dat")
    linked.link("two.link")
    assert packed() == []
    linked.write("a.txt", "shorter")
    linked.write("used.dat", "only referred to")
    (linked.root / "é.txt").chmod(0o755)
    assert packed() == [(3, 7)]
    linked.link("two.link", "later.dat")
    assert packed() == [(2, 8)]
    (linked.root / "a.txt").unlink()
    assert packed() == [(0, 7)]


def test_one_edited_mesh_of_many_is_all_that_is_made_and_stored(project):
    def execute(name, *statements):
        with editing(project.root / ".snax" / name) as database:
            return [database.execute(statement).fetchall() for statement in statements][-1]

    heights = dict.fromkeys(range(70), 1)
    project.graph('<File filename="*.obj" builder="model"/>')
    project.write("town.obj", town(heights))
    project.build()
    # A builder that made one of these again would mend it.
    meshes = {data for path, data in project.outputs().items() if path.endswith(".mesh")}
    spoilt = [file for file in (project.root / ".snax/cache/objects").glob("*/*") if file.read_bytes() in meshes]
    for file in spoilt:
        file.write_bytes(bytes(file.stat().st_size))
    # Any number is true, and a row that is stored again gets 1.
    execute("snax.db", "UPDATE claims SET desired = 3, published = 3", "UPDATE edges SET desired = 3")

    project.write("town.obj", town({**heights, 7: 2}))
    changed = project.build()["changed"]
    assert changed == ["town.obj/house7.mesh", "town.obj/town.scene"]
    written = "SELECT path FROM claims WHERE desired = 1 UNION ALL SELECT path FROM edges WHERE desired = 1 ORDER BY 1"
    assert [path for path, in execute("snax.db", written)] == changed
    assert len(spoilt) == sum(not any(file.read_bytes()) for file in spoilt) == 70
    assert execute("cache/index.db", "SELECT count(*) FROM objects WHERE used = (SELECT clock FROM totals)") == [(3,)]
    project.assert_equals_clean()

    shutil.rmtree(project.out)
    project.write("town.obj", town({**heights, 8: 0, 70: 3}))
    project.build()
    project.assert_equals_clean()
    assert project.json("verify", "--rebuild")["status"] == "ok"
