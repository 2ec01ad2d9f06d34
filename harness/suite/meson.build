harness_sources += files('document.c', 'suite.c')
