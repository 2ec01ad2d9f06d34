harness_sources += files('args.c', 'guard.c', 'help.c', 'shared_flags.c')
