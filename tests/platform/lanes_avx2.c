#define LANES_AVX2
#include "lanes_checks.h"

const char *check_avx2_lanes(uint64_t seed) {
    return check_lanes(seed);
}
