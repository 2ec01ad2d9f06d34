scenario_sources += files('devkit.c', 'hitches.c', 'measure.c', 'results.c', 'results_file.c')
