project('game', 'c', default_options: ['c_std=c17'])

# An installed Varve, or else a copy of it in subprojects/varve.
varve = dependency('varve', fallback: 'varve', default_options: ['harness=false'])
executable('game', 'game.c', dependencies: varve)
