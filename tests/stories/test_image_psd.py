"""Photoshop documents, judged by psd-tools and ImageMagick."""

import itertools
import struct

import numpy as np
from image_files import BITMAP, CMYK, DUOTONE, GREY, INDEXED, LAB, MULTICHANNEL, PREDICTED, RAW, RGB, RLE, ZIP, psd
from image_inputs import Built, distance, image_cms, magick, noise, profile, psd_tools, rgba, save, to_srgb
from PIL import Image, ImageCms

NAMES, PROFILE, CLEAR_INDEX, IDS, VERSION, DUOTONE_COLORS = 1006, 1039, 1047, 1053, 1057, 1066
SPARE = {NAMES: b"\7Alpha 1", IDS: struct.pack(">I", 3)}


def test_every_depth_and_compression(project):
    files, expected = {}, {}
    for dtype, mode, method, large in itertools.product(("u1", "u2", "f4"), (GREY, RGB), range(4), (False, True)):
        name, pixels = f"{dtype} {mode} {method} {large}.psd", noise(300, 3, mode, dtype)
        files[name] = psd(pixels, mode, method, large, layers=1)
        values = pixels / (1 if dtype == "f4" else np.iinfo(dtype).max)
        assert np.allclose(psd_tools(files[name]).numpy()[..., :mode], values, atol=1e-6), name
        expected[name] = (to_srgb(values) if dtype == "f4" else np.round(values * 255).astype("u1")).squeeze()
    for method in RAW, RLE, ZIP:
        files[f"bits {method}.psd"] = psd(noise(24, 5, 1) > 127, BITMAP, method)
        expected[f"bits {method}.psd"] = psd_tools(files[f"bits {method}.psd"]).topil()
    files["odd bits.psd"], expected["odd bits.psd"] = psd(noise(13, 5, 1) > 127, BITMAP), noise(13, 5, 1)[..., 0] < 128
    built = Built(project, files)
    assert built.warnings == {}
    built.check(expected)


def test_what_imagemagick_writes(project):
    clear = noise(9, 6, 4)
    sources = {"rgb": clear[..., :3].copy(), "grey": clear[..., 0].copy(), "clear": clear}
    files, expected = {}, {}
    for source, coder, depth, method in itertools.product(sources, ("psd", "psb"), ("8", "16"), ("none", "rle")):
        name = f"{source} {depth} {method}.{coder}"
        files[name] = magick(save(sources[source]), "png:-", "-depth", depth, "-compress", method, f"{coder}:-")
        expected[name] = sources[source]
    built = Built(project, files)
    assert built.warnings == {}
    built.check(expected)


def test_a_palette_and_its_transparent_index(project):
    indices, palette = noise(9, 4, 1), noise(512, 1, 3)[0, :256]
    clear = {CLEAR_INDEX: struct.pack(">H", indices[1, 1, 0])}
    files = {"a.psd": psd(indices, INDEXED, mode_data=palette.T.tobytes(), resources=clear)}
    expected = rgba(psd_tools(files["a.psd"]).topil()).copy()
    expected[indices[..., 0] == indices[1, 1, 0], 3] = 0
    Built(project, files).check({"a.psd": expected})


def over_white(pixels, dtype, paper=1):
    color, alpha = pixels[..., :-1] / 255, pixels[..., -1:] / 255
    matted = np.dstack([color * alpha + paper * (1 - alpha), alpha])
    return (matted if dtype == "f4" else np.round(matted * np.iinfo(dtype).max)).astype(dtype)


def test_transparency_loses_its_white_matte(project):
    pixels = noise(16, 8, 4)
    pixels[..., 3] |= 128  # below half, 8 bits keep too little of the colour to compare
    light = np.dstack([to_srgb(pixels[..., :3] / 255), pixels[..., 3]])
    named = {NAMES: b"\6Calque"}  # so that only the sign under test says what the channel is
    files = {
        "negative.psd": psd(over_white(pixels, "u1"), layers=-2, resources=named),
        "negative 16.psd": psd(over_white(pixels, "u2"), layers=-1, resources=named),
        "negative 16.psb": psd(over_white(pixels, "u2"), layers=-1, resources=named, large=True),
        "Mtrn.psd": psd(over_white(pixels, "u1"), layers=1, resources=named, tags=[b"Mtrn"]),
        "Mt16.psb": psd(over_white(pixels, "u2"), layers=1, resources=named, tags=[b"Mt16"], large=True),
        "identifier.psd": psd(over_white(pixels, "u1"), resources={**named, IDS: bytes(4)}),
        "name.psd": psd(over_white(pixels, "u1"), resources={NAMES: b"\x0cTransparency"}),
        "nameless.psd": psd(over_white(pixels, "u1")),
        "no matte.psd": psd(pixels, layers=-1),
        "no matte 16.psd": psd(pixels.astype("u2") * 257, method=PREDICTED, layers=-1),
    }
    assert distance(pixels, psd_tools(files["negative.psd"]).topil()) <= 2
    expected = {**dict.fromkeys(files, pixels), "grey.psd": pixels[..., [0, 0, 0, 3]], "32.psd": light, "32.psb": light}
    files["grey.psd"] = psd(over_white(pixels[..., [0, 3]], "u1"), GREY, layers=-1, resources=named)
    files["32.psd"] = psd(over_white(pixels, "f4"), layers=-1, resources=named)
    files["32.psb"] = psd(over_white(pixels, "f4"), layers=1, resources=named, tags=[b"Mt32"], large=True)
    built = Built(project, files)
    assert built.warnings == {}
    built.check(expected, within=1)


