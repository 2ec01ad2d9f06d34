"""varve fracture: the files that it writes, read back as an engine would read them."""

import collections
import json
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
        self.write("open.obj", cube_obj(QUADS[1:5]))
        self.write("short.obj", cube_obj()[:-5])
        self.write("short.stl", cube_stl()[:-1])
        self.write("empty.json", {"frames": 1})
        for args, words in [
            (["open.obj"], "6 open edges"),
            (["short.obj"], "short.obj:14:"),
            (["short.stl"], "truncated"),
            (["absent.obj"], "absent.obj"),
            (["cube.fbx"], ".obj, .stl or .json"),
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
