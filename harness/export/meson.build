harness_sources += files(
  'csv.c',
  'framing.c',
  'geometry.c',
  'heavy.c',
  'job.c',
  'obj.c',
  'outline.c',
  'picture.c',
  'png.c',
  'raster.c',
  'slices.c',
  'subject.c',
  'voxels.c',
  'xdmf.c',
)
harness_deps += dependency('openmp')
