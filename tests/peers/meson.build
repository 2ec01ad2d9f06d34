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

# Jolt is not in Debian: `./dev peers` takes conda-forge's, which was built with these flags.
jolt_args = ['-DJPH_SHARED_LIBRARY', '-DJPH_CROSS_PLATFORM_DETERMINISTIC', '-DJPH_OBJECT_STREAM',
             '-DNDEBUG', '-mavx2', '-mbmi', '-mpopcnt', '-mlzcnt', '-mf16c']
rigid_sources = files('rigid.cpp', 'rigid_bullet.cpp')
rigid_deps = [varve_static, dependency('bullet', include_type: 'system')]
jolt = get_option('jolt')
if jolt != ''
  rigid_sources += files('rigid_jolt.cpp')
  rigid_deps += declare_dependency(compile_args: jolt_args + ['-DHAS_JOLT', '-isystem', jolt / 'include'],
    dependencies: cpp.find_library('Jolt', dirs: jolt / 'lib'))
endif
executable('peer_rigid', rigid_sources, override_options: ['cpp_std=gnu++17'], dependencies: rigid_deps)

executable('peer_voro', 'voro.cpp', dependencies: [varve_static, cpp.find_library('voro++')])
executable('peer_ratios', 'ratios.c', dependencies: harness_dep)
executable('peer_rollback', 'rollback.c', dependencies: harness_dep)
executable('peer_rubble', 'rubble.c', dependencies: harness_dep)

shared_module('melt_counter', 'melt_counter.c')
