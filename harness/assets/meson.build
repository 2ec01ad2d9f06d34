scenario_sources += files('assets.c')
scenario_sources += files('png.c', 'r16.c', 'vox.c')
scenario_sources += files('mesh.c', 'obj.c', 'polygon.c', 'stl.c')
scenario_sources += files('gltf.c', 'gltf_data.c', 'gltf_mesh.c')
