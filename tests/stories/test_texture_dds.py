"""DDS files as sources: passed on checked, or converted when the parameters ask."""

import math
import random
import struct
import subprocess

import numpy
import pytest
from PIL import Image, ImageOps
from texture_outputs import (
    build, build_one, bumps, codes, decode, gradient, halves, mips, pixel_format, psnr, read_ktx2, split,
)

CUBE, VOLUME = 0xFE00, 0x200000


def dds(length, code=b"", masks=(), dx10=(), size=(8, 8), levels=0, depth=0, caps=0):
    """masks are the flags, the bits a pixel and four masks; dx10 is the DXGI format, dimension, flags and layers."""
    flags, *fields = masks or (4, 0, 0, 0, 0, 0)
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, size[1], size[0], 0, depth, levels)
    header += struct.pack("<2I4s7I12x", 32, flags, b"DX10" if dx10 else code, *fields, 0x1000, caps)
    return header + (struct.pack("<4I4x", *dx10) if dx10 else b"") + random.Random(length).randbytes(length)


PLAIN = {
    "dxt1.dds": dds(32, b"DXT1"),
    "dxt3.dds": dds(64, b"DXT3", size=(5, 7)),
    "dxt5.dds": dds(64 + 16, b"DXT5", levels=2),
    "ati1.dds": dds(32 + 3 * 8, b"ATI1", levels=4),
    "ati2.dds": dds(64, b"ATI2"),
    "bgra.dds": dds(256, masks=(0x41, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000)),
    "bgr.dds": dds(3 * 35, masks=(0x40, 24, 0xFF0000, 0xFF00, 0xFF, 0), size=(5, 7)),
    "grey.dds": dds(64, masks=(0x20000, 8, 0xFF, 0, 0, 0)),
    "grey and alpha.dds": dds(128, masks=(0x20001, 16, 0xFF, 0, 0, 0xFF00)),
    "rgba.dds": dds(256, dx10=(29, 3, 0, 1)),
}
OTHERS = {
    "565.dds": dds(128, masks=(0x40, 16, 0xF800, 0x7E0, 0x1F, 0)),
    "palette.dds": dds(1024 + 64, masks=(0x20, 8, 0, 0, 0, 0)),
    "float.dds": dds(16 * 64, struct.pack("<I", 116)),
    "bc6h.dds": dds(64, dx10=(95, 3, 0, 1)),
    "bc7.dds": dds(64, dx10=(99, 3, 0, 0)),
    "integers.dds": dds(128, dx10=(57, 3, 0, 1)),
    "cube.dds": dds(6 * (32 + 8), b"DXT1", levels=2, caps=CUBE),
    "half a cube.dds": dds(3 * 32, b"DXT1", caps=0x1E00),
    "cubes.dds": dds(2 * 6 * 64, dx10=(98, 3, 4, 2)),
    "array.dds": dds(3 * (64 + 16), dx10=(77, 3, 0, 3), levels=2),
    "volume.dds": dds(4 * 32 + 2 * 8 + 8 + 8, b"DXT1", levels=4, depth=4, caps=VOLUME),
    "deep.dds": dds(4 * 4 + 2 + 1, dx10=(61, 4, 0, 1), size=(2, 2), levels=3, depth=4),
}


def test_every_ordinary_dds_is_passed_on_unless_a_byte_is_missing(project):
    whole = {**PLAIN, **OTHERS}
    for name, content in whole.items():
        project.write(name, content)
        project.write(f"cut {name}", content[:-1])
    project.write("wall_n.dds", PLAIN["dxt5.dds"] + b"a tool's own notes")
    report = project.build(status=1)
    assert codes(report["failures"]) == {f"cut {name}": "truncated" for name in whole}
    assert report["warnings"] == []
    outputs = project.outputs()
    assert outputs.pop("wall_n.dds.dds").startswith(PLAIN["dxt5.dds"])
    assert outputs == {f"{name}.dds": content for name, content in whole.items()}
    described = project.json("inspect", project.out / "cubes.dds.dds")
    assert (described["format"], described["layers"], described["faces"]) == ("bc7", 2, 6)


def test_a_damaged_dds_is_refused(project):
    cases = {
        "header.dds": (b"DDS " + bytes(200), "damaged"),
        "flat.dds": (dds(32, b"DXT1", size=(8, 0)), "damaged"),
        "mips.dds": (dds(999, b"DXT1", levels=5), "damaged"),
        "no faces.dds": (dds(999, b"DXT1", caps=0x200), "damaged"),
        "huge.dds": (dds(32, b"DXT1", size=(1 << 31, 1 << 31)), "too-large"),
        "layers.dds": (dds(32, dx10=(71, 3, 0, 1 << 31)), "too-large"),
        "code.dds": (dds(32, b"WHAT"), "unsupported"),
    }
    report, _ = build(project, {name: content for name, (content, _) in cases.items()}, status=1)
    assert codes(report["failures"]) == {name: code for name, (_, code) in cases.items()}


