harness_sources += files('args.c', 'guard.c', 'help.c', 'shared_flags.c')
harness_sources += files('../history/history.c', '../suite/document.c', '../suite/suite.c')
