unit_tests += {
  'hash_map': files('test_hash_map.c'),
  'search': files('test_search.c'),
  'sort': files('test_sort.c'),
}
