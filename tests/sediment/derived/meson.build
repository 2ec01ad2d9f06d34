foreach name : ['outputs', 'shape', 'solids']
  unit_tests += {'sediment_' + name: files('test_' + name + '.c', 'scene.c')}
endforeach
