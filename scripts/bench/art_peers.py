"""The commands with which ninja converts art: nvcompress, ImageMagick, assimp and Blender."""

import shlex
import shutil
from pathlib import Path

from measure import Bench, Command
from PIL import ImageCms

MAGICK = next(filter(shutil.which, ("magick", "convert-im6")), "convert")
TOOLS = ("ninja", "assimp", "nvcompress", "blender", MAGICK)

# What SNAX does too: triangles, merged vertices, missing normals and tangents, four weights, vertex cache order.
ASSIMP_STEPS = "-tri -jiv -gsn -cts -lbw -icl"

# Subdivides as for a render, like SNAX. Blender 3.4's add-on needs numpy.bool, which later versions of NumPy lack.
BLENDER_SCRIPT = ("import bpy, numpy, sys; numpy.bool = bool; "
                  "[setattr(m, 'levels', m.render_levels) for o in bpy.data.objects for m in o.modifiers "
                  "if m.type == 'SUBSURF']; "
                  "bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_apply=True, export_tangents=True, "
                  "use_renderable=True, use_active_scene=True)")


def quote(path: str | Path) -> str:
    return shlex.quote(str(path))


def model_command(source: Path, output: str) -> str:
    if source.suffix.lower() == ".blend":
        return (f"blender -b --factory-startup -Y --python-exit-code 1 {quote(source)} "
                f"--python-expr {quote(BLENDER_SCRIPT)} -- \"$PWD\"/{quote(output)}")
    return f"assimp export {quote(source)} {quote(output)} -fglb2 {ASSIMP_STEPS}"


def copy_command(source: Path, output: str) -> str:
    return f"cp {quote(source)} {quote(output)}"


def preparations(bench: Bench) -> list[str]:
    """What ImageMagick may have to do before nvcompress can read a picture rightly, from the quickest: nothing."""
    profile = bench.scratch / "srgb.icc"
    profile.write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    return ["", "-auto-orient -colorspace sRGB", f"-auto-orient -profile {quote(profile)}"]


def texture_command(source: Path, output: str, preparation: str, pixel_format: str, *flags: str) -> str:
    compress = " ".join(["nvcompress -fast -nocuda", "-rgb" if pixel_format == "rgba8" else f"-{pixel_format}", *flags])
    if pixel_format == "bc4":  # which nvcompress makes from alpha
        preparation += " -alpha copy"
    if not preparation:
        return f"{compress} {quote(source)} {quote(output)}"
    plain = quote(f"{output}.tga")
    return (f"{MAGICK} {quote(f'{source}[0]')} {preparation} -depth 8 -type TrueColorAlpha -orient TopLeft "
            f"-compress none {plain} && {compress} {plain} {quote(output)}")


def ninja_build(bench: Bench, commands: dict[str, str]) -> tuple[Path, Command]:
    """A new folder, and the command that fills it, given each output's own. They start in the order given."""
    folder = bench.fresh("ninja")
    folder.mkdir()
    edges = "".join(f"build {output}: run\n  line = {line.replace('$', '$$')}\n" for output, line in commands.items())
    (folder / "build.ninja").write_text(f"rule run\n  command = $line\n{edges}", errors="surrogateescape")
    return folder, ["ninja", "-C", folder, f"-j{bench.jobs}"]
