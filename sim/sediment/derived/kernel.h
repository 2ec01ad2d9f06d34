/* The loops of the derived side that an instruction set speeds up. They work on rows of 16-bit
 * values, which fill an AVX2 register, so `avx512` uses that form too. */
#ifndef SEDIMENT_DERIVED_KERNEL_H
#define SEDIMENT_DERIVED_KERNEL_H

#include "sediment/smooth/smooth.h"

typedef struct sediment_derived_kernel {
    /* Writes the squared distances in a box of one block as whole rows, with `layer` values from
     * one z to the next. False, with nothing written, if all is far. */
    bool (*sweep)(const sediment_chunk *chunk, ibox box, int16_t *out, size_t layer);

    /* A smooth chunk's level set in a block's window. */
    void (*sample)(const sediment_chunk *chunk, uint32_t block, smooth_window *window);

    /* Finds a block's faces, and the cells at their corners. Returns how many cells. */
    size_t (*find_faces)(const int16_t *level, smooth_faces *faces, smooth_cells *cells);

    /* Lists the cells' indices, and puts each one's vertex at the mean of its edges' crossings. */
    void (*place_vertices)(const sediment_chunk *chunk, uint32_t block, const int16_t *level,
                           const smooth_cells *cells, uint16_t *indices, smooth_vertex *vertices);
} sediment_derived_kernel;

extern const sediment_derived_kernel sediment_derived_avx2;
const sediment_derived_kernel *sediment_derived_kernel_for(varve_kernel kernel);

#endif
