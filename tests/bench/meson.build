unit_tests += {'statistics': files('test_statistics.c')}
unit_tests += {'shifts': files('test_shifts.c')}
unit_tests += {'hitches': files('test_hitches.c')}
