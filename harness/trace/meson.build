harness_sources += files(
  'arrays.c',
  'disk.c',
  'driver.c',
  'file.c',
  'format.c',
  'inputs.c',
  'reader.c',
  'rows.c',
  'runs.c',
  'series.c',
  'source.c',
  'states.c',
  'tables.c',
  'verdicts.c',
  'views.c',
  'writer.c',
)
harness_deps += [dependency('hdf5', language: 'c', include_type: 'system'), dependency('libdeflate')]
