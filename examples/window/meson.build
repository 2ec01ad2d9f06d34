project('window', 'c', default_options: ['c_std=c17'])

# An installed Varve, or else a copy of it in subprojects/varve.
varve = dependency('varve-scenario', fallback: 'varve')
executable('window', 'window.c', 'draw.c', dependencies: [varve, dependency('sdl2'), dependency('gl')])
