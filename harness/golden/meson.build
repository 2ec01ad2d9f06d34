scenario_sources += files('compare.c', 'file.c', 'fingerprint.c', 'record.c')
