harness_sources += files(
  'budgets.c',
  'commit.c',
  'compare.c',
  'hitches.c',
  'machine.c',
  'measure.c',
  'paired.c',
  'print.c',
  'profile.c',
  'results.c',
  'results_file.c',
  'soak.c',
  'stored.c',
  'suggest.c',
  'target.c',
)

foreach name : ['ci', 'host', 'desktop', 'handheld', 'arm-board']
  embedded += {name: 'targets' / name + '.json'}
  install_data('../targets' / name + '.json', install_dir: get_option('datadir') / 'varve/targets')
endforeach
