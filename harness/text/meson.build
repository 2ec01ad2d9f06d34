scenario_sources += files('text.c')
