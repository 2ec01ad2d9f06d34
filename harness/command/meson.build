harness_sources += files('args.c', 'help.c', 'shared_flags.c')
