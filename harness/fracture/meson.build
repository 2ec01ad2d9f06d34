harness_sources += files('folder.c', 'formation.c', 'glb.c', 'obj.c')
