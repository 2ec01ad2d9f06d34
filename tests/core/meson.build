unit_tests += {
  'growth': files('test_growth.c'),
  'records': files('test_records.c'),
  'world': files('test_world.c'),
}
