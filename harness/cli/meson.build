harness_sources += files(
  'bench.c',
  'check.c',
  'check_job.c',
  'commands.c',
  'diff.c',
  'differences.c',
  'export.c',
  'findings.c',
  'fracture.c',
  'init.c',
  'inspect.c',
  'list.c',
  'merge.c',
  'pictures.c',
  'replay.c',
  'report.c',
  'run.c',
  'schema.c',
  'shrink.c',
  'summary.c',
  'sweep.c',
  'trials.c',
  'validate.c',
  'verify.c',
)

foreach name : ['level.obj', 'level.json', 'walk.json', 'drop.json', 'target.json', 'varve.yml']
  embedded += {'starter/' + name: 'starter/' + name}
endforeach
