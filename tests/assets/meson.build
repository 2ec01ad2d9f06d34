unit_tests += {'png': files('test_png.c'), 'vox': files('test_vox.c')}
