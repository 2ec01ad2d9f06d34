/* The contact solver in plain floats, one manifold at a time. */
#include <math.h>
#include <stddef.h>
#include <string.h>

typedef float real;
enum { WIDTH = 1 };

static inline real real_of(float value) {
    return value;
}

static inline real real_if_less(real a, real b, real yes, real no) {
    return a < b ? yes : no;
}

static inline real real_min(real a, real b) {
    return a < b ? a : b;
}

static inline real real_max(real a, real b) {
    return a > b ? a : b;
}

static inline real real_sqrt(real a) {
    return sqrtf(a);
}

static inline void real_load_rows(float *const rows[WIDTH], size_t at, real columns[4]) {
    memcpy(columns, rows[0] + at, 4 * sizeof(float));
}

static inline void real_store_rows(float *const rows[WIDTH], size_t at, const real columns[4]) {
    memcpy(rows[0] + at, columns, 4 * sizeof(float));
}

#define KERNEL rigid_kernel_reference
#include "physics/rigid/kernel_body.h"
