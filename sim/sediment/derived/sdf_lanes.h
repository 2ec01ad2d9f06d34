/* The signed distance field, by a separable Euclidean distance transform in a narrow band. The
 * squared distance from a voxel's centre to another voxel's cube is a sum of one term an axis, so
 * three passes, along x, y and z, find the least exactly. They work on a row of a block at a time,
 * and measure to the faces between filled and empty voxels, so that one field serves both sides of
 * the surface. */
#ifndef SEDIMENT_DERIVED_SDF_LANES_H
#define SEDIMENT_DERIVED_SDF_LANES_H

#include "platform/compiler.h"
#include "platform/lanes.h"
#include "sediment/derived/kernel.h"

enum { MAX_LINE = VARVE_BLOCK + 2 * SEDIMENT_MAX_REACH, PARTS = VARVE_BLOCK / SHORT_LANES };

_Static_assert(PARTS >= 1, "a register holds at most one row");

typedef struct square_row {
    short_lanes parts[PARTS];
} square_row;

/* Rows that lie side by side along y or z, and which of their voxels are filled. */
typedef struct line {
    square_row squares[MAX_LINE];
    uint16_t filled[MAX_LINE];
} line;

static inline square_row row_of(int16_t square) {
    square_row made;
    for (int part = 0; part < PARTS; part++) {
        made.parts[part] = short_lanes_splat(square);
    }
    return made;
}

/* `faces` has a bit for each voxel of a window that differs from the next. Few rows have more than
 * two, so that many are taken with no branch, and one that is out of reach stands in for any
 * lacking. */
static inline square_row spread_faces(const int16_t *profile, uint64_t faces, square_row best) {
    do {
        for (int i = 0; i < 2; i++, faces &= faces - 1) {
            const int16_t *around = profile - bits_lowest64(faces | UINT64_C(1) << 63);
            for (int part = 0; part < PARTS; part++) {
                best.parts[part] = short_lanes_min(best.parts[part],
                                                   short_lanes_load(around + part * SHORT_LANES));
            }
        }
    } while (UNLIKELY(faces != 0));
    return best;
}

/* One pass over a line of `count` rows with `reach` more at either end. A voxel that differs from
 * the one before it on the way there is itself the surface, and so counts as 0. */
static ALWAYS_INLINE void spread_with(const line *in, int count, int reach,
                                      const short_lanes *steps, char *out, size_t out_stride) {
    static const uint16_t bits[VARVE_BLOCK] = {1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    for (int part = 0; part < PARTS; part++) {
        short_lanes ahead[MAX_LINE], behind[MAX_LINE],
            own = short_lanes_load(bits + part * SHORT_LANES);
        for (int i = 1; i < count + 2 * reach; i++) {
            short_lanes alike =
                (short_lanes_splat((int16_t)(in->filled[i] ^ in->filled[i - 1])) & own) == 0;
            ahead[i] = in->squares[i].parts[part] & alike;
            behind[i - 1] = in->squares[i - 1].parts[part] & alike;
        }
        char *next = out + (size_t)part * sizeof(short_lanes);
        for (int i = reach; i < reach + count; i++, next += out_stride) {
            short_lanes best = in->squares[i].parts[part];
            for (int k = 1; k <= reach; k++) {
                best =
                    short_lanes_min(best, short_lanes_min(ahead[i + k], behind[i - k]) + steps[k]);
            }
            short_lanes_store(next, best);
        }
    }
}

/* The default band's loop is unrolled. */
static inline void spread_line(const line *in, int count, int reach, const short_lanes *steps,
                               void *out, size_t out_stride) {
    if (reach == 4) {
        spread_with(in, count, 4, steps, out, out_stride);
    } else {
        spread_with(in, count, reach, steps, out, out_stride);
    }
}

/* The passes along x and y, for one plane, into place k of each column. Returns whether anything in
 * it is not far. */
static bool sweep_plane(const sediment_chunk *chunk, ibox box, int k, const short_lanes *steps,
                        line *columns) {
    const sediment_sdf *sdf = &chunk->derived->sdf;
    const int16_t *profile = sdf->profile + SEDIMENT_PROFILE_FACE + SEDIMENT_MAX_REACH;
    const square_row clamped = row_of(sdf->clamped);
    uint64_t in_reach = ~UINT64_C(0) >> (65 - VARVE_BLOCK - 2 * sdf->reach.x)
                                            << (SEDIMENT_MAX_REACH - sdf->reach.x);
    int count = box.high.y - box.low.y, reach = sdf->reach.y;
    uint64_t windows[MAX_LINE];
    uint64_t differ = sediment_windows_read(
        chunk,
        sediment_windows_in(chunk, chunk->occupied,
                            (box.low.x & -VARVE_BLOCK) - SEDIMENT_MAX_REACH),
        box.low.y - reach, box.low.z - sdf->reach.z + k, count + 2 * reach, windows);
    line rows;
    /* Rows that are all alike have nothing to give each other. */
    if ((differ & (in_reach | in_reach << 1)) == 0) {
        uint64_t faces = (windows[0] ^ windows[0] >> 1) & in_reach;
        square_row squares = spread_faces(profile, faces, clamped);
        for (int i = 0; i < count; i++) {
            columns[i].squares[k] = squares;
            columns[i].filled[k] = (uint16_t)(windows[0] >> SEDIMENT_MAX_REACH);
        }
        return faces != 0;
    }
    for (int i = 0; i < count + 2 * reach; i++) {
        rows.squares[i] = spread_faces(profile, (windows[i] ^ windows[i] >> 1) & in_reach, clamped);
        rows.filled[i] = (uint16_t)(windows[i] >> SEDIMENT_MAX_REACH);
    }
    for (int i = 0; i < count; i++) {
        columns[i].filled[k] = rows.filled[reach + i];
    }
    spread_line(&rows, count, reach, steps, &columns[0].squares[k], sizeof *columns);
    return true;
}

static bool sweep_box(const sediment_chunk *chunk, ibox box, int16_t *out, size_t layer) {
    const sediment_sdf *sdf = &chunk->derived->sdf;
    short_lanes steps_y[SEDIMENT_MAX_REACH + 1], steps_z[SEDIMENT_MAX_REACH + 1];
    for (int k = 1; k <= sdf->reach.y || k <= sdf->reach.z; k++) {
        steps_y[k] = short_lanes_splat(sdf->steps[1][k]);
        steps_z[k] = short_lanes_splat(sdf->steps[2][k]);
    }
    line columns[VARVE_BLOCK];
    int height = box.high.y - box.low.y, depth = box.high.z - box.low.z;
    bool any = false;
    for (int k = 0; k < depth + 2 * sdf->reach.z; k++) {
        any |= sweep_plane(chunk, box, k, steps_y, columns);
        any |= columns[0].filled[k] != columns[0].filled[0];
    }
    for (int i = 0; i < height && any; i++) {
        spread_line(&columns[i], depth, sdf->reach.z, steps_z, out + i * VARVE_BLOCK,
                    layer * sizeof *out);
    }
    return any;
}

#endif
