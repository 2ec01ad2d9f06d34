"""varve fracture: the files that it writes, read back as an engine would read them."""

import collections
import json
import math
import os
import pty
import resource
import struct
import subprocess

from support import ROOT, VARVE, VarveTest

CORNERS = [(x, y, z) for z in (0, 2) for y in (0, 2) for x in (0, 2)]
QUADS = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]


def cube_obj(quads=QUADS):
    lines = ["v %d %d %d" % corner for corner in CORNERS]
    lines += ["f " + " ".join(str(i + 1) for i in quad) for quad in quads]
    return "\n".join(lines) + "\n"


def cube_stl():
    facets = [(a, b, c) for a, *rest in QUADS for b, c in zip(rest, rest[1:])]
    body = b"".join(struct.pack("<12fH", 0, 0, 0, *(x for i in f for x in CORNERS[i]), 0)
                    for f in facets)
    return b"solid".ljust(80) + struct.pack("<I", len(facets)) + body


def read_triangles(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    points = [tuple(map(float, row[1:])) for row in rows if row[0] == "v"]
    return [[points[int(i) - 1] for i in row[1:]] for row in rows if row[0] == "f"]


def volume_of(triangles):
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2])
               for a, b, c in triangles for i in range(3)) / 6


def textured_cube():
    """Each half of each face has its own map from position to UV, and the top its own material."""
    lines = ["v %d %d %d" % corner for corner in CORNERS]
    for n, quad in enumerate(QUADS):
        lines.append("usemtl " + ("wet moss" if n == 3 else "stone"))
        for half, corners in enumerate([quad[:3], (quad[0], *quad[2:])]):
            for i in corners:
                lines.append("vt %g %g" % uv_at(CORNERS[i], 2 * n + half))
                lines.append("vn %d %d %d" % tuple(c - 1 for c in CORNERS[i]))
            lines.append("f " + " ".join(f"{i + 1}/{k - 3}/{k - 3}" for k, i in enumerate(corners)))
    return "\n".join(lines) + "\n"


def uv_at(point, chart):
    return 10 * chart + point[0] + 2 * point[1], point[2] - point[0]


def read_shaded(path):
    """Each triangle's material, and its corners' positions, UVs and normals."""
    lists, material = collections.defaultdict(list), None
    for line in path.read_text().splitlines():
        word, rest = line.split(" ", 1)
        if word == "usemtl":
            material = rest
        elif word == "f":
            yield material, [[lists[k][int(i) - 1] for k, i in zip(("v", "vt", "vn"), c.split("/"))]
                             for c in rest.split()]
        elif word[0] == "v":
            lists[word].append(tuple(map(float, rest.split())))


def read_glb(data):
    """The JSON, and a function that gives a node's triangles as read_shaded does."""
    length, = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20:20 + length]), data[28 + length:]
    assert struct.unpack_from("<4sII", data) == (b"glTF", 2, len(data)) and length % 4 == 0

    def rows(index):
        accessor = gltf["accessors"][index]
        view = gltf["bufferViews"][accessor["bufferView"]]
        form = {"SCALAR": "<I", "VEC2": "<2f", "VEC3": "<3f"}[accessor["type"]]
        start = view["byteOffset"] + accessor["byteOffset"]
        return [struct.unpack_from(form, binary, start + i * view.get("byteStride", 4))
                for i in range(accessor["count"])]

    def triangles(node):
        for primitive in gltf["meshes"][node["mesh"]]["primitives"]:
            corners = list(zip(*(rows(primitive["attributes"][k])
                                 for k in ("POSITION", "TEXCOORD_0", "NORMAL")
                                 if k in primitive["attributes"])))
            order = [corners[i] for i, in rows(primitive["indices"])]
            for i in range(0, len(order), 3):
                yield gltf["materials"][primitive["material"]]["name"], order[i:i + 3]

    return gltf, triangles


