unit_tests += {'tables': files('test_tables.c'), 'conformance': files('test_conformance.c')}
