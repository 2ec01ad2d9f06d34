scenario_sources += files('assets.c')
scenario_sources += files('png.c', 'vox.c')
scenario_sources += files('mesh.c', 'obj.c', 'polygon.c', 'stl.c')
