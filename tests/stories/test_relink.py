"""`relink`: paths in text of any format follow their sources to what is built."""

import configparser
import csv
import io
import json
import os
import posixpath
import re
import shutil
import tomllib
import urllib.parse
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import pytest
import yaml
from image_inputs import save
from nodes import copy, join, node, problems, rebuilt
from PIL import Image

TEXTS = "*.{xml,json,lua,ini,yaml,toml,csv,txt,tscn,gltf,sh}"


def relink(attributes="", **params):
    inside = "".join(f'<Param name="{name}" value={quoteattr(value)}/>' for name, value in params.items())
    return f'<File filename="{TEXTS}" builder="relink" {attributes}>{inside}</File>'


def pictures(output="{dir}/{name}.dds"):
    """Stands in for `texture`."""
    return copy("*.png", f"output={quoteattr(output)}")


def add(project, *paths):
    for path in paths:
        project.write(path, path)


def messages(result, key="warnings"):
    return [(problem["code"], problem["message"]) for problem in result[key]]


# ¦ is where ".dds" must appear. Nothing else may change.
FORMATS = {
    "a.xml": """<?xml version="1.0"?>\r\n<!-- it's a.png¦ -->\r
        <a b="t/R&amp;D.png¦" c='t/Bob&apos;s, too.png¦'
        n="1.5 2.5e3">
        <m> t/my wall (1).png¦ </m><m>t/caf&#233;.png¦</m><m><![CDATA[t/R&D.png¦]]></m><m>
          t/wall.png¦
        </m><m v="Texture2D;t/wall.png¦;a.png¦" j="{&quot;f&quot;:&quot;a.png¦&quot;}"/></a>""",
    "a.json": r"""{"a":"t\/wall.png¦","b":"t\\new.png¦","c":"t/caf\u00e9.png¦",
        "d":["t/\ud83d\ude00.png¦","./a.png¦"],"e":"t/my%20wall%20(1).png¦","f":"a.png¦#node","g":"a.png¦::sub",
        "h":"a.png¦\nt/wall.png¦","i":"t/../a.png¦"}""",
    "a.lua": """-- don't load a.png¦ twice
        local t = {'a.png¦', [[t\\new.png¦]], load"t/wall.png¦", 't/Bob\\'s, too.png¦'}
        self.texture.png = image.png or w/image.png or ("%s.png"):format(n) or n .. "_n.png"
        open("tile_{0}a.png")
        tiles = {"a.png¦^t/wall.png¦^[mask:a.png¦", "a.png¦~BLIT(t/wall.png¦,1,2)~FL()", "a.png~"}
        open("http://example.invalid/a.png", "C:\\\\art\\\\a.png", "*.png", "Save your work as picture.png")""",
    "a.ini": "[a]\nicon=t\\new.png¦\nback = t/my wall (1).png¦ ; a comment\nlist=a.png¦,t/wall.png¦|a.png¦",
    "a.yaml": "a: t/wall.png¦\nb:\n  - 't/Bob''s, too.png¦'\n  - [a.png¦, t/café.png¦]\n",
    "a.csv": '1,0.5,t/my wall (1).png¦,"t/Bob\'s, too.png¦"\n2\ta.png¦\n',
    "a.txt": "wall\n{\n\tbumpmap addnormals(t/wall.png¦, heightmap(a.png¦, 4))\n\tmap_Kd -s 1 1 1 a.png¦// x\n}\n"
             "[img]t/wall.png¦[/img] [img=8]res://a.png¦[/img] map t/{fence.png¦ {a.png¦}\n"
             "url(a.png¦) a.png.bak a.png-1.ctex xa.pngx 't/a.png copy.png¦' See a.png¦.\0",
    "a.tscn": 'path="res://t/wall.png¦" b="*res://a.png¦" c="uid://a.png" d=${ROOT}/a.png¦',
    "t/a.txt": "wall.png¦ ../a.png¦ t/new.png¦ res://a.png¦",
}


def test_only_the_paths_change_in_each_format(project):
    project.graph(relink(prefix="res://; ${ROOT}/") + pictures())
    add(project, "a.png", "t/wall.png", "t/new.png", "t/R&D.png", "t/Bob's, too.png", "t/my wall (1).png", "t/café.png",
        "t/😀.png", "t/a.png", "t/a.png copy.png", "t/{fence.png")
    for name, text in FORMATS.items():
        project.write(name, text.replace("¦", ""))
    assert messages(project.build()) == []
    for name, text in FORMATS.items():
        assert project.outputs()[name].decode() == text.replace("¦", ".dds")


