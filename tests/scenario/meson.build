unit_tests += {'reading': files('test_reading.c'), 'script': files('test_script.c')}