def test_conversion_sees_what_pillow_sees(project):
    report, pictures = build(project, PLAIN, container="png")
    assert report["warnings"] == []
    for name, content in PLAIN.items():
        assert psnr(decode(pictures[name]), decode(content)) > 47, name


@pytest.mark.parametrize("dxgi", [95, 96], ids=["unsigned", "signed"])
def test_bc6h_is_what_oiiotool_sees(project, dxgi):
    source = project.write("sky.dds", dds(128 * 128, dx10=(dxgi, 3, 0, 1), size=(128, 128)))  # some 30 of each mode
    printed = subprocess.check_output(["oiiotool", "--info", "--dumpdata", source], text=True)
    seen = numpy.array([line.split()[-3:] for line in printed.splitlines() if "Pixel" in line], float)
    _, textures = build(project, {}, format="rgba16f", kind="data", mips=False)
    ours = halves(textures["sky.dds"])[0][..., :3].reshape(-1, 3)
    assert numpy.abs(ours - seen.clip(-65504, 65504)).max() < 1e-8


def test_a_normal_map_marked_as_colour_is_warned_of(project):
    report, _ = build(project, {"srgb.dds": OTHERS["bc7.dds"], "old.dds": PLAIN["dxt5.dds"]}, kind="normal")
    assert codes(report["warnings"]) == {"srgb.dds": "marked-as-color"}


def test_what_cannot_be_converted_says_why(project):
    report, textures = build(project, OTHERS, status=1, format="rgba8")
    assert set(textures) == {"565.dds", "float.dds", "bc6h.dds", "bc7.dds"}
    messages = {failure["source"]: failure["message"] for failure in report["failures"]}
    assert all("passed on but not converted" in message for message in messages.values())
    reasons = {"cube": "a cube map", "array": "an array", "volume": "a volume", "integers": "pixel format"}
    for name, reason in reasons.items():
        assert reason in messages[f"{name}.dds"]


@pytest.fixture
def built(project):
    """A BC3 texture with mips, and no source beside it."""
    texture = build_one(project, gradient((32, 16), "RGBA"), format="bc3")
    (project.root / "a.png").unlink()
    return texture


def test_levels_are_not_compressed_twice(project, built):
    def rebuilt(**params):
        return build(project, {"b.dds": built}, **params)[1]["b.dds"]

    _, levels = split(built)
    assert rebuilt(format="bc3", max_size=32) == built
    assert split(rebuilt(max_size=16))[1] == levels[1:]
    assert split(rebuilt(mips=False))[1] == levels[:1]
    rebuilt(container="ktx2")
    (file,) = read_ktx2(project.out / "b.dds.ktx2")
    assert (file["vkFormat"], file["levels"]) == (138, [level for _, level in levels])


def test_other_parameters_convert_it(project, built):
    def rebuilt(**params):
        return build(project, {"b.dds": built}, **params)[1]["b.dds"]

    picture = decode(built)
    assert pixel_format(rebuilt(format="bc7")) == "bc7" and psnr(decode(rebuilt(format="bc7")), picture) > 34
    assert [level.size for level in mips(rebuilt(max_size=24))][:2] == [(24, 12), (12, 6)]
    assert psnr(decode(rebuilt(flip_green=True)).getchannel("G").convert("RGBA"),
                ImageOps.invert(picture.getchannel("G"))) > 34
    assert decode(rebuilt(premultiply=True)).getpixel((31, 8))[0] < 60 < picture.getpixel((31, 8))[0]


def test_what_snax_wrote_unpacks_to_its_source(project):
    glass = Image.new("RGBA", (4, 4), (200, 100, 50, 128))
    files = {
        "normals.dds": build_one(project, bumps(), kind="normal"),
        "glass.dds": build_one(project, glass, premultiply=True),
        "light.dds": build_one(project, glass, premultiply=True, format="rgba16f"),
        "numbers.dds": build_one(project, glass, kind="data", format="rgba16f"),
    }
    assert halves(files["numbers.dds"])[0][0, 0] == pytest.approx([200 / 255, 100 / 255, 50 / 255, 128 / 255], rel=1e-3)
    _, pictures = build(project, files, container="png")
    assert psnr(decode(pictures["normals.dds"]), bumps()) > 44
    assert psnr(decode(pictures["glass.dds"]), glass) > 44
    assert psnr(decode(pictures["light.dds"]), glass) == psnr(decode(pictures["numbers.dds"]), glass) == math.inf
