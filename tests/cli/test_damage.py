"""A trace with one bit flipped gives what the whole one gives, or is refused as damaged."""

import random
import re
import shutil

import h5py

from support import SLAB, VarveTest, rounds

SCENARIO = {**SLAB, "frames": 6, "physics": {"bodies": [{"id": "ball", "size": [0.2] * 3, "position": [0, 0.7, 0]}]},
            "script": [{"frame": 4, "do": "sediment.light", "id": "lamp", "on": False}],
            "record": {"every": 3, "only": ["fill", "physics", "sediment.fill_changed"]}}


class FlippedBits(VarveTest):
    def setUp(self):
        super().setUp()
        self.env = self.forgiving_hdf5()
        self.varve("run", self.write("s.json", SCENARIO), "--trace", "t.h5", "--threads", 1)
        self.whole = (self.folder / "t.h5").read_bytes()

    def outcomes(self):
        """What each command gives, or None where it reports damage."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        results = []
        for words in [("export", "--format", "csv", "--out", "out"), ("replay", "--threads", 1)]:
            done = self.varve(words[0], "t.h5", *words[1:], status=None, timeout=60,
                              env=self.env)
            if done.returncode != 0:
                self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
                self.assertRegex(done.stderr, "damaged|not a Varve trace|cannot read the array")
            files = {path.name: path.read_bytes() for path in self.folder.glob("out/*")}
            results.append(None if done.returncode else files if words[0] == "export" else done.stdout)
        return results

    def flip_each(self, places):
        right, reported = self.outcomes(), 0
        for at, bit in places:
            with self.subTest(at=at, bit=bit):
                self.write("t.h5", self.whole[:at] + bytes([self.whole[at] ^ 1 << bit]) + self.whole[at + 1:])
                outcomes = self.outcomes()
                reported += None in outcomes
                self.assertTrue(all(found in (None, expected) for found, expected in zip(outcomes, right)))
        return reported

    def test_anywhere(self):
        draw = random.Random(1)
        used = [at for at in range(len(self.whole)) if any(self.whole[at:at + 8])]
        self.assertGreater(self.flip_each((draw.choice(used), draw.randrange(8)) for _ in range(rounds(40))), 12)

    def test_in_a_metric_a_hash_the_scenario_and_a_command(self):
        with h5py.File(self.folder / "t.h5") as trace:
            places = [trace[name].id.get_chunk_info(0).byte_offset + 9 for name in ("metrics/ball.y", "hashes/world")]
        places += [re.search(text, self.whole).end() - 1 for text in (rb'"rate": 6', rb'"on": f')]
        self.assertEqual(self.flip_each((at, 0) for at in places), len(places))
