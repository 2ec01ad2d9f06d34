/* The AVX-512 kernel: sixteen drops at a time, as two vectors of doubles and one of integers. */
#include "blood/sift.h"

#include <immintrin.h>

/* Without optimisation, gcc's gathers are macros that convert their own masks. */
#ifndef __OPTIMIZE__
#pragma GCC diagnostic ignored "-Wsign-conversion"
#endif

typedef struct wide {
    __m512d low, high;
} wide;

static inline wide load(const double *from) {
    return (wide){_mm512_loadu_pd(from), _mm512_loadu_pd(from + 8)};
}

static inline wide spread(double value) {
    return (wide){_mm512_set1_pd(value), _mm512_set1_pd(value)};
}

static inline wide advance(wide from, wide along, wide t) {
    return (wide){_mm512_add_pd(from.low, _mm512_mul_pd(along.low, t.low)),
                  _mm512_add_pd(from.high, _mm512_mul_pd(along.high, t.high))};
}

static inline void store(double *to, __mmask16 lanes, wide value) {
    _mm512_mask_storeu_pd(to, (__mmask8)lanes, value.low);
    _mm512_mask_storeu_pd(to + 8, (__mmask8)(lanes >> 8), value.high);
}

static inline __m256i clamp_to_index(__m512d place, double low, double high) {
    return _mm512_cvttpd_epi32(
        _mm512_min_pd(_mm512_max_pd(place, _mm512_set1_pd(low)), _mm512_set1_pd(high)));
}

static inline __m512i indices(__m512d first, __m512d second, double low, double high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(clamp_to_index(first, low, high)),
                              clamp_to_index(second, low, high), 1);
}

static inline __m512i cells(wide metres, double origin, double per_metre, int32_t count) {
    __m512d shift = _mm512_set1_pd(origin);
    __m512d scale = _mm512_set1_pd(per_metre);
    return indices(_mm512_mul_pd(_mm512_sub_pd(metres.low, shift), scale),
                   _mm512_mul_pd(_mm512_sub_pd(metres.high, shift), scale), 0, count - 1);
}

static inline __m512i mean(__m512i a, __m512i b) {
    return _mm512_srli_epi32(_mm512_add_epi32(a, b), 1);
}

static inline __mmask16 clear_of_surfaces(const blood_grid *grid, wide x, wide y, wide to_x,
                                          wide to_y) {
    const blood_lattice *fine = &grid->fine;
    __m512i column = cells(x, fine->origin.x, fine->per_metre, fine->columns);
    __m512i row = cells(y, fine->origin.y, fine->per_metre, fine->rows);
    __m512i to_column = cells(to_x, fine->origin.x, fine->per_metre, fine->columns);
    __m512i to_row = cells(to_y, fine->origin.y, fine->per_metre, fine->rows);
    __m512i steps = _mm512_max_epi32(_mm512_abs_epi32(_mm512_sub_epi32(to_column, column)),
                                     _mm512_abs_epi32(_mm512_sub_epi32(to_row, row)));
    __m512i cell =
        _mm512_add_epi32(_mm512_mullo_epi32(mean(row, to_row), _mm512_set1_epi32(fine->columns)),
                         mean(column, to_column));
    __m512i clearance = _mm512_and_si512(_mm512_i32gather_epi32(cell, grid->clearance, 1),
                                         _mm512_set1_epi32(UINT8_MAX));
    return _mm512_cmplt_epi32_mask(mean(steps, _mm512_set1_epi32(1)), clearance);
}

/* The tiles under the lower ends. Moves that are longer than a tile are taken out of `lanes`. */
static inline __m512i tiles_under(const blood_tiles *tiles, wide from, wide to, __mmask16 *lanes) {
    __m512d size = _mm512_set1_pd(tiles->size);
    __m512d low = _mm512_abs_pd(_mm512_sub_pd(to.low, from.low));
    __m512d high = _mm512_abs_pd(_mm512_sub_pd(to.high, from.high));
    *lanes &= _mm512_kunpackb(_mm512_cmp_pd_mask(high, size, _CMP_LE_OQ),
                              _mm512_cmp_pd_mask(low, size, _CMP_LE_OQ));
    wide lower = {_mm512_min_pd(from.low, to.low), _mm512_min_pd(from.high, to.high)};
    wide place = advance(spread(BLOOD_TILE_CENTRE), lower, spread(tiles->per_metre));
    return indices(place.low, place.high, BLOOD_TILE_LOWEST, BLOOD_TILE_HIGHEST);
}

