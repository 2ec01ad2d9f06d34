"""No output replaces an input, and one that cannot be written is refused before the work."""

import shutil
import signal
import subprocess
import time

from support import ROOT, SLAB, TOY, VARVE, VarveTest

MESH = (ROOT / "tests/cases/rocks/u.obj").read_bytes()
OUTPUTS = [("bench", "--out"), ("bench", "--junit"), ("bench", "--profile"), ("bench", "--suggest"),
           ("sweep", "--out"), ("shrink", "--out"), ("check", "--junit"), ("run", "--trace")]


class Guard(VarveTest):
    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def refused(self, *args):
        before = self.files()
        self.assertIn("overwrite", self.varve(*args, status=2).stderr)
        self.assertEqual(self.files(), before)

    def test_no_output_replaces_what_the_scenario_reads(self):
        self.write("m.obj", MESH)
        (self.folder / "alias").symlink_to("m.obj")
        self.write("level.part", {"rocks": {"formations": [{"id": "r", "mesh": "m.obj", "shards": 2}]}})
        self.write("a.json", {"include": ["level.part"], "frames": 1})
        shutil.copy(TOY, self.folder / "toy.so")
        for command, flag in OUTPUTS:
            for victim in ("m.obj", "alias", "level.part", "./a.json", "toy.so"):
                with self.subTest((command, flag, victim)):
                    self.refused(command, "a.json", "--plugin", "toy.so", flag, victim)

    def test_no_output_replaces_a_golden_a_target_or_a_baseline(self):
        self.write("a.json", SLAB)
        self.varve("check", "a.json", "--update")
        self.varve("bench", "a.json", "--work-only", "--out", "r.json", "--suggest", "t.json")
        self.refused("check", ".", "--junit", "results/golden/a.golden")
        self.refused("bench", "a.json", "--target", "t.json", "--suggest", "t.json")
        self.refused("bench", "a.json", "--out", "t.json")
        self.refused("bench", "a.json", "--against", "r.json", "--out", "r.json")
        self.refused("bench", "--judge", "r.json", "--target", "t.json", "--out", "r.json")
        self.varve("bench", "a.json", "--work-only", "--out", "r.json", "--suggest", "t.json")
        self.assertIn("both name", self.varve("bench", "a.json", "--out", "x", "--junit", "x", status=2).stderr)

    def test_fracture_replaces_only_its_own_glb_and_manifest(self):
        self.write("m.obj", MESH)
        self.write("level.glb", b"glTF" + bytes(16) + b'{"asset": {"generator": "Blender"}}')
        self.write("web/manifest.json", {"name": "an app"})
        shutil.copy(self.folder / "level.glb", self.write("kit/shards.glb", ""))
        for out in "level.glb", "web", "kit":
            self.refused("fracture", "m.obj", "--shards", 2, "--format", "glb", "--out", out)
        for out in ["own.glb", "own"] * 2:
            self.varve("fracture", "m.obj", "--shards", 2, "--format", "glb", "--out", out)

    def test_a_shard_that_is_cut_again_into_its_own_folder_is_kept(self):
        self.varve("fracture", self.write("m.obj", MESH), "--shards", 4, "--out", "out")
        shard = sorted(self.folder.glob("out/*/shard_0003.obj"))[0]
        before = shard.read_bytes()
        self.write("a.json", {"frames": 0, "rocks": {"formations": [{"id": "rock", "mesh": str(shard), "shards": 2}]}})
        self.varve("fracture", "a.json", "--out", "out")
        self.assertEqual(shard.read_bytes(), before)
        self.refused("fracture", "a.json", "--shards", 5, "--out", "out")

    def test_a_forgotten_name_costs_no_scenario(self):
        self.write("b.json", {**SLAB, "expect": [{"metric": "slab.filled", "max": 0}]})
        for content in (SLAB, '{"frames": 1,, }', "// mine\n{\"physics\": {}}".encode("utf-16")):
            self.write("a.json", content)
            for command, flag in OUTPUTS:
                self.refused(command, flag, "a.json", "b.json")
        for _ in range(2):
            self.varve("shrink", "b.json", "--out", "small.json")

    def test_a_forgotten_name_costs_no_trace_world_or_results(self):
        self.write("a.json", {"frames": 1, "terrain": {"generator": "flat"}})
        for name in ("a", "b", "a"):
            self.varve("run", "a.json", "--world", "w.db", "--trace", name + ".h5")
            self.varve("bench", "a.json", "--work-only", "--out", name + "-results.json")
        self.refused("report", "--out", "a.h5", "b.h5")
        self.refused("report", "--out", "a-results.json", "b-results.json")
        for command, flag in OUTPUTS:
            self.refused(command, "a.json", flag, "w.db")
            if flag != "--trace":
                self.refused(command, "a.json", flag, "a.h5")

    def test_two_outputs_that_the_file_system_takes_for_one_are_refused(self):
        self.write("a.json", {"frames": 0, "rocks": {"formations": [
            {"id": name, "size": [1, 1, 1], "shards": 2} for name in ("left", "right")]}})
        (self.folder / "out/left").mkdir(parents=True)
        (self.folder / "out/right").symlink_to("left")
        self.assertIn("two outputs", self.varve("fracture", "a.json", "--out", "out", status=2).stderr)
        self.assertEqual(list(self.folder.glob("out/left/*")), [])

    def test_a_file_that_cannot_be_written_is_refused_before_the_run(self):
        self.write("a.json", {**SLAB, "frames": 10_000_000})
        self.write("file", "")
        (self.folder / "folder").mkdir()
        for command, flag in OUTPUTS[:-1]:
            for path in ("file/x", "folder"):
                self.assertEqual(self.varve(command, "a.json", flag, path, status=3, timeout=20).stdout, "")
        self.varve("bench", "absent.json", "--out", "new/deep/r.json", status=2)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.json", "file", "folder"])

    def test_an_interrupt_leaves_no_temporary_file(self):
        self.write("a.json", {**SLAB, "frames": 2000, "record": {"every": 1}})
        self.varve("run", "a.json", "--trace", "t.h5")
        for words, name in [(("report", "--pictures", "1000", "--out", "out/r.html"), "*.tmp"),
                            (("export", "--format", "xdmf", "--out", "out"), "*.partial*")]:
            for number in (signal.SIGINT, signal.SIGTERM):
                with subprocess.Popen([VARVE, words[0], "t.h5", *words[1:]], cwd=self.folder,
                                      preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
                    time.sleep(0.05)  # past the probe
                    while child.poll() is None and not list(self.folder.glob("out/" + name)):
                        time.sleep(0.001)
                    child.send_signal(number)
                left = [path.name for path in self.folder.glob("out/*") if ".tmp" in path.name or ".partial" in path.name]
                self.assertEqual(left, [])
                shutil.rmtree(self.folder / "out", ignore_errors=True)
