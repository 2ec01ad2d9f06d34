scenario_sources += files('files.c', 'locale.c')
harness_sources += files(
  'clock.c',
  'disk.c',
  'folders.c',
  'library.c',
  'machine.c',
  'process.c',
  'terminal.c',
  'threads.c',
  'workers.c',
)
harness_deps += [cc.find_library('dl', required: false), dependency('openmp')]
