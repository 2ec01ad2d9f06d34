scenario_sources += files('assets.c')
