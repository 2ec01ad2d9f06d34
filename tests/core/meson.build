unit_tests += {
  'records': files('test_records.c'),
  'world': files('test_world.c'),
}
