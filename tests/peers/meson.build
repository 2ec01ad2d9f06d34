# Benchmarks against other libraries. Each prints both sides and their ratio from one run.
add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')

executable('box2d', 'box2d.cpp', dependencies: [varve_static, cpp.find_library('box2d')])

executable('peer_hdf5', 'hdf5.c', dependencies: harness_dep)

executable('embree', 'embree.c', dependencies: [harness_dep, cc.find_library('embree3')])
