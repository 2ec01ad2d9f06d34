toy_plugin = shared_module('toy-cells', 'toy.c', name_prefix: '', include_directories: sim_public,
  link_with: plugin_links)
toy_dep = declare_dependency(include_directories: '.',
  link_with: static_library('toy', 'toy.c', include_directories: sim_public))
