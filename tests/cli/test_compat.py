"""The first release's scenarios keep their bits, and a plugin built for it still works."""

import json
import os
import shutil

from support import ROOT, VarveTest

RELEASE = ROOT / "tests/compat/release-1"
CORRECTED = ROOT / "tests/compat/corrected"
REASONS = json.loads((CORRECTED / "reasons.json").read_text(encoding="utf-8"))
DOCK = os.path.abspath(os.environ.get("VARVE_DOCK", ROOT / "build/tests/compat/old-dock.so"))
WITH_DOCK = (RELEASE / "plugin/dock.json", "--plugin", DOCK)


class Compat(VarveTest):
    def goldens(self):
        """A folder of the released goldens, each under its correction if it has one."""
        for folder in RELEASE / "golden", CORRECTED:
            shutil.copytree(folder, self.folder / "golden", dirs_exist_ok=True)
        return self.folder / "golden"

    def test_every_released_scenario_keeps_its_bits(self):
        self.varve("check", RELEASE / "scenarios", "--golden", self.goldens(), "--threads", 1,
                   "--junit", "check.xml")
        # The plugin's golden belongs to none of them, and is named as skipped.
        junit = (self.folder / "check.xml").read_text()
        self.assertEqual(junit.count("<testcase ") - junit.count("<skipped"), 23)

    def test_a_correction_has_a_reason_and_raises_a_behaviour_version(self):
        self.assertEqual({path.stem for path in CORRECTED.glob("*.golden")}, set(REASONS))
        for name, reason in REASONS.items():
            with self.subTest(name):
                self.assertTrue(reason.strip())
                (scenario,) = RELEASE.rglob(f"{name}.json")
                done = self.varve("check", scenario, "--golden", RELEASE / "golden", "--plugin",
                                  DOCK, "--threads", 1, status=1)
                self.assertRegex(done.stdout + done.stderr, "behaviour version of .* changed too")

    def test_a_released_plugin_keeps_its_bits(self):
        self.varve("check", *WITH_DOCK, "--golden", self.goldens())

    def test_a_released_plugin_verifies(self):
        self.varve("verify", *WITH_DOCK)

    def test_a_released_plugin_is_recorded_and_measured(self):
        self.varve("run", *WITH_DOCK, "--trace", "dock.h5")
        listing = self.varve("inspect", "dock.h5").stdout
        for name in "kites", "decks", "blue.clearance", "old-dock.stowed":
            self.assertIn(name, listing)
        self.varve("bench", *WITH_DOCK, "--repeat", 1, "--out", "bench.json")
        results = json.loads((self.folder / "bench.json").read_text())
        self.assertLessEqual({"old-dock.fly", "old-dock.look"},
                             {row["timer"] for row in results["benchmarks"]})
        totals = {row["counter"]: row["total"] for row in results["counters"]}
        # The three kites fly for 90, 86 and 88 frames.
        self.assertEqual((totals["old-dock.moves"], totals["old-dock.rays"]), (264, 264))
