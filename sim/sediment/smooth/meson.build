sim_sources += files('bake.c', 'csg.c', 'level.c', 'mesh.c', 'net.c', 'views.c')
