unit_tests += {'convex': files('test_convex.c')}
