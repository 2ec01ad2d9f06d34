/* Between bitsets and lists: a block's open faces, the faces of a set, and a tally's losses. */
#ifndef SEDIMENT_MELT_FACES_LANES_H
#define SEDIMENT_MELT_FACES_LANES_H

#include "platform/lanes.h"
#include "sediment/melt/beam.h"

/* Sixteen rows along y of the slabs across z, with one more on either side. */
static inline const uint32_t *rows_at(const sediment_chunk *chunk, int32_t strip, int32_t y,
                                      int32_t z) {
    const sediment_slabs *slabs = &chunk->surface->slabs[2];
    bool inside = (uint32_t)strip < (uint32_t)slabs->strips && sediment_inside(chunk, 0, 0, z);
    return slabs->words + (inside ? sediment_strip(slabs, z, strip) + (size_t)y : 1);
}

static void expose_block(const sediment_chunk *chunk, uint32_t block, const sediment_rows *growing,
                         sediment_exposure *out) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    /* A block is half of a strip, so one of its neighbours along x is in another. */
    int32_t strip = corner.x >> 5, half = corner.x & 16;
    for (int32_t z = corner.z, row = 0; z < corner.z + VARVE_BLOCK; z++) {
        const uint32_t *own = rows_at(chunk, strip, corner.y, z);
        const uint32_t *left = rows_at(chunk, (corner.x - 1) >> 5, corner.y, z);
        const uint32_t *right = rows_at(chunk, (corner.x + VARVE_BLOCK) >> 5, corner.y, z);
        const uint32_t *before = rows_at(chunk, strip, corner.y, z - 1);
        const uint32_t *after = rows_at(chunk, strip, corner.y, z + 1);
        for (int32_t y = 0; y < VARVE_BLOCK; y += LANES, row += LANES) {
            uint_lanes filled = lanes_load(own + y) >> half & 0xffff;
            uint_lanes subjects = filled | lanes_load_u16(growing->rows + row);
            const uint_lanes beside[6] = {
                filled << 1 | (lanes_load(left + y) >> (31 - half) & 1),
                filled >> 1 | lanes_load(right + y) >> (16 - half) << 15,
                lanes_load(own + y - 1) >> half,
                lanes_load(own + y + 1) >> half,
                lanes_load(before + y) >> half,
                lanes_load(after + y) >> half,
            };
            lanes_store_u16(out->subjects.rows + row, subjects);
            for (int side = 0; side < 6; side++) {
                lanes_store_u16(out->open[side].rows + row, subjects & ~beside[side]);
            }
        }
    }
}

/* A row on its way to being listed has its bits in the high half, and in the low half its axis and
 * its first place, as a face does. */
static inline uint_lanes first_face_of(uint_lanes rows) {
    return (rows & 0xffff) | lanes_bit_at(16 + (rows >> 12 & 3));
}

static inline size_t find_rows_of(const sediment_rows *set, int axis, uint32_t *out) {
    size_t count = 0;
    uint_lanes places = lanes_iota() * VARVE_BLOCK + lanes_splat(axis << 12);
    for (size_t row = 0; row < SEDIMENT_ROWS; row += LANES, places += LANES * VARVE_BLOCK) {
        uint_lanes bits = lanes_load_u16(set->rows + row);
        count += lanes_append(out + count, bits << 16 | places,
                              lanes_bits(lanes_greater(bits, lanes_splat(0))));
    }
    return count;
}

/* Lists the first face of each row, and returns how many rows have more. */
static inline size_t take_first_faces(uint32_t *rows, size_t count, uint32_t *out) {
    size_t left = 0;
    for (size_t i = 0; i < count; i += LANES) {
        uint_lanes row = lanes_load(rows + i), bits = row >> 16;
        lanes_store(out + i, first_face_of(row) + lanes_lowest_bit(bits));
        row &= row - 0x10000;
        uint32_t more = lanes_bits(lanes_greater(row >> 16, lanes_splat(0)));
        left += lanes_append(rows + left, row, more & lanes_first(count - i));
    }
    return left;
}

/* A surface crosses most rows in one or two voxels, which are taken from a vector of rows at once.
 * The rest are taken a row at a time. */
static size_t list_faces(const sediment_rows *const sets[], int count, uint32_t *out) {
    uint32_t rows[3 * SEDIMENT_ROWS + LANES];
    size_t left = 0, listed = 0;
    for (int axis = 0; axis < count; axis++) {
        left += find_rows_of(sets[axis], axis, rows + left);
    }
    lanes_store(rows + left, lanes_splat(0));
    for (int round = 0; round < 2; round++) {
        size_t taken = left;
        left = take_first_faces(rows, taken, out + listed);
        listed += taken;
    }
    for (size_t i = 0; i < left; i++) {
        uint32_t first = (rows[i] & 0xfff) | sediment_face_tag((int)(rows[i] >> 12 & 3));
        for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
            listed += lanes_append(out + listed, lanes_iota() + (first + x),
                                   rows[i] >> (16 + x) & lanes_first(LANES));
        }
    }
    return listed;
}

/* A bit for each of 64 rows that is not empty. */
static inline uint64_t nonzero_rows(const uint16_t *rows) {
    return lanes_nonzero_u16x32(rows) | (uint64_t)lanes_nonzero_u16x32(rows + 32) << 32;
}

static size_t collect_losses(sediment_tally *tally, sediment_loss *out) {
    size_t count = 0;
    for (uint32_t first = 0; first < SEDIMENT_ROWS; first += 64) {
        for (uint64_t left = nonzero_rows(tally->touched + first); left != 0; left &= left - 1) {
            uint32_t row = first + (uint32_t)bits_lowest64(left);
            for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
                uint32_t place = row * VARVE_BLOCK + x;
                uint_lanes losses = lanes_load(tally->losses + place);
                uint_lanes capped = lanes_select(lanes_greater(losses, lanes_splat(SEDIMENT_FULL)),
                                                 lanes_splat(SEDIMENT_FULL), losses);
                lanes_store(tally->losses + place, lanes_splat(0));
                count += lanes_append(out + count, capped << 16 | (lanes_iota() + place),
                                      lanes_bits(lanes_greater(losses, lanes_splat(0))));
            }
        }
    }
    memset(tally->touched, 0, sizeof tally->touched);
    return count;
}

#endif
