"""The texture builder's formats and containers."""

import math
import struct
import subprocess

import numpy
import pytest
from PIL import Image, ImageFilter
from texture_outputs import (
    BLOCK_BYTES, build, build_one, bumps, checker, codes, decode, decode_astc, encode, gradient, mips, noise,
    pixel_format, psnr, read_ktx2, split,
)

MODES = {"bc1": "RGB", "bc3": "RGBA", "bc4": "L", "bc5": "L", "bc7": "RGBA", "rgba8": "RGBA"}


def kept_channels(name):
    return 2 if name == "bc5" else 4


def test_auto_format(project):
    shiny = bumps()
    shiny.putalpha(gradient(shiny.size, "L"))
    cases = {
        "opaque.png": (gradient((128, 64)), "bc7"),
        "alpha.png": (gradient((128, 64), "RGBA"), "bc7"),
        "grey.png": (gradient((128, 64), "L"), "bc7"),
        "odd.png": (gradient((128, 66)), "rgba8"),
        "grey.data.png": (gradient((128, 64), "L").convert("RGBA"), "bc4"),
        "grey and alpha.data.png": (gradient((128, 64), "LA"), "bc7"),
        "packed.data.png": (gradient((128, 64)), "bc7"),
        "a.normal.png": (bumps(), "bc5"),
        "alpha.normal.png": (shiny, "bc7"),
        "odd.normal.png": (bumps(30), "rgba8"),
    }
    report, textures = build(project, {name: image for name, (image, _) in cases.items()})
    assert report["warnings"] == []
    for name, (image, expected) in cases.items():
        assert pixel_format(textures[name]) == expected, name
        assert psnr(decode(textures[name]), image, kept_channels(expected)) > 38, name
    assert [level.width for level in mips(textures["alpha.png"])] == [128, 64, 32, 16, 8, 4, 2, 1]
    assert (textures["opaque.png"][128], textures["packed.data.png"][128]) == (99, 98)  # BC7 with and without sRGB


@pytest.mark.parametrize("name", MODES)
def test_odd_sizes(project, name):
    flat = (255, 130, 0)
    files = {"1.png": Image.new("RGB", (1, 1), flat), "5.png": Image.new("RGB", (5, 7), flat)}
    files["1021.png"] = gradient((1021, 453))
    files = {source: image.convert(MODES[name]) for source, image in files.items()}
    _, textures = build(project, files, format=name)
    assert [level.size for level in mips(textures["5.png"])] == [(5, 7), (2, 3), (1, 1)]
    for source, image in files.items():
        assert pixel_format(textures[source]) == name
        levels = mips(textures[source])
        assert levels[-1].size == (1, 1)
        for level in levels[:3]:
            assert psnr(level, image.resize(level.size, Image.Resampling.BOX), kept_channels(name)) > 38, source


@pytest.mark.parametrize("name", MODES)
def test_oiiotool_sees_what_pillow_sees(project, tmp_path, name):
    level = mips(build_one(project, gradient((38, 20), MODES[name]), format=name, kind="data"))[1]
    command = ["oiiotool", project.out / "a.png.dds", "--selectmip", "1"]
    # Marked as straight alpha, so that neither program rescales the colours.
    straight = ["--attrib:type=int", "oiio:UnassociatedAlpha", "1"]
    subprocess.run([*command, *straight, "-o", tmp_path / "level.png"], check=True)
    assert psnr(level, Image.open(tmp_path / "level.png"), kept_channels(name)) > 45


@pytest.mark.parametrize("name", ["bc1", "bc4", "bc7"])
def test_more_effort_gives_a_better_picture(project, name):
    image = noise((64, 64), "RGB").filter(ImageFilter.GaussianBlur(0.8)).convert(MODES[name])
    textures = [build_one(project, image, format=name, quality=quality) for quality in ("fast", "normal", "best")]
    errors = [((numpy.asarray(decode(dds), float) - image.convert("RGBA")) ** 2).sum() for dds in textures]
    assert errors[0] > errors[1] >= errors[2]


