"""Each verdict at its very edge. Times are made up, and reach bench through --judge."""

import json
import re
import shutil

import h5py

from support import SLAB, VarveTest
from toy_case import ToyCase, toy


class Expect(VarveTest):
    def passes(self, *expect):
        return self.varve("run", self.write("s.json", {**SLAB, "expect": expect}), status=None).returncode == 0

    def test_a_tolerance_reaches_as_far_as_it_says_on_both_sides(self):
        for equals, holds in [(490, True), (489, False), (510, True), (511, False)]:
            self.assertEqual(self.passes({"metric": "slab.filled", "equals": equals, "tolerance": 10}), holds)

    def test_any_one_failure_fails_the_run(self):
        good, bad = ({"metric": "slab.filled", "equals": value} for value in (500, 0))
        self.assertEqual([self.passes(*entries) for entries in [(good, good), (good, bad), (bad, good)]], [True, False, False])


def results(frame=10.0, phase=1.0, spread=0.0, total=100, frames=5, threads=1, resident=1, allocated=1):
    """Two repetitions, `spread` either side of the times."""
    times = {"setup": 0.0, "frame": frame, "sediment": phase}
    return {
        "context": {"cpu": "X", "board": "", "num_cpus": 2, "kernel": "scalar", "threads": threads},
        "benchmarks": [{"scenario": "slab", "timer": timer, "real_time": ms * factor, "cpu_time": ms * factor}
                       for factor in (1 + spread, 1 / (1 + spread)) for timer, ms in times.items()],
        "scenarios": [{"scenario": "slab", "frames": frames, "resident_mb": resident, "allocated_mb": allocated}],
        "counters": [{"scenario": "slab", "counter": "sediment.rays", "total": total, "max": total}],
    }


class Bench(VarveTest):
    def judge(self, document, *budgets, flags=()):
        target = self.write("t.json", {"budgets": budgets})
        return self.varve("bench", "--judge", self.write("r.json", document), "--target", target, *flags, status=None).returncode

    def test_each_statistic_is_its_own_and_the_mean_is_the_default(self):
        document = {**results(), "frames": [{"scenario": "slab", "timer": "frame", "ms": [*range(1, 100), 1050]}]}
        for stat, value in [(None, 60), ("mean", 60), ("p50", 50), ("p95", 95), ("p99", 99), ("max", 1050)]:
            budget = {"timer": "frame", **({"stat": stat} if stat else {})}
            self.assertEqual([self.judge(document, {**budget, "max_ms": limit}) for limit in (value, value - 0.5)], [0, 1])

    def test_memory_is_the_greater_of_the_two_peaks(self):
        for document in (results(resident=9), results(allocated=9)):
            self.assertEqual([self.judge(document, {"memory_mb": limit}) for limit in (9, 8)], [0, 1])

    def test_a_scenario_is_not_matched_by_a_part_of_its_name(self):
        for name in ("sla", "slabs", "lab"):
            self.assertEqual(self.judge(results(), {"scenario": name, "memory_mb": 9}), 2)

    def live(self, scenario, budget):
        return self.varve("bench", self.write("s.json", scenario), "--work-only", "--target",
                          self.write("t.json", {"budgets": [budget]}), status=None).returncode

    def test_both_bounds_of_a_metric_hold_in_every_frame(self):
        # It goes 0, 3, 6, 3, 0, -3, -6, -3.
        turns = [{"frame": frame, "do": "physics.walk", "id": "a", "velocity": [speed, 0, 0]} for frame, speed in [(3, -3), (7, 3)]]
        scenario = {"frames": 7, "tick_rate": 1, "gravity": [0, 0, 0], "script": turns,
                    "physics": {"actors": [{"id": "a", "velocity": [3, 0, 0]}]}}
        for low, high, status in [(-6.1, 6.1, 0), (-5.9, 6.1, 1), (-6.1, 5.9, 1)]:
            self.assertEqual(self.live(scenario, {"metric": "a.x", "min": low, "max": high}), status)

    def test_a_counters_worst_frame_may_be_the_last(self):
        sediment = {**SLAB["sediment"], "lights": [{**SLAB["sediment"]["lights"][0], "on": False}]}
        scenario = {"frames": 5, "sediment": sediment, "script": [{"frame": 5, "do": "sediment.light", "id": "lamp", "on": True}]}
        self.assertEqual([self.live(scenario, {"counter": "sediment.changes", "max": limit}) for limit in (100, 99)], [0, 1])


