unit_tests += {
  'vegetation': files('test_plants.c'),
  'vegetation_ferns': files('test_ferns.c'),
  'vegetation_fields': files('test_fields.c'),
}
