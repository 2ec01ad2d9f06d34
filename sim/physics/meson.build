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
  'sleep.c',
  'state.c',
)

subdir('actors')
subdir('sliding')
subdir('solids')
