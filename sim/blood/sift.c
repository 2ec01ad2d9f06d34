/* The scalar kernel, and the choice among kernels. */
#include "blood/sift.h"

#include "platform/lanes/sets.h"

size_t blood_sift_from(const blood_sift *block, size_t first, uint16_t *picked) {
    const blood_sift b = *block; /* a copy, which the stores below cannot alias */
    size_t count = 0;
    for (size_t i = first; i < b.count; i++) {
        if (!blood_is_due(b.tags[i], b.turn)) {
            continue;
        }
        int32_t age = b.stride > 1 ? b.frame - b.born[i] : 1;
        double seconds = (age < b.stride ? age : b.stride) * b.dt;
        varve_vec2 from = {b.x[i], b.y[i]};
        varve_vec2 velocity = {b.vx[i], b.vy[i]};
        varve_vec2 to =
            blood_advance(from, blood_advance(velocity, b.gravity, seconds * 0.5), seconds);
        if ((b.tags[i] & BLOOD_SLIDING) || !blood_clear_of_surfaces(&b.grid, from, to) ||
            !blood_clear_of_world(&b.tiles, from, to)) {
            picked[count++] = (uint16_t)i;
            continue;
        }
        velocity = blood_advance(velocity, b.gravity, seconds);
        b.x[i] = to.x;
        b.y[i] = to.y;
        b.vx[i] = velocity.x;
        b.vy[i] = velocity.y;
    }
    return count;
}

static size_t sift(const blood_sift *block, uint16_t *picked) {
    return blood_sift_from(block, 0, picked);
}

blood_box blood_bound(const double *x, const double *y, size_t count) {
    blood_box box = blood_no_box();
    for (size_t i = 0; i < count; i++) {
        box = blood_box_with(box, (varve_vec2){x[i], y[i]});
    }
    return box;
}

const blood_kernel *blood_kernel_for(varve_kernel kernel) {
    static const blood_kernel scalar = {sift, blood_bound};
    switch (kernel) {
#if defined(LANES_BUILT_AVX)
    case VARVE_KERNEL_AVX2:
        return &blood_kernel_avx2;
    case VARVE_KERNEL_AVX512:
        return &blood_kernel_avx512;
#elif defined(LANES_BUILT_NEON)
    case VARVE_KERNEL_NEON:
        return &blood_kernel_neon;
#endif
    default:
        return &scalar;
    }
}

void blood_measure_block(blood_pool *pool, size_t block, const blood_kernel *kernel) {
    size_t first = block * BLOOD_BLOCK;
    size_t count = blood_block_size(pool, block);
    uint32_t resting = 0;
    for (size_t i = first; i < first + count; i++) {
        resting += pool->tags[i] & BLOOD_RESTING;
    }
    pool->blocks[block].bounds = kernel->bound(pool->x + first, pool->y + first, count);
    pool->blocks[block].resting = resting / BLOOD_RESTING;
    pool->blocks[block].stale = false;
}
