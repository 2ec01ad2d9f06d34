/* The AVX2 kernel: four drops at a time. A mask is a vector of four 32-bit lanes. */
#include "blood/sift.h"

#include <immintrin.h>

static inline __m256d advance(__m256d from, __m256d along, __m256d t) {
    return _mm256_add_pd(from, _mm256_mul_pd(along, t));
}

static inline __m128i indices(__m256d place, double low, double high) {
    return _mm256_cvttpd_epi32(
        _mm256_min_pd(_mm256_max_pd(place, _mm256_set1_pd(low)), _mm256_set1_pd(high)));
}

static inline __m128i cells(__m256d metres, double origin, double per_metre, int32_t count) {
    __m256d shifted = _mm256_sub_pd(metres, _mm256_set1_pd(origin));
    return indices(_mm256_mul_pd(shifted, _mm256_set1_pd(per_metre)), 0, count - 1);
}

static inline __m128i mean(__m128i a, __m128i b) {
    return _mm_srli_epi32(_mm_add_epi32(a, b), 1);
}

static inline __m128i clear_of_surfaces(const blood_grid *grid, __m256d x, __m256d y, __m256d to_x,
                                        __m256d to_y) {
    const blood_lattice *fine = &grid->fine;
    __m128i column = cells(x, fine->origin.x, fine->per_metre, fine->columns);
    __m128i row = cells(y, fine->origin.y, fine->per_metre, fine->rows);
    __m128i to_column = cells(to_x, fine->origin.x, fine->per_metre, fine->columns);
    __m128i to_row = cells(to_y, fine->origin.y, fine->per_metre, fine->rows);
    __m128i steps = _mm_max_epi32(_mm_abs_epi32(_mm_sub_epi32(to_column, column)),
                                  _mm_abs_epi32(_mm_sub_epi32(to_row, row)));
    /* Four plain loads beat a gather on most processors that stop at AVX2. */
    __m128i cell = _mm_add_epi32(_mm_mullo_epi32(mean(row, to_row), _mm_set1_epi32(fine->columns)),
                                 mean(column, to_column));
    const uint8_t *map = grid->clearance;
    __m128i clearance = _mm_setr_epi32(
        map[(uint32_t)_mm_cvtsi128_si32(cell)], map[(uint32_t)_mm_extract_epi32(cell, 1)],
        map[(uint32_t)_mm_extract_epi32(cell, 2)], map[(uint32_t)_mm_extract_epi32(cell, 3)]);
    return _mm_cmplt_epi32(mean(steps, _mm_set1_epi32(1)), clearance);
}

static inline __m128i tiles_under(const blood_tiles *tiles, __m256d from, __m256d to) {
    __m256d place = advance(_mm256_set1_pd(BLOOD_TILE_CENTRE), _mm256_min_pd(from, to),
                            _mm256_set1_pd(tiles->per_metre));
    /* A move that is longer than a tile is sent out of range, where nothing is known. */
    __m256d length = _mm256_andnot_pd(_mm256_set1_pd(-0.0), _mm256_sub_pd(to, from));
    place = _mm256_and_pd(place, _mm256_cmp_pd(length, _mm256_set1_pd(tiles->size), _CMP_LE_OQ));
    return indices(place, BLOOD_TILE_LOWEST, BLOOD_TILE_HIGHEST);
}

static inline __m128i clear_of_world(const blood_tiles *tiles, __m256d x, __m256d y, __m256d to_x,
                                     __m256d to_y) {
    __m128i column = tiles_under(tiles, x, to_x);
    __m128i row = tiles_under(tiles, y, to_y);
    __m128i wrap = _mm_set1_epi32(BLOOD_TILES - 1);
    __m128i slot = _mm_or_si128(_mm_slli_epi32(_mm_and_si128(row, wrap), BLOOD_TILE_BITS),
                                _mm_and_si128(column, wrap));
    __m128i tag = _mm_or_si128(_mm_slli_epi32(_mm_srli_epi32(row, BLOOD_TILE_BITS), 15),
                               _mm_srli_epi32(column, BLOOD_TILE_BITS));
    return _mm_cmpeq_epi32(_mm_i32gather_epi32((const int *)tiles->entries, slot, 4), tag);
}

static inline __m256d seconds_of(const blood_sift *b, size_t i) {
    if (b->stride == 1) {
        return _mm256_set1_pd(b->dt);
    }
    __m128i born = _mm_loadu_si128((const __m128i *)(b->born + i));
    __m128i age =
        _mm_min_epi32(_mm_sub_epi32(_mm_set1_epi32(b->frame), born), _mm_set1_epi32(b->stride));
    return _mm256_mul_pd(_mm256_cvtepi32_pd(age), _mm256_set1_pd(b->dt));
}

