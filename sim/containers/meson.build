sim_sources += files(
  'hash_map.c',
  'sort.c',
)
