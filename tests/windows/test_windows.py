"""varve.exe from the zip, under wine, against the Linux program. `./dev windows` runs this."""

import contextlib
import json
import os
import pathlib
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "cli"))

import h5py
from support import ROOT, SLAB, VarveTest, rounds
from test_world_file import PROBES, marking
from toy_case import toy

BUILD = ROOT / "build-windows"
UNZIPPED = tempfile.TemporaryDirectory(prefix="varve zip é ")
HOME = pathlib.Path(UNZIPPED.name) / "varve"
TOY_DLL = BUILD / "tests/toy/toy-cells.dll"
MINGW = "x86_64-w64-mingw32-"
WINDOWS_OWN = {"kernel32.dll", "msvcrt.dll", "advapi32.dll", "shell32.dll"}

# No one code page holds all of these.
FAR = "données 地形 🪨"
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
DEMO = ROOT / "scenarios/demo.json"


def setUpModule():
    unittest.addModuleCleanup(UNZIPPED.cleanup)
    with zipfile.ZipFile(BUILD / "varve-windows.zip") as archive:
        archive.extractall(UNZIPPED.name)


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


class WindowsTest(VarveTest):
    def start(self, *args):
        return subprocess.Popen(["wine", HOME / "varve.exe", *map(str, args)], cwd=self.folder,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")

    def exe(self, *args, status=0):
        """As self.varve."""
        with self.start(*args) as process:
            done = subprocess.CompletedProcess(args, 0, *process.communicate(timeout=300))
        self.assertEqual(process.returncode, status, done.stdout + done.stderr)
        return done

    def alike(self, *args, status=0):
        """Runs a command on each system, from the same files, and compares what it prints and leaves."""
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(self.folder, copy, dirs_exist_ok=True)
            linux = self.varve(*args, status=status, cwd=copy)
            windows = self.exe(*args, status=status)
            self.assertEqual((windows.stdout, windows.stderr), (linux.stdout, linux.stderr))
            ours, theirs = tree(self.folder), tree(pathlib.Path(copy))
        self.assertEqual(sorted(ours), sorted(theirs))
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])
        return windows


class Commands(WindowsTest):
    def test_each_command_does_what_it_does_on_linux(self):
        scenario, trace = f"{FAR}/slab.json", f"{FAR}/slab.h5"
        self.write(scenario, SLAB)
        self.write(f"{FAR}/{FAR}.obj", TETRAHEDRON)
        self.varve("run", scenario, "--trace", trace)
        self.varve("run", scenario, "--trace", "other.h5", "--set", "lamp.rate=30")
        self.varve("bench", scenario, "--out", "bench.json")
        commands = [
            (0, "list"), (0, "schema"), (0, "validate", scenario), (0, "init", f"{FAR}/new"),
            (0, "inspect", trace), (0, "replay", trace), (1, "diff", trace, "other.h5"),
            (0, "export", trace, "--format", "csv", "--out", f"{FAR}/csv"),
            (0, "export", trace, "--format", "obj", "--out", "obj"),
            (0, "check", scenario, "--update", "--golden", FAR), (0, "check", scenario, "--golden", FAR),
            (0, "verify", scenario), (0, "report", "bench.json", "--out", f"{FAR}.html"),
            (0, "sweep", scenario, "--seeds", "1..3", "--chaos", "--shard", "1/2", "--out", "1.json"),
            (0, "sweep", scenario, "--seeds", "1..3", "--chaos", "--shard", "2/2", "--out", "2.json"),
            (0, "merge", "1.json", "2.json"),
            (0, "fracture", f"{FAR}/{FAR}.obj", "--shards", 5, "--out", f"{FAR}/shards"),
        ]
        for status, *words in commands:
            with self.subTest(words):
                self.alike(*words, status=status)
        listed = set(re.findall(r"^  ([a-z]+)  ", self.exe("--help").stdout, re.M))
        self.assertEqual(listed - {command[1] for command in commands}, {"run", "bench", "shrink"})

    def test_pictures_and_xdmf_are_written(self):
        self.exe("run", self.write("slab.json", SLAB), "--trace", "slab.h5")
        self.exe("report", "slab.h5", "--out", "slab.html")
        for form in "png", "xdmf":
            self.exe("export", "slab.h5", "--format", form, "--out", f"{FAR}/{form}")
            self.varve("export", "slab.h5", "--format", form, "--out", form)
            ours, theirs = tree(self.folder / FAR / form), tree(self.folder / form)
            self.assertEqual(sorted(ours), sorted(theirs))
            for name in (name for name in ours if name.endswith(("xdmf", "xmf"))):
                self.assertEqual(ours[name], theirs[name])

    def test_bench_times_and_compares_with_another_program(self):
        self.write(f"{FAR}/slab.json", SLAB)
        self.write("pinned.json", {"name": "pinned", "cores": [min(os.sched_getaffinity(0))]})
        self.exe("bench", f"{FAR}/slab.json", "--target", "pinned.json", "--out", "out.json", "--pace")
        results = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(results["context"]["num_cpus"], os.cpu_count())
        self.assertGreater(results["scenarios"][0]["resident_mb"], 1)
        self.assertGreater(results["benchmarks"][0]["real_time"], 0)
        self.assertEqual(results["scenarios"][0]["hash"], self.run_json(f"{FAR}/slab.json")["hash"])
        # The other build must be given these quotes and backslashes as they are.
        self.exe("bench", f"{FAR}/slab.json", "--work-only", "--against", HOME / "varve.exe",
                 "--set", 'lamp.id="l\\u0061mp"')

    def test_paths_may_have_drives_backslashes_wildcards_and_any_length(self):
        deep = "/".join(["a long name for a folder"] * 12)
        self.write(f"{deep}/{FAR}.obj", TETRAHEDRON)
        mesh = "Z:" + str(self.folder / deep / f"{FAR}.obj").replace("/", "\\")
        for name, path in ("near", f"{FAR}.obj"), ("far", mesh):
            self.write(f"{deep}/{name}.json", {"frames": 1, "rocks": {"formations": [{"id": "a", "mesh": path, "shards": 4}]}})
        folder = deep.replace("/", "\\")
        self.assertIn("2 passed", self.exe("check", f"{folder}\\*.JSON", "--update", "--golden", f"{folder}\\new").stdout)
        self.varve("check", f"{deep}/near.json", "--golden", f"{deep}/new")
        self.exe("run", f"{folder}\\near.json", "--trace", f"{folder}\\near.h5")
        self.exe("replay", f"{folder}\\near.h5")

    def test_no_output_replaces_an_input_by_another_spelling(self):
        before = self.write("slab.json", SLAB).read_bytes()
        self.exe("bench", "slab.json", "--out", ".\\SLAB.JSON", status=2)
        self.assertEqual((self.folder / "slab.json").read_bytes(), before)


