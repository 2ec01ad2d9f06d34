sim_public = include_directories('include')
sim_private = include_directories('.')
sim_deps = [cc.find_library('m', required: false), dependency('libxxhash')]
if system == 'posix' and host_machine.system() != 'emscripten'
  sim_deps += dependency('threads')
endif

# A folder adds its files to these lists. Those of an instruction set are built only for the
# processors that may have it, and are called only once the processor has been asked.
sim_sources = files('builtin.c')
sim_avx2 = []
sim_avx512 = []
sim_neon = []

subdir('platform')
subdir('containers')
subdir('geometry')
subdir('core')
subdir('blood')
subdir('physics')
subdir('proxies')
subdir('rocks')
subdir('sediment')
subdir('terrain')
subdir('vegetation')

# gcc's vectoriser fuses products wherever FMA is enabled, whatever -ffp-contract says.
avx2_args = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt', '-fno-tree-vectorize']
if system == 'windows'
  # Some builds of mingw's gcc put vectors in stack slots that are not aligned for them.
  avx2_args += cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move')
endif
avx512_args = avx2_args + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
wide_kernels = []
if host_machine.cpu_family() == 'x86_64'
  foreach name, set : {'avx2': [sim_avx2, avx2_args], 'avx512': [sim_avx512, avx512_args]}
    if set[0].length() > 0
      wide_kernels += static_library(name, set[0],
        c_args: exact_args + set[1],
        include_directories: [sim_public, sim_private],
        gnu_symbol_visibility: 'hidden',
        pic: true).extract_all_objects(recursive: false)
    endif
  endforeach
elif host_machine.cpu_family() == 'aarch64'
  sim_sources += sim_neon
endif

libvarve = build_target('varve', sim_sources,
  target_type: library_type,
  objects: wide_kernels,
  c_args: exact_args + ['-DVARVE_VERSION="@0@"'.format(meson.project_version())] +
    (host_machine.system() == 'linux' ? ['-fno-semantic-interposition'] : []),
  include_directories: [sim_public, sim_private],
  dependencies: sim_deps,
  gnu_symbol_visibility: 'hidden',
  kwargs: library_version,
  install: true)
install_subdir('include/varve', install_dir: get_option('includedir'))

varve_static = declare_dependency(
  link_with: library_type == 'both_libraries' ? libvarve.get_static_lib() : libvarve,
  include_directories: sim_public, dependencies: sim_deps)
varve_dep = declare_dependency(link_with: libvarve, include_directories: sim_public,
  compile_args: '-ffp-contract=off', dependencies: sim_deps[0])
meson.override_dependency('varve', varve_dep)
# A plugin takes the library's symbols from the program that loads it, except on Windows.
plugin_links = system == 'windows' ? [libvarve] : []

pkgconfig = import('pkgconfig')
pkgconfig.generate(libvarve,
  description: 'Deterministic game-world simulations',
  libraries: '-lm',
  extra_cflags: '-ffp-contract=off')
