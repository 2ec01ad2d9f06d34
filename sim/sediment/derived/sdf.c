/* The signed distance field: its units, its blocks and its view. sdf_lanes.h works it out. */
#include "sediment/derived/kernel.h"

#include <string.h>

enum { MAX_SQUARE = INT16_MAX / 2 }; /* so that the sum of two does not overflow */

static bool all_clamped(const int16_t *squares, size_t count, int16_t clamped) {
    /* The first is far, and each equals the next. */
    return squares[0] == clamped &&
           memcmp(squares, squares + 1, (count - 1) * sizeof *squares) == 0;
}

static void clamp_all(int16_t *squares, size_t count, int16_t clamped) {
    for (size_t i = 0; i < count; i++) {
        squares[i] = clamped;
    }
}

static void update_patch(sediment_chunk *chunk, const sediment_patch *patch) {
    sediment_sdf *sdf = &chunk->derived->sdf;
    ibox block = sediment_block_box(chunk, patch->block);
    varve_ivec3 size = ibox_size(patch->box), at = ivec3_sub(patch->box.low, block.low);
    size_t layer = (size_t)ibox_size(block).y * VARVE_BLOCK;
    size_t count = (size_t)ibox_size(block).z * layer;
    int16_t *kept = sdf->blocks[patch->block], fresh[VARVE_BLOCK * VARVE_BLOCK * VARVE_BLOCK];
    int16_t *squares = kept ? kept : fresh,
            *first = squares + (size_t)at.z * layer + at.y * VARVE_BLOCK;
    if (!kept) {
        clamp_all(fresh, count, sdf->clamped);
    }
    if (!chunk->derived->kernel->sweep(chunk, patch->box, first, layer)) {
        if (!kept) {
            return;
        }
        for (size_t z = 0; z < (size_t)size.z; z++) {
            clamp_all(first + z * layer, (size_t)size.y * VARVE_BLOCK, sdf->clamped);
        }
    }
    if (chunk->block_filled[patch->block] == 0 && all_clamped(squares, count, sdf->clamped)) {
        varve_free(kept);
        kept = NULL;
    } else if (!kept && (kept = varve_alloc(chunk->derived->memory, count, sizeof *kept))) {
        memcpy(kept, fresh, count * sizeof *kept);
    }
    sdf->blocks[patch->block] = kept;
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
        int k =
            i <= SEDIMENT_PROFILE_FACE ? SEDIMENT_PROFILE_FACE + 1 - i : i - SEDIMENT_PROFILE_FACE;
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
