"""varve verify catches each fault that the toy subsystem plants, and says where."""

import re

from support import ROOT
from toy_case import ToyCase, toy


class PlantedFaults(ToyCase):
    def failures(self, fault, *flags, **keys):
        """What is said of each way of running that fails."""
        self.write("s.json", toy(fault=fault, **keys))
        said = self.toy("verify", "s.json", *flags, status=1).stdout
        return dict(re.findall(r"^FAIL +(.*)\n((?: .*\n)*)", said, re.MULTILINE))

    def test_a_sound_subsystem_passes_every_way(self):
        said = self.toy("verify", ROOT / "tests/conformance/toy-cells.json").stdout
        for way in ("8 threads", "reference kernel", "scalar kernel", "rebuilt", "resumed"):
            self.assertRegex(said, f"(?m)^ok .*{way}")

    def test_a_result_that_depends_on_the_thread_count(self):
        failures = self.failures("threads")
        self.assertGreaterEqual(len(failures), 3)
        for way, said in failures.items():
            self.assertRegex(way, r"[238] threads")
            self.assertIn("frame 5: toy-cells differs", said)
            cell = re.search(r"moss.level\[3\]\[3\]\[3\] is (\d+), not (\d+); 1 of 64", said)
            self.assertEqual(int(cell[1]) ^ int(cell[2]), 64)

    def test_a_result_that_depends_on_the_kernel(self):
        failures = self.failures("kernel")
        self.assertEqual(list(failures), ["reference kernel, 1 thread"])
        self.assertIn("moss.level[3][3][3]", failures["reference kernel, 1 thread"])
        self.toy("verify", "s.json", "--kernel", "scalar")

    def test_a_counter_that_depends_on_the_thread_count(self):
        failures = self.failures("counter", "--kernel", "scalar", "--threads", 5)
        self.assertIn("toy-cells.work is", failures["scalar kernel, 5 threads"])

    def test_state_left_out_of_the_snapshot(self):
        failures = self.failures("snapshot")
        self.assertEqual(list(failures), ["resumed from snapshots", "rewound to a snapshot"])
        for said in failures.values():
            at = re.search(r"frame (\d+): toy-cells differs, after a restore at frame (\d+)", said)
            self.assertEqual(int(at[1]), int(at[2]) + 1)
            self.assertIn("moss.level[", said)

    def test_a_stale_derived_array_is_traced_to_its_first_frame(self):
        failures = self.failures("stale", "--samples", 2, frames=300, fault_frame=123)
        said = failures["derived data and hashes rebuilt"]
        self.assertIn("frame 123: toy-cells differs", said)
        self.assertIn("moss.layers[", said)

    def test_an_array_that_changes_without_its_stamp(self):
        said = self.failures("stamp")["derived data and hashes rebuilt"]
        self.assertRegex(said, "frame 5: toy-cells .*stamp")

    def test_a_broken_invariant(self):
        self.assertRegex(*self.failures("invariant").values(), "frame 5: .*moss has lost track")

    def test_a_crash(self):
        self.assertRegex(*self.failures("crash").values(), "frame 5: crashed.*1 thread")

    def test_a_bad_scenario_is_bad_input(self):
        self.write("s.json", toy(fault="typo"))
        self.assertIn("s.json:", self.toy("verify", "s.json", status=2).stderr)
