"""What the tests of traces, exports and reports share."""

import os

from support import ROOT, VarveTest

SPECIMEN = os.path.abspath(
    os.environ.get("VARVE_SPECIMEN", ROOT / "build/tests/trace/test-specimen.so"))
HOSTILE = "</script><img src=x onerror=alert(1)>&\"'=\x1b[31m../é"


def block_at(frame, depth=40):
    """The specimen's block, from the formula in specimen.c."""
    import numpy
    z, y, x = numpy.indices((depth, 37, 70))
    return numpy.where((x >= 64) | ((y >= 32) & (x < frame // 2 * 8)), 0, 1 + x + 100 * y + z)


class TraceTest(VarveTest):
    def record(self, scenario, name="run", *flags):
        """Runs a scenario, and returns the path of its trace."""
        self.varve("run", self.write(name + ".json", scenario), "--trace", name + ".h5",
                   "--plugin", SPECIMEN, *flags)
        return self.folder / (name + ".h5")

    def specimen(self, frames=8, every=4, **keys):
        return self.record({"frames": frames, "record": {"every": every}, "test-specimen": {},
                            **keys})

    def slab(self, stem="slab", *flags, **keys):
        """A slab that loses a layer of 100 voxels in each frame from the third."""
        return self.record({
            "frames": 8, "record": {"every": 4},
            "sediment": {
                "chunks": [{"id": "slab", "size": [1, 1, 1], "voxel_size": 0.1}],
                "lights": [{"id": "lamp", "position": [0, 0, 5], "rate": 60, "on": False}]},
            "script": [{"frame": 3, "do": "sediment.light", "id": "lamp", "on": True}],
            **keys}, stem, *flags)
