"""Prints, as JSON, what VTK's two XDMF readers make of each time step of some files."""

import json
import os
import sys

from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline


def leaves(data):
    if data is not None and data.IsA("vtkMultiBlockDataSet"):
        for i in range(data.GetNumberOfBlocks()):
            yield from leaves(data.GetBlock(i))
    elif data is not None and data.GetNumberOfCells() > 0:
        yield data


def arrays(fields):
    return {array.GetName(): [array.GetVariantValue(i).ToDouble()
                              for i in range(array.GetNumberOfValues())]
            for array in map(fields.GetArray, range(fields.GetNumberOfArrays()))}


def describe(data):
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(data)
    sizes.ComputeSumOn()
    sizes.Update()
    first = [0] * 6
    data.GetCellBounds(0, first)
    return {"cells": data.GetNumberOfCells(), "bounds": data.GetBounds(), "first": first,
            "values": {**arrays(data.GetPointData()), **arrays(data.GetCellData())},
            "sizes": arrays(sizes.GetOutput().GetFieldData())}


def read(reader, path):
    reader.SetFileName(path)
    reader.UpdateInformation()
    steps = []
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        steps.append([time, [describe(leaf) for leaf in leaves(reader.GetOutputDataObject(0))]])
    return steps


json.dump([{os.path.basename(path): read(kind(), path) for path in sys.argv[1:]}
           for kind in (vtkXdmfReader, vtkXdmf3Reader)], sys.stdout)
