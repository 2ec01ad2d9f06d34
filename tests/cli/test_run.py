"""varve run, validate and list, and the command line that all commands share."""

import json
import os
import pty
import resource
import signal
import subprocess
import unittest

import support
from support import ROOT, VARVE, VarveTest

SLAB = {
    **support.SLAB,
    "expect": [{"metric": "slab.filled", "frame": 2, "equals": 800},
               {"metric": "slab.filled", "equals": 500}],
}


class Run(VarveTest):
    def test_json_has_the_results(self):
        result = self.run_json(self.write("a slab.json", SLAB), "--seed", 2**64 - 1)
        self.assertEqual((result["name"], result["seed"], result["frames"], result["passed"]),
                         ("a slab", str(2**64 - 1), 5, True))
        self.assertRegex(result["hash"], "^[0-9a-f]{16}$")
        self.assertEqual(result["metrics"]["slab.filled"], 500)
        self.assertEqual(result["events"]["sediment.froze"], 0)

    def test_a_failed_expectation_is_named_with_what_was_found(self):
        done = self.varve("run", self.write("s.json", SLAB), "--set", "lamp.rate=30", status=1)
        self.assertIn("FAIL slab.filled at frame 2 equals 800: found 900", done.stdout)

    def test_frames_skips_what_lies_beyond_with_a_note(self):
        done = self.varve("run", self.write("s.json", SLAB), "--frames", 3, "--json")
        self.assertIn("1 entry past that is skipped", done.stderr)
        verdicts = [row["verdict"] for row in json.loads(done.stdout)["expect"]]
        self.assertEqual(verdicts, ["passed", "skipped"])

    def test_set_reaches_entities_subsystems_and_the_world(self):
        result = self.run_json(self.write("s.json", SLAB), "--set", "slab.size=[1,1,2]", "--set",
                               "world.duration=0.1", "--set", "sediment.lights=[]", status=1)
        self.assertEqual((result["frames"], result["metrics"]["slab.filled"]), (6, 2000))

    def test_no_output_overwrites_an_input(self):
        mesh = self.write("u.obj", (ROOT / "tests/cases/rocks/u.obj").read_text())
        scenario = self.write("s.json", {"frames": 1, "rocks": {"formations": [
            {"id": "rock", "mesh": "u.obj", "shards": 1}]}})
        before = mesh.read_bytes(), scenario.read_bytes()
        for command, flag in [("bench", "--out"), ("bench", "--profile"), ("bench", "--suggest"),
                              ("check", "--junit"), ("sweep", "--out"), ("shrink", "--out")]:
            done = self.varve(command, "s.json", flag, "./s.json", status=2)
            self.assertIn(f"{flag} would overwrite", done.stderr)
        self.assertIn("overwrite", self.varve("run", "s.json", "--trace", "u.obj", status=2).stderr)
        self.assertEqual((mesh.read_bytes(), scenario.read_bytes()), before)

    def test_a_world_gets_its_folder(self):
        self.write("s.json", {"frames": 1, "terrain": {"generator": "flat"}})
        self.varve("run", "s.json", "--world", "saves/mine/home.world")
        self.varve("verify", "s.json", "--world", "saves/mine/home.world")

    def test_bad_usage_gets_status_2_and_the_cause(self):
        self.write("s.json", SLAB)
        for words, cause in [
            ("rnu", 'did you mean "run"'),
            ("s.json", "varve run s.json"),
            ("run s.json --thraeds 2", "did you mean --threads"),
            ("run s.json --thread 2", "did you mean --threads"),
            ("run s.json --threads", "--threads takes N"),
            ("run s.json --threads 0", "from 1 to"),
            ("run s.json --kernel sse", "unknown kernel"),
            ("run s.json --seed x", "seed: expected a whole number"),
            ("run s.json --set lmap.on=false", 'did you mean "lamp"'),
            ("run s.json --set lamp.rtae=1", 'did you mean "rate"'),
            ("run s.json --set lamp", "ID.KEY=VALUE"),
            ("run s.json --plugin s.json", "cannot load the plugin"),
            ("run s.json s.json", "usage"),
            ("run none.json", "none.json: cannot open it"),
            ("run .", "Is a directory"),
        ]:
            with self.subTest(words):
                done = self.varve(*words.split(), status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_plugin_of_another_version_is_refused(self):
        source = self.write("old.c", "void *varve_plugin(unsigned *v) { *v = 99; return 0; }")
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", self.folder / "old.so"], check=True)
        self.assertIn("a plugin of version 99", self.varve("list", "--plugin", "old.so", status=2).stderr)

    def test_validate_names_each_bad_file_and_judges_no_expectation(self):
        self.write("good.json", {**SLAB, "expect": [{"metric": "slab.filled", "frame": 0, "max": 0}]})
        self.write("bad.json", {"frames": -1})
        done = self.varve("validate", "bad.json", "good.json", status=2)
        self.assertIn("bad.json:2:2: frames", done.stderr)
        self.assertIn("good.json", done.stdout)

    def test_a_name_cannot_steer_the_terminal(self):
        path = self.write("s.json", {**SLAB, "name": "a\x1b[2Jb\x9b"})
        self.assertIn(r"a\x1b[2Jb\x9b", self.varve("run", path).stdout)
        self.assertEqual(self.run_json(path)["name"], "a\x1b[2Jb\x9b")

    def test_results_that_cannot_be_written_give_status_3(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([VARVE, "run", self.write("s.json", SLAB)], stdout=full,
                                  stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 3, done.stderr)

    def test_progress_shows_on_a_terminal_and_nowhere_else(self):
        path = self.write("s.json", SLAB)
        self.assertEqual(self.varve("run", path).stderr, "")
        ours, theirs = pty.openpty()
        subprocess.run([VARVE, "run", path], stdout=subprocess.DEVNULL, stderr=theirs, check=True,
                       env={**os.environ, "TERM": "xterm"})
        self.assertIn(b"] 0/5", os.read(ours, 4096))
        os.close(ours)
        os.close(theirs)

    def test_watch_runs_again_after_each_save_and_outlives_a_bad_one(self):
        path = self.write("s.json", SLAB)
        with subprocess.Popen([VARVE, "run", path, "--watch"], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True) as process:
            def until_it_waits():
                return "".join(iter(lambda: (line := process.stdout.readline()) * ("watching" not in line), ""))

            try:
                self.assertIn("s: 5 frames", until_it_waits())
                self.write("s.json", "{")
                self.assertIn("the file ends", until_it_waits())
                self.write("new.json", {**SLAB, "frames": 7, "expect": []}).replace(path)
                self.assertIn("s: 7 frames", until_it_waits())
            finally:
                process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, 0)


class Files(VarveTest):
    def test_files_as_people_save_them_read_alike(self):
        clean = json.dumps({**SLAB, "name": "café"}, indent=1, ensure_ascii=False)
        expected = self.run_json(self.write("clean.json", clean))
        for name, content in {
            "bom.json": clean.encode("utf-8-sig"),
            "utf-16.json": clean.encode("utf-16"),
            "utf-16-be.json": clean.encode("utf-16-be"),
            "ansi.json": clean.encode("cp1252"),
            "crlf.json": clean.replace("\n", " // a \"note\"\r\n"),
            "tabs.json": clean.replace("\n ", "\n\t"),
            "comments.json": "/* a\n b */" + clean.replace(":", " /**/ :"),
            "commas.json": clean.replace("\n ]", ",\n ]").replace("\n}", ",\n}"),
            "floats.json": clean.replace('"frames": 5', '"$schema": "x", "frames": 5.0'),
            "dé jà/Slab One.JSON": clean,
        }.items():
            with self.subTest(name):
                self.assertEqual(self.run_json(self.write(name, content)), expected)

    def test_the_documented_sizes_are_allowed(self):
        padded = json.dumps({"frames": 10_000_000, "description": "x" * 2**24})
        self.varve("validate", self.write("large.json", padded))

    @unittest.skipIf(b"__asan_init" in open(VARVE, "rb").read(), "the sanitizer reserves terabytes")
    def test_input_past_a_limit_is_refused_before_it_is_allocated(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

        with open(self.folder / "huge.json", "wb") as sparse:
            sparse.truncate(2**32)
        self.write("deep.json", "[" * 10**6)
        self.write("many.json", "[" + "0," * 10**7 + "]")
        limits = {
            "sediment": {"chunks": [{"id": "a", "size": [1000, 1000, 1000], "voxel_size": 0.1}]},
            "blood": {"capacity": 2e9},
            "physics": {"heaps": [{"id": "a", "size": [1, 1, 1], "grid": [1000, 1000, 1000]}]},
            "vegetation": {"fields": [{"id": "a", "size": [9, 9], "count": 2e9}]},
            "rocks": {"formations": [{"id": "a", "size": [1, 1, 1], "pattern": "square",
                                      "grid": [9999, 9999, 9999]}]},
            "terrain": {"viewers": [{"id": "a", "radius": 9999}]},
        }
        for name, keys in limits.items():
            self.write(f"{name}.json", {"frames": 1, name: keys})
        for name in ["huge", "deep", "many", *limits]:
            with self.subTest(name):
                self.varve("run", f"{name}.json", status=2, preexec_fn=cap)


class Cases(VarveTest):
    """Scenarios whose expectations come from geometry, and those that chaos has found."""

    def test_every_case_passes(self):
        cases = sorted((ROOT / "tests/cases").glob("*/*.json"))
        self.assertGreater(len(cases), 50)
        for case in cases:
            with self.subTest(case.name):
                self.assertTrue(self.run_json(case)["passed"])

    def test_the_physics_cases_hold_with_the_rigid_solver(self):
        cases = sorted((ROOT / "tests/cases/physics").glob("*.json"))
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case.name):
                self.varve("run", case, "--set", "physics.solver=rigid")

    def test_every_example_matches_its_golden(self):
        self.varve("check", "scenarios", cwd=ROOT)
