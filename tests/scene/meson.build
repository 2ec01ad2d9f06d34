unit_tests += {'meshes': files('test_meshes.c')}

# The example that draws, which cli/test_window.py plays.
window_deps = [dependency('sdl2', required: false), dependency('gl', required: false)]
if window_deps[0].found() and window_deps[1].found() and not meson.is_cross_build()
  executable('window', '../../examples/window/window.c', '../../examples/window/draw.c',
    dependencies: [varve_scenario_dep, window_deps[0].as_system(), window_deps[1]])
endif
