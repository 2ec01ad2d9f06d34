/* The melt's vector kernel, built for AVX2. */
#define LANES_AVX2
#include "sediment/melt/beam_lanes.h"

const sediment_kernel sediment_avx2_kernel = SEDIMENT_VECTOR_KERNEL;
