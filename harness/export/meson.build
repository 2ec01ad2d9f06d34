harness_sources += files(
  'csv.c',
  'framing.c',
  'ground.c',
  'job.c',
  'obj.c',
  'outline.c',
  'picture.c',
  'png.c',
  'raster.c',
  'slices.c',
  'subject.c',
)
harness_sources += hdf5.found() ? files('heavy.c', 'xdmf.c') : files('xdmf_absent.c')