def test_a_spare_channel_is_not_transparency(project):
    pixels = noise(8, 4, 5)
    both = {NAMES: b"\x0cTransparency\6Sheen\n", IDS: struct.pack(">2I", 0, 3)}
    files = {
        "spare.psd": psd(pixels[..., :4], layers=1, resources=SPARE),
        "gimp.psd": psd(pixels[..., :4], layers=1, resources={NAMES: SPARE[NAMES]}),
        "both.psd": psd(pixels, method=ZIP, layers=-1, resources=both),
    }
    built = Built(project, files)
    assert built.warnings == dict.fromkeys(files, "channel-ignored")
    assert '"Alpha 1"' in built.messages["spare.psd"] and '"Sheen?"' in built.messages["both.psd"]
    opaque = psd_tools(files["spare.psd"]).topil()
    built.check({"spare.psd": opaque, "gimp.psd": opaque, "both.psd": pixels[..., :4]})


def test_inks_and_lab_become_srgb_whatever_the_kind(project):
    pixels, press = noise(40, 8, 4), {PROFILE: profile("default_cmyk")}
    alpha = pixels[..., :1] | 128
    files = {
        "cmyk.psd": psd(pixels, CMYK, resources=press),
        "cmyk 16.psd": psd(pixels.astype("u2") * 257, CMYK, resources=press),
        "cmyk clear.psd": psd(over_white(np.dstack([pixels, alpha]), "u2"), CMYK, layers=-1, resources=press),
        "lab.psd": psd(pixels[..., :3], LAB),
        "lab 16.psd": psd(pixels[..., :3].astype("u2") * np.array([257, 256, 256], "u2"), LAB),
        "lab clear.psd": psd(np.array([[[255 - 102, 128 + 30, 128 - 30, 153]]], "u1"), LAB, layers=-1),
    }
    inks = rgba(image_cms(psd_tools(files["cmyk.psd"]).topil(apply_icc=False), press[PROFILE], exact=False))
    lab = image_cms(psd_tools(files["lab.psd"]).topil(), ImageCms.createProfile("LAB"))
    solid = psd_tools(psd(np.array([[[85, 128 + 50, 128 - 50]]], "u1"), LAB)).topil()
    built = Built(project, files, kind="data")
    assert built.warnings == {}
    built.check({"cmyk.psd": inks, "cmyk 16.psd": inks, "cmyk clear.psd": np.dstack([inks[..., :3], alpha])}, within=1)
    built.check({"lab.psd": lab, "lab 16.psd": lab}, within=1)
    unmatted = image_cms(solid, ImageCms.createProfile("LAB"))
    unmatted.putalpha(153)
    built.check({"lab clear.psd": unmatted}, within=1)


def test_duotone_and_multichannel_are_estimates(project):
    pixels = noise(8, 4, 4)
    table = np.array([[grey, 128 + grey // 8, 120] for grey in range(256)], "u1")
    inks = {DUOTONE_COLORS: struct.pack(">HH20xH", 1, 2, 256) + table.tobytes() + bytes(2)}
    files = {
        "duotone.psd": psd(pixels[..., :1], DUOTONE, resources=inks),
        "old duotone.psd": psd(pixels[..., :1], DUOTONE),
        "two.psd": psd(pixels[..., :2], MULTICHANNEL),
        "four.psd": psd(pixels, MULTICHANNEL),
    }
    built = Built(project, files)
    assert built.warnings == dict.fromkeys(files, "color-mode")
    printed = Image.merge("LAB", [Image.fromarray(table[pixels[..., 0], c]) for c in range(3)])
    built.check({"duotone.psd": image_cms(printed, ImageCms.createProfile("LAB"))}, within=1)
    built.check({"old duotone.psd": pixels[..., 0], "two.psd": pixels[..., 0], "four.psd": pixels[..., :3]})


def test_a_document_without_a_composite_says_how_to_get_one(project):
    def saved(real, dtype="u1", layers=1):
        return psd(noise(4, 4, 3, dtype), layers=layers, resources={VERSION: struct.pack(">I?8xI", 1, real, 1)})

    files = {"a.psd": saved(False), "deep.psd": saved(False, "u2")}
    built = Built(project, {**files, "real.psd": saved(True), "flat.psd": saved(False, layers=0)}, status=1)
    assert not psd_tools(files["a.psd"]).has_preview() and psd_tools(saved(True)).has_preview()
    assert built.failures == dict.fromkeys(files, "no-composite")
    assert "turn on Maximize Compatibility" in built.messages["a.psd"]


def test_real_documents(project, art):
    files = {f"{index} {path.name}": path.read_bytes() for index, path in enumerate(sorted(art.rglob("*.ps[db]")))}
    documents = {name: psd_tools(data) for name, data in files.items()}
    refused = {name for name, document in documents.items() if not document.has_preview()}
    built = Built(project, files, kind="data", status=1 if refused else 0)
    assert built.failures == dict.fromkeys(refused, "no-composite")
    assert built.pixels
    for name, pixels in built.pixels.items():
        document = documents[name]
        reference = document.topil(apply_icc=False)
        if document.color_mode == CMYK:
            reference = image_cms(reference, document.image_resources.get_data(PROFILE), exact=False)
        elif document.color_mode == LAB:
            reference = image_cms(reference, ImageCms.createProfile("LAB"))
        elif reference.mode == "LA":  # psd-tools leaves the matte on, so put ours back
            pixels = over_white(pixels, "u1")
        if document.color_mode != DUOTONE:
            assert distance(pixels, reference) <= 1, name
