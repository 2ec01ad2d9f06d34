/* The contact solver in the four lanes that every processor has: SSE2, NEON or plain C. */
#define KERNEL rigid_kernel_baseline
#include "physics/rigid/kernel_lanes.h"
