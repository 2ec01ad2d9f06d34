"""varve bench as a gate: what it judges, what it says it has not, and results from elsewhere."""

import json
import shutil
import subprocess
import time
import unittest
import xml.etree.ElementTree as tree

from support import ROOT, SLAB, TOY, VARVE, VarveTest
from toy_case import toy

CHANGES = {"counter": "sediment.changes", "max": 100}


class Gate(VarveTest):
    def setUp(self):
        super().setUp()
        self.write("slab.json", SLAB)

    def bench(self, *args, budgets=None, status=0, **options):
        if budgets is not None:
            args += ("--target", self.write("target.json", {"budgets": budgets}))
        return self.varve("bench", "--threads", 1, *args, status=status, **options)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def cases(self):
        return [(case.get("name"), [child.tag for child in case])
                for case in tree.parse(self.folder / "j.xml").iter("testcase")]


class Budgets(Gate):
    def test_to_judge_nothing_is_an_error(self):
        for budget, flags in [({**CHANGES, "scenario": "slabb"}, ()), ({"timer": "blood", "max_ms": 1}, ()),
                              ({"timer": "frame", "max_ms": 1}, ("--work-only",))]:
            self.assertIn("nothing was judged", self.bench("slab.json", *flags, budgets=[budget], status=2).stderr)

    def test_a_budget_that_applied_to_nothing_is_skipped_or_under_strict_failed(self):
        for unused in [{**CHANGES, "scenario": "slabb"}, {"timer": "frame", "max_ms": 1, "scenario": "slabb"},
                       {"counter": "physics.pairs", "max": 1}]:
            for flags, status, element in [((), 0, "skipped"), (("--strict",), 1, "failure")]:
                said = self.bench("slab.json", "--work-only", "--junit", "j.xml", *flags,
                                  budgets=[CHANGES, unused], status=status).stderr
                self.assertIn("applied to nothing", said)
                self.assertEqual([children for _, children in self.cases()], [[], [element]])
        self.bench("slab.json", "--work-only", "--strict", budgets=[CHANGES, {"timer": "frame", "max_ms": 1e-9}])

    def test_junit_cases_have_names_that_differ_and_only_the_schemas_attributes(self):
        self.bench("slab.json", "--junit", "j.xml", budgets=[CHANGES, {**CHANGES, "scenario": "slab"}])
        self.assertEqual([name for name, _ in self.cases()], ["sediment.changes max", "sediment.changes max (2)"])
        for case in tree.parse(self.folder / "j.xml").iter("testcase"):
            self.assertEqual(set(case.attrib), {"name", "classname", "time"})

    def test_a_counter_is_judged_by_its_worst_frame(self):
        off = {"frame": 2, "do": "sediment.light", "id": "lamp", "on": False}
        self.write("slab.json", {**SLAB, "frames": 200, "script": [off]})
        self.bench("slab.json", "--work-only", budgets=[CHANGES])
        self.bench("slab.json", "--work-only", budgets=[{**CHANGES, "max": 99}], status=1)

    def test_a_folder_is_benched_and_namesakes_have_budgets_of_their_own(self):
        self.write("s/a/idle.json", SLAB)
        self.write("s/b/idle.json", {**SLAB, "frames": 2})
        self.write("s/desk.json", {"budgets": []})
        budgets = [{**CHANGES, "scenario": "a/idle"}, {**CHANGES, "scenario": "b/idle", "stat": "total", "max": 200}]
        said = self.bench("s", "--work-only", "--strict", "--out", "r.json", budgets=budgets).stdout
        self.assertIn("skip s/desk.json: a target", said)
        self.assertEqual([(row["scenario"], row["measured"]) for row in self.read("r.json")["budgets"]],
                         [("a/idle", 100), ("b/idle", 200)])
        self.bench("s/b", "--work-only", "--strict", budgets=budgets[1:])
        self.bench("s", "--work-only", "--against", VARVE)


