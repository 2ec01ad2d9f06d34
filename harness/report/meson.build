harness_sources += files(
  'bench.c',
  'bench_verdicts.c',
  'history.c',
  'item_rows.c',
  'item_voxels.c',
  'keys.c',
  'log.c',
  'metrics.c',
  'pack.c',
  'page.c',
  'parting.c',
  'report.c',
  'runs.c',
  'scene.c',
  'scene_focus.c',
  'scene_state.c',
  'series.c',
  'verdicts.c',
)

# page.c gives the order in which the scripts run.
foreach name : [
  'page.css',
  'address.js',
  'bench.js',
  'camera.js',
  'cursor.js',
  'dom.js',
  'history.js',
  'log.js',
  'main.js',
  'mesh.js',
  'metrics.js',
  'pack.js',
  'plot.js',
  'raster.js',
  'runs.js',
  'vector.js',
  'viewer.js',
  'world.js',
]
  embedded += {name: 'report' / name}
endforeach
