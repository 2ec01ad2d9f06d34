"""varve sweep and varve merge."""

import csv
import json
import os
import statistics
import subprocess

from support import ROOT, TOY, VARVE, VarveTest, rounds
from toy_case import ToyCase, poke, toy

# About half of the seeds ripen the one cell that starts a level short of it.
BY_CHANCE = toy(rate=130, script=[poke(0, 254)])
NONE_RIPE = [{"metric": "moss.ripe", "always": True, "max": 0}]

# Stands in for Slurm: runs each task of a job at once.
SBATCH = """#!/bin/sh
tasks=1
while [ "${1#--}" != "$1" ]; do
    case $1 in --array=1-*) tasks=${1#--array=1-} ;; esac
    shift
done
for task in $(seq "$tasks"); do
    SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 "$@" >&2
done
echo 7
"""


class Sweep(ToyCase):
    def test_each_seed_is_that_run_and_the_spread_is_theirs(self):
        self.write("s.json", BY_CHANCE)
        swept = self.toy_json("sweep", "s.json", "--seeds", "3..9")
        runs = [self.toy_json("run", "s.json", "--seed", seed) for seed in range(3, 10)]
        self.assertEqual([run["hash"] for run in swept["runs"]], [run["hash"] for run in runs])
        ripe = [run["metrics"]["moss.ripe"] for run in runs]
        spread = next(metric for metric in swept["metrics"] if metric["name"] == "moss.ripe")
        self.assertEqual([spread["min"], spread["median"], spread["max"]],
                         [0, statistics.median(ripe), 1])
        self.assertAlmostEqual(spread["mean"], statistics.mean(ripe))
        self.assertAlmostEqual(spread["stddev"], statistics.stdev(ripe))

    def test_every_failure_is_saved_as_a_scenario_that_fails(self):
        self.write("s.json", {**BY_CHANCE, "expect": NONE_RIPE, "name": "../odd"})
        swept = self.toy_json("sweep", "s.json", "--seeds", "1..8", "--frames", 15, status=1)
        failed = [run for run in swept["runs"] if "failure" in run]
        self.assertEqual(len(list((self.folder / "failures").iterdir())), len(failed))
        self.assertLess(len(failed), 8)
        for run in failed:
            again = self.toy_json("run", "failures/" + run["failure"]["file"], status=1)
            self.assertEqual(again["hash"], run["hash"])

    def test_chaos_finds_what_only_a_command_provokes(self):
        for fault, kind in (("invariant", "invariant"), ("crash", "crash"), ("kernel", "mismatch")):
            self.write("s.json", toy(fault=fault, fault_frame=1000, fault_level=100))
            flags = ["--seeds", "1..6"] + ["--verify", "--threads", 1] * (kind == "mismatch")
            self.toy("sweep", "s.json", *flags)
            swept = self.toy_json("sweep", "s.json", "--chaos", *flags, status=1)
            failure = next(run["failure"] for run in swept["runs"] if "failure" in run)
            self.assertEqual(failure["kind"], kind)
            said = self.toy("verify", "failures/" + failure["file"], status=1).stdout
            self.assertIn(f"frame {failure['frame']}: ", said)

    def test_chaos_varies_the_kinds_and_reaches_the_edges_of_ranges(self):
        self.write("s.json", toy(fault="crash"))
        self.toy("sweep", "s.json", "--commands", 100, "--seeds", "1..20", status=1)
        scripts = [json.loads(file.read_text())["script"]
                   for file in (self.folder / "failures").iterdir()]
        kinds = {frozenset(entry["do"] for entry in script) for script in scripts}
        self.assertEqual({len(subset) for subset in kinds}, {1, 2, 3, 4})
        reaches = [max(map(abs, entry["position"]))
                   for script in scripts for entry in script if "position" in entry]
        self.assertEqual(max(reaches), 1e7)
        self.assertLess(statistics.median(reaches), 5)

    def test_chaos_drops_the_expectations_unless_told_to_keep_them(self):
        self.write("s.json", toy(expect=[{"metric": "toy-cells.colonies", "equals": 1}]))
        self.toy("sweep", "s.json", "--chaos", "--seeds", "1..4")
        self.toy("sweep", "s.json", "--chaos", "--seeds", "1..4", "--keep-expect", status=1)

    def test_a_saved_failure_and_its_shrunk_form_still_find_their_files(self):
        self.write("in/models/arch.vox", (ROOT / "tests/conformance/arch.vox").read_bytes())
        model = {"id": "gate", "file": "models/arch.vox", "position": [0, 2000, 0]}
        self.write("in/s.json", {"frames": 1, "terrain": {"generator": "flat", "models": [model]},
                                 "expect": [{"metric": "gate.blocks", "max": 0}]})
        self.varve("sweep", "in/s.json", "--seeds", 5, "--out", "a/b/sweep.json", status=1)
        self.varve("shrink", "a/b/failures/s-seed-5.json", "--out", "small.json")
        self.varve("run", "small.json", status=1)

    def test_a_hang_or_a_want_of_memory_fails_that_seed(self):
        self.write("s.json", toy(fault="hang"))
        swept = self.toy_json("sweep", "s.json", "--seeds", 1, "--timeout", 0.1, status=1)
        self.assertEqual(swept["runs"][0]["failure"]["kind"], "hang")
        self.write("s.json", toy(colonies=[{"id": f"c{i}"} for i in range(500)]))
        said = self.toy("sweep", "s.json", "--seeds", 1, "--memory", 1, status=1).stdout
        self.assertIn("memory", said)

    def test_seeds_reach_the_top_of_64_bits(self):
        self.write("s.json", toy())
        swept = self.toy_json("sweep", "s.json", "--seeds", f"{2**64 - 2}..{2**64 - 1}")
        self.assertEqual([int(run["seed"]) for run in swept["runs"]], [2**64 - 2, 2**64 - 1])

    def test_a_scenario_that_cannot_be_built_is_one_error(self):
        self.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        rock = {"id": "sheet", "mesh": "flat.obj"}
        self.write("s.json", {"frames": 1, "rocks": {"formations": [rock]}})
        self.assertIn("s.json:", self.varve("sweep", "s.json", status=2).stderr)
        self.assertFalse((self.folder / "failures").exists())

    def test_bad_ranges_are_refused(self):
        self.write("s.json", toy())
        bad = {"--seeds": ["5..1", "-1..3", "1..", "1-3", f"1..{2**64}", "0..1000000"],
               "--shard": ["0/4", "5/4", "1/0", "2"]}
        for flag, texts in bad.items():
            for text in texts:
                self.assertIn(flag, self.toy("sweep", "s.json", f"{flag}={text}", status=2).stderr)


