sim_sources += files(
  'arrays.c',
  'bodies.c',
  'broad_phase.c',
  'commands.c',
  'contact_cache.c',
  'holding.c',
  'keys.c',
  'movers.c',
  'obstacles.c',
  'physics.c',
  'queries.c',
  'runs.c',
  'sleep.c',
  'state.c',
)

subdir('actors')
subdir('rigid')
subdir('sliding')
subdir('solids')
