sim_sources += files('chunk.c', 'commands.c', 'descriptor.c', 'freeze.c', 'grid.c', 'params.c',
  'parts.c', 'regrow.c', 'rows.c', 'sculpt.c', 'search.c', 'state.c', 'step.c', 'wounds.c')
subdir('derived')
subdir('melt')
