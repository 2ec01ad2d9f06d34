unit_tests += {
  'cells': files('test_cells.c'),
  'golden': files('test_golden.c'),
}
unit_tests += {'bounds': files('test_bounds.c')}
