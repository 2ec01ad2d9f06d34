foreach name : ['edits', 'far', 'generator', 'heights', 'layers', 'pages', 'queries', 'rollback', 'streaming']
  unit_tests += {'terrain_' + name: files('test_' + name + '.c', 'rig.c')}
endforeach
