"""Each format's materials as metallic-roughness values and texture slots."""

import math

import pytest
from model_outputs import Model
from pytest import approx
from surfaces import FLAT, codes, collada_with, fbx_properties, fbx_with, gltf_with, image, material, slots, write_obj


@pytest.fixture
def images(project):
    for name in ("a", "b", "c", "d", "2 e", "n.normal"):
        project.write(f"{name}.png", image(FLAT))


def values(built):
    return [*built["base_color"], built["metallic"], built["roughness"], *built["emissive"]]


def build(project, path, content, warnings=()):
    project.write(path, content)
    assert codes(project.build()["warnings"]) == list(warnings)
    return material(project, path)


def test_mtl_has_pbr_values_and_map_options(project, images):
    write_obj(project, "Kd 0.5\nKe 1 2 3\nNs 10\nPr 0.25\nPm 0.75\nTr 0.25\nnorm -bm 2 n.normal.png\nbump b.png\n"
              "map_Ks -clamp on -s 2 4 -o 0.5 0.25 0 -mm 0 1 -imfchan g -blendu off 2 e.png", ".")
    assert project.build()["warnings"] == []
    built = material(project, "box.obj")
    assert (values(built), built["alpha_mode"]) == ([0.5, 0.5, 0.5, 0.75, 0.75, 0.25, 1, 2, 3], "blend")
    assert slots(project, "box.obj", "source") == dict(normal="n.normal.png", height="b.png", specular="2 e.png")
    assert built["textures"]["normal"]["strength"] == 2
    placed = built["textures"]["specular"]
    assert (placed["wrap"], placed["channel"]) == (["clamp", "clamp"], "g")
    assert (placed["scale"], placed["offset"]) == ([2, 4], [0.5, -3.25])


def test_blender_means_other_things_by_mtl_maps(project, images):
    maps = "map_Kd a.png\nmap_d a.png\nmap_Bump n.normal.png\nmap_Ns b.png\nrefl c.png"
    write_obj(project, maps, ".", "# Blender MTL File: 'None'\n")
    assert project.build()["warnings"] == []
    assert slots(project, "box.obj", "source") == dict(
        base_color="a.png", normal="n.normal.png", roughness="b.png", metallic="c.png")
    assert material(project, "box.obj")["alpha_mode"] == "blend"
    write_obj(project, maps, ".")
    assert codes(project.build()["warnings"]) == ["dropped"]
    assert slots(project, "box.obj", "source") == dict(base_color="a.png", height="n.normal.png")


def test_gltf_keeps_emissive_strength_and_rotation(project, images):
    placed = {"offset": [0.5, 0.25], "scale": [2, 4], "rotation": 0.5}
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    glowing = {"emissiveFactor": [1, 0.5, 0], "extensions": strength,
               "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": placed}}}
    used = ["KHR_materials_emissive_strength", "KHR_texture_transform"]
    built = build(project, "a.glb", gltf_with(glowing, [{"uri": "a.png"}], extensionsUsed=used))
    assert built["emissive"] == [4, 2, 0]
    assert {key: built["textures"]["emissive"][key] for key in placed} == placed


def test_collada_has_extras_and_four_kinds_of_transparency(project, images):
    files = {name: f"<init_from>{name}.png</init_from>" for name in ("a", "n.normal")}
    maya = "<extra><technique><repeatU>2</repeatU><wrapV>0</wrapV></technique></extra>"
    extra = f"""<bump><texture texture="n.normal">{maya}</texture></bump><double_sided>1</double_sided>
        <bump bumptype="HEIGHTFIELD"><texture texture="a"/></bump>"""
    for mode, alpha in dict(A_ONE=0.125, A_ZERO=0.875, RGB_ONE=0.25, RGB_ZERO=0.75).items():
        shader = f"""<phong><diffuse><color>0.5 0.25 1 1</color></diffuse><shininess><float>30</float></shininess>
            <transparent opaque="{mode}"><color>0.5 0.5 0.5 0.25</color></transparent>
            <transparency><float>0.5</float></transparency></phong>"""
        built = build(project, "a.dae", collada_with(shader, files, extra))
        assert values(built) == [0.5, 0.25, 1, alpha, 0, 0.5, 0, 0, 0]
    assert slots(project, "a.dae", "source") == dict(normal="n.normal.png", height="a.png")
    normal = built["textures"]["normal"]
    assert (built["double_sided"], normal["scale"], normal["wrap"]) == (True, [2, 1], ["repeat", "clamp"])


def under(prefix, **properties):
    return {f"{prefix}|{name}": value for name, value in properties.items()}


