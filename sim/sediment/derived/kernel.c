/* The derived side's kernel for the baseline processor, and the choice between kernels. */
#include "platform/lanes/sets.h"
#include "sediment/derived/sdf_lanes.h"
#include "sediment/smooth/cells_lanes.h"
#include "sediment/smooth/level_lanes.h"
#include "sediment/smooth/net_lanes.h"
#include "sediment/smooth/quads_lanes.h"

const sediment_derived_kernel *sediment_derived_kernel_for(varve_kernel kernel) {
    static const sediment_derived_kernel baseline = {sweep_box, sample_level, find_cells,
                                                     place_vertices, join_faces};
#ifdef LANES_BUILT_AVX
    if (kernel == VARVE_KERNEL_AVX2 || kernel == VARVE_KERNEL_AVX512) {
        return &sediment_derived_avx2;
    }
#endif
    (void)kernel;
    return &baseline;
}
