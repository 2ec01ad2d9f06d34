sim_sources += files(
  'carriers.c',
  'cells.c',
  'describe.c',
  'emitters.c',
  'flight.c',
  'grid.c',
  'move.c',
  'pool.c',
  'reference.c',
  'sift.c',
  'step.c',
  'surfaces.c',
  'views.c',
  'wake.c',
  'world.c',
)
sim_avx2 += files('sift_avx2.c')
sim_avx512 += files('sift_avx512.c')
sim_neon += files('sift_neon.c')
