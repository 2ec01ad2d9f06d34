foreach name : ['cutting', 'mending', 'harvest', 'rubble', 'stress']
  unit_tests += {'rocks_' + name: files('test_' + name + '.c', 'audit.c', 'model.c')}
endforeach
