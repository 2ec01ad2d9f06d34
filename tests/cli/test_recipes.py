"""The gate on scale, the shifts in a folder of results, and the manual's recipe for git bisect."""

import json
import random
import re
import shutil
import subprocess
import sys
import unittest

from support import ROOT, SLAB, VARVE, VarveTest

# Stands in for varve: its counter grows by a power of the scenario's frames.
COSTLY = """#!{python}
import json, sys
frames = json.load(open(sys.argv[2]))["frames"]
json.dump({{"counters": [{{"counter": "script.looks", "total": {cost}}}], "scenarios": [{{"allocated_mb": {memory}}}]}},
          open(sys.argv[-1], "w"))
"""


class Scale(VarveTest):
    def status(self, program):
        return subprocess.run([sys.executable, ROOT / "tools/scale", program, "expect"], capture_output=True).returncode

    def test_only_cost_in_proportion_passes(self):
        for cost, memory, status in [("frames", 1, 0), ("frames ** 1.1", 1, 1), ("frames", "frames ** 2", 1), (0, 1, 1)]:
            program = self.write("costly", COSTLY.format(python=sys.executable, cost=cost, memory=memory))
            program.chmod(0o755)
            self.assertEqual(self.status(program), status, (cost, memory))


class History(VarveTest):
    def test_a_step_in_fifty_results_is_named_by_its_commit_and_machine(self):
        noise = random.Random(3)
        for i in range(50):
            for cpu, step in [("Slowed", 1.1 if i >= 31 else 1), ("Steady", 1)]:
                rows = [{"scenario": "s", "timer": "frame", "time_unit": "ns", "real_time": 2e6 * step * noise.gauss(1, 0.02)}]
                self.write(f"past/{noise.random()}.json", {
                    "context": {"date": f"2030-01-01T00:{i:02}:00+00:00", "commit": f"c{i:02}" + "0" * 37, "cpu": cpu,
                                "host_name": f"runner-{i}", "num_cpus": 2, "kernel": "avx2", "threads": 1},
                    "benchmarks": rows, "counters": [{"scenario": "s", "counter": "rays", "total": 7 + (i == 49)}]})
        shifts = re.findall(r"shift at (c\d\d).*s/(\w+) .* on (\w+)", self.varve("report", "past").stdout)
        self.assertEqual(shifts[0], ("c31", "frame", "Slowed"))
        self.assertEqual(sorted(shifts[1:]), [("c49", "rays", "Slowed"), ("c49", "rays", "Steady")])


@unittest.skipUnless(shutil.which("git"), "needs git")
class Bisect(VarveTest):
    def test_the_recipe_finds_the_commit_past_those_that_cannot_be_judged(self):
        def git(*words):
            return subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words],
                                  cwd=self.folder / "tree", check=True, capture_output=True, text=True).stdout

        page = (ROOT / "docs/ci.md").read_text()
        self.write("judge", re.search(r"```sh\n(#!/bin/sh\n.*?)```", page, re.S)[1]).chmod(0o755)
        self.write("kept/shelf.json", SLAB)
        self.varve("check", "kept/shelf.json", "--golden", "kept", "--update")
        (self.folder / "tree").mkdir()
        git("init", "-q")
        # Each commit's program is this one, with flags that stand for its change.
        other_bits = "--set lamp.rate=30"
        for i, (builds, flags) in enumerate([(0, ""), (0, ""), (1, ""), (0, "--unknown"), (0, ""), (0, other_bits),
                                             (1, other_bits), (0, other_bits)]):
            self.write("tree/dev", f"#!/bin/sh\nexit {builds} # {i}\n").chmod(0o755)
            self.write("tree/build/varve", f'#!/bin/sh\nexec "{VARVE}" "$@" {flags}\n').chmod(0o755)
            git("add", "-f", ".")
            git("commit", "-qm", f"change {i}")
        git("bisect", "start", "HEAD", "HEAD~7")
        git(*re.search(r"git (bisect run .*?) +# for bits", page)[1].split())
        self.assertEqual(git("log", "-1", "--format=%s", "refs/bisect/bad"), "change 5\n")
        self.assertIn("skip", git("bisect", "log"))

    def test_for_speed_only_a_doubt_about_the_whole_frame_skips_a_commit(self):
        page = (ROOT / "docs/ci.md").read_text()
        judge = self.write("judge", re.search(r"```sh\n(#!/bin/sh\n.*?)```", page, re.S)[1])
        self.write("tree/dev", "#!/bin/sh\n").chmod(0o755)
        self.write("tree/build/varve", f'#!/bin/sh\nexec "{VARVE}" "$@"\n').chmod(0o755)
        self.varve("bench", self.write("slab.json", SLAB), "--repeat", 2, "--out", "old.json")
        old = json.loads((self.folder / "old.json").read_text())
        # Baselines, in nanoseconds, that no real time can come near.
        quick, slow, unsure = [1e-3, 1e-3], [1e15, 1e15], [1e-3, 1e15]
        for frame, status in (slow, 0), (quick, 1), (unsure, 125):
            rows = [{"scenario": "slab", "timer": timer, "time_unit": "ns", "real_time": time, "cpu_time": time}
                    for timer, times in [("frame", frame), ("sediment", unsure)] for time in times]
            self.write("old.json", {**old, "benchmarks": rows})
            done = subprocess.run(["sh", judge, "bench", "../slab.json", "--against", "../old.json"],
                                  cwd=self.folder / "tree", capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
