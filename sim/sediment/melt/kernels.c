/* The scalar kernel, and the choice between kernels. */
#include "platform/lanes/sets.h"
#include "sediment/melt/beam.h"

static size_t list_one_by_one(const sediment_rows *bits, uint32_t tag, uint32_t *out) {
    size_t count = 0;
    for (sediment_places p = {.rows = bits}; sediment_next_place(&p);) {
        out[count++] = tag + p.place;
    }
    return count;
}

static size_t collect_one_by_one(sediment_tally *tally, sediment_loss *out) {
    size_t count = 0;
    for (uint32_t row = 0; row < SEDIMENT_ROWS; row++) {
        for (uint32_t x = 0; tally->touched[row] && x < VARVE_BLOCK; x++) {
            uint32_t place = row * VARVE_BLOCK + x, loss = tally->losses[place];
            out[count] = (loss < SEDIMENT_FULL ? loss : SEDIMENT_FULL) << 16 | place;
            count += loss != 0;
            tally->losses[place] = 0;
        }
        tally->touched[row] = 0;
    }
    return count;
}

static const sediment_kernel scalar_kernel = {.list = list_one_by_one,
                                              .collect = collect_one_by_one};

const sediment_kernel *sediment_kernel_for(varve_kernel kernel) {
    switch (kernel) {
#if defined(LANES_BUILT_AVX)
    case VARVE_KERNEL_AVX2:
        return &sediment_avx2_kernel;
    case VARVE_KERNEL_AVX512:
        return &sediment_avx512_kernel;
#elif defined(LANES_BUILT_NEON)
    case VARVE_KERNEL_NEON:
        return &sediment_neon_kernel;
#endif
    default:
        return &scalar_kernel;
    }
}
