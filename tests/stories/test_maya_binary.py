"""Maya's binary scenes, read without Maya."""

import math

import maya_binary as mb
import pytest
from model_outputs import Model
from PIL import Image

SQUARE = [(0, 0, 0), (100, 0, 0), (100, 100, 0), (0, 100, 0)]
HALVES = [[[0, 1, 2]], [[0, 2, 3]]]
UVS = ("map1", [(0, 0), (1, 0), (1, 1), (0, 1)], [0, 1, 2, 0, 2, 3])
DEFAULT_SHADING = ("shape.iog", ":initialShadingGroup.dsm")


@pytest.fixture
def game(project):
    project.graph("""<File filename="*.mb" builder="maya_to_collada">
        <Param name="reader" value="native"/>
        <File filename="*.dae" builder="collada_to_material"/>
        <File filename="*.dae" builder="collada_to_scene"/>
      </File>
      <File filename="*.png" builder="texture"/>""")
    return project


def square(*shape, transform=(), nodes=(), links=(DEFAULT_SHADING,), before=(), width=8):
    return mb.scene(
        *before,
        mb.node("XFRM", "square", *transform),
        mb.node("DMSH", "shape", *(shape or [mb.mesh(SQUARE, HALVES)]), parent="square"),
        *nodes,
        mb.connections(*links),
        width=width,
    )


def build(game, data):
    game.write("a.mb", data)
    game.build()
    return Model(game.out / "a.mb")


def failures(game):
    return {failure["source"]: failure for failure in game.build(status=1)["failures"]}


@pytest.mark.parametrize("width", [4, 8])
def test_transforms_tweaks_instances_and_materials_by_face(game, width):
    Image.new("RGB", (4, 4)).save(game.write("maps/bärk.png", b""))
    model = build(game, square(
        mb.faces("iog[0].og[0].gcl", (0, 0)), mb.faces("iog[0].og[1].gcl", (1, 1)),
        mb.string("uvst[0].uvsn", "map1"), mb.mesh(SQUARE, HALVES, uv_sets=[UVS]),
        mb.numbers("FLT3", "pt[1:2]", 100, 0, 0, 100, 0, 0),
        transform=[mb.numbers("DBL3", "r", 0, 0, math.pi / 2), mb.numbers("DBLE", "tz", 300)],
        nodes=[
            mb.node("XFRM", "copy"), mb.instance("|square|shape", "copy"),
            mb.node("RLAM", "red", mb.numbers("FLT3", "c", 1, 0, 0)), mb.node("SHAD", "redSG"),
            mb.node("RPHO", "bark"), mb.node("SHAD", "barkSG"),
            mb.node("RTFT", "file1", mb.string("ftn", "maps/bärk.png")),
        ],
        links=[
            ("red.oc", "redSG.ss"), ("bark.oc", "barkSG.ss"), ("file1.oc", "bark.c"),
            ("|square|shape.iog.og[0]", "redSG.dsm"), ("|square|shape.iog.og[1]", "barkSG.dsm"),
            ("|copy|shape.iog", "redSG.dsm"),
        ],
        width=width,
    ))
    assert model.triangle_count() == 4
    assert model.bounds() == pytest.approx([-1, 0, 0, 2, 2, 3], abs=1e-5)
    names = sorted(sorted(set(model.material_names(node))) for node, _ in model.instances())
    assert names == [["bark", "red"], ["red"]]
    materials = {material["name"]: material for material in model.materials}
    assert materials["bark"]["textures"]["base_color"]["source"] == "maps/bärk.png"
    assert materials["red"]["base_color"][0] > 0.5 and materials["red"]["base_color"][1:] == [0, 0, 1]


@pytest.mark.parametrize("hard, normals, distinct", [
    (True, (), 2), (False, (), 3), (True, [mb.UNLOCKED] * 6, 2), (True, [(1, 0, 0)] * 6, 1), (False, [(1, 0, 0)] * 4, 1)
])
def test_hard_edges_and_locked_normals(game, hard, normals, distinct):
    folded = [*SQUARE[:3], (0, 100, 100)]
    (mesh,) = build(game, square(mb.mesh(folded, HALVES, hard=hard, normals=normals))).meshes
    assert len({tuple(round(n, 3) for n in normal) for normal in mesh.values["normal0"]}) == distinct


