harness_sources += files('folder.c', 'formation.c')
