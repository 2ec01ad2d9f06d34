sim_sources += files(
  'fields.c',
  'keys.c',
  'stands.c',
  'state.c',
  'stems.c',
  'triggers.c',
  'vegetation.c',
)