def test_a_file_keeps_its_encoding_and_mode(project):
    project.graph(relink() + pictures())
    add(project, "a.png", "café.png", "表.png")
    text = 'x = "a.png¦"\r\ny = "café.png¦" 表.png¦\r'
    declared = '<?xml version="1.0" encoding="{}"?><a b="{}.png¦"/>'
    files = {
        "1.txt": (text, "utf-8-sig"), "2.txt": (text, "utf-16"), "3.txt": ("\ufeff" + text, "utf-16-be"),
        "4.txt": (text, "utf-16-le"), "5.txt": (text, "utf-32"), "6.txt": ("; déjà vu\na.png¦", "cp1252"),
        "7.xml": (declared.format("ISO-8859-1", "café"), "latin-1"),
        "8.xml": (declared.format("Shift_JIS", "表"), "sjis"),
        "9.txt": ("\0\1\2a.png\0\3", "ascii"), "10.txt": ("", "ascii"), "11.txt": ("x=café.png", "cp1252"),
        "run.sh": ("view a.png¦", "ascii"),
    }
    for name, (content, encoding) in files.items():
        project.write(name, content.replace("¦", "").encode(encoding))
    project.write("cut.txt", "a.png".encode("utf-16")[:-1])
    (project.root / "run.sh").chmod(0o755)
    assert problems(project.build(), "warnings") == [("11.txt", "not-relinked"), ("cut.txt", "not-relinked")]
    for name, (content, encoding) in files.items():
        assert project.outputs()[name] == content.replace("¦", ".dds").encode(encoding), name
    assert os.access(project.out / "run.sh", os.X_OK)


