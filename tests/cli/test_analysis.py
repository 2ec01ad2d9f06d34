"""What is recorded for analysis outside the report: verdicts, work counters and a sweep's table."""

import csv
import json

import h5py

from support import SLAB
from traces import TraceTest

EXPECT = [{"metric": "slab.filled", "frame": 2, "equals": 800, "tolerance": 5},
          {"metric": "slab.filled", "always": True, "min": 750},
          {"metric": "slab.filled", "frame": 5, "max": 0}]


class Analysis(TraceTest):
    def verdicts(self, name):
        with h5py.File(self.folder / name) as trace:
            return [tuple(cell.decode() if isinstance(cell, bytes) else cell for cell in row)
                    for row in trace["verdicts"][:].tolist()]

    def table(self, name):
        with open(self.folder / name, encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream))

    def test_a_trace_holds_each_verdict_with_its_bounds(self):
        scenario = self.write("slab.json", {**SLAB, "expect": EXPECT})
        self.varve("run", scenario, "--frames", 4, "--trace", "slab.h5", status=1)
        passed, failed, skipped = self.verdicts("slab.h5")
        self.assertEqual(passed[:2] + passed[3:7], (2, "slab.filled", "passed", 800, 795, 805))
        self.assertEqual(failed[:1] + failed[3:7], (3, "failed", 700, 750, float("inf")))
        self.assertEqual((skipped[0], skipped[3]), (-1, "skipped"))

    def test_a_trace_from_check_says_that_the_golden_differs(self):
        self.varve("check", self.write("slab.json", SLAB), "--update")
        off = {"frame": 4, "do": "sediment.light", "id": "lamp", "on": False}
        self.varve("check", self.write("slab.json", {**SLAB, "script": [off]}), "--traces", "bad",
                   status=1)
        (row,) = self.verdicts("bad/slab.h5")
        self.assertEqual((row[0], row[1], row[3]), (4, "", "failed"))
        self.assertRegex(row[2], "^the bits differ from the golden file's\nframe 4: sediment changed\n")

    def test_counters_are_those_that_bench_counts_and_change_no_hash(self):
        scenario = self.write("slab.json", SLAB)
        self.varve("run", scenario, "--trace", "plain.h5")
        self.varve("run", scenario, "--trace", "counted.h5", "--counters")
        self.varve("diff", "plain.h5", "counted.h5")
        self.varve("bench", scenario, "--work-only", "--out", "bench.json")
        counted = json.loads((self.folder / "bench.json").read_text())["counters"]
        self.varve("export", "counted.h5", "--format", "csv", "--out", "csv")
        rows = self.table("csv/counters.csv")
        self.assertGreater(sum(row["total"] for row in counted), 0)
        with h5py.File(self.folder / "counted.h5") as trace:
            for row in counted:
                name = row["counter"]
                self.assertEqual(trace["counters"][name][:].sum(), row["total"])
                self.assertEqual([float(line[name]) for line in rows],
                                 trace["counters"][name][:].tolist())
        with h5py.File(self.folder / "plain.h5") as trace:
            self.assertNotIn("counters", trace)
        self.assertIn("needs --trace", self.varve("run", scenario, "--counters", status=2).stderr)

    def test_a_sweep_exports_as_one_table_with_what_varies_first(self):
        scenario = self.write("drip.json", {
            "frames": 9, "blood": {"emitters": [{"id": "cut", "rate": 600, "spread": 2}]},
            "expect": [{"metric": "blood.alive", "equals": -1}]})
        self.varve("sweep", scenario, "--seeds", "1..4", "--out", "sweep.json", status=1)
        self.varve("export", "sweep.json", "--format", "csv", "--out", "csv")
        rows = self.table("csv/sweep.csv")
        results = json.loads((self.folder / "sweep.json").read_text())
        names = [metric["name"] for metric in results["metrics"]]
        for row, run in zip(rows, results["runs"], strict=True):
            self.assertEqual((row["seed"], row["passed"], row["failure_message"]),
                             (run["seed"], "0", run["failure"]["message"]))
            self.assertEqual([float(row[name]) for name in names], run["values"])
        varies = [len({row[name] for row in rows}) > 1 for name in list(rows[0])[2:-4]]
        self.assertEqual(varies, sorted(varies, reverse=True))
        self.assertEqual(set(varies), {True, False})
        refusal = self.varve("export", "sweep.json", "--format", "png", "--out", "p", status=2)
        self.assertIn("only as csv", refusal.stderr)
