harness_sources += files('junit.c')
