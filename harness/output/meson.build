harness_sources += files('console.c', 'csv.c', 'escape.c', 'file.c', 'junit.c', 'obj.c')
