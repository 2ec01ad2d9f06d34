foreach name : ['containment', 'kernels', 'motion', 'movers', 'pool', 'solids']
  unit_tests += {'blood_' + name: files('test_' + name + '.c', 'rig.c')}
endforeach
