"""Maya ASCII scenes for the stories, laid out as Maya saves them."""

from model_outputs import Model

SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
VIEWS = "".join(
    f'createNode transform -s -n "{name}";\n\tsetAttr ".v" no;\n\tsetAttr ".r" -type "double3" {turn} ;\n'
    f'createNode camera -s -n "{name}Shape" -p "{name}";\n\tsetAttr -k off ".v" no;\n'
    for name, turn in (("persp", "-28 45 0"), ("top", "-90 0 0"), ("front", "0 0 0"), ("side", "0 90 0"))
)


def scene(*parts, units="-l meter -a degree", version="2024", head="", views=VIEWS, codeset="1252"):
    """In metres unless told otherwise, so that what is built has the numbers that are written."""
    return (
        f"//Maya ASCII {version} scene\n//Name: level.ma\n//Codeset: {codeset}\n{head}"
        f'requires maya "{version}";\nrequires -nodeType "aiOptions" "mtoa" "5.3";\ncurrentUnit {units} -t film;\n'
        f'fileInfo "cutIdentifier" "202302170737-4500172811";\n{views}{"".join(parts)}'
        'relationship "link" ":lightLinker1" ":initialShadingGroup.message" ":defaultLightSet.message";\n'
        "// End of level.ma\n"
    )


def words(rows):
    return " ".join(str(number) for row in rows for number in row)


def settings(values):
    lines = []
    for name, value in values.items():
        if isinstance(value, str):
            value = f'-type "string" "{value}"'
        elif isinstance(value, tuple):
            value = f'-type "{"matrix" if len(value) == 16 else f"double{len(value)}"}" {words([value])} '
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        lines.append(f'\tsetAttr ".{name}" {value};\n')
    return "".join(lines)


def node(kind, name, parent=None, /, **values):
    under = f' -p "{parent}"' if parent else ""
    return f'createNode {kind} -n "{name}"{under};\n\trename -uid "7B536CB6-4F6F";\n{settings(values)}'


def connect(source, target):
    return f'connectAttr "{source}" "{target}"{" -na" if target.endswith(".dsm") else ""};\n'


def shape(name, parent, points=SQUARE, faces=((0, 1, 2, 3),), soft=False, holes=(), sets="", **values):
    """Each point's UV is its x and y. The holes are in the last face, and `sets` ends each face's entry."""
    edges, entries = [], []
    for key, loop in [("f", face) for face in faces] + [("h", hole) for hole in holes]:
        used = []
        for a, b in zip(loop, loop[1:] + loop[:1]):
            if (b, a) not in edges:
                edges.append((a, b))
            used.append(~edges.index((b, a)) if (b, a) in edges else len(edges) - 1)
        entries.append(f"\n\t\t{key} {len(loop)} {words([used])}\n\t\tmu 0 {len(loop)} {words([loop])} {sets}")
    last = len(points) - 1
    return node("mesh", name, parent, **values) + (
        f'\tsetAttr -s {len(points)} ".uvst[0].uvsp[0:{last}]" -type "float2" {words(p[:2] for p in points)};\n'
        f'\tsetAttr -s {len(points)} ".vt";\n\tsetAttr ".vt[0:1]" {words(points[:2])};\n'
        f'\tsetAttr ".vt[2:{last}]"  {words(points[2:])};\n'
        f'\tsetAttr -s {len(edges)} ".ed[0:{len(edges) - 1}]"  {words((a, b, int(soft)) for a, b in edges)};\n'
        f'\tsetAttr -s {len(faces)} -ch 4 ".fc[0:{len(faces) - 1}]" -type "polyFaces" {"".join(entries)};\n'
        '\tsetAttr ".cd" -type "dataPolyComponent" Index_Data Edge 0 ;\n'
    )


def square(name="tile", parent=None, **values):
    return node("transform", name, parent, **values) + shape(f"{name}Shape", name)


def shader(kind, name, *members, **values):
    """A shader with its shading group, which the members join."""
    return (node(kind, name, **values) + node("shadingEngine", f"{name}SG") + connect(f"{name}.oc", f"{name}SG.ss")
            + "".join(connect(member, f"{name}SG.dsm") for member in members))


def texture(name, path, file=None, **placement):
    links = [*((a, a) for a in "c tf rf mu mv s wu wv re of n vt1 vt2 vt3 vc1".split()),
             ("r", "ro"), ("o", "uv"), ("ofs", "fs")]
    return (node("file", name, ftn=path, **(file or {})) + node("place2dTexture", f"{name}Place", **placement)
            + "".join(connect(f"{name}Place.{a}", f"{name}.{b}") for a, b in links))


def reference(path, space, unloaded=False):
    flags = f'-rfn "{space}RN" -op "v=0;" -typ "mayaAscii"\n\t\t "{path}";\n'
    return f'file -rdi 1 -ns "{space}" {"-dr 1 " * unloaded}{flags}file -r -ns "{space}" -dr 1 {flags}'


def edits(space, *entries):
    return (node("reference", f"{space}RN") + f'\tsetAttr ".ed" -type "dataReferenceEdits" \n\t\t"{space}RN"\n'
            f'\t\t"{space}RN" 0\n\t\t"{space}RN" {len(entries)}\n{" ".join(entries)};\nlockNode -l 1 ;\n')


def built(project, *parts, warnings=(), **options):
    """Builds a scene with the default graph."""
    project.write("level.ma", scene(*parts, **options))
    assert [warning["code"] for warning in project.build()["warnings"]] == list(warnings)
    return Model(project.out / "level.ma")