/* Moves those of `lanes` that are clear, and returns them. */
static inline __m128i fly(const blood_sift *b, size_t i, __m128i lanes) {
    __m256d seconds = seconds_of(b, i);
    __m256d half = _mm256_mul_pd(seconds, _mm256_set1_pd(0.5));
    __m256d gx = _mm256_set1_pd(b->gravity.x);
    __m256d gy = _mm256_set1_pd(b->gravity.y);
    __m256d x = _mm256_loadu_pd(b->x + i);
    __m256d y = _mm256_loadu_pd(b->y + i);
    __m256d vx = _mm256_loadu_pd(b->vx + i);
    __m256d vy = _mm256_loadu_pd(b->vy + i);
    __m256d to_x = advance(x, advance(vx, gx, half), seconds);
    __m256d to_y = advance(y, advance(vy, gy, half), seconds);
    lanes = _mm_and_si128(lanes, clear_of_surfaces(&b->grid, x, y, to_x, to_y));
    if (b->tiles.needed) {
        lanes = _mm_and_si128(lanes, clear_of_world(&b->tiles, x, y, to_x, to_y));
    }
    __m256d moved = _mm256_castsi256_pd(_mm256_cvtepi32_epi64(lanes));
    _mm256_storeu_pd(b->x + i, _mm256_blendv_pd(x, to_x, moved));
    _mm256_storeu_pd(b->y + i, _mm256_blendv_pd(y, to_y, moved));
    _mm256_storeu_pd(b->vx + i, _mm256_blendv_pd(vx, advance(vx, gx, seconds), moved));
    _mm256_storeu_pd(b->vy + i, _mm256_blendv_pd(vy, advance(vy, gy, seconds), moved));
    return lanes;
}

static size_t sift(const blood_sift *block, uint16_t *picked) {
    const blood_sift b = *block;
    const __m128i turn = _mm_set1_epi32((int32_t)b.turn);
    size_t count = 0;
    size_t i = 0;
    for (; i + 4 <= b.count; i += 4) {
        __m128i tags = _mm_and_si128(_mm_loadu_si128((const __m128i *)(b.tags + i)),
                                     _mm_set1_epi32(BLOOD_TURN | BLOOD_RESTING | BLOOD_SLIDING));
        __m128i due = _mm_cmpeq_epi32(_mm_andnot_si128(_mm_set1_epi32(BLOOD_SLIDING), tags), turn);
        __m128i flying = _mm_cmpeq_epi32(tags, turn);
        if (!_mm_testz_si128(flying, flying)) {
            due = _mm_xor_si128(due, fly(&b, i, flying));
        }
        unsigned lanes = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(due));
        for (unsigned lane = 0; lane < 4; lane++) {
            picked[count] = (uint16_t)(i + lane);
            count += lanes >> lane & 1;
        }
    }
    return count + blood_sift_from(block, i, picked + count);
}

/* Each vector is x, y, x, y. */
static blood_box bound(const double *x, const double *y, size_t count) {
    size_t whole = count / 4 * 4;
    __m256d low = _mm256_set1_pd(HUGE_VAL);
    __m256d high = _mm256_set1_pd(-HUGE_VAL);
    for (size_t i = 0; i < whole; i += 4) {
        __m256d even = _mm256_unpacklo_pd(_mm256_loadu_pd(x + i), _mm256_loadu_pd(y + i));
        __m256d odd = _mm256_unpackhi_pd(_mm256_loadu_pd(x + i), _mm256_loadu_pd(y + i));
        low = _mm256_min_pd(low, _mm256_min_pd(even, odd));
        high = _mm256_max_pd(high, _mm256_max_pd(even, odd));
    }
    double corners[4];
    _mm_storeu_pd(corners, _mm_min_pd(_mm256_castpd256_pd128(low), _mm256_extractf128_pd(low, 1)));
    _mm_storeu_pd(corners + 2,
                  _mm_max_pd(_mm256_castpd256_pd128(high), _mm256_extractf128_pd(high, 1)));
    blood_box box = {{corners[0], corners[1]}, {corners[2], corners[3]}};
    return blood_box_union(box, blood_bound(x + whole, y + whole, count - whole));
}

const blood_kernel blood_kernel_avx2 = {sift, bound};
