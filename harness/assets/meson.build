scenario_sources += files('assets.c')
scenario_sources += files('png.c', 'vox.c')
