/* Melting: one frame of every light on every chunk. */
#ifndef SEDIMENT_MELT_MELT_H
#define SEDIMENT_MELT_MELT_H

#include "sediment/sediment.h"

/* Both give the same fill, list the same changes in the order of blocks and places, and mark the
 * same due voxels as lit. */
varve_status sediment_melt_reference(sediment_state *state);
varve_status sediment_melt_tuned(sediment_state *state);

#endif
