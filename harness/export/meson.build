harness_sources += files(
  'csv.c',
  'framing.c',
  'fronds.c',
  'geometry.c',
  'indexed.c',
  'job.c',
  'obj.c',
  'outline.c',
  'picture.c',
  'png.c',
  'raster.c',
  'slices.c',
  'subject.c',
  'voxels.c',
)
harness_sources += hdf5.found() ? files('heavy.c', 'xdmf.c') : files('xdmf_absent.c')
