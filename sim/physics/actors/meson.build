sim_sources += files(
  'actors.c',
  'commands.c',
  'keys.c',
  'limbs.c',
  'route.c',
  'walk.c',
)
