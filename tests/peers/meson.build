# Benchmarks against other libraries. Each prints both sides and their ratio from one run.
add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')

executable('peer_box2d', 'box2d.cpp', dependencies: [varve_static, cpp.find_library('box2d')])

executable('peer_hdf5', 'hdf5.c', dependencies: harness_dep)

executable('peer_embree', 'embree.c', dependencies: [harness_dep, cc.find_library('embree3')])
executable('peer_levels', 'levels.c', dependencies: [harness_dep, cc.find_library('embree3')])

executable('peer_openvdb', 'openvdb.cpp', 'landscape.c',
  override_options: ['cpp_std=gnu++17'],
  include_directories: sim_private,
  dependencies: [harness_dep, cpp.find_library('openvdb'), dependency('tbb')])

executable('peer_voro', 'voro.cpp', dependencies: [varve_static, cpp.find_library('voro++')])
executable('peer_ratios', 'ratios.c', dependencies: harness_dep)
executable('peer_rollback', 'rollback.c', dependencies: harness_dep)
executable('peer_rubble', 'rubble.c', dependencies: harness_dep)
