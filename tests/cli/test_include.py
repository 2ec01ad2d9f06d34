"""A scenario's `include`: how files merge, where their paths lead, and whom errors blame."""

import json
import shutil

from support import ROOT, SLAB, VarveTest


class Include(VarveTest):
    def error(self, name):
        return self.varve("run", name, status=2).stderr

    def test_entities_merge_by_id_and_scripts_are_appended(self):
        self.write("level.json", {
            "duration": 9,
            "sediment": {"chunks": SLAB["sediment"]["chunks"],
                         "lights": [{"id": "lamp", "position": [0, 0, 5], "rate": 60, "on": False}]},
            "script": [{"frame": 4, "do": "sediment.light", "id": "lamp", "on": False}],
            "expect": [{"metric": "slab.filled", "frame": 0, "equals": 1000}]})
        self.write("a.json", {
            "include": ["level.json"], "frames": 6,
            "sediment": {"lights": [{"id": "idle", "on": False}, {"id": "lamp", "on": True}]},
            "script": [{"frame": 6, "do": "sediment.light", "id": "lamp", "on": True}],
            "expect": [{"metric": "slab.filled", "equals": 600}]})
        result = self.run_json("a.json")
        self.assertEqual((result["frames"], result["metrics"]["slab.filled"]), (6, 600))
        self.assertEqual(self.run_json("a.json", "--set", "lamp.rate=0", status=1)
                         ["metrics"]["slab.filled"], 1000)

    def test_later_files_win_and_a_file_is_merged_once(self):
        push = {"frame": 1, "do": "physics.push", "id": "ball", "velocity": [60, 0, 0]}
        ball = {"id": "ball", "shape": "sphere", "radius": 1, "position": [0, 1, 0]}
        self.write("base.json", {"gravity": [0, 0, 0], "physics": {"bodies": [ball]},
                                 "script": [push]})
        self.write("high.json", {"include": ["base.json"],
                                 "physics": {"bodies": [{"id": "ball", "position": [0, 7, 0]}]}})
        self.write("short.json", {"include": ["./base.json"], "frames": 1})
        self.write("a.json", {"include": ["high.json", "short.json"]})
        metrics = self.run_json("a.json")["metrics"]
        self.assertAlmostEqual(metrics["ball.x"], 1)
        self.assertEqual(metrics["ball.y"], 7)

    def test_a_path_is_relative_to_its_own_file_and_a_trace_replays_alone(self):
        self.write("art/rocks/u.obj", (ROOT / "tests/cases/rocks/u.obj").read_text())
        self.write("art/rocks/rock.json",
                   {"rocks": {"formations": [{"id": "u", "mesh": "u.obj", "shards": 3}]}})
        self.write("art/level.json", {"include": ["rocks\\rock.json"]})
        self.write("suite/a.json", {"include": ["../art/level.json"], "frames": 1})
        self.varve("run", "suite/a.json", "--trace", "a.h5")
        self.varve("run", "suite/a.json", "--set", "u.mesh=../art/rocks/u.obj")
        shutil.rmtree(self.folder / "art")
        self.varve("replay", "a.h5")

    def test_an_error_names_the_file_and_line_that_caused_it(self):
        self.write("a.json", '{"include": ["parts/level.json"],\n"frames": 1}')
        faults = {
            '{\n"sediment": {"lights": [\n{"id": "lamp", "rate": -1}]}}': "level.json:3:16",
            '{\n"sediment": {"chunks": [\n{"id": "slab"}]}}': "level.json:3:1",
            '{\n\n"tick_rate": 0}': "level.json:3:1",
            '{\n\n"name": 0}': "level.json:3:1",
            '{"script": [\n\n{"do": "physics.push"}]}': "level.json:3:2",
            '{\n\n"gravity" 1}': "level.json:3:11",
            '{"include": [\n\n"gone.json"]}': "level.json:3:1",
            '{"include": [\n\n"../a.json"]}': "includes itself",
            '{"include": "b.json"}': "expected a list of files",
            '{"version": 2}': "needs a later Varve",
            "[]": "holds an object",
        }
        for text, words in faults.items():
            self.write("parts/level.json", text)
            with self.subTest(text):
                self.assertIn(words, self.error("a.json"))

    def test_a_key_that_is_replaced_is_blamed_on_the_file_that_replaced_it(self):
        self.write("level.json", SLAB)
        self.write("a.json", '{"include": ["level.json"], "sediment": {"lights": [\n'
                             '{"id": "lamp", "rate": -1}]}}')
        self.assertIn("a.json:2:16", self.error("a.json"))
        twice = [{"id": "lamp"}, {"id": "lamp"}]
        self.write("a.json", {"include": ["level.json"], "sediment": {"lights": twice}})
        self.assertIn("used twice", self.error("a.json"))

    def test_a_failed_expectation_names_its_own_file(self):
        wrong = {"expect": [{"metric": "slab.filled", "equals": 1}]}
        self.write("level.json", json.dumps(SLAB | wrong))
        self.write("a.json", {"include": ["level.json"]})
        done = self.varve("run", "a.json", status=1)
        self.assertIn("level.json:1", done.stdout + done.stderr)
