unit_tests += {'convex': files('test_convex.c')}
unit_tests += {
  'maths': files('test_maths.c'),
  'records': files('test_records.c'),
  'world': files('test_world.c'),
}
