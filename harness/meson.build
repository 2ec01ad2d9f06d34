harness_includes = include_directories('.', 'include')

# A folder adds its files and libraries to these: the first two are libvarve-scenario's, and the
# rest the program's. `embedded` maps a name for embedded_text to a text file's path from here.
scenario_sources = []
scenario_deps = [dependency('libcjson'), dependency('libpng'), sim_deps[0]]
harness_sources = []
harness_deps = []
embedded = {'demo.json': '../scenarios/demo.json'}

subdir('platform')
subdir('text')
subdir('assets')
subdir('scenario')
subdir('golden')
subdir('recorder')
subdir('scene')
subdir('statistics')
subdir('measure')

libscenario = build_target('varve-scenario', scenario_sources,
  target_type: library_type,
  c_args: exact_args,
  include_directories: [harness_includes, sim_public],
  link_with: libvarve,
  dependencies: scenario_deps,
  gnu_symbol_visibility: 'hidden',
  kwargs: library_version,
  install: true)
install_subdir('include/varve', install_dir: get_option('includedir'))
varve_scenario_dep = declare_dependency(link_with: libscenario, include_directories: 'include',
  dependencies: varve_dep)
meson.override_dependency('varve-scenario', varve_scenario_dep)
pkgconfig.generate(libscenario,
  description: 'Reads Varve scenarios and their assets, and plays their scripts',
  requires: 'varve')

if not get_option('program')
  subdir_done()
endif

subdir('output')
subdir('suite')
subdir('history')
subdir('command')
subdir('trace')
subdir('export')
subdir('report')
subdir('bench')
subdir('check')
subdir('fracture')
subdir('manual')
subdir('cli')

fs = import('fs')
embed_arguments = []
embedded_files = []
foreach name, path : embedded
  embed_arguments += name + '=' + meson.current_source_dir() / path
  embedded_files += files(path)
endforeach
harness_sources += custom_target(output: 'embedded.c', depend_files: embedded_files,
  command: [find_program('embed.py'), '@OUTPUT@', embed_arguments])

# The program holds libvarve-scenario whole, and uses its private parts too.
libharness = static_library('harness', harness_sources,
  objects: libscenario.get_shared_lib().extract_all_objects(recursive: false),
  c_args: exact_args,
  include_directories: [harness_includes, sim_public],
  dependencies: harness_deps + scenario_deps,
  gnu_symbol_visibility: 'hidden')
program_dep = declare_dependency(link_with: libharness,
  include_directories: [harness_includes, sim_public],
  dependencies: harness_deps + scenario_deps + sim_deps)
harness_dep = declare_dependency(dependencies: [program_dep, varve_static], link_args: stack_link_args)
varve_main = files('cli/main.c')
