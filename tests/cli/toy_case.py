"""Scenarios of the toy subsystem, and a test case that loads its plugin."""

import json

from support import TOY, VarveTest


def toy(frames=20, script=(), expect=(), record=None, rate=100, **params):
    """One colony, moss, of 4 x 4 x 4 cells. Other keywords are the subsystem's parameters."""
    scenario = {"frames": frames, "script": list(script), "expect": list(expect),
                "toy-cells": {"colonies": [{"id": "moss", "rate": rate}], **params}}
    return {**scenario, "record": record} if record else scenario


def poke(frame, level):
    """Sets the cell that an array of levels has at [3][2][1]."""
    return {"frame": frame, "do": "toy-cells.poke", "id": "moss", "cell": [1, 2, 3], "level": level}


class ToyCase(VarveTest):
    def toy(self, *args, **options):
        return self.varve(*args, "--plugin", TOY, **options)

    def toy_json(self, *args, **options):
        return json.loads(self.toy(*args, "--json", **options).stdout)
