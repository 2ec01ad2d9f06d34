unit_tests += {'reading': files('test_reading.c'), 'script': files('test_script.c')}
unit_tests += {'locale': files('test_locale.c'), 'shortage': files('test_shortage.c')}
unit_tests += {'watch': files('test_watch.c')}
unit_tests += {'recorder': files('test_recorder.c')}
