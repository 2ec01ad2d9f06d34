sim_sources += files('pages.c', 'processor.c', 'stages.c', 'team.c', system / 'file.c', system / 'threads.c')
if system == 'posix'
  sim_sources += files('posix/processors.c')
endif
sim_avx2 += files('lanes/positions.c')
