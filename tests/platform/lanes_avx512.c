#define LANES_AVX512
#include "lanes_checks.h"

const char *check_avx512_lanes(uint64_t seed) {
    return check_lanes(seed);
}
