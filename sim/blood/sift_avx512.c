/* The vector kernel, built for AVX-512. */
#define LANES_AVX512
#include "blood/sift_lanes.h"

const blood_kernel blood_kernel_avx512 = {sift, bound};
