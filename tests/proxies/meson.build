unit_tests += {'proxies': files('test_proxies.c')}
