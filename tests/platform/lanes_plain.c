#define LANES_PLAIN
#include "lanes_checks.h"

const char *check_plain_lanes(uint64_t seed) {
    return check_lanes(seed);
}
