harness_sources += files(
  'bench.c',
  'check.c',
  'commands.c',
  'diff.c',
  'differences.c',
  'export.c',
  'findings.c',
  'fracture.c',
  'hunt.c',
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
  'sitting.c',
  'summary.c',
  'sweep.c',
  'validate.c',
  'verify.c',
)

foreach name : ['level.obj', 'level.json', 'walk.json', 'drop.json', 'target.json', 'varve.yml']
  embedded += {'starter/' + name: 'starter/' + name}
endforeach
