/* The chunks' grids, as views. */
#include "sediment/sediment.h"

#include <string.h>

static bool read_zeros(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    size_t count = (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
    memset(out, 0, count * varve_element_size(view->array->element));
    return true;
}

/* A grid that was never needed is all zeros. */
static void publish_grid(varve_publisher *publisher, const sediment_chunk *chunk, size_t array,
                         const void *data, uint64_t stamp, const uint64_t *block_stamps) {
    varve_view view = sediment_grid_view(chunk, &varve_sediment_subsystem.arrays[array]);
    view.data = data;
    view.read = data ? NULL : read_zeros;
    view.stamp = stamp;
    view.block_stamps = block_stamps;
    varve_publish(publisher, &view);
}

void sediment_publish(const void *self, varve_publisher *publisher) {
    const sediment_state *state = self;
    for (size_t i = 0; i < state->chunks.count; i++) {
        const sediment_chunk *chunk = state->chunks.items[i];
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_FILL, chunk->fill, chunk->fill_stamp,
                     chunk->fill_stamps);
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_FROZEN, chunk->frozen, chunk->frozen_stamp,
                     chunk->frozen_stamps);
        publish_grid(publisher, chunk, SEDIMENT_ARRAY_PIECE, chunk->piece, chunk->made_stamp, NULL);
        sediment_derived_publish(chunk, publisher);
    }
}
