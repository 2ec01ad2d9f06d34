"""glTF files in every form that the specification allows, read as rocks of a known volume."""

import base64
import copy
import json
import math
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

CORNERS = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
INDICES = [q[i] for q in QUADS for i in (0, 1, 2, 0, 2, 3)]
TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}


class File:
    """A scene of one node, whose mesh is to be a unit cube."""

    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
                     "nodes": [{"mesh": 0}], "meshes": [{"primitives": []}],
                     "accessors": [], "bufferViews": []}

    def view(self, code, rows, gap=0):
        rows = [struct.pack(f"<{len(r)}{code}", *r) + b"\xff" * gap for r in rows]
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(b"".join(rows)),
             **({"byteStride": len(rows[0])} if gap else {})})
        self.data += b"".join(rows)
        self.data += bytes(-len(self.data) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, code, rows, gap=0, **keys):
        rows = [r if isinstance(r, tuple) else (r,) for r in rows]
        self.json["accessors"].append(
            {"bufferView": self.view(code, rows, gap), "componentType": TYPES[code],
             "count": len(rows), "type": ["SCALAR", "VEC2", "VEC3", "VEC4"][len(rows[0]) - 1],
             **keys})
        return len(self.json["accessors"]) - 1

    def primitive(self, positions, **keys):
        self.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": positions}, **keys})
        return self

    def cube(self, code="H"):
        return self.primitive(self.accessor("f", CORNERS), indices=self.accessor(code, INDICES))

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps({**self.json, "buffers": [{"byteLength": len(self.data), "uri": uri}]})

    def glb(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = b"".join(struct.pack("<I", len(c)) + kind + c for kind, c in
                          [(b"JSON", text), (b"BIN\0", self.data), (b"more", b"1234")])
        return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


class Gltf(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "art").mkdir()

    def varve(self, *words):
        return subprocess.run([os.environ["VARVE"], *words], cwd=self.folder, text=True,
                              capture_output=True, check=False)

    def run_rock(self, content, volume=1.0, *words, centre=None, **keys):
        name = "art/a.glb" if isinstance(content, bytes) else "art/a.gltf"
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        scenario = {
            "frames": 1,
            "rocks": {"formations": [{"id": "r", "mesh": name, "shards": 1, "pieces": [0, 0], **keys}]},
            "expect": [{"metric": "r.volume", "equals": volume, "tolerance": 1e-5}]}
        if centre:
            scenario["script"] = [{"frame": 1, "do": "rocks.hit", "origin": centre, "range": 0.01,
                                   "direction": [1, 0, 0], "damage": 1}]
            scenario["expect"].append({"event": "rocks.cracked", "equals": 1})
        (self.folder / "s.json").write_text(json.dumps(scenario))
        return self.varve("run", "s.json", "--threads", "1", *words)

    def reads(self, *args, **keys):
        done = self.run_rock(*args, **keys)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("warning", done.stderr)

    def refuses(self, content, words, **keys):
        done = self.run_rock(content, **keys)
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        self.assertIn(words, done.stderr)

    def test_every_index_width_and_none(self):
        for code in "BHI":
            self.reads(File().cube(code).text())
        f = File()
        self.reads(f.primitive(f.accessor("f", [CORNERS[i] for i in INDICES])).glb())

    def test_strips_and_fans_beside_lines(self):
        for mode, order in (5, (0, 1, 3, 2)), (6, (0, 1, 2, 3)):
            f = File()
            points = f.accessor("f", CORNERS)
            for quad in QUADS:
                f.primitive(points, mode=mode, indices=f.accessor("B", [quad[i] for i in order]))
            self.reads(f.primitive(points, mode=1).glb())

    def test_interleaved_and_quantised(self):
        for code, top, normalized, volume in [("b", 127, True, 1), ("B", 255, True, 1),
                                              ("h", -32768, True, 1), ("H", 65535, True, 1),
                                              ("h", 3, False, 27)]:
            f = File()
            f.json["extensionsRequired"] = ["KHR_mesh_quantization"]
            rows = [tuple(c * top if top > 0 else (1 - c) * top for c in p) for p in CORNERS]
            points = f.accessor(code, rows, 5 if code in "bB" else 2, normalized=normalized)
            self.reads(f.primitive(points, indices=f.accessor("B", INDICES)).glb(), volume)

    def test_sparse_with_a_base_and_without(self):
        for base in True, False:
            f = File().cube()
            moved = range(4, 8) if base else range(1, 8)
            f.json["accessors"][0]["sparse"] = {
                "count": len(moved),
                "indices": {"bufferView": f.view("H", [(i,) for i in moved]), "componentType": 5123},
                "values": {"bufferView": f.view("f", [(*CORNERS[i][:2], 3 * CORNERS[i][2])
                                                      for i in moved])}}
            if not base:
                del f.json["accessors"][0]["bufferView"]
            self.reads(f.text(), 3)

    def test_matrices_compose_with_turns_and_mirrors(self):
        f = File().cube()
        half = math.sqrt(0.5)
        f.json["nodes"] = [
            {"matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1], "children": [1]},
            {"name": "turned", "mesh": 0, "rotation": [0, 0, half, half], "scale": [3, 1, 1],
             "translation": [0, 20, 0]}]
        # The centre goes to (1.5, 0.5), (-0.5, 1.5), (-0.5, 21.5) and (11, 21.5).
        self.reads(f.text(), 6, centre=[11, 21.5, 0.5])
        self.reads(f.text(), 6, centre=[11, 21.5, 0.5], node="turned")

    def test_instances_and_morph_weights(self):
        f = File().cube()
        shifts = f.accessor("f", [(0, 0, 0), (5, 0, 0), (9, 0, 0)])
        f.json["nodes"][0]["extensions"] = {
            "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": shifts}}}
        self.reads(f.glb(), 3)
        f.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}]
        f.json["meshes"][0]["weights"] = [1]
        self.reads(f.glb(), 24)

    def test_node_picks_a_part_even_outside_the_scene(self):
        f = File().cube()
        f.json["nodes"] = [{"name": "pair", "children": [1, 2]}, {"name": "small", "mesh": 0},
                           {"name": "large", "mesh": 0, "scale": [2, 2, 2], "translation": [4, 0, 0]},
                           {"name": "spare", "mesh": 0, "scale": [3, 3, 3]}]
        for node, volume in ("pair", 9), ("small", 1), ("large", 8), ("spare", 27):
            self.reads(f.glb(), volume, node=node)
        self.refuses(f.glb(), 'did you mean "large"', node="larje")

    def test_a_buffer_beside_the_file_goes_into_the_trace(self):
        f = File().cube()
        f.json["images"] = [{"uri": "missing.png"}]
        f.json["nodes"][0]["name"] = "cube"
        (self.folder / "art/my é.bin").write_bytes(f.data)
        self.reads(f.text("my%20%C3%A9.bin"), 1, "--trace", "t.h5", node="cube")
        for path in (self.folder / "art").iterdir():
            path.unlink()
        self.assertEqual(self.varve("replay", "t.h5").returncode, 0)

    def test_only_relative_paths_are_read(self):
        f = File().cube()
        (self.folder / "b.bin").write_bytes(f.data)
        for uri in (self.folder / "b.bin").as_uri(), str(self.folder / "b.bin"), "%2Fb.bin":
            self.refuses(f.text(uri), "neither data nor a relative path")
        self.refuses(f.text("gone.bin"), "gone.bin")

    def test_a_bad_file_is_refused_with_its_cause(self):
        good = File().cube()
        for path, value, words in [
                (["extensionsRequired"], ["KHR_draco_mesh_compression"], "KHR_draco_mesh_compression"),
                (["asset", "version"], "1.0", "expected glTF 2.0"),
                (["nodes", 0, "children"], [0], "must form trees"),
                (["nodes", 0, "mesh"], 1, "nodes[0].mesh"),
                (["nodes", 0, "scale"], [1, 1], "expected 3 numbers"),
                (["accessors", 0, "count"], 9, "past the end"),
                (["accessors", 0, "count"], 7, "vertex 7 of only 7"),
                (["accessors", 0, "type"], "VEC2", "VEC3"),
                (["bufferViews", 0, "byteOffset"], 4000, "past the end of its buffer"),
                (["scenes", 0, "nodes"], [], "no faces")]:
            f = copy.deepcopy(good)
            at = f.json
            for key in path[:-1]:
                at = at[key]
            at[path[-1]] = value
            self.refuses(f.glb(), words)
        self.refuses(good.glb()[:-20], "truncated")
