sim_sources += files(
  'actors.c',
  'carry.c',
  'commands.c',
  'keys.c',
  'limbs.c',
  'route.c',
  'stride.c',
  'walk.c',
)
