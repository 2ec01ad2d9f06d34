unit_tests += {
  'cells': files('test_cells.c'),
  'golden': files('test_golden.c'),
}
