harness_sources += files(
  'page.c',
  'page_bench.c',
  'page_parting.c',
  'page_trace.c',
  'plot.c',
)
embedded += {'page.css': 'report/page.css', 'player.js': 'report/player.js'}
