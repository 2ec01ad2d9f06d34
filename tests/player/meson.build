# Under node it reads the machine's own files.
player_link_args = host_machine.system() != 'emscripten' ? [] : [
  '-O0', '-sNODERAWFS', '-sALLOW_MEMORY_GROWTH', '-sEXIT_RUNTIME', '-sTOTAL_STACK=8388608', '-sINITIAL_MEMORY=67108864']
executable('player', 'player.c', dependencies: varve_scenario_dep, link_args: player_link_args)

devkit_example = executable('devkit', '../../examples/devkit/devkit.c',
  dependencies: varve_scenario_dep, link_args: player_link_args)
