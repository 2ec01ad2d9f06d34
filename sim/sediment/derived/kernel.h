/* The loops of the derived side that an instruction set speeds up. They work on rows of 16-bit
 * values, which fill an AVX2 register, so `avx512` uses that form too. */
#ifndef SEDIMENT_DERIVED_KERNEL_H
#define SEDIMENT_DERIVED_KERNEL_H

#include "sediment/smooth/smooth.h"

typedef struct sediment_derived_kernel {
    /* Writes the squared distances in a box of one block as whole rows, with `layer` values from
     * one z to the next. False, with nothing written, if all is far. */
    bool (*sweep)(const sediment_chunk *chunk, ibox box, int16_t *out, size_t layer);

    /* A smooth chunk's level set, around the rows along x of a box in a block's window. */
    void (*sample)(const sediment_chunk *chunk, uint32_t block, ibox rows, smooth_window *window);

    /* Finds the net's cells and its rows, given some that hold all of its faces' voxels. */
    void (*find_cells)(const smooth_window *window, ibox rows, smooth_net *net);

    /* Then this gives each cell its vertex and its tag, and lists the faces. */
    void (*place_vertices)(const sediment_chunk *chunk, uint32_t block, const smooth_window *window,
                           smooth_net *net, smooth_vertex *vertices);

    /* Writes two triangles for each face across an axis, from the cells' vertices' tagged
     * `numbers`. Lists the faces in which one is sharp, and returns how many. */
    size_t (*join_faces)(const smooth_net *net, int axis, const uint16_t *numbers,
                         smooth_triangle *out, uint16_t *sharp);
} sediment_derived_kernel;

extern const sediment_derived_kernel sediment_derived_avx2;
const sediment_derived_kernel *sediment_derived_kernel_for(varve_kernel kernel);

#endif
