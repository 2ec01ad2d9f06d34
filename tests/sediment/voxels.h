/* Reads single voxels of a chunk's grids. */
#ifndef TESTS_SEDIMENT_VOXELS_H
#define TESTS_SEDIMENT_VOXELS_H

#include "support.h"

static inline int test_voxel(const varve_run *run, const char *chunk, const char *array, size_t x,
                             size_t y, size_t z) {
    varve_view view = test_view(run, chunk, array);
    uint16_t value = 0;
    assert_true(
        varve_view_read(&view, (size_t[]){z, y, x}, (size_t[]){z + 1, y + 1, x + 1}, &value));
    return (int)varve_element_value(view.array->element, &value);
}

#endif
