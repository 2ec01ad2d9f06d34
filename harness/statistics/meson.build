scenario_sources += files('statistics.c')
harness_sources += files('shifts.c')
scenario_sources += files('../measure/devkit.c', '../measure/hitches.c', '../measure/measure.c', '../measure/results.c', '../measure/results_file.c')
