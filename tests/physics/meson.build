unit_tests += {
  'physics_actors': files('test_actors.c'),
  'physics_bodies': files('test_bodies.c'),
  'physics_solids': files('test_solids.c'),
  'physics_walls': files('test_walls.c'),
}
