"""The libraries alone give the results that the program does, and the program judges them."""

import json
import os
import re
import subprocess

from support import ROOT, VARVE, VarveTest

DEVKIT = os.path.join(os.path.dirname(VARVE), "tests/player/devkit")
EXAMPLE = ROOT / "examples/devkit"


def embedded(name):
    """One of the example's texts."""
    literals = re.search(name + r'\[\] =(.*?");', (EXAMPLE / "devkit.c").read_text(), re.S)[1]
    return "".join(json.loads(literal) for literal in re.findall(r'".*"', literals))


class Devkit(VarveTest):
    def setUp(self):
        super().setUp()
        self.write("devkit.json", subprocess.check_output(DEVKIT, cwd=self.folder))
        self.results = json.loads((self.folder / "devkit.json").read_text())

    def test_the_example_is_short_and_leaves_no_file(self):
        self.assertLess((EXAMPLE / "devkit.c").read_text().count("\n"), 100)
        self.assertEqual(os.listdir(self.folder), ["devkit.json"])

    def test_its_golden_is_one_that_check_takes(self):
        self.write("drop.golden", embedded("golden_text"))
        self.varve("check", self.write("drop.json", embedded("scenario_text")), "--golden", ".")

    def test_its_results_are_those_of_bench_but_for_the_times(self):
        self.varve("bench", self.write("drop.json", embedded("scenario_text")), "--threads", 1,
                   "--repeat", 5, "--out", "bench.json")
        desktop = json.loads((self.folder / "bench.json").read_text())
        self.assertEqual(list(self.results), list(desktop))
        for name in "counters", "metrics":
            self.assertEqual(self.results[name], desktop[name])
        for name in "benchmarks", "timers", "frames", "scenarios":
            ours, theirs = ([(list(row), [value for value in row.values() if isinstance(value, str)])
                             for row in results[name]] for results in (self.results, desktop))
            self.assertTrue(ours)
            self.assertEqual(ours, theirs)
        for key in "kernel", "threads", "format_version", "varve_version":
            self.assertEqual(self.results["context"][key], desktop["context"][key])

    def test_a_desktop_judges_them(self):
        target = json.loads((EXAMPLE / "devkit.json").read_text())
        self.assertIn("2 passed", self.varve("bench", "--judge", "devkit.json", "--target",
                                             EXAMPLE / "devkit.json").stdout)
        target["budgets"][0]["max_ms"] = 1e-9
        self.varve("bench", "--judge", "devkit.json", "--target", self.write("t.json", target), status=1)