class Workers(WindowsTest):
    def test_shrink_makes_the_same_cuts(self):
        script = [{"frame": frame, "do": "sediment.light", "id": "lamp", "on": True} for frame in (1, 2)]
        self.write("fails.json", SLAB | {"script": script, "expect": [
            {"metric": "slab.filled", "frame": 1, "min": 0}, {"metric": "slab.filled", "frame": 4, "min": 999}]})
        self.assertIn("0 of 2 commands", self.alike("shrink", "fails.json", "--out", "small.json").stdout)

    def test_a_failure_is_recorded_and_a_warning_is_given_once(self):
        self.write("slab.json", SLAB)
        self.varve("check", "slab.json", "--update", "--golden", ".")
        self.exe("check", "slab.json", "--golden", ".", "--set", "lamp.rate=30", "--traces", "failed", status=1)
        self.varve("replay", "failed/slab.h5")
        self.write("late.json", SLAB | {"script": [{"frame": 5, "do": "sediment.light", "id": "lamp", "on": True}]})
        self.assertIn("warning", self.alike("sweep", "late.json", "--frames", 2, "--seeds", "1..2").stderr)

    def test_a_crash_and_a_hang_are_findings(self):
        for fault, words in ("crash", "crashed: Aborted"), ("hang", "hung"):
            self.write("toy.json", toy(fault=fault))
            self.assertIn(words, self.exe("sweep", "toy.json", "--plugin", TOY_DLL, "--seeds", 1, "--timeout", 3, status=1).stdout)


class Package(WindowsTest):
    def table(self, file):
        return subprocess.check_output([MINGW + "objdump", "-p", file], text=True)

    def test_it_needs_only_what_windows_has(self):
        ours = {path.name for path in HOME.glob("*.dll")}
        for name in *ours, "varve.exe":
            needed = {dll.lower() for dll in re.findall(r"DLL Name: (\S+)", self.table(HOME / name))}
            self.assertLessEqual(needed, WINDOWS_OWN | ours)
        self.exe("run", HOME / "share/varve/scenarios/demo.json", "--frames", 3)

    def test_the_dlls_export_the_api_and_no_more(self):
        for library in "libvarve", "libvarve-scenario":
            exported = re.findall(r"^\t\[ *\d+\] (\w+)$", self.table(HOME / f"{library}-1.dll"), re.M)
            self.assertEqual(sorted(exported), sorted((ROOT / f"tests/compat/{library}.symbols").read_text().split()))

    def test_a_plugin_and_a_game_build_from_it_after_windows_h(self):
        compiler = [MINGW + "gcc-posix", "-std=c17", "-pedantic-errors", "-ffp-contract=off", "-O2", "-include", "windows.h",
                    f"-I{HOME}/include", f"-L{HOME}/lib"]
        every = "".join(f"#include <varve/{path.name}>\n" for path in (HOME / "include/varve").iterdir())
        subprocess.run([*compiler, "-fsyntax-only", self.write("every.c", every)], check=True)
        rope = ROOT / "examples/rope/rope"
        subprocess.run([*compiler, "-shared", f"{rope}.c", "-lvarve", "-o", self.folder / "rope.dll"], check=True)
        subprocess.run(["gcc", "-shared", "-fPIC", "-ffp-contract=off", f"-I{ROOT}/sim/include", f"{rope}.c", "-o", self.folder / "rope.so"], check=True)
        self.varve("check", f"{rope}.json", "--plugin", "rope.so", "--update", "--golden", ".")
        self.exe("check", f"{rope}.json", "--plugin", "rope.dll", "--golden", ".")
        self.assertIn("no such file", self.exe("list", "--plugin", "none.dll", status=2).stderr)
        subprocess.run([*compiler, ROOT / "examples/game/game.c", "-lvarve", "-o", HOME / "game.exe"], check=True)
        subprocess.run(["wine", HOME / "game.exe"], check=True, stdout=subprocess.DEVNULL)


