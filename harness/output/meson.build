harness_sources += files('console.c', 'escape.c', 'file.c', 'junit.c', 'obj.c')
