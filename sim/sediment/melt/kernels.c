/* The scalar kernel, and the choice between kernels. */
#include "platform/lanes/sets.h"
#include "sediment/melt/beam.h"

static void expose_by_words(const sediment_chunk *chunk, uint32_t block,
                            const sediment_rows *growing, sediment_exposure *out) {
    sediment_surroundings filled;
    sediment_read_surroundings(chunk, chunk->occupied, block, &filled);
    for (size_t i = 0; i < VARVE_COUNT(growing->words); i++) {
        out->subjects.words[i] = filled.own.words[i] | growing->words[i];
        for (int side = 0; side < 6; side++) {
            out->open[side].words[i] = out->subjects.words[i] & ~filled.beside[side].words[i];
        }
    }
}

static size_t list_one_by_one(const sediment_rows *const sets[], int count, uint32_t *out) {
    size_t listed = 0;
    for (int axis = 0; axis < count; axis++) {
        for (sediment_places p = {.rows = sets[axis]}; sediment_next_place(&p);) {
            out[listed++] = sediment_face_tag(axis) + p.place;
        }
    }
    return listed;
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

static const sediment_kernel scalar_kernel = {
    .expose = expose_by_words, .list = list_one_by_one, .collect = collect_one_by_one};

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
