/* The vector kernel, built for NEON. */
#include "blood/sift_lanes.h"

const blood_kernel blood_kernel_neon = {sift, bound};
