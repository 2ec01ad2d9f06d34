subdir('toy')

support_dep = declare_dependency(
  link_with: static_library('support', 'support/support.c',
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: [harness_dep, cmocka]),
  include_directories: ['support', sim_private],
  dependencies: [harness_dep, toy_dep, cmocka])

# A folder adds one program for each of its tests: unit_tests += {'name': files(...)}
unit_tests = {}
subdir('assets')
subdir('bench')
subdir('blood')
subdir('check')
subdir('conformance')
subdir('containers')
subdir('core')
subdir('geometry')
subdir('physics')
subdir('platform')
subdir('proxies')
subdir('rocks')
subdir('scenario')
subdir('scene')
subdir('sediment')
subdir('terrain')
subdir('trace')
subdir('vegetation')

test_env = {}
foreach name, sources : unit_tests
  test(name, executable('test_' + name, sources, dependencies: support_dep),
    suite: 'unit', env: test_env, timeout: 600)
endforeach

subdir('compat')

# The end-to-end tests, one for each cli/test_*.py. They need the Python that has h5py and pandas,
# which is usually the system's.
python = find_program('/usr/bin/python3', 'python3', required: false)
if python.found() and not meson.is_cross_build()
  forger = executable('forger', 'check/forger.c', dependencies: support_dep, export_dynamic: true)
  cli = meson.current_source_dir() / 'cli'
  listing = 'import glob, os, sys; os.chdir(sys.argv[1]); print(*sorted(glob.glob("test_*.py")))'
  foreach file : run_command(python, '-c', listing, cli, check: true).stdout().split()
    test(fs.stem(file).substring(5), python, args: ['-B', '-m', 'unittest', file], workdir: cli,
      env: test_env + {'VARVE': varve.full_path(), 'VARVE_TOY': toy_plugin.full_path(),
        'VARVE_SPECIMEN': specimen_plugin.full_path(), 'VARVE_DOCK': dock_plugin.full_path()},
      depends: [varve, toy_plugin, engine_plugins, specimen_plugin, dock_plugin, forger],
      suite: file == 'test_report_page.py' ? 'browser' : 'cli', timeout: 600)
  endforeach
endif

subdir('fuzz')
if get_option('peers')
  subdir('peers')
endif
