scenario_sources += files('recorder.c', 'tap.c')
