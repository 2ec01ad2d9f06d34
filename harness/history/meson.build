harness_sources += files('history.c')
