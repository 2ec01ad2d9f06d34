foreach name : ['cutting', 'mending', 'harvest']
  unit_tests += {'rocks_' + name: files('test_' + name + '.c', 'audit.c', 'model.c')}
endforeach
