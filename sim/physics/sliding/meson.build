sim_sources += files(
  'collide.c',
  'positions.c',
  'step.c',
  'velocities.c',
)
