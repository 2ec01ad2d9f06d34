harness_sources += files('statistics.c')
