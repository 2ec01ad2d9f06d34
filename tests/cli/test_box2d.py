"""The Box2D example, built and used as docs/wrapping.md says. It needs Box2D's headers."""

import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest

from support import ROOT, VARVE, VarveTest

EXAMPLE = ROOT / "examples/box2d"
COMPILER = ["c++", "-std=c++20", "-ffp-contract=off", f"-I{ROOT / 'sim/include'}"]


def has_box2d():
    return shutil.which("c++") and subprocess.run(
        [*COMPILER, "-E", "-xc++", "-"], input=b"#include <box2d/b2_world.h>",
        capture_output=True).returncode == 0


@unittest.skipUnless(has_box2d(), "Box2D 2.4 is not installed")
class Box2D(VarveTest):
    @classmethod
    def setUpClass(cls):
        built = tempfile.TemporaryDirectory(prefix="varve-")
        cls.addClassCleanup(built.cleanup)
        cls.plugin = f"{built.name}/box2d.so"
        subprocess.run([*COMPILER, "-shared", "-fPIC", "-O1", "-Wall", "-Werror",
                        EXAMPLE / "box2d.cpp", "-o", cls.plugin, "-lbox2d"], check=True)

    def setUp(self):
        super().setUp()
        shutil.copy(self.plugin, self.folder)
        shutil.copy(EXAMPLE / "tower.json", self.folder)

    def test_the_commands_of_the_page_pass(self):
        lines = re.findall(r"(?m)^varve (.*)", (ROOT / "docs/wrapping.md").read_text())
        self.assertGreater(len(lines), 5)
        for line in lines:
            done = self.varve(*shlex.split(line))
            if line.startswith("verify"):
                self.assertRegex(done.stdout, r"(?m)^skip .*snapshots")

    def test_a_box_falls_as_symplectic_euler_has_it(self):
        self.write("fall.json", {"frames": 60, "my-box2d": {"boxes": [{"id": "a"}]}})
        metrics = self.run_json("fall.json", "--plugin", "box2d.so")["metrics"]
        self.assertAlmostEqual(metrics["a.y"], -9.81 * 61 / 120, places=4)

    def test_a_forged_snapshot_is_refused_or_runs_on_with_finite_numbers(self):
        subprocess.run(["cc", *COMPILER[2:], "-shared", "-fPIC", "-O2", ROOT / "examples/rope/rope.c", "-o", "rope.so"],
                       cwd=self.folder, check=True)
        self.write("rope.json", {"frames": 80, "my-rope": {"to": [2, 0, 0]}})
        for plugin, scenario in ("box2d.so", "tower.json"), ("rope.so", "rope.json"):
            done = subprocess.run([pathlib.Path(VARVE).parent / "tests/forger", plugin, scenario], cwd=self.folder,
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertRegex(done.stdout, r"(?m)^\d{3,} refused")

    def test_diff_names_the_box_and_the_field(self):
        for mass in 4, 4.5:
            self.varve("run", "tower.json", "--plugin", "box2d.so", "--set", f"shot.density={mass}",
                       "--trace", f"{mass}.h5", status=None)
        done = self.varve("diff", "4.h5", "4.5.h5", "--plugin", "box2d.so", status=1)
        self.assertIn("shot", done.stdout)
