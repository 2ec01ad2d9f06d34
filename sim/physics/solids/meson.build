sim_sources += files(
  'instances.c',
  'keys.c',
  'meshes.c',
  'queries.c',
  'seams.c',
  'solids.c',
)
