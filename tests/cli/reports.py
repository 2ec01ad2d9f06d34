"""What the tests of reports share: scenarios, and one browser for each file of tests."""

import atexit
import functools
import unittest

import h5py

from browser import CHROMIUM, Chromium
from traces import HOSTILE, TraceTest

# From frame 12 the slab loses a layer of 100 voxels every second frame. The ball falls freely.
SHELF = {
    "frames": 30, "record": {"every": 10},
    "physics": {"bodies": [
        {"id": "ball", "shape": "sphere", "radius": 0.25, "position": [1.5, 1, 0]}]},
    "sediment": {
        "chunks": [{"id": "slab", "size": [1, 1, 1], "voxel_size": 0.1}],
        "lights": [{"id": "lamp", "position": [0, 0, 5], "rate": 30, "on": False}]},
    "script": [{"frame": 11, "do": "sediment.light", "id": "lamp", "on": True}],
}
WRONG = [{"metric": "slab.filled", "frame": 5, "equals": 1000},
         {"metric": "slab.filled", "frame": 20, "max": 450},
         {"metric": "ball.y", "always": True, "min": 0.7}]

RESULTS = {
    "context": {"host_name": HOSTILE, "num_cpus": 2, "caches": []},
    "benchmarks": [
        {"scenario": "shelf", "timer": timer, "real_time": time, "cpu_time": time, "p99": 12.67}
        for timer, time in [("frame", 2.5), ("sediment", 1.5), ("frame", 2.25)]],
    "frames": [{"scenario": "shelf", "timer": "frame", "ms": [1, 4, 2, 1]},
               {"scenario": "shelf", "timer": "sediment", "ms": [1, 2, 1, 0.5]},
               *({"scenario": "shelf", "timer": f"other-{i}", "ms": [0, 0, 0.1 * i, 0]}
                 for i in range(10))],
    "counters": [{"scenario": "shelf", "counter": "sediment.rays", "total": 300, "max": 100}],
    "budgets": [
        {"scenario": "shelf", "kind": "timer", "name": name, "stat": "p99", "limit": limit,
         "measured": measured, "passed": measured <= limit}
        for name, limit, measured in [("frame", 2, 4), ("sediment", 1000, 2)]],
    "comparisons": [
        {"scenario": "shelf", "kind": kind, "name": name, "ratio": ratio, "low": ratio,
         "high": ratio, "verdict": "worse"}
        for kind, name, ratio in [("timer", "frame", 8.34), ("counter", "sediment.rays", 1.5)]],
    "hitches": [{"scenario": "shelf", "frame": 2, "ms": 4, "median_ms": 1, "phase": "sediment",
                 "counters": {"sediment.rays": 100}, "commands": [HOSTILE]}],
}

# Of the pixels of a canvas that pass a test of r, g and b: their share of it, and their middle.
PIXELS = """(() => {
  const {data, width, height} = it.getContext('2d').getImageData(0, 0, it.width, it.height);
  let count = 0, x = 0, y = 0;
  for (let i = 0; i < width * height; i++) {
    const r = data[4 * i], g = data[4 * i + 1], b = data[4 * i + 2];
    if (%s) { count++; x += i %% width + 0.5; y += Math.floor(i / width) + 0.5; }
  }
  return {share: count / width / height, x: x / count / width, y: y / count / height};
})()"""
SLAB_PIXELS = PIXELS % "b > r + 25 && r > g && b > 1.4 * g"
BALL_PIXELS = PIXELS % "r > b + 50 && g > b + 20 && b > 10"
X_RAY_PIXELS = PIXELS % "r > g + 10 && g > 160 && Math.abs(b - g) < 30"
MARKED_PIXELS = PIXELS % "r > g + 80 && b > g + 30"


@functools.cache
def chromium():
    browser = Chromium()
    atexit.register(browser.close)
    return browser


class ReportTest(TraceTest):
    def shelf(self, stem="shelf", *flags, **keys):
        scenario = self.write(stem + ".json", {**SHELF, **keys})
        self.varve("run", scenario, "--trace", stem + ".h5", "--threads", 1, *flags, status=None)
        return stem + ".h5"

    def read(self, trace, path):
        with h5py.File(self.folder / trace) as file:
            return file[path][:]

    def report(self, *args):
        """Writes a page, and returns its path."""
        self.varve("report", *args, "--out", "page/report.html", "--size", "96x54", "--threads", 1)
        return self.folder / "page/report.html"


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class BrowserTest(ReportTest):
    def show(self, *args, at="", **options):
        self.page = chromium()
        self.page.faults.clear()
        self.page.open(self.report(*args).as_uri() + at, **{"width": 1000, **options})
        self.addCleanup(lambda: self.assertEqual(self.page.faults, []))
        return self.page

    def rows(self, selector):
        return self.page.each(selector, "[...it.cells].map(cell => cell.textContent.trim())")

    def value(self, metric):
        """What the table has for each run at the cursor."""
        return self.page.each(f'.metrics tr[data-name="{metric}"] .n span', "it.textContent")

    def frame(self):
        return self.page.one(".player [type=number]", "it.valueAsNumber")

    def go(self, address):
        self.page.run(f"location.hash = '{address}'; new Promise(done => setTimeout(done))")
        self.page.settle()
