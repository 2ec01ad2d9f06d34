/* The signed distance field, by a separable Euclidean distance transform in a narrow band. The
 * squared distance from a voxel's centre to another voxel's cube is a sum of one term an axis, so
 * three passes, along x, y and z, find the least exactly. They work on a row of a block at a time,
 * and measure to the faces between filled and empty voxels, so that one field serves both sides of
 * the surface. */
#include "platform/bits.h"
#include "platform/lanes.h"
#include "sediment/derived/derived.h"

#include <string.h>

enum {
    MAX_SQUARE = INT16_MAX / 2, /* so that the sum of two does not overflow */
    MAX_LINE = VARVE_BLOCK + 2 * SEDIMENT_MAX_REACH,
    PROFILE_FACE = VARVE_BLOCK + SEDIMENT_MAX_REACH, /* the last entry before the face */
};

typedef struct row {
    short_lanes left, right;
} row;

/* Rows that lie side by side along y or z, and which of their voxels are filled. */
typedef struct line {
    row squares[MAX_LINE];
    uint16_t filled[MAX_LINE];
} line;

static row least(row a, row b) {
    return (row){short_lanes_min(a.left, b.left), short_lanes_min(a.right, b.right)};
}

/* `faces` has a bit for each voxel of a window that differs from the next. */
static row spread_faces(const sediment_sdf *sdf, uint64_t faces, row clamped) {
    for (; faces != 0; faces &= faces - 1) {
        row around;
        memcpy(&around, sdf->profile + PROFILE_FACE + SEDIMENT_MAX_REACH - bits_lowest64(faces),
               sizeof around);
        clamped = least(clamped, around);
    }
    return clamped;
}

/* One pass over a line of `count` rows with `reach` more at either end. A voxel that differs from
 * the one before it on the way there is itself the surface, and so counts as 0. */
static void spread_line(const line *in, int count, int reach, const short_lanes *steps, row *out,
                        size_t out_stride) {
    const short_lanes bits = {1, 2, 4, 8, 16, 32, 64, 128};
    row ahead[MAX_LINE], behind[MAX_LINE];
    for (int i = 1; i < count + 2 * reach; i++) {
        short_lanes differ = short_lanes_splat((int16_t)(in->filled[i] ^ in->filled[i - 1]));
        short_lanes left = (differ & bits) == 0, right = (differ >> 8 & bits) == 0;
        ahead[i] = (row){in->squares[i].left & left, in->squares[i].right & right};
        behind[i - 1] = (row){in->squares[i - 1].left & left, in->squares[i - 1].right & right};
    }
    for (int i = reach; i < reach + count; i++, out += out_stride) {
        row best = in->squares[i];
        for (int k = 1; k <= reach; k++) {
            row both = least(ahead[i + k], behind[i - k]);
            best = least(best, (row){both.left + steps[k], both.right + steps[k]});
        }
        *out = best;
    }
}

/* The passes along x and y, for one plane. Returns whether anything in it is not far. */
static bool sweep_plane(const sediment_chunk *chunk, ibox box, int32_t z, const short_lanes *steps,
                        row *out, uint16_t *filled) {
    const sediment_sdf *sdf = &chunk->derived->sdf;
    const row clamped = {short_lanes_splat(sdf->clamped), short_lanes_splat(sdf->clamped)};
    uint64_t in_reach = ~UINT64_C(0) >> (65 - VARVE_BLOCK - 2 * sdf->reach.x)
                                            << (SEDIMENT_MAX_REACH - sdf->reach.x);
    int32_t x = (box.low.x & -VARVE_BLOCK) - SEDIMENT_MAX_REACH;
    int count = box.high.y - box.low.y, reach = sdf->reach.y;
    line rows;
    uint64_t any = 0;
    for (int i = 0; i < count + 2 * reach; i++) {
        uint64_t window = sediment_window(chunk, x, box.low.y - reach + i, z);
        uint64_t faces = (window ^ window >> 1) & in_reach;
        rows.squares[i] = spread_faces(sdf, faces, clamped);
        rows.filled[i] = (uint16_t)(window >> SEDIMENT_MAX_REACH);
        any |= faces | (uint64_t)(rows.filled[i] ^ rows.filled[0]);
    }
    for (int i = 0; i < count; i++) {
        out[i] = clamped;
        filled[i] = rows.filled[reach + i];
    }
    if (any != 0) {
        spread_line(&rows, count, reach, steps, out, 1);
    }
    return any != 0;
}

