sim_sources += files(
  'fields.c',
  'index.c',
  'keys.c',
  'pose.c',
  'stands.c',
  'state.c',
  'stems.c',
  'triggers.c',
  'vegetation.c',
  'views.c',
)