class Judge(Gate):
    def test_stored_results_get_the_verdicts_that_their_run_would_have(self):
        budgets = [CHANGES, {"timer": "frame", "stat": "p99", "max_ms": 1e-9}, {"timer": "setup", "max_ms": 1e9},
                   {"metric": "slab.filled", "min": 501}, {"timer": "sediment", "max_ms": 1e9}]
        self.bench("slab.json", "--out", "live.json", budgets=budgets, status=1)
        (self.folder / "slab.json").unlink()
        self.bench("--judge", "live.json", "--out", "again.json", budgets=budgets, status=1)
        live, again = (self.read(name)["budgets"] for name in ("live.json", "again.json"))
        self.assertEqual([row["passed"] for row in again], [True, False, True, False, True])
        for one, other in zip(live, again):
            self.assertAlmostEqual(one["measured"], other["measured"], delta=1e-6)

    def test_the_target_is_held_to_the_machine_of_the_results(self):
        self.bench("slab.json", "--kernel", "scalar", "--out", "r.json")
        results = self.read("r.json")
        results["context"]["cpu"] = "Console 9"
        self.write("r.json", results)
        for keys, status in [({"cpu": "Console"}, 0), ({"cpu": "Phone"}, 2), ({"threads": 4}, 2), ({"kernel": "neon"}, 2)]:
            target = self.write("t.json", {**keys, "budgets": [CHANGES]})
            self.varve("bench", "--judge", "r.json", "--target", target, status=status)

    def test_what_the_results_lack_does_not_pass(self):
        self.bench("slab.json", "--work-only", "--out", "r.json")
        self.assertIn("no times", self.bench("--judge", "r.json", budgets=[CHANGES], status=2).stderr)
        results = self.read("r.json")
        for row in results["counters"]:
            del row["max"]
        self.bench("--judge", self.write("r.json", results), "--work-only", budgets=[CHANGES], status=1)
        self.bench("--judge", "r.json", "--work-only", status=2)
        self.bench("slab.json", "--judge", "r.json", budgets=[CHANGES], status=2)

    def test_results_of_the_first_release_are_judged_in_their_own_unit(self):
        kept = ROOT / "tests/compat/results_1.json"
        worst = max(next(row["ms"] for row in json.loads(kept.read_text())["frames"] if row["timer"] == "frame"))
        for limit, status in [(worst, 0), (worst * 0.99, 1)]:
            self.bench("--judge", kept, budgets=[{"timer": "frame", "stat": "max", "max_ms": limit}], status=status)


class Runs(Gate):
    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_results_carry_the_label_and_the_commit(self):
        def git(*words):
            return subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words],
                                  cwd=self.folder, check=True, capture_output=True, text=True).stdout.strip()

        git("init", "-q")
        git("add", "slab.json")
        git("commit", "-qm", "one")
        for step, folder in [(("status",), "."), (("pack-refs", "--all"), "."), (("checkout", "-q", "--detach"), "."),
                             (("worktree", "add", "-q", "-b", "side", "tree"), "tree")]:
            git(*step)
            (self.folder / folder / "deep").mkdir(exist_ok=True)
            self.bench("../slab.json", "--work-only", "--label", "<new>", "--out", self.folder / "r.json",
                       cwd=self.folder / folder / "deep")
            context = self.read("r.json")["context"]
            self.assertEqual((context["label"], context["commit"]), ("<new>", git("rev-parse", "HEAD")))

    def test_pace_waits_out_each_frame_and_is_not_compared_with_a_flat_out_run(self):
        self.write("slab.json", {**SLAB, "tick_rate": 10})
        start = time.monotonic()
        self.bench("slab.json", "--pace", "--repeat", 1, "--out", "r.json")
        self.assertGreaterEqual(time.monotonic() - start, 0.5)
        self.assertIn("--pace", self.bench("slab.json", "--against", "r.json", status=2).stderr)

    def test_a_soak_lasts_its_time_and_says_how_the_frames_drifted(self):
        self.assertIn("drifted", self.bench("slab.json", "--soak", 0.3, "--out", "r.json").stdout)
        soak = self.read("r.json")["soaks"][0]
        self.assertGreaterEqual(soak["seconds"], 0.3)
        self.assertAlmostEqual(soak["drift"], soak["frame_ms"][-1] / soak["frame_ms"][0] - 1, delta=0.01)

    def test_the_baseline_loads_its_own_plugin_and_a_shared_one_is_warned_of(self):
        self.write("moss.json", toy())
        old = self.write("old.so", "not a library")
        flags = ("moss.json", "--work-only", "--plugin", TOY)
        self.assertIn("old.so", self.bench(*flags, "--against-plugin", old, status=2).stderr)
        shutil.copy(TOY, old)
        self.assertNotIn("both sides", self.bench(*flags, "--against-plugin", old).stderr)
        self.assertIn("both sides", self.bench(*flags, "--against-plugin", TOY).stderr)
        self.assertIn("both sides", self.bench(*flags, "--against", VARVE).stderr)
        self.assertIn("needs a --plugin", self.bench("slab.json", "--against-plugin", old, status=2).stderr)


class Baselines(Gate):
    def test_a_plugin_in_the_wrong_flag_or_missing_is_refused_before_any_run(self):
        for flags, words in [(("--against", TOY), "with --against-plugin"), (("--against-plugin", "gone.so"), "no file gone.so")]:
            done = self.bench("slab.json", "--plugin", TOY, *flags, status=2)
            self.assertIn(words, done.stderr)
            self.assertEqual(done.stdout, "")
