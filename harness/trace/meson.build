hdf5 = dependency('hdf5', language: 'c', include_type: 'system', required: get_option('hdf5'))
harness_deps += [hdf5, dependency('libdeflate')]
harness_sources += files('fields.c')
if not hdf5.found()
  harness_sources += files('absent.c')
  subdir_done()
endif

harness_sources += files(
  'arrays.c',
  'disk.c',
  'driver.c',
  'file.c',
  'format.c',
  'heaps.c',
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
