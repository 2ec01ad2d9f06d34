"""What the tests of traces, exports and reports share."""

import os

from support import ROOT, VarveTest

SPECIMEN = os.path.abspath(
    os.environ.get("VARVE_SPECIMEN", ROOT / "build/tests/trace/test-specimen.so"))
HOSTILE = "</script><img src=x onerror=alert(1)>&\"'=\x1b[31m../é"

# A closed room of 12 by 12 metres and 3 high, and a ball that rolls across it.
ROOM = "".join(f"v {x} {y} {z}\n" for x in (-6, 6) for y in (0, 3) for z in (-6, 6)) + "".join(
    f"f {face}\n" for face in ("1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"))
INDOORS = {"frames": 60, "physics": {
    "solids": [{"id": "room", "mesh": "room.obj"}],
    "bodies": [{"id": "ball", "shape": "sphere", "radius": 0.5, "position": [-2, 0.5, 0],
                "velocity": [5, 0, 0], "friction": 0}]}}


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
