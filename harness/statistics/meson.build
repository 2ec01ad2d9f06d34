harness_sources += files('shifts.c', 'statistics.c')
