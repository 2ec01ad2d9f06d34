sim_sources += files(
  'bvh.c',
  'bvh_edit.c',
  'convex.c',
  'convex_cast.c',
  'convex_cores.c',
  'convex_gap.c',
  'convex_nearest.c',
  'maths.c',
  'triangle_tree_build.c',
  'triangle_tree_search.c',
)
