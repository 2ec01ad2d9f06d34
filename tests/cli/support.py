"""What the end-to-end tests share. meson sets VARVE and VARVE_TOY, the toy plugin."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
VARVE = os.path.abspath(os.environ.get("VARVE", ROOT / "build/varve"))
TOY = os.path.abspath(os.environ.get("VARVE_TOY", ROOT / "build/tests/toy/toy-cells.so"))

# Each frame lights one layer: 100 voxels change.
SLAB = {
    "frames": 5,
    "sediment": {
        "chunks": [{"id": "slab", "size": [1, 1, 1], "voxel_size": 0.1}],
        "lights": [{"id": "lamp", "position": [0, 0, 5], "rate": 60}],
    },
}


def rounds(count):
    """`count` times the environment's VARVE_ROUNDS, and never fewer."""
    return max(count, int(count * float(os.environ.get("VARVE_ROUNDS", 1))))


class VarveTest(unittest.TestCase):
    """Each test has an empty folder, self.folder, in which the program runs."""

    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="varve-")
        self.addCleanup(temporary.cleanup)
        self.folder = pathlib.Path(temporary.name)

    def forgiving_hdf5(self):
        """An environment for reading a torn trace: HDF5 leaks what it was reading when a checksum fails."""
        leaks = self.write("leaks.txt", "leak:libhdf5\n")
        return os.environ | {"LSAN_OPTIONS": f"suppressions={leaks}:print_suppressions=0"}

    def write(self, name, content):
        """Writes bytes, text, or anything else as JSON. Returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=1)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def varve(self, *args, status=0, **options):
        """Runs the program and checks its exit status, unless that is None."""
        options.setdefault("cwd", self.folder)
        options.setdefault("timeout", 300)
        done = subprocess.run([VARVE, *map(str, args)], capture_output=True, encoding="utf-8",
                              **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def run_json(self, *args, status=0, **options):
        """What `varve run --json` prints."""
        return json.loads(self.varve("run", "--json", *args, status=status, **options).stdout)
