project('varve', 'c',
  version: '1.0.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'optimization=3', 'debug=false', 'b_ndebug=true', 'warning_level=2'])

cc = meson.get_compiler('c')

# The same bits everywhere: no fused multiply-add, and one meaning for char.
exact_args = ['-ffp-contract=off', '-fno-fast-math', '-fno-math-errno', '-fsigned-char']
add_project_arguments(exact_args, '-D_GNU_SOURCE', '-Wconversion', '-Wshadow', '-Wvla',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
  cc.get_supported_arguments('-Wno-format-truncation'),
  language: 'c')
if get_option('b_sanitize').contains('undefined')
  checks = ['-fsanitize=float-cast-overflow', '-fno-sanitize-recover=all']
  add_project_arguments(checks, language: 'c')
  add_project_link_arguments(checks, language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

subdir('sim')
if get_option('harness')
  subdir('harness')
  varve = executable('varve', varve_main,
    dependencies: harness_dep,
    link_whole: libvarve.get_static_lib(),
    export_dynamic: true,
    install: true)
  install_subdir('scenarios', install_dir: get_option('datadir') / 'varve')
  if not meson.is_cross_build()
    foreach format, place : {
      'man': ['varve.1', get_option('mandir') / 'man1'],
      'bash': ['varve.bash', get_option('datadir') / 'bash-completion/completions'],
      'scenario': ['scenario.schema.json', get_option('datadir') / 'varve'],
      'target': ['target.schema.json', get_option('datadir') / 'varve'],
    }
      custom_target(command: [varve, 'schema', '--format', format], capture: true,
        output: place[0], install: true, install_dir: place[1])
    endforeach
  endif

  cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
  if cmocka.found()
    subdir('tests')
  endif
endif
