harness_sources += files(
  'args.c',
  'commands.c',
  'console.c',
  'help.c',
  'list.c',
  'output.c',
  'run.c',
  'summary.c',
  'validate.c',
)
