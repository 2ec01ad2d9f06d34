unit_tests += {'statistics': files('test_statistics.c')}
unit_tests += {'shifts': files('test_shifts.c')}