class FractureTest(VarveTest):
    def fracture(self, *args, out="out"):
        self.varve("fracture", *args, "--out", out)
        return json.loads((self.folder / out / "manifest.json").read_text())

    def files(self, out="out"):
        folder = self.folder / out
        return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    def test_every_shard_and_piece_is_a_closed_mesh_of_its_listed_volume(self):
        self.write("cube.obj", cube_obj())
        rock, = self.fracture("cube.obj", "--shards", 5, "--pieces", "3,6")["formations"]
        self.assertEqual(len(rock["shards"]), 5)
        self.assertAlmostEqual(sum(shard["volume"] for shard in rock["shards"]), 8, 12)
        listed = {"manifest.json"}
        for shard in rock["shards"]:
            self.assertIn(len(shard["pieces"]), range(3, 7))
            self.assertAlmostEqual(sum(p["volume"] for p in shard["pieces"]), shard["volume"], 12)
            for entry in [shard, *shard["pieces"]]:
                listed.add(entry["file"])
                triangles = read_triangles(self.folder / "out" / entry["file"])
                edges = collections.Counter((t[i - 1], t[i]) for t in triangles for i in range(3))
                self.assertTrue(all(n == 1 == edges[b, a] for (a, b), n in edges.items()))
                self.assertAlmostEqual(volume_of(triangles), entry["volume"], 12)
                outside = [any(a[i] == b[i] == c[i] and a[i] in (0, 2) for i in range(3))
                           for a, b, c in triangles]
                self.assertEqual(outside,
                                 [i < entry["surface_triangles"] for i in range(len(triangles))])
        self.assertEqual(set(self.files()), listed)

    def check_looks(self, triangles):
        """Every triangle of the surface lies in one half of a face, and has its looks."""
        for material, corners in triangles:
            points = [c[0] for c in corners]
            faces = [n for n in range(6) if all(abs(p[n // 2] - n % 2 * 2) < 1e-6 for p in points)]
            self.assertEqual(material, "rock_cut" if not faces else "wet moss" if faces == [3] else "stone")
            for (point, uv, normal), (last, last_uv, _) in zip(corners, corners[-1:] + corners):
                if faces:
                    chart = round((corners[0][1][0] - uv_at(points[0], 0)[0]) / 10)
                    self.assertEqual(chart // 2, faces[0])
                    self.assertLess(math.dist(uv, uv_at(point, chart)), 1e-4)
                    length = math.dist(point, (1, 1, 1))
                    self.assertLess(math.dist(normal, [(c - 1) / length for c in point]), 1e-4)
                else:
                    self.assertAlmostEqual(math.dist(uv, last_uv), math.dist(point, last), 4)

    def test_the_surface_keeps_its_looks_and_cuts_get_their_own(self):
        self.write("cube.obj", textured_cube())
        rock, = self.fracture("cube.obj", "--shards", 4, "--pieces", 3)["formations"]
        self.assertIn("newmtl wet moss", (self.folder / "out" / rock["materials"]).read_text())
        for entry in [e for shard in rock["shards"] for e in (shard, *shard["pieces"])]:
            triangles = list(read_shaded(self.folder / "out" / entry["file"]))
            self.check_looks(triangles)
            self.assertAlmostEqual(volume_of([[c[0] for c in t] for _, t in triangles]), entry["volume"])

    def test_a_glb_has_a_node_and_a_hull_for_each_shard(self):
        self.write("cube.obj", textured_cube())
        self.fracture("cube.obj", "--shards", 2, "--pieces", 0)
        rock, = self.fracture("cube.obj", "--shards", 4, "--pieces", 2, "--format", "glb")["formations"]
        self.assertEqual(set(self.files()), {"manifest.json", "shards.glb"})
        gltf, triangles = read_glb(self.files()["shards.glb"])
        nodes = {node["name"]: node for node in gltf["nodes"]}
        self.assertEqual(len(nodes["rock"]["children"]), 4)
        self.assertEqual(len(nodes["rock_pieces"]["children"]), 8)
        for shard in rock["shards"]:
            hull, = shard["hulls"]
            for name in shard["node"], hull:  # a cube's shards are convex
                self.assertAlmostEqual(volume_of([[c[0] for c in t] for _, t in triangles(nodes[name])]),
                                       shard["volume"], 3)
            shift = [a + b for a, b in zip(nodes["rock"]["translation"], nodes[shard["node"]]["translation"])]
            self.check_looks((material, [([a + b for a, b in zip(p, shift)], (uv[0], 1 - uv[1]), n)
                                         for p, uv, n in corners])
                             for material, corners in triangles(nodes[shard["node"]]))

    def test_a_glb_alone_holds_its_manifest_and_never_replaces_its_source(self):
        self.write("cube.obj", cube_obj())
        self.varve("fracture", "cube.obj", "--shards", 3, "--pieces", 0, "--out", "cut.glb")
        data = (self.folder / "cut.glb").read_bytes()
        self.assertEqual(len(read_glb(data)[0]["extras"]["formations"][0]["shards"]), 3)
        self.varve("fracture", "cut.glb", "--set", "rock.node=rock_shard_0000", "--out", "cut.glb", status=2)
        self.assertEqual((self.folder / "cut.glb").read_bytes(), data)

    def test_the_manifest_has_the_links_anchors_and_spawn_points_of_a_quarry(self):
        self.write("my cube.STL", cube_stl())
        manifest = self.fracture("my cube.STL", "--grid", "1,2,1", "--pieces", 0, "--spawn",
                                 "1.8,0.9,2", "--set", "rock.position=[10,0,0]")
        rock, = manifest["formations"]
        self.assertEqual(manifest["resources"][0]["size"], [1.8, 0.9, 2])
        self.assertEqual([shard["anchored"] for shard in rock["shards"]], [True, False])
        self.assertEqual(rock["links"], [{"shards": [0, 1], "area": 4}])
        self.assertEqual(rock["spawn_points"],
                         [{"shard": i, "resource": "spawn_1", "position": [11, 0.5 + i, 1]}
                          for i in (0, 1)])

    def test_the_files_follow_the_seed_and_not_the_threads_or_the_format(self):
        self.write("cube.obj", cube_obj())
        self.write("cube.stl", cube_stl())
        flags = ["--shards", 4, "--pieces", 2]
        self.fracture("cube.obj", *flags, "--threads", 1, out="a")
        self.fracture("cube.stl", *flags, "--threads", 3, out="b")
        self.fracture("cube.obj", *flags, "--seed", 1, out="c")
        self.assertEqual(self.files("a"), self.files("b"))
        self.assertNotEqual(self.files("a")["rock/shard_0000.obj"],
                            self.files("c")["rock/shard_0000.obj"])

    def test_a_scenario_gives_its_formations_and_shards_overrides_them(self):
        mason = ROOT / "scenarios/rocks/mason.json"
        manifest = self.fracture(mason, "--shards", 3, "--pieces", 0)
        self.assertEqual([(f["id"], len(f["shards"])) for f in manifest["formations"]],
                         [("quarry", 3)])

    def test_a_second_run_replaces_the_first_and_spares_other_files(self):
        self.write("cube.obj", cube_obj())
        manifest = self.fracture("cube.obj", "--shards", 3, "--pieces", 2)
        manifest["formations"][0]["shards"].append({"file": "../cube.obj"})
        self.write("out/manifest.json", manifest)
        self.write("out/rock/notes.obj", "mine")
        self.fracture("cube.obj", "--shards", 1, "--pieces", 0)
        self.assertEqual(set(self.files()),
                         {"manifest.json", "rock/shard_0000.obj", "rock/notes.obj"})
        self.assertTrue((self.folder / "cube.obj").exists())

    def test_a_failed_write_leaves_the_earlier_files_whole(self):
        self.write("cube.obj", cube_obj())
        self.fracture("cube.obj", "--shards", 2, "--pieces", 0)
        before = self.files()
        done = self.varve("fracture", "cube.obj", "--out", "out", status=3,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        self.assertIn("cannot write", done.stderr)
        self.assertEqual(self.files(), before)

    def test_bad_input_is_refused_with_its_cause_and_nothing_is_written(self):
        self.write("cube.obj", cube_obj())
        self.write("open.obj", cube_obj(QUADS[:1]))
        self.write("short.obj", cube_obj()[:-5])
        self.write("short.stl", cube_stl()[:-1])
        self.write("empty.json", {"frames": 1})
        for args, words in [
            (["open.obj"], "holds no volume"),
            (["short.obj"], "short.obj:14:"),
            (["short.stl"], "truncated"),
            (["absent.obj"], "absent.obj"),
            (["cube.fbx"], "assimp export"),
            (["empty.json"], "no rocks.formations"),
            (["cube.obj", "--shards", "0"], "shards"),
            (["cube.obj", "--grid", "2,2"], "--grid takes"),
            (["cube.obj", "--grid", "2", "--shards", "2"], "not both"),
        ]:
            with self.subTest(args):
                self.assertIn(words, self.varve("fracture", *args, "--out", "out", status=2).stderr)
                self.assertFalse((self.folder / "out").exists())

    def test_an_open_base_is_closed_with_a_warning(self):
        self.write("open.obj", cube_obj(QUADS[:2] + QUADS[3:]))
        done = self.varve("fracture", "open.obj", "--shards", 2, "--pieces", 0)
        self.assertIn("4 open edges", done.stderr)
        self.assertIn("2 shards", done.stdout)
        self.assertTrue((self.folder / "open-shards/manifest.json").exists())

    def test_progress_is_shown_on_a_terminal_and_nowhere_else(self):
        self.write("cube.obj", cube_obj())
        args = ["fracture", "cube.obj", "--shards", "3", "--pieces", "2"]
        self.assertEqual(self.varve(*args).stderr, "")
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        subprocess.run([VARVE, *args], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal,
                       check=True, env={**os.environ, "TERM": "xterm"})
        os.write(terminal, b"\n")
        self.assertIn(b"cutting shards", os.read(reader, 4096))
