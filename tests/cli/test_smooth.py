"""A smooth chunk's indexed mesh, through a trace to OBJ and to a picture."""

import math

import numpy

from test_export import read_obj, read_png, volume_of
from traces import TraceTest


class Smooth(TraceTest):
    def ball(self):
        return self.record({"frames": 0, "sediment": {"chunks": [{
            "id": "ball", "size": [2, 2, 2], "position": [5, 0, 0], "rotation": [10, 20, 30],
            "scale": 2, "surface": "smooth", "start": "empty",
            "sculpt": [{"shape": "sphere", "radius": 0.8}]}]}})

    def test_the_mesh_of_a_turned_and_scaled_sphere_is_that_sphere(self):
        self.varve("export", self.ball(), "--format", "obj", "--only", "ball.mesh", "--out", "obj")
        [path] = (self.folder / "obj").iterdir()
        points, faces = read_obj(path)
        radii = numpy.linalg.norm(points - [5, 0, 0], axis=1)
        self.assertLess(abs(radii - 1.6).max(), 0.002)
        self.assertAlmostEqual(volume_of(points, faces) / (4 / 3 * math.pi * 1.6**3), 1, delta=0.01)

    def test_a_picture_has_no_steps_unless_the_voxels_are_asked_for(self):
        trace, jumps = self.ball(), []
        for out, flags in (("mesh", []), ("voxels", ["--only", "ball.fill"])):
            self.varve("export", trace, "--format", "png", "--size", "200x200", "--out", out,
                       "--camera", "5,0,8", "--look-at", "5,0,0", *flags)
            [path] = [p for p in (self.folder / out).iterdir() if "ball" not in p.name]
            middle = read_png(path)[70:130, 70:130].astype(int)
            jumps.append(abs(numpy.diff(middle, axis=1)).max())
        self.assertLess(jumps[0], 12)
        self.assertGreater(jumps[1], 30)
