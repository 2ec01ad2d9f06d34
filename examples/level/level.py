"""Makes the tutorial's level, and exports it as level.glb in the working folder.

    blender --background --factory-startup --python level.py

Blender's z is up. The exporter makes it y, and Blender's y becomes -z.
"""

import math

import bpy

Vector = tuple[float, float, float]


def add_box(name: str, centre: Vector, size: Vector) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    bpy.context.object.name = name


def add_plane(name: str, centre: Vector, length: float, width: float, rise: float = 0) -> None:
    """A sheet that rises along x."""
    bpy.ops.mesh.primitive_plane_add(size=1, location=centre,
                                     rotation=(0, -math.atan2(rise, length), 0))
    bpy.context.object.scale = (math.hypot(length, rise), width, 1)
    bpy.context.object.name = name


bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()

add_plane("Floor", (5, 0, 0), 14, 8)
add_box("Wall.Left", (3, 2.3, 1.3), (0.3, 3.4, 2.6))
add_box("Wall.Right", (3, -2.3, 1.3), (0.3, 3.4, 2.6))
add_box("Sill", (3, 0, 0.1), (0.3, 1.2, 0.2))
add_box("Lintel", (3, 0, 2.35), (0.3, 1.2, 0.5))
for step in range(1, 6):
    add_box(f"Step.{step}", (6.8 + 0.4 * step, -2, 0.1 * step), (0.4, 2, 0.2 * step))
add_plane("Ramp", (7.5, 2, 0.5), 3, 2, rise=1)
add_box("Terrace", (10.5, 0, 0.5), (3, 8, 1))

bpy.ops.export_scene.gltf(filepath="level.glb", export_normals=False, export_texcoords=False)