def read_ini(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return [parser["s"]["a"]]


READERS = {
    "a.xml": ("""<a b="a.png" c='a.png'><d>a.png</d><d><![CDATA[a.png]]></d></a>""",
              lambda text: [*(root := ElementTree.fromstring(text)).attrib.values(), *(d.text for d in root)]),
    "a.json": ('["a.png"]', json.loads),
    "a.gltf": ('{"uri": "a.png"}', lambda text: [urllib.parse.unquote(json.loads(text)["uri"])]),
    "a.yaml": ("""["a.png", 'a.png']""", yaml.safe_load),
    "bare.yaml": ("a: a.png\n", lambda text: [yaml.safe_load(text)["a"]]),
    "a.toml": ('a = "a.png"', lambda text: [tomllib.loads(text)["a"]]),
    "literal.toml": ("a = 'a.png'", lambda text: [tomllib.loads(text)["a"]]),
    "a.csv": ('1,"a.png"\n', lambda text: next(csv.reader(io.StringIO(text)))[1:]),
    "a.ini": ("[s]\na = a.png\n", read_ini),
    "words.txt": ("map a.png\n", lambda text: text.split()[1:]),
}


@pytest.mark.parametrize("folder, refused", [
    ("R&D é 😀", ["words.txt"]), ("""'<"#]]""", ["a.ini", "a.xml", "bare.yaml", "literal.toml", "words.txt"]),
    ('it\'s "<new>"', ["a.ini", "bare.yaml", "literal.toml", "words.txt"])])
def test_a_new_name_stays_text_or_fails(project, folder, refused):
    project.graph(relink() + pictures(folder + "/{name}"))
    add(project, "a.png")
    for name, (text, _) in READERS.items():
        project.write(name, text)
    assert problems(project.build(status=1)) == [(name, "unwritable-path") for name in refused]
    for name in READERS.keys() - set(refused):
        assert set(READERS[name][1](project.outputs()[name].decode())) == {folder + "/a.png"}, name


def test_a_path_is_written_from_where_it_was_found_and_as_it_was_escaped(project):
    add(project, "levels/near.png", "near.png", "top.png", "art/skins/top.png", "art/skins/deep/Far é.png")
    project.write("levels/a.json",
                  r'["./near.png", "top.png", "DEEP\\far \u00c9.PNG", "deep/far%20%C3%A9.png", "@near.png"]')
    project.graph(relink(search="none; Art\\Skins/", prefix="@") + copy("*.png"))
    assert project.build()["warnings"] == []
    assert project.outputs()["levels/a.json"] == (
        rb'["./near.png", "top.png", "deep\\Far \u00e9.png", "deep/Far%20%C3%A9.png", "@near.png"]')

    project.graph(relink('output="data/x/{name}"', search="art/skins", prefix="@") + pictures("t/{dir}/{stem}.dds"))
    assert project.build()["warnings"] == []
    assert json.loads(project.outputs()["data/x/a.json"]) == [
        "../../t/levels/near.dds", "t/top.dds", r"..\..\t\art\skins\deep\Far é.dds",
        "../../t/art/skins/deep/Far%20%C3%A9.dds", "@t/near.dds"]

    project.graph(relink(search="../art"), 'roots="levels/"')
    assert problems(project.build(status=1)) == [("levels/a.json", "bad-search")]


def test_what_cannot_be_relinked_is_a_warning(project):
    project.graph(relink() + pictures() + copy("two*.png", 'output="small/{name}"') + join("*.part", "all") +
                  copy("*", 'otherwise="true" exclude="*.md"'), 'roots="a.txt"')
    add(project, "a.png", "two.png", "a.part", "notes.md", "x/A.wav", "X/a.wav", "font.ttf")
    text = "gone.png\ntwo.png\na.part\nnotes.md\nx/a.wav\nres://a.png\nfont.ttf gone.ttf gone.png small/two.png x/A.wav"
    project.write("a.txt", text)
    result = project.build()
    assert sorted((message.split(":")[0], code) for code, message in messages(result)) == [
        ("line 1", "broken-reference"), ("line 2", "ambiguous-reference"), ("line 3", "not-relinked"),
        ("line 4", "broken-reference"), ("line 5", "ambiguous-reference"), ("line 6", "not-relinked")]
    assert project.outputs()["a.txt"].decode() == text.replace("\ntwo.png", "\ntwo.png.dds")
    assert {"font.ttf", "all", "small/two.png"} <= project.outputs().keys()

    project.write("a.txt", '"t/old a.png" "a.png gone.png"')
    assert sorted(message.split(",")[0] for _, message in messages(project.build())) == [
        "line 1: it names gone.png", "line 1: it names t/old a.png"]
    assert project.outputs()["a.txt"] == b'"t/old a.png" "a.png.dds gone.png"'

    project.write("a.txt", "\n".join(f"gone{number}.png" for number in range(500)))
    said = [message for _, message in messages(project.build())]
    assert len(said) == 21 and any(message.startswith("500 paths") for message in said)


def test_a_name_without_an_extension_or_of_a_built_file_is_a_reference(project):
    project.graph(relink(extensions="tga;.dds", search="t") + pictures("{dir}/{stem}.dds") + copy("*.tga"),
                  'roots="*.txt"')
    add(project, "t/wall.png", "t/sky.v2.tga", "t/my floor.tga", "t/built.png", "t/key.tga", "t/other.tga")
    text = '( 0 0 1.5 ) T/WALL 0 0\nkey="my floor" sky.v2 nothing t/built.dds'
    project.write("a.txt", text)
    assert project.build()["warnings"] == []
    assert sorted(project.outputs()) == ["a.txt", "t/built.dds", "t/my floor.tga", "t/sky.v2.tga", "t/wall.dds"]
    assert project.outputs()["a.txt"].decode() == text


def test_only_files_that_named_a_source_run_again(project):
    texture = '<File filename="*.tga" builder="texture"/>'
    project.graph(relink(search="art") + pictures() + texture)
    add(project, "art/wall.png", "art/floor.png")
    project.write("sky.tga", save(Image.new("RGB", (4, 4)), "TGA"))
    for name, text in {"a.txt": "wall.png", "b.txt": "floor.png sky.tga", "c.txt": "later.png"}.items():
        project.write(f"levels/{name}", text)
    project.build()

    project.write("art/wall.png", "repainted")
    add(project, "other/wall.png", "art/wall.old")
    assert rebuilt(project) == ["art/wall.png", "other/wall.png"]
    add(project, "art/later.png")
    assert rebuilt(project) == ["art/later.png", "levels/c.txt"]
    assert project.json("why", "levels/c.txt")["steps"][0]["reads"][0]["name"] == "the file named later.png"
    add(project, "levels/WALL.png")
    assert rebuilt(project) == ["levels/WALL.png", "levels/a.txt"]
    assert project.outputs()["levels/a.txt"] == b"WALL.png.dds"
    project.write("sky.tga.snax", '<Params><Param name="container" value="ktx2"/></Params>')
    assert rebuilt(project) == ["levels/b.txt", "sky.tga"]
    assert project.outputs()["levels/b.txt"] == b"floor.png.dds sky.tga.ktx2"

    (project.root / "art/floor.png").rename(project.root / "other/floor.png")
    project.write("levels/b.txt", "other/floor.png")
    assert rebuilt(project) == ["levels/b.txt", "other/floor.png"]
    (project.root / "other/floor.png").unlink()
    assert problems(project.build(), "warnings") == [("levels/b.txt", "broken-reference")]
    project.assert_equals_clean()


def test_under_an_output_node_paths_name_published_files(project):
    project.graph(copy("*.{png,txt}") + '<Output filename="*.txt" builder="relink" output="final/{name}"/>')
    project.write("a.txt", "WALL.png")
    assert problems(project.build(), "warnings")[0][1] == "broken-reference"
    add(project, "wall.png")
    assert project.build()["warnings"] == []
    assert project.outputs()["final/a.txt"] == b"../wall.png"


def test_under_an_output_node_a_file_that_comes_late_in_a_run_is_found(project):
    """A job that failed by chance is tried again only after the others have been published."""
    armed = project.root.parent / "armed"
    project.graph(copy() + node("*.png", f'rm {armed} && kill -KILL $$; cp "$1" "$0"')
                  + '<Output filename="a.txt" builder="relink" output="final/{name}"/>')
    project.write("a.txt", "WALL.png")
    project.write("wall.png", "wall")
    armed.touch()
    assert ("a.txt", "broken-reference") in problems(project.build(status=1), "warnings")
    project.write("other.txt", "other")
    assert project.build()["warnings"] == []
    assert project.outputs()["final/a.txt"] == b"../wall.png"


SEEKER = """import snax

@snax.builder()
def seeker(job):
    found = job.seek(job.read_input().decode().split(), ["none", "art"])
    job.refer_to_found("out", found[0])
    job.emit_edited("out", repr([job.place("out"), *map(tuple, found)]))
"""


def test_a_script_seeks_paths_in_the_same_way(project):
    project.graph('<Script path="seeker.py"/><File filename="*.txt" builder="seeker"/>' + pictures(), 'roots="*.txt"')
    project.write("seeker.py", SEEKER)
    project.write("levels/a.txt", "WALL.png gone.png self.x ../").chmod(0o755)
    add(project, "art/wall.png", "art/other.png")
    project.build()
    assert project.outputs() == {"art/wall.png.dds": b"art/wall.png", "levels/out": repr([
        "levels/out", ("built", 1, "art/wall.png", "", "art/wall.png.dds"), ("missing", 0, "", "", ""),
        ("nothing", 0, "", "", ""), ("nothing", 0, "", "", "")]).encode()}
    assert os.access(project.out / "levels/out", os.X_OK)


BUILT = """<File filename="*.{png,dds}" builder="texture"><Param name="max-size" value="8"/></File>
<File filename="*.webp" builder="copy" output="images/{dir}/{name}"/>
<File filename="*.dae" builder="model"/><File filename="*" otherwise="true" builder="copy"/>"""
FOLDERS = ["art/actors", "art/meshes", "art/textures/skins", "art/variants"]


@pytest.fixture
def games(art):
    if not (art.parent / "games").is_dir():
        pytest.skip(f"no games beside {art}")
    return art.parent / "games"


def named_by(folder, actor):
    """For each path in an actor, the file that it names, or None."""
    elements = ElementTree.parse(folder / actor).iter()
    values = [value.strip() for element in elements for value in (*element.attrib.values(), element.text or "")]
    places = [[posixpath.join(base, value) for base in FOLDERS] for value in values if re.search(r"\.[a-z]+$", value)]
    return [next((path for path in paths if (folder / path).is_file()), None) for paths in places]


def test_a_real_game_in_xml(project, games):
    shutil.copytree(games / "village", project.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    project.root.chmod(0o755)
    house = "art/actors/structures/egyptian/barracks.xml"
    project.graph(relink(search=";".join(FOLDERS)) + BUILT, f'roots="{house}"')
    project.build()
    reached = [house]
    for source in reached:
        reached += set(named_by(project.root, source) if source.endswith(".xml") else ()) - {None, *reached}
    assert len(reached) > 6
    assert {re.match(r".*?\.(xml|png|dds|dae)", path)[0] for path in project.outputs()} == set(reached)
    for actor in (source for source in reached if source.endswith(".xml")):
        for before, after in zip(named_by(project.root, actor), named_by(project.out, actor), strict=True):
            assert after.startswith(before) if before else after is None


def test_a_real_game_in_godots_formats(project, games):
    shutil.copytree(games / "platformer", project.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    project.root.chmod(0o755)
    project.graph(relink(prefix="res://").replace(TEXTS, "*.{tscn,tres,godot}") + BUILT)
    assert project.build()["warnings"] == []

    def paths_in(file):
        return re.findall('res://([^"]*)', file.read_text())

    pairs = [pair for path in project.outputs() if path.endswith((".tscn", ".tres", ".godot"))
             for pair in zip(paths_in(project.root / path), paths_in(project.out / path), strict=True)]
    assert sum(before != after for before, after in pairs) > 20
    for before, after in pairs:
        assert (project.out / after).is_file() if (project.root / before).is_file() else after == before
