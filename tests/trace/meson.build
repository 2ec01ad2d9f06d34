specimen_plugin = shared_module('test-specimen', 'specimen.c', name_prefix: '',
  include_directories: sim_public, link_with: plugin_links)
unit_tests += {'trace': files('test_trace.c', 'specimen.c'), 'trace_runs': files('test_runs.c')}
