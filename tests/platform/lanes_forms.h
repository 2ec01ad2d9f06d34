/* Each checks one form of the lanes on one seed's values. It returns what did not hold, or NULL. */
#ifndef TESTS_PLATFORM_LANES_FORMS_H
#define TESTS_PLATFORM_LANES_FORMS_H

#include <stdint.h>

typedef const char *lanes_check(uint64_t seed);
lanes_check check_plain_lanes, check_avx2_lanes, check_avx512_lanes;

#endif