class AcrossSystems(WindowsTest):
    def test_a_trace_replays_on_the_other_system(self):
        self.exe("run", DEMO, "--trace", f"{FAR}.h5")
        self.varve("run", DEMO, "--trace", "linux.h5")
        self.varve("replay", f"{FAR}.h5")
        self.exe("replay", "linux.h5")
        self.exe("diff", f"{FAR}.h5", "linux.h5")
        with h5py.File(self.folder / f"{FAR}.h5") as trace:
            self.assertEqual(trace.attrs["frames"], self.run_json(DEMO)["frames"])

    def test_a_world_is_carried_on_by_the_other_system(self):
        self.write("first.json", marking([101, 102], bake=40))
        self.write("second.json", marking([103]))
        hashes = []
        for name, one, other in ("a", self.exe, self.varve), ("b", self.varve, self.exe):
            world = f"Z:{self.folder}/{FAR}{name}.world" if one == self.exe else f"{FAR}{name}.world"
            one("run", "first.json", "--world", world)
            done = other("run", "second.json", "--world", f"{FAR}{name}.world", "--json", "--trace", f"{name}.h5")
            hashes.append(json.loads(done.stdout)["hash"])
            one("replay", f"{name}.h5")
        self.assertEqual(hashes[0], hashes[1])
        self.assertNotEqual(hashes[0], self.run_json("second.json")["hash"])


class Kills(WindowsTest):
    def kill(self, process, ready, delay):
        """Kills it a moment after `ready` is true, and waits for its guardian, which holds the pipes."""
        with process:
            while not ready():
                self.assertIsNone(process.poll())
                time.sleep(0.002)
            time.sleep(delay)
            process.kill()
            process.communicate()
        self.assertEqual(process.returncode, -signal.SIGKILL)

    def test_a_killed_trace_is_whole_up_to_its_frames(self):
        self.write("long.json", SLAB | {"frames": 1000000})
        draw = random.Random(1)
        for attempt in range(rounds(3)):
            partial = self.folder / f"{attempt}.h5.partial"
            self.kill(self.start("run", "long.json", "--trace", partial.stem, "--threads", 1), partial.exists, draw.uniform(0, 0.5))
            self.exe("inspect", partial.name)
            self.varve("replay", partial.name)

    def test_a_second_run_may_not_write_the_same_trace(self):
        self.write("long.json", SLAB | {"frames": 1000000})
        partial = self.folder / "one.h5.partial"
        refused = lambda: partial.exists() and "another run" in self.exe("run", "--trace", "one.h5", "--frames", 1, status=3).stderr
        self.kill(self.start("run", "long.json", "--trace", "one.h5", "--threads", 1), refused, 0)

    def test_a_kill_during_a_save_leaves_an_earlier_save(self):
        self.write("read.json", {"frames": 1, "terrain": {"probes": PROBES}})
        self.write("saves.json", marking(range(101, 700), bake=100))
        self.exe("run", self.write("first.json", marking([100])), "--world", "world.db")
        world, draw = self.folder / "world.db", random.Random(2)
        for _ in range(rounds(3)):
            before = world.stat().st_mtime_ns
            self.kill(self.start("run", "saves.json", "--world", "world.db"),
                      lambda: world.stat().st_mtime_ns != before, draw.uniform(0, 0.1))
            metrics = json.loads(self.exe("run", "read.json", "--world", "world.db", "--json").stdout)["metrics"]
            marks = {metrics[f"{probe['id']}.type"] for probe in PROBES}
            self.assertEqual(len(marks), 1, marks)
            self.assertGreaterEqual(min(marks), 100)
            with contextlib.closing(sqlite3.connect(world)) as database:
                self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])


if __name__ == "__main__":
    unittest.main()
