sim_sources += files(
  'instances.c',
  'keys.c',
  'meshes.c',
  'platforms.c',
  'queries.c',
  'seams.c',
  'solids.c',
)
