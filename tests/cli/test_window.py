"""The example that draws, played by keys under Xvfb, and its recording put to use."""

import json
import os
import pathlib
import re
import shutil
import subprocess
import time
import unittest

import numpy

from support import ROOT, VARVE, VarveTest

WINDOW = pathlib.Path(VARVE).parent / "tests/scene/window"


@unittest.skipUnless(WINDOW.exists() and shutil.which("Xvfb") and shutil.which("xdotool"),
                     "needs SDL2, OpenGL, Xvfb and xdotool")
class Window(VarveTest):
    def start(self, *words, **options):
        process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def setUp(self):
        super().setUp()
        server = self.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                            "960x540x24", stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        self.env = os.environ | {"DISPLAY": ":" + server.stdout.readline().strip(),
                                 "ASAN_OPTIONS": "detect_leaks=0"}  # the GL driver's
        self.game = self.start(WINDOW, ROOT / "examples/window/level.json", cwd=self.folder,
                               env=self.env)
        self.await_line("playing")

    def await_line(self, words):
        self.assertTrue(any(words in line for line in self.game.stdout), words)

    def keys(self, *words):
        subprocess.run(["xdotool", *words], env=self.env, check=True)

    def journal(self):
        return (self.folder / "journal-1.json").read_text()

    def hold(self, key, frames):
        """By the game's frames and not by the clock, so that a slow machine plays alike."""
        def frame():
            while not (ending := re.search(r'"frames": ?(\d+),.*}\n$', self.journal())):
                self.assertIsNone(self.game.poll())  # it was read in the middle of a write
            return int(ending[1])

        self.keys("keydown", key)
        end = frame() + frames
        while frame() < end:
            self.assertIsNone(self.game.poll())
            time.sleep(0.01)
        self.keys("keyup", key)

    def test_play_is_drawn_and_becomes_a_test(self):
        self.keys("key", "p")
        self.await_line("saved play.bmp")
        picture = (self.folder / "play.bmp").read_bytes()
        pixels = numpy.frombuffer(picture[-960 * 540 * 3:], numpy.uint8).reshape(-1, 3)
        self.assertGreater(len(numpy.unique(pixels[::7], axis=0)), 200)

        self.hold("w", 45)
        self.hold("f", 45)
        self.hold("Down", 45)
        self.keys("key", "e", "space")
        self.hold("s", 2)
        self.keys("key", "r")
        self.await_line("saved play.json")
        result = self.run_json("play.json")
        self.assertGreater(result["metrics"]["player.x"], 8)
        self.assertGreater(result["metrics"]["mound.melted"], 0)
        self.assertEqual(result["events"]["terrain.edited"], 1)
        self.assertIn("rocks.hit", self.journal())
        self.varve("check", "play.json", "--golden", ".")
        self.varve("bench", "play.json", "--work-only")

        play = self.folder / "play.json"
        self.write("bug.json", json.loads(play.read_text())
                   | {"expect": [{"event": "terrain.edited", "equals": 0}]})
        self.varve("shrink", "bug.json", "--out", "small.json", "--threads", 1)
        script = json.loads((self.folder / "small.json").read_text())["script"]
        self.assertEqual([entry["do"] for entry in script], ["terrain.dig"])

        self.game.kill()
        self.game.wait()
        self.assertGreaterEqual(self.run_json("journal-1.json")["frames"], result["frames"])
