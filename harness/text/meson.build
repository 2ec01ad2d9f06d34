scenario_sources += files('buffer.c', 'text.c')