/* Works out a box into `out`, as [z][y]. Returns false, with nothing written, if all is far. */
static bool sweep_box(const sediment_chunk *chunk, ibox box, row out[][VARVE_BLOCK]) {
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
        row plane[VARVE_BLOCK];
        uint16_t filled[VARVE_BLOCK];
        any |= sweep_plane(chunk, box, box.low.z - sdf->reach.z + k, steps_y, plane, filled);
        for (int i = 0; i < height; i++) {
            columns[i].squares[k] = plane[i];
            columns[i].filled[k] = filled[i];
        }
        any |= columns[0].filled[k] != columns[0].filled[0];
    }
    for (int i = 0; i < height && any; i++) {
        spread_line(&columns[i], depth, sdf->reach.z, steps_z, &out[0][i], VARVE_BLOCK);
    }
    return any;
}

static bool all_clamped(const int16_t *squares, size_t count, int16_t clamped) {
    /* The first is far, and each equals the next. */
    return squares[0] == clamped &&
           memcmp(squares, squares + 1, (count - 1) * sizeof *squares) == 0;
}

static void update_patch(sediment_chunk *chunk, const sediment_patch *patch) {
    sediment_sdf *sdf = &chunk->derived->sdf;
    const row clamped = {short_lanes_splat(sdf->clamped), short_lanes_splat(sdf->clamped)};
    ibox box = patch->box, block = sediment_block_box(chunk, patch->block);
    int32_t height = block.high.y - block.low.y;
    size_t count = (size_t)(block.high.z - block.low.z) * (size_t)height * VARVE_BLOCK;
    row found[VARVE_BLOCK][VARVE_BLOCK];
    bool in_band = sweep_box(chunk, box, found);

    int16_t *squares = sdf->blocks[patch->block];
    if (!squares) {
        squares = in_band ? varve_alloc(chunk->derived->memory, count, sizeof *squares) : NULL;
        if (!squares) {
            return;
        }
        for (size_t i = 0; i < count; i += VARVE_BLOCK) {
            memcpy(squares + i, &clamped, sizeof clamped);
        }
    }
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            memcpy(squares + ((z - block.low.z) * height + y - block.low.y) * VARVE_BLOCK,
                   in_band ? &found[z - box.low.z][y - box.low.y] : &clamped, sizeof clamped);
        }
    }
    if (chunk->block_filled[patch->block] == 0 && all_clamped(squares, count, sdf->clamped)) {
        varve_free(squares);
        squares = NULL;
    }
    sdf->blocks[patch->block] = squares;
    sdf->stamps[patch->block] = sdf->stamp;
}

/* The band is counted in the longest edge. An axis of one voxel, such as a web's height, has no
 * say, since it can be of any length. */
double sediment_band_voxel(const sediment_chunk *chunk) {
    double longest = varve_max(chunk->count.x > 1 ? chunk->spacing.x : 0,
                               varve_max(chunk->count.y > 1 ? chunk->spacing.y : 0,
                                         chunk->count.z > 1 ? chunk->spacing.z : 0));
    return longest > 0 ? longest : varve_max(chunk->spacing.x, chunk->spacing.z);
}

/* Fills an axis's steps, and returns how many of them matter. `half` is the square of half an edge.
 */
static int32_t lay_steps(int16_t *steps, double half, int16_t clamped, int32_t voxels) {
    int32_t reach = 1;
    for (int k = 1; k <= SEDIMENT_MAX_REACH; k++) {
        steps[k] = (int16_t)varve_clamp(rint(half * (2 * k - 1) * (2 * k - 1)), 1, clamped);
        reach = steps[k] < clamped && k <= voxels ? k : reach;
    }
    return reach;
}

/* Half of a cubic voxel's edge gets a whole square, so that such voxels lose nothing to rounding.
 */
static void choose_units(const sediment_chunk *chunk, sediment_sdf *sdf) {
    int32_t halves = 2 * chunk->def.sdf_band;
    int32_t half = MAX_SQUARE / (halves * halves);
    double voxel = sediment_band_voxel(chunk);
    varve_vec3 ratio = varve_scale(chunk->spacing, 1 / voxel);
    sdf->clamped = (int16_t)(half * halves * halves);
    sdf->unit = (float)(voxel / 2 / sqrt(half));
    sdf->reach.x = lay_steps(sdf->steps[0], half * ratio.x * ratio.x, sdf->clamped, chunk->count.x);
    sdf->reach.y = lay_steps(sdf->steps[1], half * ratio.y * ratio.y, sdf->clamped, chunk->count.y);
    sdf->reach.z = lay_steps(sdf->steps[2], half * ratio.z * ratio.z, sdf->clamped, chunk->count.z);
    for (int i = 0; i < (int)VARVE_COUNT(sdf->profile); i++) {
        int k = i <= PROFILE_FACE ? PROFILE_FACE + 1 - i : i - PROFILE_FACE;
        sdf->profile[i] = k <= sdf->reach.x ? sdf->steps[0][k] : sdf->clamped;
    }
}

