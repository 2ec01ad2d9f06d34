/* Occlusion culling: a block gets no light if one slab is filled wherever its rays could enter it.
 */
#ifndef SEDIMENT_MELT_OCCLUSION_H
#define SEDIMENT_MELT_OCCLUSION_H

#include "sediment/melt/surface.h"

/* False says nothing. It tries the slab that last did it, and then, if the block was dark, a few
 * others. */
bool sediment_is_occluded(const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                          sediment_blockers *blockers);

#endif
