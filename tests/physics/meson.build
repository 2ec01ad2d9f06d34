unit_tests += {
  'physics_actors': files('test_actors.c'),
  'physics_bodies': files('test_bodies.c'),
  'physics_instances': files('test_instances.c'),
  'physics_meshes': files('test_meshes.c'),
  'physics_joints': files('test_joints.c'),
  'physics_owned': files('test_owned.c'),
  'physics_rest': files('test_rest.c'),
  'physics_rigid': files('test_rigid.c'),
  'physics_solids': files('test_solids.c'),
  'physics_walls': files('test_walls.c'),
}
