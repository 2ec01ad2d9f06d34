# Each fuzz_NAME.c is a libFuzzer target with -Dfuzz=true, and otherwise a test that replays
# corpus/NAME.
fuzz_targets = ['gltf', 'golden', 'obj', 'page', 'scenario', 'snapshot', 'stl', 'sweep', 'vox']

foreach name : fuzz_targets
  if get_option('fuzz')
    executable('fuzz_' + name, 'fuzz_' + name + '.c', dependencies: support_dep,
      link_args: '-fsanitize=fuzzer')
  else
    test('corpus_' + name,
      executable('fuzz_' + name, 'fuzz_' + name + '.c', 'replay.c', dependencies: support_dep),
      args: meson.current_source_dir() / 'corpus' / name, suite: 'unit', env: test_env)
  endif
endforeach
