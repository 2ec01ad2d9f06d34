"""varve report: what a page says before any script runs, and what it refuses."""

import html
import re
import shutil

import h5py

from reports import RESULTS, WRONG, ReportTest
from support import ROOT, SLAB


class Report(ReportTest):
    def text(self, *args):
        page = re.sub(r"<(script|style).*?</\1>", "", self.report(*args).read_text("utf-8"),
                      flags=re.S)
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())

    def test_the_first_word_is_the_verdict(self):
        good = self.shelf("good", expect=WRONG[:1])
        self.assertRegex(self.text(good), "^Passed.* 1 of 1 expectations held")
        self.assertRegex(self.text(self.shelf(expect=WRONG)), "^Failed.* 2 of 3 expectations fail")
        self.assertRegex(self.text(self.shelf()), "^Nothing was judged")
        self.assertRegex(self.text(good, self.write("b.json", RESULTS)),
                         "^Failed.* 3 of 4 benchmark checks failed .* 1 of 1 expectations held")

    def test_a_benchmark_that_failed_under_strict_is_not_called_passed(self):
        self.write("s.json", SLAB)
        self.write("t.json", {"budgets": [{"memory_mb": 1e6}, {"scenario": "gone", "memory_mb": 1e6}]})
        self.varve("bench", "s.json", "--target", "t.json", "--strict", "--soak", 0.001, "--out", "r.json", status=1)
        self.assertRegex(self.text("r.json"), '^Failed.* 1 of 2 .*under --strict.* named "gone".* In a soak of')
        self.varve("bench", "--judge", "r.json", "--target", "t.json", "--out", "again.json")
        self.assertRegex(self.text("again.json"), '^Passed.* 1 of 1 .* skipped : [^:]*: [^:]* named "gone" The 1')

    def test_a_counter_that_was_0_has_a_baseline_and_no_percentage(self):
        self.write("s.json", SLAB)
        self.varve("bench", "s.json", "--work-only", "--set", "lamp.on=false", "--out", "dark.json")
        said = self.varve("bench", "s.json", "--work-only", "--against", "dark.json", "--out", "r.json", status=1)
        self.assertRegex(said.stdout, "sediment.changes +from 0 +worse")
        self.assertIn("sediment.changes counter 0 500 from 0", self.text("r.json"))

    def test_a_trace_with_no_verdicts_is_not_called_passed(self):
        with h5py.File(self.folder / self.shelf(expect=WRONG), "r+") as trace:
            del trace["verdicts"]
        self.assertRegex(self.text("shelf.h5"), "^Not all was judged.* has 3 expectations, but")
        shutil.copy(ROOT / "tests/compat/trace-1.h5", self.folder)
        self.assertIn("trace-1.h5 at frame", self.text("trace-1.h5"))

    def test_the_headline_is_where_the_worlds_first_differ(self):
        first = self.shelf("first", name="shelf")
        text = self.text(first, self.shelf("faster", "--set", "lamp.rate=60", name="shelf"))
        self.assertRegex(text, "^The runs differ.* The worlds first differ at frame 11 ")
        self.assertIn("100 of its array's 1000 cells differ", text)
        self.assertIn("Key that differs A B sediment.lights[lamp].rate 30 60 No expect", text)
        self.assertIn("agree in every frame", self.text(first, self.shelf("same")))
        self.assertIn("agree in the 15 frames that both have",
                      self.text(first, self.shelf("short", "--frames", 15)))

    def test_unrelated_runs_are_not_compared_even_under_one_name(self):
        other = {"name": "shelf", "frames": 2, "sediment": {
            "chunks": [{"id": "cube", "size": [1, 1, 1], "voxel_size": 0.5}]}}
        files = self.shelf(), self.record(other), self.shelf("again", "--seed", 5, name="shelf")
        text = self.text(*files[:2])
        self.assertIn("not compared", text)
        self.assertNotRegex(text, "differ|agree")
        self.assertIn("A shelf.h5 B again.h5", self.text(*files))

    def test_results_without_frames_give_no_percentile_that_a_budget_could_contradict(self):
        text = self.text(self.write("brief.json", {**RESULTS, "frames": []}))
        self.assertIn("frame 2.25 – – 4 – sediment 1.5 – – 2 –", text)

    def test_other_json_and_overwriting_an_input_are_refused(self):
        trace = self.slab()
        self.assertRegex(self.varve("report", trace, "slab.json", status=2).stderr,
                         "slab.json: these are not results from varve bench")
        self.assertIn("an input", self.varve("report", trace, "--out", "slab.h5", status=2).stderr)
        self.varve("inspect", trace)
