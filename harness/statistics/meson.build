scenario_sources += files('statistics.c')
harness_sources += files('shifts.c')
