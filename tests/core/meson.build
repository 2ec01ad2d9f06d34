unit_tests += {
  'casts': files('test_casts.c'),
  'growth': files('test_growth.c'),
  'nearest': files('test_nearest.c'),
  'records': files('test_records.c'),
  'rollback': files('test_rollback.c'),
  'world': files('test_world.c'),
}
