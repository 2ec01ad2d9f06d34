wide_lanes = []
if host_machine.cpu_family() == 'x86_64'
  foreach name, args : {'avx2': avx2_args, 'avx512': avx512_args}
    wide_lanes += static_library('lanes_' + name, 'lanes_' + name + '.c',
      c_args: args, include_directories: [sim_public, sim_private])
  endforeach
endif
test('lanes', executable('test_lanes', 'test_lanes.c', 'lanes_plain.c',
  link_with: wide_lanes, dependencies: support_dep), suite: 'unit')
unit_tests += {'team': files('test_team.c')}
unit_tests += {'bench_in_memory': files('../player/test_bench.c')}
if system == 'windows'
  unit_tests += {'guardian': files('../windows/test_guardian.c')}
endif
