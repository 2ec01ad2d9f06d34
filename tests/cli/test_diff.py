"""varve diff and varve replay."""

import os
import shutil

import h5py

from support import SLAB, ROOT
from toy_case import ToyCase, poke, toy


def place(found):
    return [found[key] for key in ("frame", "id", "array", "index", "a", "b")]


class Traces(ToyCase):
    def trace(self, name, *flags, **keys):
        scenario = self.write("s.json", toy(**keys))
        self.toy("run", scenario, "--trace", name, *flags)
        scenario.unlink()

    def diff(self):
        return self.toy_json("diff", "a.h5", "b.h5", status=1)

    def copy_to_edit(self, **keys):
        self.trace("a.h5", **keys)
        shutil.copy(self.folder / "a.h5", self.folder / "b.h5")
        return h5py.File(self.folder / "b.h5", "r+")


class Diff(Traces):
    def test_one_run_recorded_in_two_ways_is_the_same(self):
        self.trace("a.h5", record={"every": 3}, script=[poke(3, 255)])
        self.trace("b.h5", "--threads", 2, record={"only": ["layers"]}, script=[poke(3, 255)])
        self.assertTrue(self.toy_json("diff", "a.h5", "b.h5")["same"])

    def test_a_recorded_frame_gives_the_authoritative_cell_and_the_command(self):
        second = {**poke(7, 9), "cell": [2, 2, 3]}
        self.trace("a.h5", rate=0, record={"every": 1})
        self.trace("b.h5", rate=0, record={"every": 1}, script=[second, poke(7, 200), poke(8, 1)])
        found = self.diff()
        self.assertEqual(place(found), [7, "moss", "level", [3, 2, 1], 0, 200])
        self.assertEqual((found["count"], found["notes"]), (2, []))
        self.assertEqual(found["position"], [1.5, 2.5, 3.5])
        self.assertIsNone(found["last_command"]["a"])
        self.assertEqual(found["last_command"]["b"]["arguments"]["level"], 200)
        said = self.toy("diff", "a.h5", "b.h5", status=1).stdout
        self.assertRegex(said, r"(?s)frame 7.*moss.level\[3\]\[2\]\[1\]: 2 of 64.*toy-cells.poke")

    def test_a_frame_that_was_not_recorded_is_simulated_again(self):
        self.trace("a.h5", rate=0, script=[poke(7, 100), poke(8, 0)])
        self.trace("b.h5", rate=0, script=[poke(7, 200), poke(8, 0)])
        found = self.diff()
        self.assertEqual(place(found), [7, "moss", "level", [3, 2, 1], 100, 200])
        self.assertIn("simulated again", found["notes"][0])

    def test_a_trace_that_cannot_be_simulated_again_says_so(self):
        self.trace("a.h5", "--threads", 1, rate=0, fault="threads", frames=9)
        self.trace("b.h5", "--threads", 2, rate=0, fault="threads", frames=9)
        found = self.toy_json("diff", "a.h5", "b.h5", "--threads", 1, status=1)
        self.assertEqual(place(found), [5, "moss", "level", [3, 3, 3], 0, 64])
        self.assertEqual(found["array_frame"], 9)
        self.assertRegex(found["notes"][-1], "b.h5 .*cannot be simulated again")
        self.assertIn("--plugin", self.varve("diff", "a.h5", "b.h5", status=1).stdout)

    def test_a_difference_in_hidden_state_is_followed_to_the_arrays(self):
        self.trace("a.h5", rate=0)
        self.trace("b.h5", rate=8)
        found = self.diff()
        self.assertEqual((found["frame"], found["array_frame"]), (0, 8))
        self.assertEqual((found["array"], found["a"], found["b"]), ("level", 0, 1))

    def test_the_command_that_is_shown_is_the_one_before_the_array_differs(self):
        on = {"frame": 4, "do": "sediment.light", "id": "lamp", "on": True}
        self.write("slab.json", {**SLAB, "script": [on]})
        for name, rate in ("a.h5", 10), ("b.h5", 20):
            self.varve("run", "slab.json", "--set", "lamp.on=false", "--set", f"lamp.rate={rate}", "--trace", name)
        self.assertRegex(self.varve("diff", "a.h5", "b.h5", status=1).stdout,
                         "(?s)in frame 0.* differ in frame 4.*array differs:\n +a.h5: frame 4, sediment.light")

    def test_an_event_that_only_one_trace_has(self):
        self.trace("a.h5", rate=0)
        self.trace("b.h5", rate=0, script=[poke(7, 255), poke(7, 0)])
        self.assertEqual(place(self.diff()), [7, "moss", "toy-cells.ripened", [0], None, "moss"])

    def test_an_event_whose_row_differs(self):
        self.trace("a.h5", rate=0, script=[poke(7, 255), poke(7, 0)])
        self.trace("b.h5", rate=0,
                   script=[{**poke(7, level), "cell": [2, 0, 0]} for level in (255, 0)])
        self.assertEqual(self.diff()["event"],
                         {"name": "toy-cells.ripened", "row": 0, "column": "cell", "a": 57, "b": 2})

    def test_an_entity_that_only_one_trace_has(self):
        self.trace("a.h5", rate=0)
        self.trace("b.h5", rate=0, script=[{"frame": 4, "do": "toy-cells.remove", "id": "moss"}])
        self.assertEqual(place(self.diff()), [4, "moss", "level", [0, 0, 0], 0, None])

    def test_a_trace_that_ends_sooner(self):
        self.trace("a.h5", frames=10)
        self.trace("b.h5", frames=12)
        self.assertEqual(self.diff()["frame"], 11)

    def test_a_cell_edited_in_the_file_is_found_though_the_hashes_agree(self):
        with self.copy_to_edit(record={"every": 5}) as trace:
            was = int(trace["state/000010/moss/level"][1, 2, 3])
            trace["state/000010/moss/level"][1, 2, 3] = 99
        self.assertEqual(place(self.diff()), [10, "moss", "level", [1, 2, 3], was, 99])

    def test_a_file_that_is_no_trace_is_bad_input(self):
        self.trace("a.h5")
        self.write("b.h5", "words")
        self.assertIn("b.h5", self.toy("diff", "a.h5", "b.h5", status=2).stderr)


