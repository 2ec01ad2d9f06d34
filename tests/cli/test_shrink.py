"""varve shrink."""

import json
import random

from toy_case import ToyCase, poke, toy


def haystack(needle, **keys):
    """300 commands on six colonies, of which only the needle takes a level above 100."""
    dice = random.Random(1)
    names = ["moss"] + [f"other{i}" for i in range(5)]
    script = [{**poke(dice.randrange(100), dice.randrange(100)), "id": dice.choice(names),
               "cell": [0, dice.randrange(4), dice.randrange(4)]} for _ in range(299)]
    script.insert(171, needle)
    return toy(frames=100, script=script, colonies=[{"id": name} for name in names], **keys)


class Shrink(ToyCase):
    def shrunk(self, scenario, *flags):
        big = self.write("big.json", scenario)
        self.toy("shrink", big, "--out", "out/small.json", *flags)
        self.assertEqual(json.loads(big.read_text()), scenario)
        return json.loads((self.folder / "out/small.json").read_text())

    def test_300_commands_are_cut_to_the_one_that_fails_an_expectation(self):
        passing = {"metric": "other1.ripe", "max": 0}
        for failing in ({"metric": "moss.ripe", "max": 0},
                        {"metric": "moss.ripe", "always": True, "equals": 0, "to": 90},
                        {"event": "toy-cells.ripened", "equals": 0}):
            small = self.shrunk(haystack(poke(42, 255), expect=[passing, failing]))
            self.assertEqual(small["script"], [poke(42, 255)])
            self.assertEqual(small["toy-cells"]["colonies"], [{"id": "moss"}])
            self.assertEqual((small["frames"], len(small["expect"])), (42, 1))
            self.toy("run", "out/small.json", status=1)

    def test_an_invariant_a_crash_and_a_mismatch_are_each_kept(self):
        signs = {"invariant": "lost track", "crash": "crashed", "kernel": "differs"}
        for fault, words in signs.items():
            big = haystack(poke(3, 222), fault=fault, fault_frame=999, fault_level=200)
            small = self.shrunk(big, "--threads", 1)
            self.assertEqual([entry["level"] for entry in small["script"]], [222])
            self.assertEqual(len(small["toy-cells"]["colonies"]), 1)
            self.assertLessEqual(small["frames"], 3)
            self.assertIn(words, self.toy("verify", "out/small.json", status=1).stdout)

    def test_a_failure_is_not_traded_for_the_trivial_one_of_too_few_frames(self):
        stop = {"frame": 5, "do": "toy-cells.tune", "id": "moss", "rate": 0}
        enough = {"metric": "moss.total", "min": 50}
        small = self.shrunk(toy(frames=100, rate=60, script=[stop], expect=[enough]))
        self.assertEqual((small["script"], small["frames"]), ([stop], 50))

    def test_exact_keeps_the_value_that_was_met(self):
        script = [{**poke(3, 10), "cell": [i, 0, 0]} for i in range(3)] + [poke(4, 0)]
        scenario = toy(rate=0, script=script, expect=[{"metric": "moss.total", "max": 5}])
        self.assertEqual(len(self.shrunk(scenario)["script"]), 1)
        self.assertEqual(self.shrunk(scenario, "--exact")["script"], script[:3])

    def test_a_scenario_that_passes_is_refused(self):
        self.write("s.json", toy())
        self.assertIn("does not fail", self.toy("shrink", "s.json", "--out", "o", status=2).stderr)
        self.assertFalse((self.folder / "o").exists())
