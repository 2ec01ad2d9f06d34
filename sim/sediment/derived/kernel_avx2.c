/* The derived side's kernel, built for AVX2. */
#define LANES_AVX2
#include "sediment/derived/sdf_lanes.h"
#include "sediment/smooth/cells_lanes.h"
#include "sediment/smooth/level_lanes.h"
#include "sediment/smooth/net_lanes.h"
#include "sediment/smooth/quads_lanes.h"

const sediment_derived_kernel sediment_derived_avx2 = {sweep_box, sample_level, find_cells,
                                                       place_vertices, join_faces};