class Replay(Traces):
    def test_a_trace_alone_replays_with_its_overrides(self):
        self.trace("a.h5", "--seed", 2**64 - 1, "--set", "moss.rate=999", "--frames", 9,
                   script=[poke(3, 255), poke(15, 1)])
        self.assertIn("No difference", self.toy("replay", "a.h5", "--kernel", "reference").stdout)

    def test_a_trace_brings_its_files_and_the_world_that_it_started_from(self):
        flat = {"generator": "flat", "ground": 4, "probes": [{"id": "spot", "block": [0, 9, 0]}]}
        self.write("in/arch.vox", (ROOT / "tests/conformance/arch.vox").read_bytes())
        edit = {"do": "terrain.set", "block": [0, 9, 0], "type": 3}
        self.write("in/dig.json", {"frames": 1, "terrain": flat, "script": [edit]})
        model = {"do": "terrain.add_model", "id": "gate", "file": "arch.vox", "position": [9, 9, 9]}
        self.write("in/s.json", {"frames": 2, "terrain": flat, "script": [model],
                                 "expect": [{"metric": "spot.type", "equals": 3}]})
        self.varve("run", "in/dig.json", "--world", "in/world")
        self.varve("run", "in/s.json", "--world", "in/world", "--trace", "a.h5")
        shutil.rmtree(self.folder / "in")
        self.varve("replay", "a.h5", env={**os.environ, "TMPDIR": str(self.folder)})
        self.assertEqual(os.listdir(self.folder), ["a.h5"])

    def test_other_bits_are_named_by_frame_and_cell(self):
        self.trace("a.h5", "--threads", 1, rate=0, fault="threads", record={"every": 5})
        found = self.toy_json("replay", "a.h5", "--threads", 2, status=1)
        self.assertEqual(place(found), [5, "moss", "level", [3, 3, 3], 0, 64])

    def test_an_edited_hash_or_metric_is_found(self):
        for dataset in ("hashes/world", "hashes/toy-cells", "metrics/moss.total"):
            with self.copy_to_edit() as trace:
                trace[dataset][13] = 1
            self.assertEqual(self.toy_json("replay", "b.h5", status=1)["frame"], 13)

    def test_a_missing_plugin_is_named(self):
        self.trace("a.h5")
        self.assertIn("plugin toy-cells", self.varve("replay", "a.h5", status=2).stderr)
