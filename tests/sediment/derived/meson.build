foreach name : ['outputs', 'restore', 'shape', 'smooth', 'solids']
  unit_tests += {'sediment_' + name: files('test_' + name + '.c', 'scene.c')}
endforeach
