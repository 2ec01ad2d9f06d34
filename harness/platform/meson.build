scenario_sources += files(system / 'files.c', system / 'locale.c')
foreach name : ['clock', 'disk', 'folders', 'library', 'machine', 'process', 'terminal', 'workers']
  harness_sources += files(system / name + '.c')
endforeach
harness_deps += cc.find_library('dl', required: false)
