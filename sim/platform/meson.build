sim_sources += files(
  'processor.c',
  'threads.c',
)