static inline __mmask16 clear_of_world(const blood_tiles *tiles, wide x, wide y, wide to_x,
                                       wide to_y) {
    __mmask16 lanes = UINT16_MAX;
    __m512i column = tiles_under(tiles, x, to_x, &lanes);
    __m512i row = tiles_under(tiles, y, to_y, &lanes);
    __m512i wrap = _mm512_set1_epi32(BLOOD_TILES - 1);
    __m512i slot = _mm512_or_si512(_mm512_slli_epi32(_mm512_and_si512(row, wrap), BLOOD_TILE_BITS),
                                   _mm512_and_si512(column, wrap));
    __m512i tag = _mm512_or_si512(_mm512_slli_epi32(_mm512_srli_epi32(row, BLOOD_TILE_BITS), 15),
                                  _mm512_srli_epi32(column, BLOOD_TILE_BITS));
    return _mm512_mask_cmpeq_epi32_mask(lanes, _mm512_i32gather_epi32(slot, tiles->entries, 4),
                                        tag);
}

/* How long each drop moves for, if a frame lasts `dt`. */
static inline wide seconds_of(const blood_sift *b, size_t i, double dt) {
    if (b->stride == 1) {
        return spread(dt);
    }
    __m512i age = _mm512_sub_epi32(_mm512_set1_epi32(b->frame), _mm512_loadu_si512(b->born + i));
    age = _mm512_min_epi32(age, _mm512_set1_epi32(b->stride));
    __m512d low = _mm512_cvtepi32_pd(_mm512_castsi512_si256(age));
    __m512d high = _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64(age, 1));
    return (wide){_mm512_mul_pd(low, _mm512_set1_pd(dt)), _mm512_mul_pd(high, _mm512_set1_pd(dt))};
}

/* Moves those of `lanes` that are clear, and returns them. */
static inline __mmask16 fly(const blood_sift *b, size_t i, __mmask16 lanes) {
    wide seconds = seconds_of(b, i, b->dt);
    wide half = seconds_of(b, i, b->dt * 0.5);
    wide x = load(b->x + i);
    wide y = load(b->y + i);
    wide vx = load(b->vx + i);
    wide vy = load(b->vy + i);
    wide to_x = advance(x, advance(vx, spread(b->gravity.x), half), seconds);
    wide to_y = advance(y, advance(vy, spread(b->gravity.y), half), seconds);
    lanes &= clear_of_surfaces(&b->grid, x, y, to_x, to_y);
    if (b->tiles.needed) {
        lanes &= clear_of_world(&b->tiles, x, y, to_x, to_y);
    }
    store(b->x + i, lanes, to_x);
    store(b->y + i, lanes, to_y);
    store(b->vx + i, lanes, advance(vx, spread(b->gravity.x), seconds));
    store(b->vy + i, lanes, advance(vy, spread(b->gravity.y), seconds));
    return lanes;
}

static size_t sift(const blood_sift *block, uint16_t *picked) {
    const blood_sift b = *block;
    const __m512i ramp = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    size_t count = 0;
    size_t i = 0;
    for (; i + 16 <= b.count; i += 16) {
        __m512i tags = _mm512_loadu_si512(b.tags + i);
        __mmask16 due = _mm512_cmpeq_epi32_mask(
            _mm512_and_si512(tags, _mm512_set1_epi32(BLOOD_TURN | BLOOD_RESTING)),
            _mm512_set1_epi32((int32_t)b.turn));
        __mmask16 flying =
            _mm512_mask_testn_epi32_mask(due, tags, _mm512_set1_epi32(BLOOD_SLIDING));
        if (flying) {
            due ^= fly(&b, i, flying);
        }
        __m512i places = _mm512_add_epi32(ramp, _mm512_set1_epi32((int32_t)i));
        _mm256_storeu_si256((__m256i *)(picked + count),
                            _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(due, places)));
        count += (size_t)__builtin_popcount(due);
    }
    return count + blood_sift_from(block, i, picked + count);
}

static blood_box bound(const double *x, const double *y, size_t count) {
    size_t whole = count / 8 * 8;
    blood_box box = blood_bound(x + whole, y + whole, count - whole);
    __m512d low_x = _mm512_set1_pd(box.low.x);
    __m512d low_y = _mm512_set1_pd(box.low.y);
    __m512d high_x = _mm512_set1_pd(box.high.x);
    __m512d high_y = _mm512_set1_pd(box.high.y);
    for (size_t i = 0; i < whole; i += 8) {
        low_x = _mm512_min_pd(low_x, _mm512_loadu_pd(x + i));
        low_y = _mm512_min_pd(low_y, _mm512_loadu_pd(y + i));
        high_x = _mm512_max_pd(high_x, _mm512_loadu_pd(x + i));
        high_y = _mm512_max_pd(high_y, _mm512_loadu_pd(y + i));
    }
    return (blood_box){{_mm512_reduce_min_pd(low_x), _mm512_reduce_min_pd(low_y)},
                       {_mm512_reduce_max_pd(high_x), _mm512_reduce_max_pd(high_y)}};
}

const blood_kernel blood_kernel_avx512 = {sift, bound};
