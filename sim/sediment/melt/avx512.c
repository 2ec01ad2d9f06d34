/* The melt's vector kernel, built for AVX-512. */
#define LANES_AVX512
#include "sediment/melt/beam_lanes.h"

const sediment_kernel sediment_avx512_kernel = SEDIMENT_VECTOR_KERNEL;
