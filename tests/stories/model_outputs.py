"""Reads built models as docs/formats.md describes them, with none of SNAX's code."""

import json
import struct

SEMANTICS = {1: "position", 2: "normal", 3: "tangent", 4: "uv", 5: "color"}


class Mesh:
    def __init__(self, data):
        magic, version, size, section_count, *self.bounds = struct.unpack_from("<4s3I6f", data)
        assert (magic, version, size) == (b"SNXM", 1, len(data))
        sections = {}
        for tag, offset, count, item_size in struct.iter_unpack("<4s3I", data[48:48 + 16 * section_count]):
            assert offset % 16 == 0
            sections[tag] = [data[at:at + item_size] for at in range(offset, offset + count * item_size, item_size)]

        self.index_size = len(sections[b"INDX"][0])
        indices = [int.from_bytes(index, "little") for index in sections[b"INDX"]]
        self.triangles = list(zip(indices[0::3], indices[1::3], indices[2::3]))
        self.parts = [struct.unpack_from("<2I", part) for part in sections[b"PART"]]
        self.values = {}  # by names such as "uv0"
        for semantic, number, kind, width, offset in (struct.unpack("<4BI", item) for item in sections[b"ATTR"]):
            assert kind == 1
            rows = [struct.unpack_from(f"<{width}f", vertex, offset) for vertex in sections[b"VERT"]]
            self.values[f"{SEMANTICS[semantic]}{number}"] = rows
        self.positions = self.values["position0"]


def transform(matrix, point):
    return tuple(sum(matrix[4 * column + row] * (*point, 1)[column] for column in range(4)) for row in range(3))


class Model:
    """A built model: its scene, and the meshes and materials that the scene names."""

    def __init__(self, folder):
        (self.path,) = folder.glob("*.scene")
        self.scene = json.loads(self.path.read_bytes())
        self.nodes = self.scene["nodes"]
        self.meshes = [Mesh((folder / mesh["file"]).read_bytes()) for mesh in self.scene["meshes"]]
        self.materials = [json.loads((folder / material["file"]).read_bytes()) for material in self.scene["materials"]]

    def to_world(self, node, point):
        point = transform(node["matrix"], point)
        return self.to_world(self.nodes[node["parent"]], point) if "parent" in node else point

    def instances(self):
        return [(node, self.meshes[node["mesh"]]) for node in self.nodes if "mesh" in node]

    def triangle_count(self):
        return sum(len(mesh.triangles) for _, mesh in self.instances())

    def bounds(self):
        """The lowest corner, then the highest, as six numbers."""
        axes = list(zip(*(self.to_world(node, point) for node, mesh in self.instances() for point in mesh.positions)))
        return [*map(min, axes), *map(max, axes)] or [0] * 6

    def material_names(self, node):
        return [self.materials[index]["name"] for index in node["materials"]]
