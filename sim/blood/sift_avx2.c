/* The vector kernel, built for AVX2. */
#define LANES_AVX2
#include "blood/sift_lanes.h"

const blood_kernel blood_kernel_avx2 = {sift, bound};
