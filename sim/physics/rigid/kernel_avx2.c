/* The contact solver in eight lanes. AVX-512 uses it too: wider batches would be emptier. */
#define LANES_AVX2
#define KERNEL rigid_kernel_avx2
#include "physics/rigid/kernel_lanes.h"
