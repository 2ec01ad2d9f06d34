/* The contact solver with a manifold in each lane. */
#include "platform/lanes/transpose.h"

typedef float_lanes real;
enum { WIDTH = LANES };

#define real_of float_lanes_splat
#define real_if_less(a, b, yes, no) float_lanes_select(float_lanes_less(a, b), yes, no)
#define real_min float_lanes_min
#define real_max float_lanes_max
#define real_sqrt float_lanes_sqrt
#define real_load_rows float_lanes_load_rows
#define real_store_rows float_lanes_store_rows

#include "physics/rigid/kernel_body.h"
