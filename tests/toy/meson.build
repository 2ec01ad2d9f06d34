toy_plugin = shared_module('toy-cells', 'toy.c', name_prefix: '', include_directories: sim_public,
  link_with: plugin_links)
toy_dep = declare_dependency(include_directories: '.',
  link_with: static_library('toy', 'toy.c', include_directories: sim_public))

engine_plugins = []
foreach name, split : {'engine-old': '0', 'engine-new': '1'}
  engine_plugins += shared_module(name, 'engine.c', c_args: '-DSPLIT_ROOT=' + split, name_prefix: '',
    include_directories: sim_public, link_with: plugin_links, dependencies: cc.find_library('m', required: false))
endforeach
