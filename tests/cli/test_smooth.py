"""A smooth chunk's indexed mesh, through a trace to OBJ and to a picture."""

import math

import numpy

from test_export import read_obj, volume_of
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