class Shards(ToyCase):
    def setUp(self):
        super().setUp()
        self.write("s.json", toy(fault="crash", fault_frame=1000, fault_level=100))

    def shard(self, share, name, *flags):
        self.toy("sweep", "s.json", "--chaos", "--seeds", "1..7", "--shard", share, "--out", name,
                 *flags, status=None)
        return name

    def test_merged_shards_equal_the_unsharded_sweep(self):
        self.shard("1/1", "whole.json", "--jobs", 3)
        for count in (3, 8):
            names = [self.shard(f"{k}/{count}", f"{k}.json") for k in range(count, 0, -1)]
            self.varve("merge", *names, "--out", "merged.json", status=1)
            self.assertEqual((self.folder / "merged.json").read_text(),
                             (self.folder / "whole.json").read_text())

    def test_a_missing_repeated_foreign_or_damaged_shard_is_refused(self):
        self.shard("1/2", "1.json")
        self.shard("2/2", "2.json")
        self.shard("2/2", "other.json", "--set", "moss.rate=3")
        short = json.loads((self.folder / "2.json").read_text())
        short["runs"].pop()
        self.write("short.json", short)
        for names, cause in ((["1.json"], "2/2 is missing"),
                             (["1.json", "2.json", "1.json"], "1/2 is repeated"),
                             (["1.json", "other.json"], "not of one sweep"),
                             (["1.json", "short.json"], "damaged"),
                             (["s.json"], "not what `sweep --out` writes")):
            self.assertIn(cause, self.varve("merge", *names, "--out", "m.json", status=2).stderr)
        self.assertFalse((self.folder / "m.json").exists())

    def test_the_slurm_script_runs_every_shard_and_merges_them(self):
        self.shard("1/1", "whole.json")
        self.write("bin/sbatch", SBATCH).chmod(0o755)
        environment = {**os.environ, "VARVE": VARVE,
                       "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        command = [ROOT / "tools/slurm-sweep", "3", "my sweep", "s.json", "--chaos", "--seeds",
                   "1..7", "--plugin", TOY]
        for status in (0, 2):  # the second time, the folder holds old shards
            done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
            self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual((self.folder / "my sweep/sweep.json").read_text(),
                         (self.folder / "whole.json").read_text())


