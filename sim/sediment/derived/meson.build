sim_sources += files('colliders.c', 'derived.c', 'effects.c', 'instances.c', 'octree.c',
  'queries.c', 'rays.c', 'regions.c', 'sdf.c', 'solids.c', 'wake.c')