def test_locked_normals_go_to_fans_of_corners_in_the_order_of_first_use(game):
    x, y, z, down = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, -1, 0)
    model = build(game, square(mb.mesh(SQUARE, [[[2, 0, 1]], [[0, 2, 3]]], hard=False, normals=[x, y, z, down])))
    (points,) = model.posed()
    found = {(round(p[0]), round(p[1])): n for p, n in zip(points, model.meshes[0].values["normal0"])}
    assert found == {(1, 1): x, (0, 0): y, (1, 0): z, (0, 1): down}


def test_uv_sets_and_colours(game):
    lightmap = ("lightmap", [(0.25, 0.5)], [0] * 6)
    paint = ("paint", [(1, 0, 0, 1), (0, 0, 1, 1)], [0, 0, 0, 1, 1, 1])
    tags = bytes(16) + b"gtag\0" + bytes(4)
    (mesh,) = build(game, square(
        mb.string("uvst[0].uvsn", "map1"), mb.string("uvst[1].uvsn", "lightmap"), mb.string("clst[0].clsn", "paint"),
        mb.mesh(SQUARE, HALVES, uv_sets=[UVS, lightmap], color_sets=[paint], tail=tags),
    )).meshes
    assert len(set(mesh.values["uv0"])) == 4 and set(mesh.values["uv1"]) == {(0.25, 0.5)}
    assert set(mesh.values["color0"]) == set(paint[1])


def test_a_face_keeps_its_hole(game):
    hole = [(25, 25, 0), (25, 75, 0), (75, 75, 0), (75, 25, 0)]
    model = build(game, square(mb.mesh(SQUARE + hole, [[[0, 1, 2, 3], [4, 5, 6, 7]]])))
    (points,) = model.posed()
    triangles = [[points[i] for i in triangle] for triangle in model.meshes[0].triangles]
    area = sum((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) for a, b, c in triangles) / 2
    assert area == pytest.approx(0.75)


def test_only_loaded_references_are_needed(game):
    assert build(game, square(before=mb.reference("D:/gone.mb", "gone", loaded=False))).triangle_count() == 2
    game.write("a.mb", square(before=mb.reference("D:/gone.mb", "gone")))
    assert "gone.mb" in failures(game)["a.mb"]["message"]


def test_what_is_not_understood_needs_maya(game):
    scenes = {
        "ZZZZ": square(nodes=[mb.node("ZZZZ", "bender")], links=[DEFAULT_SHADING, ("bender.o", "square.t")]),
        "YYYY": square(nodes=[("YYYY", [("YYYY", b"\1")])]),
        "shape": square(mb.mesh(SQUARE, HALVES, tail=b"\0\0\0\1" + bytes(12))),
        "square": square(transform=[mb.value("NEW3", "t", bytes(24))]),
    }
    for name, data in scenes.items():
        game.write(f"{name}.mb", data)
    failed = failures(game)
    for name in scenes:
        assert name in failed[f"{name}.mb"]["message"] and "Maya" in failed[f"{name}.mb"]["message"]
    assert game.outputs() == {}


def test_empty_cut_and_damaged_files_each_get_their_own_error(game):
    whole = square()
    count = whole.index(b"o\0\x20") + 3
    game.write("empty.mb", b"")
    game.write("truncated.mb", whole[:-40])
    game.write("damaged.mb", whole[:count] + b"\x7f" + whole[count + 1:])
    game.write("format.mb", whole.replace(b"Maya", b"CIMG", 1))
    game.write("whole.mb", whole)
    words = {"empty.mb": "is empty", "truncated.mb": "cut short", "damaged.mb": "damaged near byte",
             "format.mb": "not a Maya scene"}
    failed = failures(game)
    assert sorted(failed) == sorted(words)
    assert all(words[source] in failure["message"] for source, failure in failed.items()), failed


def test_real_scenes_build_or_name_what_needs_maya(game, art):
    scenes = sorted(art.rglob("*.mb"))
    if not scenes:
        pytest.skip("the art has no .mb files")
    for index, path in enumerate(scenes):
        game.write(f"{index}/{path.name}", path.read_bytes())
    failed = game.build(status=None)["failures"]
    assert len(failed) < len(scenes)
    for failure in failed:
        assert failure["code"] == "needs-maya" and "unknown form" not in failure["message"], failure