class Grid(VarveTest):
    WALK = {"frames": 60, "gravity": [0, 0, 0], "physics": {"actors": [
        {"id": "hero", "route": [[100, 0, 0]]}]}, "expect": [{"metric": "hero.x", "max": 4.5}]}
    FLAGS = ("--seeds", "1..2", "--vary", "hero.speed=1,2,5",
             "--vary", "hero.position=[0,0,0],[-3,0,0]")

    def sweep(self, *flags, status):
        self.write("walk.json", self.WALK)
        return self.varve("sweep", "walk.json", *flags, status=status)

    def test_each_seed_runs_every_combination(self):
        done = self.sweep(*self.FLAGS, "--out", "all.json", status=1)
        self.assertIn("With hero.speed=5 hero.position=[0,0,0]: 2 of 2 failed", done.stdout)
        self.assertIn("12 runs: 10 passed, 2 failed", done.stdout)
        swept = json.loads((self.folder / "all.json").read_text())
        x = [metric["name"] for metric in swept["metrics"]].index("hero.x")
        found = {(run["seed"], *run["vary"].values()): round(run["values"][x], 6)
                 for run in swept["runs"]}
        self.assertEqual(found, {(seed, speed, f"[{start},0,0]"): start + speed
                                 for seed in "12" for speed in (1, 2, 5) for start in (0, -3)})
        self.assertEqual([round(cell["metrics"][x]["median"], 6) for cell in swept["grid"]],
                         [1, -2, 2, -1, 5, 2])
        self.varve("run", "failures/walk-grid-5-seed-2.json", status=1)
        self.varve("export", "all.json", "--format", "csv", "--out", "tidy")
        with open(self.folder / "tidy/sweep.csv", newline="", encoding="utf-8") as table:
            last = list(csv.DictReader(table))[-1]
        self.assertEqual((last["vary.hero.speed"], last["vary.hero.position"]), ("5", "[-3,0,0]"))

    def test_shards_of_a_grid_merge_into_the_whole(self):
        self.sweep(*self.FLAGS, "--out", "all.json", status=1)
        for shard, status in (1, 0), (2, 0), (3, 0), (4, 1), (5, 1):
            self.sweep(*self.FLAGS, "--shard", f"{shard}/5", "--out", f"{shard}.json", status=status)
        shards = [f"{shard}.json" for shard in range(1, 6)]
        self.varve("merge", *shards, "--out", "merged.json", status=1)
        self.assertEqual((self.folder / "merged.json").read_text(),
                         (self.folder / "all.json").read_text())
        self.sweep(*self.FLAGS[:3], "hero.speed=1,3,5", *self.FLAGS[4:], "--shard", "1/5",
                   "--out", "1.json", status=0)
        self.assertIn("--vary", self.varve("merge", *shards, status=2).stderr)

    def test_a_bad_value_is_an_error_and_not_a_failure(self):
        for text, words in (("hero.sped=1,2", "speed"), ("hero.speed=1,-2", "speed"),
                            ("hero.speed", "ID.KEY=A,B,C"), ("hero.speed=1,,2", "ID.KEY=A,B,C"),
                            ("herb.speed=1", "hero"), ("world.seed=1,2", "--seeds")):
            with self.subTest(text):
                self.assertIn(words, self.sweep("--vary", text, status=2).stderr)
        self.assertIn("twice", self.sweep(*["--vary", "hero.speed=1"] * 2, status=2).stderr)
        self.assertIn("more than", self.sweep("--seeds", "1..600000", *self.FLAGS[2:],
                                              status=2).stderr)

    def test_the_output_does_not_replace_a_mesh_that_a_value_names(self):
        for name in "a.obj", "b.obj":
            self.write(name, "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n")
        self.write("s.json", {"frames": 1, "physics": {"solids": [{"id": "m", "mesh": "a.obj"}]}})
        self.varve("sweep", "s.json", "--vary", "m.mesh=a.obj,b.obj", "--out", "b.obj", status=2)
        self.assertIn("f 1 2 3", (self.folder / "b.obj").read_text())


class Subsystems(VarveTest):
    def test_all_of_them_together_survive_chaos(self):
        everything = ROOT / "tests/chaos/everything.json"
        self.varve("run", everything)
        self.varve("sweep", everything, "--chaos", "--seeds", f"1..{rounds(10)}")

    def test_rigid_bodies_survive_chaos(self):
        yard = ROOT / "tests/chaos/rigid.json"
        self.varve("run", yard)
        self.varve("sweep", yard, "--chaos", "--verify", "--seeds", f"1..{rounds(10)}")

    def test_what_chaos_once_found_stays_fixed(self):
        found = sorted((ROOT / "tests/cases/chaos").glob("*.json"))
        self.assertTrue(found)
        for scenario in found:
            with self.subTest(scenario.name):
                self.varve("verify", scenario, "--threads", 2, "--samples", 4)
