"""varve report: the page's content, and its behaviour in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from traces import HOSTILE, TraceTest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

RESULTS = {
    "context": {"host_name": HOSTILE, "num_cpus": 2, "caches": []},
    "benchmarks": [
        {"scenario": "shelf", "timer": timer, "real_time": time, "cpu_time": time, "p99": 2 * time}
        for timer, time in [("frame", 2.5), ("sediment", 1.5), ("frame", 2.25)]],
    "frames": [{"scenario": "shelf", "timer": "frame", "ms": [1, 4, 2]},
               {"scenario": "shelf", "timer": "sediment", "ms": [1, 2, 1]}],
    "budgets": [{"scenario": "shelf", "kind": "timer", "name": "frame", "stat": "p99", "limit": 2,
                 "measured": 4, "passed": False}],
}

# Appended to a page: it acts as a user would, and leaves what it saw in the title.
DRIVER = """<script>
addEventListener('load', async () => {
  const section = document.querySelector('#part-0');
  const slider = section.querySelector('input');
  const look = () => ({
    shown: [...section.querySelectorAll('img')].filter(image => image.offsetWidth)
      .map(image => [image.alt, image.naturalWidth]),
    label: section.querySelector('output').textContent,
    cursor: section.querySelector('.plots .cursor').getBoundingClientRect().x});
  const seen = [look()];
  for (const value of [0, 1]) {
    slider.value = value;
    slider.dispatchEvent(new Event('input'));
    seen.push(look());
  }
  section.querySelector('button').click();
  await new Promise(resolve => setTimeout(resolve, 300));
  section.querySelector('button').click();
  seen.push(look());
  document.title = JSON.stringify({seen, images: document.images.length,
    name: section.querySelector('h2').textContent,
    fetched: performance.getEntriesByType('resource').length});
});
</script>"""


class Report(TraceTest):
    def report(self, *files):
        self.varve("report", *files, "--out", "page/report.html", "--size", "64x36")
        return (self.folder / "page/report.html").read_text()

    @staticmethod
    def points(page, label):
        path = re.search(f'class="line c." d="([^"]*)"><title>{label}<', page)[1]
        return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path)]

    def test_a_trace_gives_pictures_and_plots_with_commands_marked(self):
        page = self.report(self.slab())
        self.assertEqual(re.findall(r'<img alt="frame (\d+)', page), ["0", "4", "8"])
        self.assertEqual(set(re.findall(r'(?:src|href)="(.)', page)), {"d", "#"})
        points = self.points(page, "slab.filled")
        fall = points[8][1] - points[0][1]
        self.assertEqual([round(6 * (y - points[0][1]) / fall) for _, y in points],
                         [0, 0, 0, 1, 2, 3, 4, 5, 6])
        mark = re.search(r'class="command"[^>]* d="M([\d.]+) [^>]*><title>sediment.light', page)
        self.assertEqual(float(mark[1]), points[3][0])

    def test_two_traces_show_where_they_part(self):
        first = self.slab("first")
        self.assertIn("agree in every frame.", self.report(first, self.slab("second")))
        self.assertIn("that both have", self.report(first, self.slab("second", "--frames", "5")))
        script = [{"frame": 3, "do": "sediment.light", "id": "lamp", "on": True},
                  {"frame": 6, "do": "sediment.light", "id": "lamp", "on": False}]
        page = self.report(first, self.slab("second", script=script))
        self.assertIn("The traces part at frame 6.", page)
        self.assertIn("<td>sediment<td>differs from frame 6", page)
        self.assertIn("slab.filled <small>differs from frame 6", page)

    def test_frame_times_stand_against_their_budgets(self):
        page = self.report(self.write("bench.json", RESULTS))
        level = re.search(r'class="level c0" d="M\d+ ([\d.]+)H', page)
        self.assertEqual(float(level[1]), self.points(page, "frame")[2][1])
        self.assertEqual(self.points(page, "sediment")[1][1], float(level[1]))
        self.assertIn('class="bad">over', page)
        self.assertEqual(re.findall(r'<td>frame<td class="n">([\d.]+)', page), ["2.25"])
        self.assertNotIn("<img src=x", page)

    def test_other_json_and_overwriting_an_input_are_refused(self):
        trace = self.slab()
        self.assertRegex(self.varve("report", trace, "slab.json", status=2).stderr,
                         "slab.json: this is not a Varve trace or program, nor results")
        self.assertIn("an input", self.varve("report", trace, "--out", "slab.h5", status=2).stderr)
        self.varve("inspect", trace)

    @unittest.skipUnless(CHROMIUM, "needs Chromium")
    def test_in_a_browser_the_slider_works_and_text_stays_text(self):
        trace = self.slab(description=HOSTILE, name=HOSTILE)
        page = self.write("driven.html", self.report(trace, self.write("b.json", RESULTS)) + DRIVER)
        done = subprocess.run(
            [CHROMIUM, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             f"--user-data-dir={self.folder / 'profile'}", "--virtual-time-budget=2000",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), "--dump-dom", page.as_uri()],
            capture_output=True, text=True, timeout=120, check=True)
        result = json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout)[1]))
        labels = ["frame 8, 0.13 s", "frame 0, 0.00 s", "frame 4, 0.07 s", "frame 8, 0.13 s"]
        self.assertEqual([look["label"] for look in result["seen"]], labels)
        self.assertEqual([look["shown"] for look in result["seen"]],
                         [[[label, 64]] for label in labels])
        end, start, middle, _ = (look["cursor"] for look in result["seen"])
        self.assertGreater(end, start + 100)
        self.assertAlmostEqual(middle, (start + end) / 2, delta=1)
        self.assertEqual((result["name"], result["images"], result["fetched"]),
                         (HOSTILE.replace("\x1b", "\ufffd"), 3, 0))
