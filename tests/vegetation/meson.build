unit_tests += {'vegetation': files('test_plants.c'), 'vegetation_fields': files('test_fields.c')}
