sim_sources += files('colliders.c', 'derived.c', 'effects.c', 'instances.c', 'kernel.c', 'octree.c',
  'queries.c', 'rays.c', 'regions.c', 'sdf.c', 'solids.c', 'wake.c')
sim_avx2 += files('kernel_avx2.c')
