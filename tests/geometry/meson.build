unit_tests += {
  'bvh': files('test_bvh.c'),
  'convex': files('test_convex.c'),
  'hull': files('test_hull.c'),
  'ibox': files('test_ibox.c'),
  'maths': files('test_maths.c'),
  'triangle_tree': files('test_triangle_tree.c'),
}
