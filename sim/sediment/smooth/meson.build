sim_sources += files('bake.c', 'csg.c', 'level.c', 'mesh.c', 'net.c', 'seams.c', 'views.c')
