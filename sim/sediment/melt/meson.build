sim_sources += files('beam.c', 'drain.c', 'faces.c', 'kernels.c', 'lamp.c', 'occlusion.c', 'plan.c',
  'reference.c', 'shade.c', 'surface.c', 'tuned.c')
sim_avx2 += files('avx2.c')
sim_avx512 += files('avx512.c')
sim_neon += files('neon.c')
