unit_tests += {
  'hash_map': files('test_hash_map.c'),
  'sort': files('test_sort.c'),
}
