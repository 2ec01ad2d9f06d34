"""diff and verify on state that is in no array: a wrapped engine's, and physics's own."""

import json
import math
import pathlib

from support import TOY, VarveTest

OLD, NEW = (pathlib.Path(TOY).with_stem(name) for name in ("engine-old", "engine-new"))
PUCKS = {"frames": 40, "test-engine": {"pucks": [{"id": "still", "grip": 0}, {"id": "disc", "grip": 2}]}}


class Engine(VarveTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", PUCKS)

    def first_field(self, *flags):
        found = json.loads(self.varve("diff", "a.h5", "b.h5", "--json", *flags, status=1).stdout)
        return [found["frame"]] + [found["fields"][0][key] for key in ("frame", "id", "name", "index", "a", "b")]

    def test_two_builds_are_told_apart_by_entity_field_and_values(self):
        for frames, seen in [(7, 7), (40, 30)]:
            for name, plugin in [("a.h5", OLD), ("b.h5", NEW)]:
                self.varve("run", "s.json", "--plugin", plugin, "--frames", frames, "--trace", name)
            for flags in [(), ("--plugin", NEW)]:
                self.assertEqual(self.first_field(*flags), [7, seen, "disc", "friction", [], 2, math.sqrt(2) ** 2])
        for words in [("diff", "a.h5", "b.h5"), ("replay", "a.h5", "--plugin", NEW)]:
            self.assertRegex(self.varve(*words, status=1).stdout, r"state of disc: friction\n.*: 2\n.*: 2.0000000000000004")

    def test_a_value_too_long_for_a_trace_is_had_by_simulating_again(self):
        for name, spike in [("a.h5", 1), ("b.h5", 3)]:
            self.varve("run", "s.json", "--plugin", OLD, "--set", f"test-engine.spike={spike}", "--frames", 7, "--trace", name)
        self.assertEqual(self.first_field("--plugin", OLD), [7, 7, "test-engine", "samples", [9999], 1, 3])
        self.assertIn("too long", self.first_field()[-1])

    def test_a_built_in_subsystems_field_is_named(self):
        bodies = [{"id": name, "size": [1, 1, 1], "position": [x, 0, 0]} for x, name in [(0, "one"), (5, "two")]]
        self.write("s.json", {"frames": 2, "physics": {"bodies": bodies}})
        for name, friction in [("a.h5", 0.25), ("b.h5", 0.75)]:
            self.varve("run", "s.json", "--set", f"two.friction={friction}", "--trace", name)
        self.assertEqual(self.first_field(), [0, 0, "two", "body.friction", [], 0.25, 0.75])

    def test_verify_skips_and_names_only_what_a_descriptor_says_it_cannot_do(self):
        said = self.varve("verify", "s.json", "--plugin", OLD, "--threads", 1).stdout
        self.assertEqual([line for line in said.splitlines() if line.startswith("skip")],
                         [f"skip {way}: test-engine says that it cannot be"
                          for way in ("resumed from snapshots", "rewound to a snapshot")])
        self.assertRegex(said, r"(?s)ok +derived data.*but the 2 skipped")
        said = self.varve("verify", "s.json", "--plugin", NEW, "--threads", 1, status=1).stdout
        self.assertRegex(said, r"(?s)FAIL resumed from snapshots.*test-engine: warmed is 1, not")
