foreach name : ['edits', 'generator', 'heights', 'pages', 'queries', 'streaming']
  unit_tests += {'terrain_' + name: files('test_' + name + '.c', 'rig.c')}
endforeach
