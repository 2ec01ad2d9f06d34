scenario_sources += files(system / 'files.c', system / 'locale.c', 'paths.c')
harness_sources += files('litter.c', 'machine.c')
foreach name : ['clock', 'disk', 'folders', 'library', 'process', 'terminal', 'workers']
  harness_sources += files(system / name + '.c')
endforeach
if system == 'windows'
  scenario_sources += files('windows/native.c')
  harness_sources += files('windows/machine.c', 'windows/start.c')
else
  harness_sources += files('posix/machine_' + (host_machine.system() == 'darwin' ? 'darwin' : 'linux') + '.c')
  harness_deps += cc.find_library('dl', required: false)
endif