varve_status sediment_sdf_build(varve_context *context, sediment_chunk *chunk) {
    sediment_sdf *sdf = &chunk->derived->sdf;
    sdf->blocks = varve_alloc(chunk->derived->memory, chunk->block_count, sizeof *sdf->blocks);
    sdf->stamps = varve_alloc(chunk->derived->memory, chunk->block_count, sizeof *sdf->stamps);
    if (!sdf->blocks || !sdf->stamps) {
        return VARVE_NO_MEMORY;
    }
    choose_units(chunk, sdf);
    sdf->stamp = context->stamp;
    for (size_t i = 0; i < chunk->block_count; i++) {
        sdf->stamps[i] = sdf->stamp;
    }
    VARVE_TRY(sediment_patch_surface(chunk, sdf->reach));
    return sediment_run_patches(context, chunk, update_patch);
}

varve_status sediment_sdf_update(varve_context *context, sediment_chunk *chunk) {
    if (chunk->occupancy_changed.count == 0) {
        return VARVE_OK;
    }
    chunk->derived->sdf.stamp = context->stamp;
    VARVE_TRY(sediment_patch_touches(chunk, chunk->derived->sdf.reach));
    return sediment_run_patches(context, chunk, update_patch);
}

void sediment_sdf_row(const sediment_chunk *chunk, varve_ivec3 at, float metres[VARVE_BLOCK]) {
    const sediment_sdf *sdf = &chunk->derived->sdf;
    const int16_t *squares = sdf->blocks[sediment_block_of(chunk, at.x, at.y, at.z)];
    int32_t rest = chunk->count.y - (at.y & -VARVE_BLOCK);
    int32_t index =
        at.z % VARVE_BLOCK * (rest < VARVE_BLOCK ? rest : VARVE_BLOCK) + at.y % VARVE_BLOCK;
    int32_t filled = (int32_t)(sediment_window(chunk, at.x, at.y, at.z) & 0xffff);
    if (!squares) {
        float clamped = sqrtf(sdf->clamped) * (filled ? -sdf->unit : sdf->unit);
        for (int i = 0; i < VARVE_BLOCK; i++) {
            metres[i] = clamped;
        }
        return;
    }
    static const int32_t bits[VARVE_BLOCK] = {1,   2,   4,    8,    16,   32,   64,    128,
                                              256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    float unit = sdf->unit;
    for (int i = 0; i < VARVE_BLOCK; i++) {
        float sign = (float)(1 - 2 * ((filled & bits[i]) != 0));
        metres[i] = sqrtf(squares[index * VARVE_BLOCK + i]) * unit * sign;
    }
}

static bool read_field(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    char *next = out;
    for (size_t z = low[0]; z < high[0]; z++) {
        for (size_t y = low[1]; y < high[1]; y++) {
            for (size_t x = low[2], count; x < high[2]; x += count) {
                size_t skipped = x % VARVE_BLOCK;
                float metres[VARVE_BLOCK];
                sediment_sdf_row(view->source,
                                 (varve_ivec3){(int32_t)(x - skipped), (int32_t)y, (int32_t)z},
                                 metres);
                count = high[2] - x < VARVE_BLOCK - skipped ? high[2] - x : VARVE_BLOCK - skipped;
                memcpy(next, metres + skipped, count * sizeof(float));
                next += count * sizeof(float);
            }
        }
    }
    return true;
}

void sediment_sdf_publish(const sediment_chunk *chunk, varve_publisher *publisher) {
    varve_view view =
        sediment_grid_view(chunk, &varve_sediment_subsystem.arrays[SEDIMENT_ARRAY_SDF]);
    view.read = chunk->derived->smooth ? sediment_smooth_read_field : read_field;
    view.source = chunk;
    view.stamp = chunk->derived->sdf.stamp;
    view.block_stamps = chunk->derived->sdf.stamps;
    varve_publish(publisher, &view);
}
