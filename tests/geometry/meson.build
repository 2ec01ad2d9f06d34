unit_tests += {
  'convex': files('test_convex.c'),
  'maths': files('test_maths.c'),
}