@pytest.mark.parametrize("quality", ["fast", "normal", "best"])
def test_bc3_keeps_clear_and_solid_exactly(project, quality):
    image = noise((32, 32))
    image.putalpha(image.getchannel("A").point(lambda alpha: min(max(2 * alpha - 128, 0), 255)))
    before = numpy.asarray(image)[..., 3]
    after = numpy.asarray(decode(build_one(project, image, format="bc3", quality=quality)))[..., 3]
    limits = (before == 0) | (before == 255)
    assert limits.sum() > 400 and (after[limits] == before[limits]).all()


@pytest.mark.parametrize(
    "name, dropped", [("bc1", ["alpha"]), ("bc4", ["alpha", "colour", "bumps"]), ("bc5", ["alpha", "colour"])]
)
def test_a_format_warns_of_what_it_drops(project, name, dropped):
    files = {"alpha.png": checker((0, 0, 0, 255), (255, 255, 255, 0)), "colour.png": gradient((8, 8))}
    report, textures = build(project, {**files, "grey.png": gradient((8, 8), "L"), "bumps.png": bumps()}, format=name)
    expected = {f"{source}.png": "alpha-dropped" if source == "alpha" else "channels-dropped" for source in dropped}
    assert codes(report["warnings"]) == expected
    assert mips(textures["alpha.png"])[1].getpixel((0, 0))[0] == pytest.approx(188 if name == "bc1" else 128, abs=1)


def test_colour_in_a_format_of_numbers_is_a_warning(project):
    report, _ = build(project, {"a.png": gradient((8, 8), "L")}, format="bc4", kind="color")
    assert codes(report["warnings"]) == {"a.png": "not-color"}


@pytest.mark.parametrize(
    "params, advice",
    [
        ({"format": "astc"}, "set container to ktx2"),
        ({"format": "bc7", "container": "png"}, "set format to auto or rgba8"),
        ({"premultiply": True, "container": "png"}, "turn premultiply off"),
    ],
)
def test_what_a_container_cannot_hold_is_refused(project, params, advice):
    report, textures = build(project, {"a.png": gradient((8, 8))}, status=1, **params)
    assert advice in report["failures"][0]["message"] and not textures


def test_png(project):
    image = noise((21, 14))
    assert psnr(decode(build_one(project, image, container="png")), image) == math.inf
    assert list(project.outputs()) == ["a.png.png"]
    assert decode(build_one(project, image, container="png", max_size=9)).size == (9, 6)


# vkFormat, colour model, and each sample's first bit, length and channel with its flags.
KTX2 = {
    "bc1": (134, 128, [(0, 64, 1)]),
    "bc3": (138, 130, [(0, 64, 0x1F), (64, 64, 0)]),
    "bc4": (139, 131, [(0, 64, 0)]),
    "bc5": (141, 132, [(0, 64, 0), (64, 64, 1)]),
    "bc7": (146, 134, [(0, 128, 0)]),
    "rgba8": (43, 1, [(0, 8, 0), (8, 8, 1), (16, 8, 2), (24, 8, 0x1F)]),
    "rgba16f": (97, 1, [(0, 16, 0xC0), (16, 16, 0xC1), (32, 16, 0xC2), (48, 16, 0xCF)]),
}


