project('varve', 'c',
  version: '1.0.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'optimization=3', 'debug=false', 'b_ndebug=true', 'warning_level=2'])

cc = meson.get_compiler('c')
# The folder of sim/platform and of harness/platform that is built.
system = host_machine.system() == 'windows' ? 'windows' : 'posix'
library_type = host_machine.system() == 'emscripten' ? 'static_library' : 'both_libraries'
library_version = library_type == 'both_libraries' ? {'version': meson.project_version()} : {}

# The same bits everywhere: no fused multiply-add, and one meaning for char. A host's
# c_args come after a project's, so each library gives these again, which puts them last.
exact_args = ['-fno-fast-math', '-ffp-contract=off', '-fno-math-errno', '-fsigned-char']
if cc.get_id() != 'gcc'
  # Or clang warns that -fno-fast-math overrides the contraction that a host's -ffast-math chose.
  exact_args = ['-ffp-contract=off'] + exact_args
elif cc.get_define('__FMA__') != ''
  # gcc's vectoriser fuses products wherever FMA is enabled, whatever -ffp-contract says.
  exact_args += '-fno-tree-vectorize'
endif
add_project_arguments(exact_args, '-D_GNU_SOURCE', '-Wconversion', '-Wshadow', '-Wvla',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
  cc.get_supported_arguments('-Wno-format-truncation'),
  language: 'c')
if cc.get_id() != 'gcc'
  # The code names numbers with enums, and joins tests with | where a branch would cost.
  add_project_arguments(
    cc.get_supported_arguments('-Wno-enum-float-conversion', '-Wno-bitwise-instead-of-logical'),
    language: 'c')
endif
if system == 'windows'
  add_project_arguments('-DWIN32_LEAN_AND_MEAN', '-D_WIN32_WINNT=0x0A00',
    '-Wno-float-conversion', # mingw's own isnan and isfinite set it off
    language: 'c')
endif
if get_option('b_sanitize').contains('undefined')
  checks = ['-fsanitize=float-cast-overflow', '-fno-sanitize-recover=all']
  add_project_arguments(checks, language: 'c')
  add_project_link_arguments(checks, language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

# As much stack as Linux gives, which input that is nested to the limit needs.
stack_link_args = system == 'windows' ? ['-Wl,--stack,8388608'] : []

subdir('sim')
if get_option('harness')
  subdir('harness')
  if not get_option('tests').disable_auto_if(meson.is_subproject()).disabled()
    subdir('tests/player')
  endif
endif
if get_option('harness') and get_option('program')
  # Elsewhere the program holds libvarve whole, so it can be copied anywhere and plugins find every
  # symbol in it. A DLL must name the file that it takes each symbol from.
  if system == 'windows'
    linking = {'link_with': libvarve, 'link_args': stack_link_args}
  else
    linking = {'link_whole': libvarve.get_static_lib(), 'export_dynamic': true}
  endif
  varve = executable('varve', varve_main, dependencies: program_dep, kwargs: linking, install: true)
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
  if cmocka.found() and not (hdf5.found() and sqlite.found())
    assert(not get_option('tests').enabled(), 'The tests need HDF5 and SQLite')
  elif cmocka.found()
    subdir('tests')
  endif
endif

nm = find_program('nm', required: false)
objcopy = find_program('objcopy', required: false)
if host_machine.system() == 'linux' and nm.found() and objcopy.found() and not get_option('b_lto')
  foreach name : get_option('harness') ? ['libvarve.a', 'libvarve-scenario.a'] : ['libvarve.a']
    meson.add_install_script('tools/prefix-private-symbols', nm, objcopy, get_option('libdir') / name)
  endforeach
endif

summary('World files (SQLite)', sqlite.found(), bool_yn: true)
if get_option('harness') and get_option('program')
  summary('Traces (HDF5)', hdf5.found(), bool_yn: true)
endif
