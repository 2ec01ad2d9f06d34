foreach name : ['entities', 'kernels', 'light', 'rays', 'regrowth', 'sculpt']
  unit_tests += {'sediment_' + name: files('test_' + name + '.c')}
endforeach
subdir('derived')
