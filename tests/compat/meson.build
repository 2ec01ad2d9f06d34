# release-1 is a frozen copy of that release. What is built from it sees none of today's headers.
release_1 = include_directories('release-1/include', is_system: true)

dock_plugin = shared_module('old-dock', 'release-1/plugin/dock.c', name_prefix: '',
  include_directories: release_1, link_with: plugin_links)

# The same program twice: compiled again today, and as it was compiled then.
foreach name, against : {
  'api_1': varve_scenario_dep,
  'abi_1': declare_dependency(include_directories: release_1,
    dependencies: varve_scenario_dep.partial_dependency(links: true, link_args: true)),
}
  test(name, executable(name, 'api_1.c', dependencies: against),
    args: meson.current_source_dir(), suite: 'unit', env: test_env, timeout: 600)
endforeach
