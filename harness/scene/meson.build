scenario_sources += files(
  'fronds.c',
  'geometry.c',
  'indexed.c',
  'mesh.c',
  'views.c',
  'voxels.c',
)
