sim_sources += files('check.c', 'chunk.c', 'commands.c', 'descriptor.c', 'freeze.c', 'grid.c', 'params.c',
  'parts.c', 'regrow.c', 'rows.c', 'sculpt.c', 'search.c', 'spread.c', 'state.c', 'step.c', 'views.c',
  'wear.c', 'wounds.c')
subdir('derived')
subdir('melt')
subdir('smooth')
