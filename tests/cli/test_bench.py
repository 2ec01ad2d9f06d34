"""varve bench. No test rests on how fast the machine is: where times matter, they are a thousand
times apart or made up."""

import json
import os
import pathlib
import statistics
import subprocess
import unittest
import xml.etree.ElementTree as tree

from support import ROOT, SLAB, VARVE, VarveTest

COMPARE = pathlib.Path("/usr/share/benchmark/compare.py")

# Stands in for another build: it hands back the results beside it.
OTHER_BUILD = """#!/bin/sh
while [ "$1" != --out ]; do shift; done
cp "$0.json" "$2"
"""


class Bench(VarveTest):
    def setUp(self):
        super().setUp()
        self.write("slab.json", SLAB)

    def bench(self, *args, target=None, status=0):
        if target is not None:
            args += ("--target", self.write("target.json", target))
        return self.varve("bench", "slab.json", "--threads", 1, *args, status=status)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def test_results_have_a_row_for_each_timer_and_repetition(self):
        self.bench("--repeat", 2, "--out", "new/r.json")
        results = self.read("new/r.json")
        rows = [row for row in results["benchmarks"] if row["name"] == "slab/sediment.melt"]
        self.assertEqual([(row["repetition_index"], row["iterations"]) for row in rows], [(0, 5), (1, 5)])
        for row in rows:
            self.assertEqual(row["time_unit"], "ns")
            self.assertTrue(0 < row["p50"] <= row["p95"] <= row["p99"] <= row["max"] >= row["real_time"])
        best = next(row["ms"] for row in results["frames"] if row["timer"] == "sediment.melt")
        self.assertLessEqual(sum(best) / 5 * 1e6, min(row["real_time"] for row in rows) + 10)
        self.assertLessEqual({"caches", "num_cpus", "mhz_per_cpu", "governor", "compiler"},
                             set(results["context"]))

    @unittest.skipUnless(COMPARE.exists(), "needs libbenchmark-tools")
    def test_google_benchmarks_compare_reads_the_results(self):
        self.bench("--out", "a.json")
        self.bench("--out", "b.json")
        for flags, name in [((), "slab/frame"), (("-a",), "slab/frame_median")]:
            done = subprocess.run(["/usr/bin/python3", COMPARE, "--no-color", *flags, "benchmarks", "a.json", "b.json"],
                                  cwd=self.folder, capture_output=True, text=True, check=True)
            self.assertRegex(done.stdout, name + r" +[-+]\d+\.\d{4} +[-+]\d+\.\d{4} +[1-9]\d* +[1-9]")

    def test_aggregates_are_those_of_the_repetitions_and_one_row_leaves_each_name_once(self):
        self.bench("--repeat", 4, "--out", "r.json")
        rows = [row for row in self.read("r.json")["benchmarks"] if row["run_name"] == "slab/frame"]
        times = [row["real_time"] for row in rows[:4]]
        for row, method in zip(rows[4:], (statistics.mean, statistics.median, statistics.stdev), strict=True):
            self.assertAlmostEqual(row["real_time"], method(times), delta=1)
        self.bench("--one-row", "--out", "r.json")
        names = [row["name"] for row in self.read("r.json")["benchmarks"]]
        self.assertEqual((len(set(names)), names[1]), (len(names), "slab/frame"))

    def test_each_kind_of_budget_passes_and_fails(self):
        for loose, tight in [
            ({"timer": "frame", "stat": "p99", "max_ms": 1e5}, {"max_ms": 1e-6}),
            ({"timer": "setup", "max_ms": 1e5}, {"max_ms": 1e-6}),
            ({"counter": "sediment.changes", "max": 100}, {"max": 99}),
            ({"counter": "sediment.changes", "stat": "total", "max": 500}, {"max": 499}),
            ({"metric": "slab.filled", "max": 1000}, {"max": 999}),
            ({"scenario": "slab", "metric": "slab.filled", "min": 500}, {"min": 501}),
            ({"memory_mb": 1e5}, {"memory_mb": 0.01}),
        ]:
            with self.subTest(loose):
                self.bench(target={"budgets": [loose]})
                self.bench("--junit", "j.xml", "--out", "r.json", status=1,
                           target={"budgets": [loose, {**loose, **tight}]})
                self.assertEqual([row["passed"] for row in self.read("r.json")["budgets"]], [True, False])
                self.assertEqual(len(tree.parse(self.folder / "j.xml").findall(".//failure")), 1)

    def test_a_bad_target_is_refused_with_the_cause(self):
        for budget, cause in [
            ({"timer": "sediment.mlet", "max_ms": 1}, 'target.json:4:4: budgets[0].timer: unknown timer'),
            ({"counter": "sediment.ray", "max": 1}, 'did you mean "sediment.rays"'),
            ({"metric": "slab.filed", "max": 1}, "unknown metric"),
            ({"timer": "frame", "max": 1}, "a timer takes max_ms"),
            ({"scenario": "slab", "timer": "blood", "max_ms": 1}, "does not run that subsystem"),
        ]:
            with self.subTest(budget):
                self.assertIn(cause, self.bench(target={"budgets": [budget]}, status=2).stderr)
        self.assertIn('did you mean "handheld"', self.bench("--target", "handhled", status=2).stderr)
        self.assertIn("core 1000", self.bench(target={"cores": [1000]}, status=2).stderr)

    def test_another_processors_target_judges_only_work_and_only_when_asked(self):
        target = {"cpu": "Difference Engine", "budgets": [{"timer": "frame", "max_ms": 1e-6},
                                                         {"counter": "sediment.changes", "max": 100}]}
        self.assertIn("--work-only", self.bench(target=target, status=2).stderr)
        self.bench("--work-only", "--out", "r.json", target=target)
        results = self.read("r.json")
        self.assertEqual(([row["kind"] for row in results["budgets"]], results["benchmarks"]), (["counter"], []))

    def test_a_target_sets_the_kernel_and_pins_the_threads_however_it_was_saved(self):
        target = {"kernel": "scalar", "cores": [min(os.sched_getaffinity(0))], "warmup": 1}
        self.write("T é.JSON", ("// mine\r\n" + json.dumps(target)[:-1] + ",\t}").encode("utf-16"))
        self.varve("bench", "slab.json", "--target", "T é.JSON", "--out", "r.json")
        context = self.read("r.json")["context"]
        self.assertEqual((context["kernel"], context["threads"]), ("scalar", 1))

    def test_a_suggested_target_passes_its_run_and_fails_a_heavier_one(self):
        self.bench("--work-only", "--suggest", "mine.json", "--headroom", 50)
        self.assertIn({"scenario": "slab", "counter": "sediment.changes", "max": 150},
                      self.read("mine.json")["budgets"])
        self.bench("--work-only", "--target", "mine.json")
        self.bench("--work-only", "--target", "mine.json", "--set", "slab.voxel_size=0.05", status=1)

    def test_a_hitch_is_named_with_its_command_and_the_profile_nests(self):
        edit = {"frame": 3, "do": "sediment.edit", "id": "slab", "voxel_size": 0.01}
        self.write("slab.json", {**SLAB, "frames": 9, "name": 'a"b', "script": [
            {"frame": 3, "do": "sediment.light", "id": "lamp", "on": False}, edit]})
        self.bench("--out", "r.json", "--profile", "p.json")
        hitch = self.read("r.json")["hitches"][0]
        self.assertEqual((hitch["frame"], hitch["commands"]), (3, ["sediment.light", "sediment.edit"]))
        events = self.read("p.json")["traceEvents"]
        self.assertEqual({event["ph"] for event in events}, set("MXCi"))
        self.assertEqual(events[0]["args"]["name"], 'a"b')
        spans = [event for event in events if event["ph"] == "X"]
        frames = {span["args"]["frame"]: span for span in spans if span["name"] in ("setup", "frame")}
        self.assertEqual(sorted(frames), list(range(10)))
        # As Tracy's importer reads them.
        for span in spans:
            self.assertEqual(int(span["ts"] * 1000), round(span["ts"] * 1000))
            self.assertEqual(int(span["dur"] * 1000), round(span["dur"] * 1000))
            self.assertEqual(int((span["ts"] + span["dur"]) * 1000), round((span["ts"] + span["dur"]) * 1000))
        self.assertTrue(all(list(event["args"]) == [event["name"]] for event in events if event["ph"] == "C"))
        for span in spans:
            frame = frames[span["args"]["frame"]]
            self.assertTrue(frame["ts"] <= span["ts"] <= frame["ts"] + frame["dur"] - span["dur"] + 1e-6)

    def verdicts(self):
        return {row["name"]: row["verdict"] for row in self.read("c.json")["comparisons"]}

    def test_against_a_build_tells_worse_from_better(self):
        self.bench("--out", "r.json")
        for time, work, status, expected in [(1e-3, 1, 1, ("worse", "within tolerance")),
                                             (1e3, 0.5, 1, ("better", "worse"))]:
            results = self.read("r.json")
            for row in results["frames"]:
                row["ms"] = [ms * time for ms in row["ms"]]
            for row in results["benchmarks"]:
                row["real_time"] *= time
            for row in results["counters"]:
                row["total"] *= work
            self.write("other.json", results)
            other = self.write("other", OTHER_BUILD)
            other.chmod(0o755)
            self.bench("--against", other, "--out", "c.json", status=status)
            self.assertEqual((self.verdicts()["frame"], self.verdicts()["sediment.changes"]), expected)
        self.bench("--against", VARVE, "--work-only")

    def test_against_stored_results_compares_times_only_from_this_machine(self):
        self.bench("--out", "r.json")
        results = self.read("r.json")
        for row in results["benchmarks"]:
            row["real_time"] /= 1000
        results["context"]["host_name"] = "runner-4711"
        self.bench("--against", self.write("fast.json", results), "--out", "c.json", status=1)
        self.assertEqual(self.verdicts()["frame"], "worse")
        results["context"]["cpu"] = "Difference Engine"
        self.assertIn("another machine", self.bench("--against", self.write("far.json", results), status=2).stderr)
        self.bench("--against", "far.json", "--work-only")
        self.bench("--against", "far.json", "--work-only", "--set", "slab.size=[2,1,1]", status=1)
        self.assertIn("not results", self.bench("--against", "slab.json", status=2).stderr)
        results["context"]["format_version"] = 3
        self.assertIn("later version", self.bench("--against", self.write("new.json", results), status=2).stderr)

    def test_the_target_of_the_first_release_still_reads(self):
        self.bench("--work-only", "--target", ROOT / "tests/compat/target_1.json", "--out", "r.json")
        self.assertEqual(len(self.read("r.json")["budgets"]), 5)
