"""The texture builder. Pillow and oiiotool, which share no code with it, judge what it writes."""

import hashlib
import io
import math
import random
import shutil
import struct
import subprocess
import zlib

import pytest
from PIL import Image, ImageChops, ImageCms, ImageStat, PngImagePlugin

# A hash of what each version of the builder makes of the same sources. Add a line; never change one.
GOLDEN = {
    1: "917947967bb018774afdafe1ff4f130ef014cefbd218f8110d5da03392ecc2bd",
}


def noise(size, mode="RGBA"):
    return Image.frombytes(mode, size, random.Random(1).randbytes(size[0] * size[1] * len(mode)))


def gradient(size, mode="RGB"):
    """Smooth, so it compresses well, and unlike any flip or channel swap of itself."""
    down = Image.linear_gradient("L")
    across = down.transpose(Image.Transpose.TRANSPOSE)
    bands = (across, down, Image.new("L", down.size, 60), ImageChops.invert(across))
    return Image.merge("RGBA", [band.resize(size) for band in bands]).convert(mode)


def checker(first, second, side=8):
    image = Image.new("RGBA", (side, side))
    image.putdata([(first, second)[(x + y) % 2] for y in range(side) for x in range(side)])
    return image


def encode(image, file_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def raw_png(size, depth, color_type, rows, interlaced=False, **chunks):
    """For the kinds of PNG that Pillow does not write."""
    header = struct.pack(">IIBBBBB", *size, depth, color_type, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    file = b"\x89PNG\r\n\x1a\n"
    for name, data in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        body = name.encode() + data
        file += struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
    return file


def decode(data):
    return Image.open(io.BytesIO(data)).convert("RGBA")


def pixel_format(dds):
    return {b"DXT1": "bc1", b"DXT5": "bc3", bytes(4): "rgba8"}[dds[84:88]]


def mips(dds):
    """Every level, each decoded by Pillow as a file of its own."""
    height, width, _, _, count = struct.unpack_from("<5I", dds, 12)
    side, block_bytes = {"bc1": (4, 8), "bc3": (4, 16), "rgba8": (1, 4)}[pixel_format(dds)]
    levels, start = [], 128
    for _ in range(count):
        end = start + math.ceil(width / side) * math.ceil(height / side) * block_bytes
        levels.append(decode(dds[:12] + struct.pack("<2I", height, width) + dds[20:128] + dds[start:end]))
        start, width, height = end, max(width // 2, 1), max(height // 2, 1)
    assert start == len(dds)
    return levels


def psnr(image, reference):
    """In decibels, of the worst channel."""
    assert image.size == reference.size
    error = max(ImageStat.Stat(ImageChops.difference(image, reference.convert("RGBA"))).rms)
    return 20 * math.log10(255 / error) if error else math.inf


def build(project, files, status=0, **params):
    """Builds the files with one texture node. Returns the report, and the textures by their source's name."""
    settings = "".join(f'<Param name="{name.replace("_", "-")}" value="{value}"/>' for name, value in params.items())
    project.graph(f'<File filename="*.{{png,jpg,jpeg,tga}}" builder="texture">{settings}</File>')
    for name, content in files.items():
        project.write(name, encode(content) if isinstance(content, Image.Image) else content)
    report = project.build(status=status)
    return report, {name.removesuffix(".dds"): data for name, data in project.outputs().items()}


def build_one(project, image, **params):
    report, textures = build(project, {"a.png": image}, **params)
    assert report["warnings"] == []
    return textures["a.png"]


def codes(problems):
    return {problem["source"]: problem["code"] for problem in problems}


def test_every_ordinary_file_decodes_exactly_and_quietly(project):
    rgba = noise((13, 6))
    rgb = rgba.convert("RGB")
    files = {f"{mode}.png": encode(rgba.convert(mode)) for mode in ("1", "L", "LA", "RGB", "RGBA")}
    files["palette.png"] = encode(rgb.quantize(16), bits=4, transparency=bytes(range(0, 256, 16)))
    files["keyed.png"] = encode(rgb, transparency=rgb.getpixel((1, 1)))
    files["grey.jpg"] = encode(rgb.convert("L"), "JPEG")
    files["progressive.jpg"] = encode(rgb, "JPEG", progressive=True)
    files["trailer.jpg"] = encode(rgb, "JPEG") + b"\xff\xe1 a phone's own notes"
    files["really a jpeg.png"] = encode(rgb, "JPEG")
    files["really a png.tga"] = encode(rgba)
    files["really a tga.jpg"] = encode(rgba, "TGA")
    for subsampling in range(3):
        files[f"{subsampling}.jpg"] = encode(rgb, "JPEG", subsampling=subsampling)
    for image in (rgba, rgb, rgb.quantize(200), rgba.convert("L"), rgba.convert("LA")):
        for rle in (False, True):
            for origin in (-1, 1):
                files[f"{image.mode} {rle} {origin}.tga"] = encode(image, "TGA", rle=rle, orientation=origin)

    report, textures = build(project, files, format="rgba8")
    assert report["warnings"] == []
    for name, source in files.items():
        assert psnr(decode(textures[name]), decode(source)) == math.inf, name


def test_deep_and_interlaced_png(project):
    files = {
        "grey.png": raw_png((2, 1), 16, 0, [[0x12, 0x12, 0xFE, 0xFE]], tRNS=b"\xfe\xfe"),
        "rgba.png": raw_png((1, 1), 16, 6, [[1, 1, 2, 2, 3, 3, 4, 4]]),
        "adam7.png": raw_png((2, 2), 8, 0, [[1], [2], [3, 4]], interlaced=True),
    }
    _, textures = build(project, files)
    assert list(decode(textures["grey.png"]).getdata()) == [(0x12, 0x12, 0x12, 255), (0xFE, 0xFE, 0xFE, 0)]
    assert list(decode(textures["rgba.png"]).getdata()) == [(1, 2, 3, 4)]
    assert list(decode(textures["adam7.png"]).getdata(0)) == [1, 2, 3, 4]


def test_auto_format(project):
    files = {
        "opaque.png": gradient((128, 64)),
        "unused alpha.png": gradient((128, 64)).convert("RGBA"),
        "alpha.png": gradient((128, 64), "RGBA"),
        "odd.png": gradient((128, 66)),
    }
    report, textures = build(project, files)
    assert report["warnings"] == []
    assert [pixel_format(textures[name]) for name in files] == ["bc1", "bc1", "bc3", "rgba8"]
    for name, source in files.items():
        assert psnr(decode(textures[name]), source) > 35, name
    assert [level.width for level in mips(textures["alpha.png"])] == [128, 64, 32, 16, 8, 4, 2, 1]


@pytest.mark.parametrize("name", ["bc1", "bc3", "rgba8"])
def test_odd_sizes(project, name):
    flat = (255, 130, 0)
    files = {"1.png": Image.new("RGB", (1, 1), flat), "5.png": Image.new("RGB", (5, 7), flat)}
    files["1021.png"] = gradient((1021, 453))
    _, textures = build(project, files, format=name)
    assert [level.size for level in mips(textures["5.png"])] == [(5, 7), (2, 3), (1, 1)]
    for source, image in files.items():
        assert pixel_format(textures[source]) == name
        assert mips(textures[source])[-1].size == (1, 1)
        for level in mips(textures[source])[:3]:
            assert psnr(level, image.resize(level.size, Image.Resampling.BOX)) > 38, (source, level.size)


@pytest.mark.skipif(not shutil.which("oiiotool"), reason="oiiotool is not installed")
@pytest.mark.parametrize("name, mode", [("bc1", "RGB"), ("bc3", "RGBA"), ("rgba8", "RGBA")])
def test_oiiotool_sees_what_pillow_sees(project, tmp_path, name, mode):
    levels = mips(build_one(project, gradient((38, 20), mode), format=name))
    for index in (0, 2):
        raw = tmp_path / f"{index}.tif"
        command = ["oiiotool", project.out / "a.png.dds", "--selectmip", str(index)]
        # Marked as straight alpha, so that neither program rescales the colours.
        subprocess.run([*command, "--attrib:type=int", "oiio:UnassociatedAlpha", "1", "-o", raw], check=True)
        assert psnr(levels[index], Image.open(raw)) > 45


@pytest.mark.parametrize(
    "kind, average, color_space, name",
    [
        ("color", (188, 128, 188, 255), "srgb", "bc1"),
        ("ui", (188, 128, 188, 255), "srgb", "rgba8"),
        ("data", (128, 128, 128, 255), "linear", "bc1"),
        ("normal", (128, 128, 255, 255), "linear", "bc1"),
    ],
)
def test_kind_decides_filtering_and_marking(project, kind, average, color_space, name):
    dds = build_one(project, checker((0, 128, 0, 255), (255, 128, 255, 255)), kind=kind)
    for level in mips(dds)[1:]:
        assert level.getpixel((0, 0)) == pytest.approx(average, abs=1)

    described = project.json("inspect", project.out / "a.png.dds")
    assert (described["width"], described["height"], described["mips"]) == (8, 8, 4)
    assert (described["format"], described["color_space"]) == (name, color_space)
    assert described["normal_map"] == (kind == "normal")
    assert described["levels"][-1]["offset"] + described["levels"][-1]["bytes"] == described["bytes"] == len(dds)


def test_transparent_white_leaves_no_fringe(project):
    for level in mips(build_one(project, checker((255, 0, 0, 255), (255, 255, 255, 0))))[1:]:
        assert set(level.getdata()) == {(255, 0, 0, 128)}


def test_max_size_and_mips(project):
    files = {"large.png": gradient((600, 404)), "odd.png": gradient((301, 602)), "small.png": gradient((16, 8))}
    _, textures = build(project, files, max_size=128, mips="false")
    levels = {name: mips(dds) for name, dds in textures.items()}
    assert [[level.size for level in levels[name]] for name in files] == [[(128, 88)], [(64, 128)], [(16, 8)]]
    assert {pixel_format(dds) for dds in textures.values()} == {"bc1"}
    assert psnr(levels["large.png"][0], gradient((128, 88))) > 35


def test_a_grouped_node_builds_each_input(project):
    project.graph('<File filename="*.png" builder="texture" group="folder"/>')
    project.write("ui/a.png", encode(gradient((4, 4))))
    project.write("ui/b.png", encode(gradient((8, 8))))
    assert project.build()["jobs"]["ran"] == 1
    assert {name: decode(dds).width for name, dds in project.outputs().items()} == {
        "ui/a.png.dds": 4,
        "ui/b.png.dds": 8,
    }


def test_each_bad_file_gets_one_line(project):
    image = noise((64, 64), "RGB")
    png, jpeg, tga = (encode(image, name) for name in ("PNG", "JPEG", "TGA"))
    frame = jpeg.index(b"\xff\xc0")
    cases = {
        "empty.png": (b"", "empty", "empty"),
        "cut.png": (png[:5000], "truncated", "PNG"),
        "cut.jpg": (jpeg[:2000], "truncated", "JPEG"),
        "cut.tga": (tga[:5000], "truncated", "TGA"),
        "hole.png": (png[:500] + bytes(50) + png[550:], "damaged", "PNG"),
        "hole.jpg": (jpeg[:1000] + jpeg[2000:], "damaged", "JPEG"),
        "as text.png": (png.replace(b"\r\n", b"\n"), "damaged", "line endings"),
        "huge.png": (raw_png((100000, 90000), 8, 6, []), "too-large", "100000x90000"),
        "huge.jpg": (jpeg[:frame + 5] + b"\xff\x00" + jpeg[frame + 7:], "too-large", "16384"),
        "deep.jpg": (jpeg[:frame + 4] + b"\x0c" + jpeg[frame + 5:], "unsupported", "12 bits"),
        "gif.png": (encode(image, "GIF"), "unsupported", "GIF"),
        "bmp.tga": (encode(image, "BMP"), "unsupported", "BMP"),
        "tiff.jpg": (encode(image, "TIFF"), "unsupported", "TIFF"),
        "psd.png": (b"8BPS\0\1" + bytes(40), "unsupported", "Photoshop"),
        "words.png": (b"to be painted", "unsupported", "not a PNG, JPEG or TGA"),
    }
    report, textures = build(project, {"good.png": png, **{name: case[0] for name, case in cases.items()}}, status=1)
    assert list(textures) == ["good.png"]
    assert codes(report["failures"]) == {name: case[1] for name, case in cases.items()}
    for failure in report["failures"]:
        message = failure["message"]
        assert cases[failure["source"]][2] in message and "; " in message and "\n" not in message


def test_bc1_warns_that_it_drops_alpha(project):
    files = {"alpha.png": checker((0, 0, 0, 255), (255, 255, 255, 0)), "opaque.png": gradient((8, 8))}
    report, textures = build(project, files, format="bc1")
    assert codes(report["warnings"]) == {"alpha.png": "alpha-dropped"}
    assert mips(textures["alpha.png"])[1].getpixel((0, 0)) == pytest.approx((188, 188, 188, 255), abs=1)


def test_colours_that_are_not_srgb_are_a_warning(project):
    image = gradient((8, 8))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"temp").replace(b"gXYZ", b"rXYZ").replace(b"temp", b"gXYZ")

    def tagged(name, *numbers):
        info = PngImagePlugin.PngInfo()
        info.add(name, struct.pack(f">{len(numbers)}I", *numbers))
        return encode(image, pnginfo=info)

    quiet = {
        "srgb.png": encode(image, icc_profile=srgb),
        "srgb.jpg": encode(image, "JPEG", icc_profile=srgb),
        "gamma 2.2.png": tagged(b"gAMA", 45455),
        "srgb primaries.png": tagged(b"cHRM", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000),
    }
    loud = {
        "other.png": encode(image, icc_profile=swapped),
        "other.jpg": encode(image, "JPEG", icc_profile=swapped),
        "linear.png": tagged(b"gAMA", 100000),
        "wide.png": tagged(b"cHRM", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000),
        "cmyk.jpg": encode(noise((8, 8), "CMYK"), "JPEG"),
    }
    report, textures = build(project, {**quiet, **loud}, format="rgba8")
    assert codes(report["warnings"]) == dict.fromkeys(loud, "color-profile")
    inks = Image.open(io.BytesIO(loud["cmyk.jpg"]))
    assert psnr(decode(textures["cmyk.jpg"]), inks.convert("RGB")) > 45

    report, _ = build(project, {}, kind="data")
    assert codes(report["warnings"]) == {"cmyk.jpg": "color-profile"}


def test_doubtful_files_build_with_a_warning(project):
    image = gradient((8, 8))
    sideways = Image.Exif()
    sideways[0x0112] = 6
    jpeg = encode(image, "JPEG")
    invisible = image.copy()
    invisible.putalpha(0)
    files = {
        "phone.jpg": encode(image, "JPEG", exif=sideways),
        "phone.png": encode(image, exif=sideways),
        "padded.jpg": jpeg.replace(b"\xff\xc0", b"junk\xff\xc0"),
        "invisible.tga": encode(invisible, "TGA"),
    }
    report, textures = build(project, files, format="rgba8")
    assert [codes(report["warnings"])[name] for name in files] == ["orientation"] * 2 + ["damaged", "alpha-ignored"]
    assert psnr(decode(textures["padded.jpg"]), decode(jpeg)) == math.inf
    assert psnr(decode(textures["invisible.tga"]), image) == math.inf


def patterned_jpeg(side):
    """A colour JPEG whose bytes owe nothing to an encoder: with every Huffman code the same length, each block is
    just a DC and one AC coefficient of arbitrary bits."""

    def segment(marker, data):
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + bytes(data)

    def table(identity, symbols):
        return segment(0xC4, [identity, 0, len(symbols)] + [0] * 14 + symbols)

    chance = random.Random(1)
    blocks = (side // 16) ** 2 * 6
    bits = "".join(f"00{chance.getrandbits(3):03b}01{chance.getrandbits(4):04b}00" for _ in range(blocks))
    bits += "1" * (-len(bits) % 8)
    return b"".join([
        b"\xff\xd8",
        segment(0xDB, [0] + [16] * 64),
        segment(0xC0, [8, 0, side, 0, side, 3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0]),
        table(0x00, [3]),
        table(0x10, [0, 0x34]),
        segment(0xDA, [3, 1, 0, 2, 0, 3, 0, 0, 63, 0]),
        int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0"),
        b"\xff\xd9",
    ])


def test_output_changes_only_with_the_version(project):
    files = {"alpha.png": noise((32, 16)), "odd.png": noise((21, 13)), "photo.jpg": patterned_jpeg(32)}
    files["opaque.tga"] = encode(noise((24, 40), "RGB"), "TGA")
    digest = hashlib.sha256()
    kinds = [{"kind": kind} for kind in ("color", "normal", "data", "ui")]
    for params in (*kinds, {"format": "bc1"}, {"format": "bc3"}, {"max_size": 18}, {"mips": "false"}):
        _, textures = build(project, files, **params)
        for name in files:
            digest.update(textures[name])
    version = {builder["name"]: builder["version"] for builder in project.json("builders")["builders"]}["texture"]
    assert digest.hexdigest() == GOLDEN.get(version), "raise the version in texture.c, then add its hash to GOLDEN"


def test_real_art(project, art):
    paths = [path for path in art.rglob("*") if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".tga")]
    files = {str(path.relative_to(art)): path.read_bytes() for path in paths}
    pointers = {name for name, data in files.items() if data.startswith(b"version https://git-lfs")}
    assert len(files) > len(pointers)

    report, textures = build(project, files, status=1 if pointers else 0)
    assert set(codes(report["failures"])) == pointers
    assert set(textures) == set(files) - pointers
    assert set(codes(report["warnings"])) == {name for name in textures if Image.open(art / name).mode == "CMYK"}
    for name, dds in textures.items():
        levels = mips(dds)
        assert levels[-1].size == (1, 1)
        assert psnr(levels[0], decode(files[name])) > 24, name
