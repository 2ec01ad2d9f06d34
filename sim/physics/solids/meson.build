sim_sources += files(
  'keys.c',
  'queries.c',
  'solids.c',
)
