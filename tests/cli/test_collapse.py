"""A collapse under its own weight, with the stress solver part of the way through its work."""

from support import VarveTest


class Collapse(VarveTest):
    def test_a_slab_that_snaps_verifies_and_resumes(self):
        self.write("slab.json", {
            "frames": 60,
            "physics": {"solver": "rigid", "solids": [
                {"id": "ground", "size": [40, 1, 40], "position": [0, -0.5, 0]},
                {"id": "pier", "size": [1, 2, 2], "position": [-3.5, 1, 0]}]},
            "rocks": {"formations": [
                {"id": "slab", "size": [8, 0.5, 2], "position": [0, 2.25, 0], "shards": 60,
                 "pieces": [0, 0], "rubble": True, "anchor": "contact", "strength": 300000}]},
            "expect": [{"event": "rocks.snapped", "min": 1}, {"metric": "slab.loose", "min": 20}]})
        self.varve("run", "slab.json")
        self.assertIn("ok   resumed from snapshots", self.varve("verify", "slab.json").stdout)
