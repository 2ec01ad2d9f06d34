"""How large baked worlds are. With VARVE_SIZES=1 it prints the figures of docs/terrain.md.

VARVE_MONT_BLANC may name a scenario that bakes 512 by 512 columns of that mountain.
"""

import math
import os
import random
import struct
import unittest
import zlib

from support import VarveTest


def bake(side, bottom, top):
    return {"frame": 1, "do": "terrain.bake", "min": [0, bottom, 0], "max": [side - 1, top, side - 1]}


def fill(low, high, kind):
    return {"frame": 1, "do": "terrain.fill", "min": low, "max": high, "type": kind}


def town():
    """A square kilometre in plots of 32 m: each is levelled, and has a hollow house of its own
    size and material, with floors, a door and windows."""
    chance = random.Random(1)
    script = []
    for x in range(0, 1024, 32):
        for z in range(0, 1024, 32):
            y = 1016 + chance.randrange(16)
            right, back = x + chance.randrange(12, 28), z + chance.randrange(12, 28)
            floors = chance.randrange(1, 5)
            script += [fill([x, 992, z], [x + 31, y - 1, z + 31], 5),
                       fill([x, y, z], [x + 31, 1119, z + 31], 0),
                       fill([x + 3, y, z + 3], [right, y + 4 * floors, back], chance.randrange(20, 28)),
                       fill([x + 7, y, z + 3], [x + 8, y + 2, z + 3], 0)]
            for level in range(y, y + 4 * floors, 4):
                script.append(fill([x + 4, level, z + 4], [right - 1, level + 2, back - 1], 0))
                script += [fill([x + 3, level + 1, at], [right, level + 2, at], 0)
                           for at in range(z + 5, back - 1, 4)]
    return script


def mountains(side):
    """A 16-bit PNG of waves whose amplitude falls with their length, as a landscape's does."""
    chance = random.Random(2)
    waves = [(0.02 * 1.2**i, chance.uniform(0, 7), chance.uniform(0, 7)) for i in range(26)]
    waves = [(k * math.cos(turn), k * math.sin(turn), phase, 70 / k**1.1) for k, turn, phase in waves]
    rows = b"".join(b"\0" + struct.pack(f">{side}H", *(
        round(32768 + sum(size * math.sin(a * x + b * z + phase) for a, b, phase, size in waves))
        for x in range(side))) for z in range(side))
    parts = [(b"IHDR", struct.pack(">2I5B", side, side, 16, 0, 0, 0, 0)),
             (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in parts)


class WorldSizeTest(VarveTest):
    def bits_a_column(self, side, terrain, script):
        """Also shows that the file gives back as many solid blocks."""
        terrain = terrain | {"probes": [{"id": "all", "block": [0, 0, 0] if "ground" in terrain
                                         else [0, 928, 0], "to": [side - 1, 1119, side - 1]}]}
        made = self.run_json(self.write("make.json", {"frames": 1, "terrain": terrain,
                                                      "script": script}), "--world", "w.db")
        read = self.run_json(self.write("read.json", {"frames": 1, "terrain": terrain}),
                             "--world", "w.db")
        self.assertEqual(read["metrics"]["all.solid"], made["metrics"]["all.solid"])
        size = (self.folder / "w.db").stat().st_size
        if os.environ.get("VARVE_SIZES"):
            print(f"{self.id()}: {size} bytes, {8 * size / side**2:.2f} bits a column")
        return 8 * size / side**2

    def test_rough_mountains(self):
        (self.folder / "m.png").write_bytes(mountains(256))
        terrain = {"generator": "heightmap", "heightmap": "m.png", "ground": 8, "relief": 112}
        self.assertLess(self.bits_a_column(256, terrain, [bake(256, 0, 127)]), 1.4)

    def test_the_surface_of_the_hills(self):
        self.assertLess(self.bits_a_column(1024, {}, [bake(1024, 928, 1119)]), 2.3)

    def test_a_colonised_square_kilometre(self):
        self.assertLess(self.bits_a_column(1024, {}, town()), 1)

    @unittest.skipUnless(os.environ.get("VARVE_MONT_BLANC"), "the heightmap is not in the repository")
    def test_mont_blanc(self):
        self.varve("run", os.environ["VARVE_MONT_BLANC"], "--world", "w.db")
        self.assertLessEqual((self.folder / "w.db").stat().st_size, 1.4 * 512 * 512 / 8)