class Against(VarveTest):
    def compare(self, now, then, status):
        self.varve("bench", "--judge", self.write("now.json", now), "--against", self.write("then.json", then),
                   "--out", "out.json", status=status)
        rows = json.loads((self.folder / "out.json").read_text())["comparisons"] if status < 2 else []
        return {row["name"]: row["verdict"] for row in rows}

    def test_a_counter_may_grow_by_the_tolerance_and_no_more(self):
        self.compare(results(total=104), results(), 0)
        self.compare(results(total=106), results(), 1)
        self.compare(results(total=1), results(total=0), 1)

    def test_a_stored_time_is_worse_only_beyond_the_tolerance_the_drift_and_the_spread(self):
        # 1.05 times 1.25 is 1.3125.
        self.assertEqual(self.compare(results(frame=13.2), results(), 1)["frame"], "worse")
        self.assertEqual(self.compare(results(frame=13.1), results(), 0)["frame"], "inconclusive")
        self.assertEqual(self.compare(results(frame=14), results(spread=0.1), 0)["frame"], "inconclusive")

    def test_a_timer_gets_a_verdict_from_a_fiftieth_of_the_frame(self):
        self.assertEqual(self.compare(results(phase=0.21), results(phase=0.1), 1)["sediment"], "worse")
        self.assertNotIn("sediment", self.compare(results(phase=0.19), results(phase=0.1), 0))

    def test_a_baseline_of_another_length_or_thread_count_is_refused(self):
        self.compare(results(), results(frames=6), 2)
        self.compare(results(), results(threads=2), 2)


class Check(ToyCase):
    def setUp(self):
        super().setUp()
        self.write("moss.json", toy())
        self.toy("check", "moss.json", "--update")

    def test_each_line_of_a_golden_counts_alone(self):
        golden = self.folder / "results/golden/moss.golden"
        whole = golden.read_text()
        for pattern, replacement in [(r"hash \w+", "hash " + "0" * 16), (r"chain \w+", "chain " + "0" * 16),
                                     (r"moss.total \d+", "moss.total 1")]:
            golden.write_text(re.sub(pattern, replacement, whole))
            self.toy("check", "moss.json", status=1)

    def test_frames_cannot_take_a_run_past_its_golden(self):
        self.toy("check", "moss.json", "--frames", 21, status=1)

    def test_an_expectation_fails_a_scenario_whose_golden_holds(self):
        self.write("moss.json", toy(expect=[{"metric": "moss.total", "max": 0}]))
        self.assertIn("moss.total", self.toy("check", "moss.json", status=1).stdout)


class Verify(ToyCase):
    def test_the_last_frame_is_always_rebuilt(self):
        self.write("s.json", toy(fault="stale", frames=300))
        self.assertIn("FAIL derived", self.toy("verify", "s.json", "--samples", 0, "--threads", 1, status=1).stdout)


class Diff(ToyCase):
    def edited(self, edit, **keys):
        self.toy("run", self.write("s.json", toy(**keys)), "--trace", "a.h5")
        shutil.copy(self.folder / "a.h5", self.folder / "b.h5")
        with h5py.File(self.folder / "b.h5", "r+") as trace:
            edit(trace["state/000020"])
        return self.toy_json("diff", "a.h5", "b.h5", status=1)

    def test_a_derived_array_differs_by_any_byte_of_a_cell(self):
        def edit(state):
            state["moss/layers"][2] += 1 << 24

        found = self.edited(edit)
        self.assertEqual((found["array"], found["index"], found["b"] - found["a"]), ("layers", [2], 1 << 24))

    def test_an_array_that_has_only_moved_differs(self):
        def edit(state):
            state["moss/level"].attrs.modify("origin", [0.0, 7.0, 0.0])

        self.assertEqual(self.edited(edit)["attribute"], "origin")

    def test_an_array_that_changes_on_one_side_alone_is_compared(self):
        self.toy("run", self.write("s.json", toy(rate=0)), "--trace", "a.h5")
        shutil.copy(self.folder / "a.h5", self.folder / "b.h5")
        with h5py.File(self.folder / "b.h5", "r+") as trace:
            last = trace["state/000020"]
            self.assertEqual(last["moss/level"], trace["state/000000/moss/level"])
            del last["moss"]
            trace.copy("state/000000/moss", last)
            last["moss/level"][0, 0, 0] = 9
        for pair in [("a.h5", "b.h5"), ("b.h5", "a.h5")]:
            self.assertEqual(self.toy_json("diff", *pair, status=1)["frame"], 20)
