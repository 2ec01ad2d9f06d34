sim_sources += files(
  'file.c',
  'processor.c',
  'threads.c',
)
