"""varve check: golden files, folders, JUnit and traces of failures."""

import re
from xml.etree import ElementTree

import h5py

from support import ROOT
from toy_case import ToyCase, poke, toy


class Goldens(ToyCase):
    def setUp(self):
        super().setUp()
        self.golden = self.folder / "results/golden/moss.golden"
        self.write("moss.json", toy(frames=50))
        self.toy("check", "moss.json", "--update")

    def test_an_unchanged_scenario_passes_with_any_threads_and_kernel(self):
        self.toy("check", "moss.json", "--threads", 3, "--kernel", "reference")

    def test_a_change_is_named_by_its_exact_frame_subsystem_and_metrics(self):
        total = self.toy_json("run", "moss.json")["metrics"]["moss.total"]
        for frame in (0, 19, 20, 37, 50):
            self.write("moss.json", toy(frames=50, script=[poke(frame, 200)]))
            moved = self.toy_json("run", "moss.json")["metrics"]["moss.total"]
            said = self.toy("check", "moss.json", status=1).stdout
            self.assertIn(f"frame {frame}: toy-cells changed", said)
            self.assertIn("the scenario changed too", said)
            self.assertIn(f"moss.total: {total} -> {moved}", said)

    def test_a_change_in_the_code_alone_is_called_that(self):
        self.write("moss.json", toy(fault="threads"))
        self.toy("check", "moss.json", "--update", "--threads", 1)
        self.write("moss.json", {"description": "reworded", **toy(fault="threads")})
        said = self.toy("check", "moss.json", "--threads", 2, status=1).stdout
        self.assertIn("frame 5: toy-cells changed", said)
        self.assertIn("the code gives other bits", said)

    def test_another_length_fails_unless_the_flag_cut_the_run_short(self):
        self.toy("check", "moss.json", "--frames", 10)
        self.toy("check", "moss.json", "--frames", 10, "--seed", 9, status=1)
        self.write("moss.json", toy(frames=10))
        self.assertIn("the run has 10 frames", self.toy("check", "moss.json", status=1).stdout)

    def test_a_missing_golden_fails_and_is_not_written(self):
        self.golden.unlink()
        self.assertIn("is missing", self.toy("check", "moss.json", status=1).stdout)
        self.assertFalse(self.golden.exists())

    def test_update_refuses_a_scenario_whose_expectation_fails(self):
        before = self.golden.read_bytes()
        self.write("moss.json", toy(expect=[{"metric": "moss.ripe", "min": 1}]))
        self.assertIn("moss.ripe", self.toy("check", "moss.json", "--update", status=1).stdout)
        self.assertEqual(self.golden.read_bytes(), before)

    def test_a_golden_with_windows_line_endings_reads_alike(self):
        self.golden.write_bytes(self.golden.read_bytes().replace(b"\n", b"\r\n"))
        self.toy("check", "moss.json")

    def test_a_damaged_golden_is_refused_by_its_line_and_mended_by_update(self):
        whole = self.golden.read_text()
        self.golden.write_text(whole.replace("frames 50", "<<<<<<< HEAD"))
        self.assertIn("moss.golden:3:", self.toy("check", "moss.json", status=2).stderr)
        self.toy("check", "moss.json", "--update")
        self.assertEqual(self.golden.read_text(), whole)

    def test_the_trace_of_a_failure_leads_to_the_cell(self):
        self.toy("run", "moss.json", "--trace", "good.h5")
        self.write("moss.json", toy(frames=50, script=[poke(37, 200)], record={"only": ["layers"]}))
        self.toy("check", "moss.json", "--traces", "failed", status=1)
        with h5py.File(self.folder / "failed/moss.h5") as trace:
            self.assertEqual(trace["state/000037/moss/level"][3, 2, 1] // 10, 20)
        found = self.toy_json("diff", "good.h5", "failed/moss.h5", status=1)
        self.assertEqual((found["frame"], found["index"]), (37, [3, 2, 1]))


class Folders(ToyCase):
    def checked(self, *paths):
        said = self.toy("check", *paths, "--update").stdout
        return re.findall(r"^ok +(\S+)", said, re.MULTILINE)

    def test_a_folder_is_walked_in_order_without_what_is_left_out(self):
        for name in ("s/b/deep", "s/c", "s/a", "s/heavy/slow", "s/.hidden/x"):
            self.write(name + ".json", toy())
        self.write("s/heavy/.nocheck", "")
        self.write("s/notes.txt", "")
        (self.folder / "s/b/loop").symlink_to("..")
        self.assertEqual(self.checked("s", "s/a.json"), ["s/a.json", "s/b/deep.json", "s/c.json"])
        self.assertEqual(self.checked("s/heavy"), ["s/heavy/slow.json"])

    def test_nothing_to_check_is_an_error(self):
        (self.folder / "empty").mkdir()
        self.assertIn("no scenarios", self.toy("check", "empty", status=2).stderr)
        self.assertIn("absent", self.toy("check", "absent", status=2).stderr)

    def test_an_empty_folder_name_is_refused(self):
        self.write("s.json", toy())
        self.assertIn("--golden", self.toy("check", "s.json", "--golden", "", status=2).stderr)

    def test_two_scenarios_cannot_share_a_golden(self):
        self.write("s/a/same.json", toy())
        self.write("s/b/same.json", toy())
        self.assertIn("s/b/same.json", self.toy("check", "s", "--update", status=2).stderr)

    def test_every_outcome_reaches_junit_and_none_stops_the_rest(self):
        for fault in ("crash", "invariant"):
            self.write(f"s/{fault}.json", toy(fault=fault))
        self.write("s/misspelt.json", {"frams": 1})
        self.write('s/z<&">.json', toy())
        self.toy("check", "s", "--update", "--junit", "out/j.xml", status=2)
        suite = ElementTree.parse(self.folder / "out/j.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("421"))
        cases = {case.get("name"): case for case in suite}
        self.assertIn("frame 5: crashed", cases["crash"].find("failure").get("message"))
        self.assertIn("lost track", cases["invariant"].find("failure").text)
        self.assertIn("frams", cases["misspelt"].find("error").text)
        self.assertEqual(len(cases['z<&">']), 0)

    def test_a_crash_is_recorded_up_to_the_frame_before(self):
        self.write("crash.json", toy(fault="crash"))
        self.toy("check", "crash.json", "--traces", "failed", status=1)
        with h5py.File(self.folder / "failed/crash.h5") as trace:
            self.assertEqual(trace.attrs["frames"], 4)


class FirstFormat(ToyCase):
    def test_a_kept_golden_still_holds_its_scenario(self):
        kept = ROOT / "tests/compat/golden-1"
        self.toy("check", kept, "--golden", kept)
        said = self.toy("check", kept, "--golden", kept, "--kernel", "reference", status=1).stdout
        self.assertIn("frame 44: toy-cells changed", said)
        self.assertIn("the scenario and the behaviour versions are the same", said)
