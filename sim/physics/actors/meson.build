sim_sources += files(
  'actors.c',
  'commands.c',
  'keys.c',
  'limbs.c',
  'walk.c',
)
