harness_sources += files(
  'budgets.c',
  'commit.c',
  'compare.c',
  'machine.c',
  'paired.c',
  'print.c',
  'profile.c',
  'soak.c',
  'stored.c',
  'subject.c',
  'suggest.c',
  'target.c',
  'verdicts.c',
)

foreach name : ['ci', 'host', 'desktop', 'handheld', 'arm-board']
  embedded += {name: 'targets' / name + '.json'}
  install_data('../targets' / name + '.json', install_dir: get_option('datadir') / 'varve/targets')
endforeach
