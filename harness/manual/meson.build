harness_sources += files('json_schema.c', 'reference.c', 'shell.c')
