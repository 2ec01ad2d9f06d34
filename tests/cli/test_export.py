"""varve export, checked against geometry and read back by other programs."""

import collections
import csv
import importlib.util
import json
import math
import os
import pathlib
import resource
import struct
import subprocess
import sys
import unittest
import xml.etree.ElementTree as ElementTree
import zlib

import h5py
import numpy

from traces import HOSTILE, INDOORS, ROOM, TraceTest, block_at


def python_with_vtk():
    """VARVE_VTK_PYTHON, or this one if it has ParaView's modules; Debian's VTK reads no XDMF."""
    has_it = importlib.util.find_spec("paraview") is not None
    return os.environ.get("VARVE_VTK_PYTHON", sys.executable if has_it else None)


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    points = numpy.array([row[1:4] for row in rows if row[0] == "v"], float)
    return points, [[int(n) - 1 for n in row[1:]] for row in rows if row[0] in ("f", "l", "p")]


def volume_of(points, faces):
    points = points - points[0]
    triangles = [(face[0], face[i - 1], face[i]) for face in faces for i in range(2, len(face))]
    return numpy.linalg.det(points[triangles]).sum() / 6


def read_png(path):
    """As [row][column][channel]."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    raw, stride = zlib.decompress(packed), 3 * width + 1
    rows = [[0] * (stride + 2)]
    for y in range(height):
        method, row, above = raw[y * stride], [0, 0, 0], rows[-1]
        for x, byte in enumerate(raw[y * stride + 1:(y + 1) * stride]):
            a, b, c = row[x], above[x + 3], above[x]
            guess = (0, a, b, (a + b) // 2)[method] if method < 4 else min(
                a, b, c, key=lambda value: abs(a + b - c - value))
            row.append((byte + guess) & 255)
        rows.append(row)
    return numpy.array(rows)[1:, 3:].reshape(height, width, 3)


class ExportTest(TraceTest):
    def export(self, trace, kind, *flags, status=0, **options):
        self.done = self.varve("export", trace, "--format", kind, "--out", "deep/out", *flags,
                               status=status, **options)
        return self.folder / "deep/out"


class Tables(ExportTest):
    def rows(self, path):
        with open(path, newline="") as stream:
            return list(csv.DictReader(stream))

    def test_numbers_are_exact_and_text_is_no_formula(self):
        out = self.export(self.specimen(tick_rate=7), "csv")
        self.assertEqual([(int(row["frame"]), float(row["time"]), int(row["test-specimen.square"]))
                          for row in self.rows(out / "metrics.csv")],
                         [(frame, frame / 7, frame**2) for frame in range(9)])
        ticks = self.rows(out / "events.test-specimen.tick.csv")
        self.assertEqual([row["mood"] for row in ticks[:3]], ["calm", "'=1+1", '<b>"a",b</b>'])
        self.assertEqual([row["point_y"] for row in ticks], [str(-1 - i // 2) for i in range(16)])

    def test_commands_keep_their_arguments(self):
        (row,) = self.rows(self.export(self.slab(), "csv") / "commands.csv")
        self.assertEqual((row["frame"], row["command"]), ("3", "sediment.light"))
        self.assertEqual(json.loads(row["arguments"]), {"id": "lamp", "on": True})


class Meshes(ExportTest):
    def test_solids_are_closed_and_have_their_volumes(self):
        out = self.export(self.specimen(), "obj", "--frame", "4")
        cells = numpy.count_nonzero(block_at(4))
        for name, volume in [("block", cells / 8 / 16 / 32), ("crate", 6), ("cell", 1)]:
            points, faces = read_obj(out / f"test-specimen.{name}.000004.obj")
            self.assertAlmostEqual(volume_of(points, faces), volume, msg=name)
            edges = collections.Counter(
                edge for face in faces for edge in zip(face, face[1:] + face[:1]))
            self.assertTrue(all(edges[b, a] == 1 for a, b in edges), name)

    def test_a_grid_of_several_tiles_has_no_faces_between_them(self):
        trace = self.record({"frames": 0, "record": {"only": ["fill"]}, "sediment": {"chunks": [
            {"id": "rod", "size": [2, 1, 256], "voxel_size": 1}]}})
        points, faces = read_obj(self.export(trace, "obj") / "rod.fill.000000.obj")
        self.assertEqual(len(faces), 2 * 2 + 6 * 256)
        self.assertAlmostEqual(volume_of(points, faces), 512)

    def test_shapes_lines_and_parts_are_where_they_belong(self):
        out = self.export(self.specimen(), "obj", "--frame", "last", "--hide", "block")
        points, faces = read_obj(out / "test-specimen.shapes.000008.obj")
        capsule = [face for face in faces if all(4.9 < points[i][0] < 9 for i in face)]
        self.assertAlmostEqual(volume_of(points - [7, 0, 5], capsule), math.pi * (1 / 2 + 1 / 6),
                               delta=0.04)
        corners = points[sum(capsule, [])]
        numpy.testing.assert_allclose([corners.min(0), corners.max(0)],
                                      [[5.5, 0, 4.5], [8.5, 1, 5.5]], atol=1e-9)
        self.assertEqual(read_obj(out / "test-specimen.stems.000008.obj")[1], [[0, 1], [1, 2]])
        points, faces = read_obj(out / "test-specimen.tiles.000008.obj")
        self.assertEqual([list(points[face[0]]) for face in faces],
                         [[x, 0.125 if x else 0.5, 4] for x in range(5)])
        self.assertFalse(list(out.glob("*block*")))


class Xdmf(ExportTest):
    def test_every_data_item_is_in_the_folder(self):
        out = self.export(self.specimen(), "xdmf")
        self.assertEqual(len(list(out.glob("*.xdmf"))), 8)
        with h5py.File(out / "xdmf-data.h5") as data:
            for path in out.glob("*.xdmf"):
                root = ElementTree.parse(path)
                self.assertEqual([float(time.get("Value")) for time in root.iter("Time")],
                                 [0, 4 / 60, 8 / 60])
                for item in root.iterfind(".//DataItem[@Format='HDF']"):
                    self.assertEqual(data[item.text.removeprefix("xdmf-data.h5:")].shape,
                                     tuple(map(int, item.get("Dimensions").split())))

    @unittest.skipUnless(python_with_vtk(), "needs ParaView's Python, or VARVE_VTK_PYTHON")
    def test_vtk_reads_the_same_values(self):
        trace = self.record({"frames": 8, "record": {"every": 4}, "test-specimen": {"depth": 3}})
        script = pathlib.Path(__file__).with_name("read_xdmf.py")
        paths = self.export(trace, "xdmf").glob("*.xdmf")
        done = subprocess.run([python_with_vtk(), script, *paths], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for files in json.loads(done.stdout):
            read = {name.split(".")[1]: steps for name, steps in files.items()}
            for frame, (time, (block,)) in zip((0, 4, 8), read["block"]):
                self.assertAlmostEqual(time, frame / 60)
                self.assertEqual(block["values"]["block"], list(block_at(frame, 3).flat))
                numpy.testing.assert_allclose(block["bounds"],
                                              [-1, 7.75, 0, 37 / 16, 2, 2 + 3 / 32])
            self.assertEqual([sum(leaf["cells"] for leaf in leaves) for _, leaves in read["drops"]],
                             [0, 1200, 2400])
            last = {name: steps[-1][1][0] for name, steps in read.items()}
            self.assertEqual(last["drops"]["values"]["speed"], list(range(2400)))
            self.assertEqual(last["turned"]["values"]["turned"][:14], [*range(12), -1, -2])
            self.assertEqual(last["turned"]["first"], [10, 11, 0, 1, -1, 0])
            self.assertEqual(last["turned"]["bounds"], [10, 12, 0, 3, -4, 0])
            self.assertEqual(last["tiles"]["values"]["kind"], [0, 0, 1, 0, 0])
            for name, size, expected in [("tiles", "Area", 5), ("crate", "Volume", 6),
                                         ("cell", "Volume", 1), ("stems", "Length", 7)]:
                self.assertAlmostEqual(last[name]["sizes"][size][0], expected, msg=name)


class Pictures(ExportTest):
    def picture(self, trace, *flags):
        out = self.export(trace, "png", "--size", "64x48", "--frame", "last", *flags)
        return read_png(max(out.glob("world.*.png")))

    @staticmethod
    def mostly(picture, channel):
        return picture[..., channel] > 1.5 * numpy.delete(picture, channel, 2).max(2)

    def test_the_camera_frames_the_action_and_not_the_floor(self):
        picture = self.picture(self.specimen())
        self.assertEqual(picture.shape, (48, 64, 3))
        block, drops = self.mostly(picture, 1), self.mostly(picture, 0)
        self.assertGreater(block.mean(), 0.05)
        self.assertFalse(block[:, [0, -1]].any() or block[[0, -1]].any())
        self.assertLess(drops.nonzero()[0].mean(), block.nonzero()[0].mean())

    def test_the_camera_goes_with_a_scene_that_travels(self):
        trace = self.record({"frames": 30, "gravity": [0, 0, 0], "physics": {"bodies": [
            {"id": "shot", "shape": "sphere", "radius": 0.1, "velocity": [500, 0, 0]}]}})
        picture = self.picture(trace)
        self.assertGreater((picture[..., 0] > 1.5 * picture[..., 2]).mean(), 0.1)

    def test_a_roof_that_hides_the_action_is_cut_away(self):
        self.write("room.obj", ROOM)
        trace = self.record(INDOORS)
        for flags, seen in [((), True), (("--cut", "none"), False), (("--cut", "0.1"), False),
                            (("--cut", "2.9", "--view", "0,80"), True)]:
            picture = self.picture(trace, *flags)
            self.assertEqual((picture[..., 0] > 1.5 * picture[..., 2]).mean() > 0.02, seen, flags)
            self.assertEqual("cut away" in self.done.stderr, not flags)

    def test_a_tunnel_is_cut_open_though_terrain_streams_in_above_it(self):
        picture = self.picture(self.record({
            "frames": 30, "record": {"every": 10},
            "terrain": {"generator": "flat", "ground": 30, "viewers": [{"id": "eye", "follow": "miner", "radius": 1}]},
            "physics": {"actors": [{"id": "miner", "position": [0, 10.9, 0], "velocity": [3, 0, 0]}]},
            "script": [{"do": "terrain.fill", "min": [-3, 10, -2], "max": [6, 12, 2], "type": 0}]}))
        self.assertGreater((picture[..., 2] > 2 * picture[..., 0]).mean(), 0.02)

    def test_a_camera_under_the_ground_is_told_where_that_is(self):
        self.write("room.obj", ROOM)
        land = {"frames": 1, "terrain": {"generator": "flat", "ground": 40, "viewers": [
            {"id": "eye", "position": [0, 42, 0], "radius": 1}]}}
        slab = {"frames": 1, "physics": {"solids": [{"id": "floor", "size": [9, 4, 9]}]}}
        for scenario, buried, ground, free in [(land, 5, 40, 41), (INDOORS, -2, 0, 1), (slab, 1, 2, 3)]:
            trace = self.record(scenario)
            self.picture(trace, "--camera", f"1,{buried},3")
            self.assertIn(f"under the ground, which is at y = {ground} there", self.done.stderr)
            self.picture(trace, "--camera", f"1,{free},3")
            self.assertEqual(self.done.stderr, "")

    def test_frozen_voxels_take_their_tint(self):
        script = [{"frame": 1, "do": "sediment.freeze", "position": [0.5, 0, 0], "radius": 0.9}]
        picture = self.picture(self.slab(script=script), "--view", "0,0")
        left, right = picture[24, 15], picture[24, 40]
        self.assertTrue(left[0] > left[1] and right[0] < right[1], (left, right))

    def test_a_camera_sees_in_perspective(self):
        # From 10 m, a lens of 30 degrees shows 48 / 5.36 pixels a metre. The block's front is 8 m
        # wide and, beside the trench, 2 m high: of that, 3 m lie in the right half of the picture.
        block = self.mostly(self.picture(self.specimen(), "--only", "block", "--camera",
                                         "4,1,13.25", "--look-at", "4,1,0"), 1)
        self.assertAlmostEqual(block[24, 32:].sum(), 3 * 48 / 5.36, delta=1)
        self.assertAlmostEqual(block[:, 16].sum(), 2 * 48 / 5.36, delta=1.5)

    def test_what_stands_on_the_floor_casts_a_shadow(self):
        trace = self.specimen()
        flags = ["--camera", "3,30,2.6", "--look-at", "3,0,2.6", "--only", "shapes"]
        bare = self.picture(trace, *flags)
        shaded = self.picture(trace, *flags, "--only", "block")
        floor = (shaded[..., 1] < 1.15 * shaded[..., 0])
        self.assertGreater((floor & (shaded[..., 1] < 0.8 * bare[..., 1])).sum(), 40)

    def test_a_slice_shows_each_cell_with_y_up(self):
        out = self.export(self.specimen(), "png", "--size", "16x16", "--frame", "4", "--slice",
                          "z=5", "--only", "block")
        cut = read_png(out / "test-specimen.block.z5.000004.png")
        numpy.testing.assert_array_equal((cut[::4, ::4] != 0xf7).any(2), block_at(4)[5, ::-1] != 0)


class Mistakes(ExportTest):
    def test_bad_flags_name_their_cause_and_write_nothing(self):
        trace = self.slab()
        for flags, words in [(["--frame", "5"], "nearest is frame 4"), (["--frame", "4.."], "0,60"),
                             (["--format", "gif"], "xdmf, csv, obj or png"),
                             (["--size", "9x9"], "from 16"), (["--size", "64"], "WIDTHxHEIGHT"),
                             (["--camera", "1,2"], "X,Y,Z"), (["--view", "nan,0"], "AZIMUTH"),
                             (["--slice", "w=1"], "y=12"), (["--only", "slap"], '"slap"')]:
            self.assertFalse(self.export(trace, "png", *flags, status=2).exists())
            self.assertIn(words, self.done.stderr)

    def test_names_in_a_trace_cannot_leave_the_folder_or_become_markup(self):
        trace, name = self.slab(), ".." + HOSTILE.replace("/", "\\")
        with h5py.File(trace, "r+") as edited:
            edited["state/000008/slab"].move("fill", name)
            edited["state/000008"].move("slab", "..")
        for kind in "obj", "xdmf", "png":
            out = self.export(trace, kind, "--frame", "8", "--size", "16x16")
        self.assertEqual(list(out.parent.iterdir()), [out])
        for path in out.iterdir():
            self.assertRegex(path.name, r"^[\w%][\w%.~-]*$")
        names = {item.get("Name") for path in out.glob("*.xdmf")
                 for item in ElementTree.parse(path).iter("Attribute")}
        self.assertIn(name.replace("\x1b", "\ufffd"), names)

    def test_it_never_overwrites_its_trace(self):
        trace = self.slab("xdmf-data")
        self.assertIn("overwrite", self.varve("export", trace, "--format", "xdmf", "--out", ".",
                                              status=2).stderr)
        self.varve("inspect", trace)

    def test_a_full_disk_is_status_3_and_leaves_no_file(self):
        trace = self.specimen(frames=60, every=60)
        for kind in "csv", "obj", "xdmf", "png":
            # No less, since LLVM's OpenMP needs a file of this size to start.
            out = self.export(trace, kind, "--size", "96x96", status=3, preexec_fn=lambda:
                              resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)))
            self.assertIn("File too large", self.done.stderr)
            self.assertEqual(list(out.iterdir()), [])
