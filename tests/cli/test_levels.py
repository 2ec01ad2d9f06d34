"""Mesh solids from files, in traces and exports."""

import h5py

from support import ROOT, VarveTest

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 0 2\nf 1 2 3\n"


class Levels(VarveTest):
    def setUp(self):
        super().setUp()
        self.write("tile.obj", TRIANGLE)
        self.write("copy.obj", TRIANGLE)
        self.write("s.json", {
            "frames": 2, "record": {"every": 1},
            "physics": {"solids": [{"id": "a", "mesh": "tile.obj", "position": [0, 1, 0]}]},
            "script": [{"frame": 2, "do": "physics.add_solid", "id": "b", "mesh": "copy.obj",
                        "scale": 3, "rotation": [0, 90, 0], "position": [10, 0, 0]}]})
        self.varve("run", "s.json", "--trace", "s.h5")

    def test_a_trace_holds_the_triangles_once_and_replays_without_the_files(self):
        with h5py.File(self.folder / "s.h5") as trace:
            (first,) = trace["state/000000/physics/instances_mesh"].values()
            (last,) = trace["state/000002/physics/instances_mesh"].values()
            (places,) = trace["state/000002/physics/instances"].values()
            self.assertEqual(first, last)
            self.assertEqual(last[:].tolist(), [[[0, 0, 0], [1, 0, 0], [0, 0, 2]]])
            self.assertEqual(places[:].tolist(),
                             [[0, 1, 0, 0, 0, 0, 1, 1, 1], [10, 0, 0, 0, 90, 0, 3, 3, 3]])
        for name in "tile.obj", "copy.obj":
            (self.folder / name).unlink()
        self.varve("replay", "s.h5")

    def test_an_export_puts_each_instance_in_its_place(self):
        self.varve("export", "s.h5", "--format", "obj", "--frame", "last", "--out", "out")
        lines = (self.folder / "out/physics.instances.000002.obj").read_text().splitlines()
        corners = {tuple(map(float, line.split()[1:4])) for line in lines if line.startswith("v ")}
        self.assertEqual(corners,
                         {(0, 1, 0), (1, 1, 0), (0, 1, 2), (10, 0, 0), (10, 0, -3), (16, 0, 0)})

    def test_the_cases_hold_with_either_solver(self):
        cases = [case for case in sorted((ROOT / "tests/cases/levels").glob("*.json"))
                 if '"physics"' in case.read_text()]
        self.assertTrue(cases)
        for case in cases:
            for solver in "sliding", "rigid":
                with self.subTest(case=case.name, solver=solver):
                    self.varve("run", case, "--set", f"physics.solver={solver}")


class Mistakes(VarveTest):
    def refusal(self, mesh):
        self.write("suite/s.json", {"frames": 1, "physics": {"solids": [{"id": "level", "mesh": mesh}]}})
        return self.varve("run", "suite/s.json", status=2).stderr

    def test_a_file_that_git_lfs_has_not_fetched_is_named_as_that(self):
        for name in "a.glb", "a.obj", "a.stl":
            self.write("suite/" + name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
            self.assertIn(f"suite/{name} is only a Git LFS pointer", self.refusal(name))

    def test_the_command_that_converts_a_file_works_from_where_varve_ran(self):
        self.assertIn('assimp export "suite/art/a.fbx" "suite/art/a.glb"', self.refusal("art/a.fbx"))

    def test_what_lies_beside_scenarios_is_named_or_in_a_folder_passed_over(self):
        self.varve("init")
        for name, kind in ("target.json", "a target"), ("varve.schema.json", "a schema"):
            self.assertIn(f"this is {kind}, not a scenario", self.varve("check", "scenarios/" + name, status=2).stderr)
        self.assertRegex(self.varve("validate", "scenarios").stdout, "ok +scenarios/walk.json\nskip scenarios/level.json")
        self.write("scenarios/bad.json", {"frames": -1})
        self.assertIn("bad.json", self.varve("validate", "scenarios", status=2).stderr)