@pytest.mark.parametrize("name", KTX2)
def test_ktx2_holds_the_levels_that_dds_does(project, name):
    image = gradient((20, 12), MODES.get(name, "RGBA"))
    _, levels = split(build_one(project, image, format=name, premultiply=True))
    data = build_one(project, image, format=name, premultiply=True, container="ktx2")
    (file,) = read_ktx2(project.out / "a.png.ktx2")
    assert file["levels"] == [level for _, level in levels]

    vulkan, model, samples = KTX2[name]
    is_color, is_float = name not in ("bc4", "bc5"), name == "rgba16f"
    shape = [file[key] for key in ("pixelWidth", "pixelHeight", "pixelDepth", "layerCount", "faceCount")]
    assert (file["vkFormat"], file["typeSize"], shape) == (vulkan, 1 + is_float, [20, 12, 0, 0, 1])
    assert (file["keyValue"]["KTXorientation"], file["keyValue"]["KTXwriter"]) == ("rd", "SNAX")
    assert list(file["keyValue"]) == sorted(file["keyValue"])
    (descriptor,) = file["dataFormatDescriptor"]
    assert (descriptor["versionNumber"], descriptor["colorModel"], descriptor["flags"]) == (2, model, is_color)
    assert descriptor["transferFunction"] == (2 if is_color and not is_float else 1)
    assert descriptor["texelBlockDimension"] == [3 * name.startswith("bc")] * 2 + [0, 0]
    assert descriptor["bytesPlane"] == [BLOCK_BYTES[name]] + [0] * 7
    assert [(one["bitOffset"], one["bitLength"] + 1, one["channelType"]) for one in descriptor["samples"]] == samples

    # The parser does not check the layout: smallest level first, each aligned, and nothing left over.
    keys_offset, keys_size = struct.unpack_from("<2I", data, 56)
    end = keys_offset + keys_size
    for level in reversed(range(len(levels))):
        offset, size, plain_size = struct.unpack_from("<3Q", data, 80 + 24 * level)
        assert (offset, plain_size) == (end + -end % BLOCK_BYTES[name], size)
        end = offset + size
    assert end == len(data)

    described = project.json("inspect", project.out / "a.png.ktx2")
    assert (described["container"], described["format"], described["mips"]) == ("ktx2", name, 5)
    assert described["premultiplied"] == is_color


@pytest.mark.parametrize("name, side, vulkan", [("astc", 4, 158), ("astc-6x6", 6, 166), ("astc-12x12", 12, 184)])
def test_astcenc_decodes_astc(project, tmp_path, name, side, vulkan):
    image = gradient((130, 75), "RGBA")
    expected = mips(build_one(project, image, format="rgba8"))
    data = build_one(project, image, format=name, container="ktx2", quality="fast")
    (file,) = read_ktx2(project.out / "a.png.ktx2")
    assert (file["vkFormat"], len(file["levels"])) == (vulkan, 8)
    assert file["dataFormatDescriptor"][0]["texelBlockDimension"] == [side - 1, side - 1, 0, 0]
    for level in (1, 0):
        decoded = decode_astc(tmp_path, file["levels"][level], side, expected[level].size)
        assert psnr(decoded, expected[level]) > (24 if side == 12 else 30)
    _, pictures = build(project, {"b.ktx2": data}, container="png")
    assert psnr(decode(pictures["b.ktx2"]), decoded) > 48


def test_astc_does_not_depend_on_what_a_worker_built_before(project, tmp_path):
    project.graph("""<File filename="*.png" builder="texture">
        <Param name="format" value="astc-8x8"/><Param name="container" value="ktx2"/>
        <Param name="quality" value="best" filename="{a,z}.png"/>
    </File>""")
    picture = encode(noise((64, 64), "L").filter(ImageFilter.GaussianBlur(3)))
    project.write("m.png", picture)
    project.build()
    alone = project.outputs()["m.png.ktx2"]
    for name in ("a.png", "z.png"):
        project.write(name, picture)
    project.build("--state", tmp_path / "state", "--out", tmp_path / "out", "-j1")
    assert (tmp_path / "out/m.png.ktx2").read_bytes() == alone


def test_astc_in_pieces_is_what_astcenc_makes_of_the_whole(project, tmp_path):
    image = noise((96, 96)).filter(ImageFilter.GaussianBlur(1))
    (tmp_path / "a.png").write_bytes(encode(image))
    subprocess.run("astcenc -cs a.png a.astc 6x6 -medium -j 3 -silent".split(), cwd=tmp_path, check=True)
    blocks = (tmp_path / "a.astc").read_bytes()[16:]
    assert len(blocks) == 16 ** 3 and build_one(project, image, format="astc-6x6", container="ktx2").endswith(blocks)
