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

    def test_a_golden_that_was_cut_short_is_called_that(self):
        self.toy("check", "moss.json", "--update", "--frames", 5)
        said = self.toy("check", "moss.json", status=1).stdout
        self.assertIn("the golden file is shorter", said)
        self.assertNotIn("other bits", said)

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

    def goldens(self):
        folder = self.folder / "results/golden"
        return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.golden"))

    def test_two_scenarios_of_one_name_have_a_golden_each_however_they_are_checked(self):
        self.write("s/a/idle.json", toy(rate=10))
        self.write("s/b/idle.json", toy(rate=20))
        self.toy("check", "s", "--update")
        self.assertEqual(self.goldens(), ["a/idle.golden", "b/idle.golden"])
        for path in ("s/a", "s/b/idle.json"):
            self.toy("check", path)
        self.write("s/b/idle.json", toy(rate=10))
        self.toy("check", "s", "--strict", "--traces", "failed", status=1)
        self.assertTrue((self.folder / "failed/b/idle.h5").exists())

    def test_a_golden_keeps_its_name_when_a_namesake_arrives(self):
        self.write("s/b/idle.json", toy(rate=20))
        self.toy("check", "s", "--update")
        self.write("s/a/idle.json", toy(rate=10))
        self.assertIn("a/idle.golden is missing", self.toy("check", "s", status=1).stdout)
        self.toy("check", "s", "--update")
        self.assertEqual(self.goldens(), ["a/idle.golden", "idle.golden"])
        self.write("s/b/idle.json", toy(rate=30))
        self.assertIn("the scenario changed too", self.toy("check", "s", "--strict", status=1).stdout)

    def test_what_is_not_a_scenario_is_passed_over_and_named(self):
        self.write("level.json", toy())
        self.write("walk.json", {"include": ["level.json"], "frames": 3})
        self.write("varve.schema.json", self.varve("schema").stdout)
        self.toy("bench", "walk.json", "--work-only", "--suggest", "desk.json", "--out", "r.json")
        said = self.toy("check", ".", "--update").stdout
        self.assertEqual(re.findall(r"^skip ./(.*)", said, re.MULTILINE), [
            "desk.json: a target", "level.json: included by a scenario", "r.json: Varve's output",
            "varve.schema.json: a schema"])
        self.assertEqual(self.goldens(), ["walk.golden"])
        self.toy("check", "desk.json", status=2)

    def test_no_scenario_slips_through_as_something_else(self):
        self.write("s/base.json", toy())
        self.toy("check", "s", "--update")
        self.write("s/more.json", {"include": ["base.json"]})
        self.assertEqual(sorted(self.checked("s")), ["s/base.json", "s/more.json"])
        for files in [{"typo": {"frames": 1, "threads": 2}}, {"broken": "{"},
                      {"one": {"include": ["two.json"]}, "two": {"include": ["one.json"]}}]:
            paths = [self.write(f"s/{name}.json", content) for name, content in files.items()]
            self.toy("check", "s", status=2)
            for path in paths:
                path.unlink()

    def test_an_orphan_golden_is_skipped_or_under_strict_failed(self):
        for name in ("kept", "gone", "heavy/slow"):
            self.write(f"s/{name}.json", toy())
        self.toy("check", "s", "--update")
        self.write("s/heavy/.nocheck", "")
        self.toy("check", "s", "--strict")
        (self.folder / "s/gone.json").unlink()
        for flags, status, element in [((), 0, "skipped"), (("--strict",), 1, "failure")]:
            self.assertIn("gone.golden", self.toy("check", "s", "--junit", "j.xml", *flags, status=status).stderr)
            found = ElementTree.parse(self.folder / "j.xml").findall(f".//{element}/..")
            self.assertEqual([case.get("name") for case in found], ["gone.golden"])
        self.assertEqual(self.toy("check", "s/kept.json").stderr, "")

    def test_shards_share_out_every_scenario_once_and_json_tells_each_outcome(self):
        for name in "abcde":
            self.write(f"s/{name}.json", toy())
        self.toy("check", "s", "--update")
        self.write("s/d.json", toy(script=[poke(7, 200)]))
        shards = [self.toy_json("check", "s", "--strict", "--shard", f"{k}/2", status=k - 1) for k in (1, 2)]
        self.assertEqual([[row["file"][2] for row in shard["scenarios"]] for shard in shards], [list("ace"), list("bd")])
        self.assertEqual((shards[1]["passed"], shards[1]["failed"]), (1, 1))
        self.assertEqual([shards[1]["scenarios"][1][key] for key in ("outcome", "frame")], ["failed", 7])
        self.toy("check", "s", "--shard", "3/2", status=2)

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
