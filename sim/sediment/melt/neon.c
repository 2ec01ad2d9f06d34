/* The melt's vector kernel, built for NEON. */
#include "sediment/melt/beam_lanes.h"

const sediment_kernel sediment_neon_kernel = SEDIMENT_VECTOR_KERNEL;
