/* Runs a phase of the frame for many chunks, on all threads. */
#ifndef SEDIMENT_SPREAD_H
#define SEDIMENT_SPREAD_H

#include "sediment/sediment.h"

/* It may write only its own chunk, and may use only the services that a task may. */
typedef varve_status sediment_phase(const sediment_state *state, sediment_chunk *chunk);

/* About how many voxels a phase will work on; 0 to leave the chunk out. */
typedef size_t sediment_load(const sediment_chunk *chunk);

/* Each chunk is a task. With `splits`, the phase can share out one chunk's blocks itself, and is
 * left to do so for a chunk that has more than one thread's share of the work. */
varve_status sediment_spread(sediment_state *state, sediment_phase *phase, sediment_load *load,
                             bool splits);

#endif
