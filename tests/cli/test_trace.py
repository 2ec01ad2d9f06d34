"""Traces as stock h5py and h5dump see them, however their run ended; and `varve inspect`."""

import json
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
import unittest

import h5py
import numpy

from support import ROOT, VARVE, rounds
from traces import HOSTILE, SPECIMEN, TraceTest, block_at

ENDLESS = {"frames": 10_000_000, "record": {"every": 3}, "test-specimen": {"depth": 4}}


class Format(TraceTest):
    def test_it_has_the_documented_layout(self):
        with h5py.File(self.slab(seed="18446744073709551615")) as trace:
            self.assertEqual(
                [trace.attrs[key] for key in
                 ("format_version", "name", "seed", "tick_rate", "frames", "complete")],
                [1, "slab", 2**64 - 1, 60, 8, 1])
            scenario = json.loads(trace["scenario"][()])
            self.assertEqual(scenario["sediment"]["lights"][0]["range"], 10)
            self.assertEqual(list(trace["metrics/slab.filled"]),
                             [1000, 1000, 1000, 900, 800, 700, 600, 500, 400])
            self.assertEqual(trace["hashes/sediment"].shape, (9,))
            self.assertEqual(f"{trace['hashes/world'][8]:016x}", self.run_json("slab.json")["hash"])
            (command,) = trace["commands"]
            self.assertEqual(list(command)[:3], [3, b"sediment.light", b"lamp"])
            self.assertEqual(json.loads(command["arguments"]), {"id": "lamp", "on": True})
            self.assertEqual(list(trace["state"]), ["000000", "000004", "000008"])
            fill = trace["state/000004/slab/fill"]
            self.assertTrue((fill[:8] == 65535).all() and (fill[8:] == 0).all())
            self.assertEqual(list(fill.attrs["origin"]), [-0.5] * 3)
            self.assertEqual(list(fill.attrs["spacing"]), [0.1] * 3)

    def test_every_dataset_has_a_unit_and_a_description(self):
        def check(name, item):
            if isinstance(item, h5py.Dataset):
                self.assertIsInstance(item.attrs["unit"], str, name)
                self.assertTrue(item.attrs["description"], name)
        for path in self.slab(), self.specimen():
            with h5py.File(path) as trace:
                trace.visititems(check)

    def test_chunks_that_were_copied_or_left_out_read_back(self):
        with h5py.File(self.specimen(frames=12, every=1)) as trace:
            states = [trace[f"state/{frame:06}/test-specimen"] for frame in range(13)]
            for frame, state in enumerate(states):
                numpy.testing.assert_array_equal(state["block"], block_at(frame))
            self.assertEqual(states[2]["block"].id, states[3]["block"].id)
            self.assertEqual(states[1]["tiles"].id, states[2]["tiles"].id)
            self.assertEqual(list(states[3]["tiles"]), ["t0", "t1", "t2", "t3"])
            self.assertEqual(list(states[7]["tiles/t0"].attrs["origin"]), [0, 0.5, 4])

    def test_threads_and_kernels_change_no_byte(self):
        first = self.slab("slab", "--threads", "1", "--kernel", "reference").read_bytes()
        self.assertTrue(self.slab("slab", "--threads", "3").read_bytes() == first)

    def test_the_time_of_day_is_nowhere_in_it(self):
        before = int(time.time())
        recorded = self.slab().read_bytes()
        for second in range(before, int(time.time()) + 1):
            self.assertEqual(recorded.count(second.to_bytes(4, "little")), 0)

    def test_only_narrows_arrays_and_events(self):
        with h5py.File(self.slab()) as trace:
            self.assertNotIn("sediment.fill_changed", trace["events"])
        with h5py.File(self.slab(record={"only": ["slab.fill", "fill_changed"]})) as trace:
            self.assertEqual(list(trace["state/000008/slab"]), ["fill"])
            self.assertEqual(list(trace["events"]), ["sediment.fill_changed"])
            changes = trace["events/sediment.fill_changed"]
            self.assertEqual(list(changes["voxel_z"]), [9 - i // 100 for i in range(600)])
            self.assertIn("slab.filled", trace["metrics"])

    def test_it_holds_its_assets_and_the_world_file_as_it_was(self):
        mesh = self.write("my meshes/100%.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                                                "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
        scenario = {
            "frames": 1, "terrain": {"generator": "flat"},
            "rocks": {"formations": [{"id": "rock", "mesh": "my meshes/100%.obj", "shards": 2}]},
            "script": [{"frame": 1, "do": "terrain.set", "block": [0, 0, 0], "type": 2}]}
        with h5py.File(self.record(scenario, "run", "--world", "w.db")) as trace:
            self.assertNotIn("world", trace)
            asset = trace["assets/my meshes%2F100%25.obj"]
            self.assertEqual((asset.attrs["name"], bytes(asset[:])),
                             ("my meshes/100%.obj", mesh.read_bytes()))
        before = (self.folder / "w.db").read_bytes()
        scenario["script"][0]["type"] = 3
        with h5py.File(self.record(scenario, "run", "--world", "w.db")) as trace:
            self.assertTrue(bytes(trace["world"][:]) == before)
        self.assertTrue((self.folder / "w.db").read_bytes() != before)

    @unittest.skipUnless(shutil.which("h5dump"), "needs h5dump")
    def test_h5dump_reads_all_of_it(self):
        done = subprocess.run(["h5dump", self.slab()], capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        self.assertIn("65535, 65535", done.stdout)

    def test_the_examples_in_the_docs_run(self):
        page = (ROOT / "docs/traces.md").read_text()
        self.write("shelf.json", re.search(r"```json\n(.*?)```", page, re.S)[1])
        self.varve("run", "shelf.json", "--trace", "shelf.h5")
        code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
        done = subprocess.run([sys.executable, "-c", code], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, check=True)
        self.assertEqual(done.stdout.splitlines(), re.findall(r"print\(.*\)  # (.*)", code))


class Endings(TraceTest):
    def start_endless_run(self):
        process = subprocess.Popen(
            [VARVE, "run", self.write("long.json", ENDLESS), "--trace", "long.h5", "--plugin",
             SPECIMEN], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        while not (self.folder / "long.h5.partial").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.001)
        return process

    def check_whole(self, name, complete):
        """Returns the count of frames, having checked all that they should have left."""
        with h5py.File(self.folder / name) as trace:
            frames = int(trace.attrs["frames"])
            self.assertEqual(trace.attrs["complete"], complete)
            self.assertEqual(numpy.count_nonzero(trace["hashes/world"]), frames + 1)
            numpy.testing.assert_array_equal(trace["metrics/test-specimen.square"],
                                             numpy.arange(frames + 1) ** 2)
            numpy.testing.assert_array_equal(trace["events/test-specimen.tick"]["serial"],
                                             numpy.arange(2 * frames))
            recorded = sorted({*range(0, frames + 1, 3), *([frames] if complete else [])})
            self.assertEqual([int(name) for name in trace["state"]], recorded)
            for frame in recorded[:8] + recorded[-8:]:
                state = trace[f"state/{frame:06}/test-specimen"]
                numpy.testing.assert_array_equal(state["block"], block_at(frame, 4))
                numpy.testing.assert_array_equal(state["speed"], range(min(300 * frame, 3000)))
        return frames

    def test_a_killed_run_leaves_a_partial_trace_that_is_whole(self):
        earlier = self.write("long.h5", "an earlier trace")
        moments = random.Random(1)
        for _ in range(rounds(4)):
            process = self.start_endless_run()
            time.sleep(0.2 * moments.random() ** 2)
            process.kill()
            process.communicate()
            self.check_whole("long.h5.partial", complete=0)
            self.assertEqual(earlier.read_text(), "an earlier trace")
            last = (self.folder / "long.h5.partial").rename(self.folder / "last.h5")
        self.assertIn("partial", self.varve("inspect", last).stdout)

    def test_a_trace_that_is_being_written_is_never_called_damaged(self):
        # The trace grows while it is read, so each reading takes longer: a few to a run.
        for _ in range(rounds(6)):
            process = self.start_endless_run()
            for _ in range(3):
                done = self.varve("inspect", "long.h5.partial", status=None, env=self.forgiving_hdf5())
                self.assertTrue(done.returncode == 0 or "a run is writing" in done.stderr, done.stderr)
            process.kill()
            process.communicate()
            (self.folder / "long.h5.partial").unlink()

    def test_ctrl_c_closes_it_cleanly(self):
        process = self.start_endless_run()
        process.send_signal(signal.SIGINT)
        _, messages = process.communicate()
        frames = self.check_whole("long.h5", complete=1)
        self.assertIn(f"after frame {frames}", messages.decode())
        self.assertFalse((self.folder / "long.h5.partial").exists())

    def test_a_full_disk_is_status_3_and_loses_nothing(self):
        earlier = self.write("long.h5", "an earlier trace")
        self.write("long.json", ENDLESS)
        sizes = random.Random(2)
        for room in [2000] + [sizes.randrange(100_000, 400_000) for _ in range(rounds(2))]:
            done = self.varve(
                "run", "long.json", "--trace", "long.h5", "--plugin", SPECIMEN, status=3,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
            self.assertIn("long.h5: cannot write the trace: File too large", done.stderr)
            self.assertEqual(earlier.read_text(), "an earlier trace")
            left = sorted(path.name for path in self.folder.glob("long.h5.*"))
            self.assertEqual(left, ["long.h5.partial"] if room > 2000 else [])
            if left:
                self.assertGreaterEqual(self.check_whole(left[0], complete=0), 0)

    def test_it_overwrites_neither_an_input_nor_a_folder(self):
        self.slab()
        before = (self.folder / "slab.json").read_text()
        self.assertIn("an input", self.varve("run", "slab.json", "--trace", "./slab.json",
                                             status=2).stderr)
        self.assertEqual((self.folder / "slab.json").read_text(), before)
        self.assertIn("ordinary file", self.varve("run", "slab.json", "--trace", ".",
                                                  status=2).stderr)


class Reading(TraceTest):
    def test_every_command_refuses_what_is_not_a_whole_trace(self):
        whole = self.slab().read_bytes()
        self.write("cut.h5", whole[:-1])
        self.write("empty.h5", b"")
        self.write("text.h5", "hello")
        h5py.File(self.folder / "foreign.h5", "w").close()
        with h5py.File(self.write("future.h5", whole), "r+") as trace:
            trace.attrs["format_version"] = 2
        with h5py.File(self.write("boastful.h5", whole), "r+") as trace:
            trace.attrs["frames"] = 9
        causes = {"cut": "truncated", "empty": "not a Varve trace", "text": "not a Varve trace",
                  "foreign": "not a Varve trace", "future": "newer", "boastful": "damaged",
                  "missing": "No such file"}
        for name, cause in causes.items():
            for command in ["inspect"], ["export", "--format", "csv", "--out", "out"], ["report"]:
                with self.subTest(name=name, command=command):
                    message = self.varve(*command, name + ".h5", status=2).stderr
                    self.assertRegex(message, f"{name}.h5: .*{cause}")
                    self.assertEqual(len(message.splitlines()), 1)
        self.assertFalse((self.folder / "out").exists() or (self.folder / "report.html").exists())

    def test_a_hole_in_any_heap_of_texts_is_refused(self):
        whole = self.specimen().read_bytes()
        heaps = [found.start() for found in re.finditer(b"GCOL", whole)]
        self.assertGreater(len(heaps), 1)
        for at in heaps:
            self.write("holed.h5", whole[:at + 16] + bytes(512) + whole[at + 528:])
            self.assertIn("damaged", self.varve("inspect", "holed.h5", status=2, timeout=60).stderr)

    def test_what_a_later_release_adds_is_ignored(self):
        path = self.specimen()
        before = self.varve("inspect", path).stdout.splitlines()[1:]
        with h5py.File(path, "r+") as trace:
            trace["novelty"] = [1, 2]
            trace["state/000008/test-specimen/names"] = ["a", "b"]
            ticks = trace["events"].pop("test-specimen.tick")[()]
            rows = numpy.zeros(len(ticks),
                               [("matrix", "f4", (2, 2)), ("id", "S20"), ("frame", "i8")])
            rows["id"], rows["frame"] = ticks["id"], ticks["frame"]
            trace["events/test-specimen.tick"] = rows
        self.assertEqual(self.varve("inspect", path).stdout.splitlines()[1:], before)

    def test_inspect_shows_metrics_events_and_sizes(self):
        shown = self.varve("inspect", self.specimen(name=HOSTILE)).stdout
        self.assertNotIn("\x1b", shown)
        self.assertRegex(shown, r"test-specimen.square +▁▁▁▂▃▄▅▇█ +0 +64 +64 m2")
        self.assertRegex(shown, r"test-specimen.tick +█{8} +16")
        self.assertRegex(shown, r"test-specimen.block +uint16 +40 x 37 x 70 +3 +622 kB")
        self.assertRegex(shown, r"test-specimen.tiles +int16 +5 parts +6 +144 B")

    def test_the_scenario_in_a_trace_runs_alike(self):
        self.write("again.json", self.varve("inspect", self.slab(), "--scenario").stdout)
        self.assertEqual(self.run_json("again.json")["hash"], self.run_json("slab.json")["hash"])

    def test_a_trace_of_format_1_stays_readable(self):
        kept = ROOT / "tests/compat/trace-1.h5"
        shown = self.varve("inspect", kept).stdout
        self.assertRegex(shown, r"slab.filled +\S+ +600 +1000 +600")
        self.assertRegex(shown, r"sediment.light +█ +1")
        self.assertRegex(shown, r"test-specimen.tick +█{6} +12")
        self.assertRegex(shown, r"assets +meshes/corner.obj\n +started from a world file")
        for kind in "csv", "obj", "xdmf", "png":
            self.varve("export", kept, "--format", kind, "--out", kind, "--size", "32x18")
        faces = (self.folder / "obj/slab.fill.000006.obj").read_text().count("\nf ")
        self.assertEqual(faces, 2 * 10 * 10 + 4 * 10 * 6)
        self.varve("report", kept, "--size", "32x18")
