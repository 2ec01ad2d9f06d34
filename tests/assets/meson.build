unit_tests += {'png': files('test_png.c'), 'vox': files('test_vox.c')}
unit_tests += {'mesh_files': files('test_mesh.c')}