FBX = {
    "phong": (
        dict(DiffuseColor=(1, 0.5, 0), DiffuseFactor=0.5, ShininessExponent=30, ReflectionFactor=0.5,
             TransparentColor=(0.25, 0.25, 0.25), TransparencyFactor=1, EmissiveColor=(1, 0, 0), EmissiveFactor=2),
        dict(NormalMap="n.normal.png", Bump="a.png", SpecularColor="b.png"),
        [0.5, 0.25, 0, 0.75, 0, 0.5, 2, 0, 0], dict(normal="n.normal.png", height="a.png", specular="b.png")),
    "lambert": (dict(DiffuseColor=(1, 0.5, 0), ShininessExponent=30), {}, [1, 0.5, 0, 1, 0, 1, 0, 0, 0], {}),
    "stingray": (
        under("Maya", base_color=(1, 0.5, 0), metallic=0.25, roughness=0.75, emissive=(1, 0, 0), emissive_intensity=3,
              use_color_map=0, use_normal_map=1, use_ao_map=1),
        under("Maya", TEX_color_map="a.png", TEX_normal_map="n.normal.png", TEX_ao_map="b.png", TEX_brdf_lut="lut.dds"),
        [1, 0.5, 0, 1, 0.25, 0.75, 3, 0, 0], dict(normal="n.normal.png", occlusion="b.png")),
    "arnold": (
        under("Maya", base=0.5, baseColor=(1, 0.5, 0), metalness=0.25, specularRoughness=0.5, opacity=(0.5, 0.5, 0.5),
              emission=0, emissionColor=(1, 1, 1)),
        under("Maya", specularRoughness="a.png", normalCamera="n.normal.png"),
        [0.5, 0.25, 0, 0.5, 0.25, 1, 0, 0, 0], dict(roughness="a.png", normal="n.normal.png")),
    "physical": (
        under("3dsMax|Parameters", base_weight=1, base_color=(1, 0.5, 0), roughness=0.25, roughness_inv=1, metalness=1,
              transparency=0.25, emission=0.5, emit_color=(0, 1, 0), base_color_map_on=0),
        under("3dsMax|Parameters", base_color_map="a.png", bump_map="b.png"),
        [1, 0.5, 0, 0.75, 1, 0.75, 0, 0.5, 0], dict(height="b.png")),
}


@pytest.mark.parametrize("shader", FBX)
def test_fbx_shaders(project, images, shader):
    properties, maps, expected, sources = FBX[shader]
    assert values(build(project, "a.fbx", fbx_with(properties, maps, shader))) == expected
    assert slots(project, "a.fbx", "source") == sources


def test_an_fbx_texture_keeps_its_placement(project, images):
    placement = fbx_properties(dict(Translation=(0.5, 0.25, 0), Scaling=(2, 4, 1), Rotation=(0, 0, 90), WrapModeU=1))
    built = build(project, "a.fbx", fbx_with({}, {"DiffuseColor": "a.png"}, texture=placement))
    texture = built["textures"]["base_color"]
    assert (texture["wrap"], texture["scale"]) == (["clamp", "repeat"], [2, 4])
    assert [*texture["offset"], texture["rotation"]] == approx([-3.5, 0.75, math.pi / 2])


def test_materials_with_one_name_or_none_stay_apart(project):
    materials = [{"name": name, "emissiveFactor": [index, 0, 0]} for index, name in enumerate(["wood", "wood", "", ""])]
    primitives = [{"attributes": {"POSITION": 0}, "indices": 1, "material": index} for index in (3, 1, 0, 2)]
    project.write("a.glb", gltf_with({}, [], materials=materials, meshes=[{"primitives": primitives}]))
    project.build()
    model = Model(project.out / "a.glb")
    assert sorted(entry["file"] for entry in model.scene["materials"]) == [
        "material.material", "material~2.material", "wood.material", "wood~2.material"]
    assert [model.materials[index]["emissive"][0] for index in model.nodes[0]["materials"]] == [3, 1, 0, 2]


def test_real_fbx_files_give_up_their_images(project, art):
    expected = {
        "blender_293_embedded_textures": {"base_color", "opacity", "emissive", "roughness", "metallic"},
        "maya_textured_cube": {"base_color", "opacity", "emissive", "specular", "occlusion"},
        "max_physical_material_textures": {"base_color", "opacity", "emissive", "roughness", "metallic", "specular",
                                           "height"},
    }
    for name in expected:
        project.write(f"{name}.fbx", next(art.rglob(f"{name}_*_binary.fbx")).read_bytes())
    project.build()
    for name in expected:
        files = slots(project, f"{name}.fbx", "file")
        assert set(files) == expected[name]
        assert all((project.out / f"{name}.fbx" / file).read_bytes().startswith(b"DDS ") for file in files.values())
