/* Between an array of structs and lanes: four floats of each of LANES rows become four vectors, by
 * 4 x 4 transposes. It has forms for four lanes and for eight. */
#ifndef PLATFORM_LANES_TRANSPOSE_H
#define PLATFORM_LANES_TRANSPOSE_H

#include "platform/compiler.h"
#include "platform/lanes.h"

/* The same shuffle in each group of four lanes. */
#ifdef LANES_AVX2
#define LANES_QUAD_INDEX(i) ((i) < 4 ? (i) : (i) + 4)
#define LANES_QUAD_SHUFFLE(a, b, i, j, k, l)                                                       \
    __builtin_shufflevector(a, b, LANES_QUAD_INDEX(i), LANES_QUAD_INDEX(j), LANES_QUAD_INDEX(k),   \
                            LANES_QUAD_INDEX(l), LANES_QUAD_INDEX(i) + 4, LANES_QUAD_INDEX(j) + 4, \
                            LANES_QUAD_INDEX(k) + 4, LANES_QUAD_INDEX(l) + 4)
#else
#define LANES_QUAD_SHUFFLE __builtin_shufflevector
#endif

static ALWAYS_INLINE void float_lanes_transpose(const float_lanes in[4], float_lanes out[4]) {
    float_lanes low01 = LANES_QUAD_SHUFFLE(in[0], in[1], 0, 4, 1, 5);
    float_lanes low23 = LANES_QUAD_SHUFFLE(in[2], in[3], 0, 4, 1, 5);
    float_lanes high01 = LANES_QUAD_SHUFFLE(in[0], in[1], 2, 6, 3, 7);
    float_lanes high23 = LANES_QUAD_SHUFFLE(in[2], in[3], 2, 6, 3, 7);
    out[0] = LANES_QUAD_SHUFFLE(low01, low23, 0, 1, 4, 5);
    out[1] = LANES_QUAD_SHUFFLE(low01, low23, 2, 3, 6, 7);
    out[2] = LANES_QUAD_SHUFFLE(high01, high23, 0, 1, 4, 5);
    out[3] = LANES_QUAD_SHUFFLE(high01, high23, 2, 3, 6, 7);
}

/* columns[i][lane] = rows[lane][at + i] */
static ALWAYS_INLINE void float_lanes_load_rows(float *const rows[LANES], size_t at,
                                                float_lanes columns[4]) {
    float_lanes quads[4];
    for (int i = 0; i < 4; i++) {
#ifdef LANES_AVX2
        quads[i] = _mm256_loadu2_m128(rows[i + 4] + at, rows[i] + at);
#else
        quads[i] = float_lanes_load(rows[i] + at);
#endif
    }
    float_lanes_transpose(quads, columns);
}

/* rows[lane][at + i] = columns[i][lane] */
static ALWAYS_INLINE void float_lanes_store_rows(float *const rows[LANES], size_t at,
                                                 const float_lanes columns[4]) {
    float_lanes quads[4];
    float_lanes_transpose(columns, quads);
    for (int i = 0; i < 4; i++) {
#ifdef LANES_AVX2
        _mm256_storeu2_m128(rows[i + 4] + at, rows[i] + at, quads[i]);
#else
        float_lanes_store(rows[i] + at, quads[i]);
#endif
    }
}

#endif
