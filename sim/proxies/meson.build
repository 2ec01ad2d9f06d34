sim_sources += files('proxies.c')
