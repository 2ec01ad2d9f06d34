sim_sources += files('bake.c', 'csg.c', 'mesh.c', 'seams.c', 'views.c')
