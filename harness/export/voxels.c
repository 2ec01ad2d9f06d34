/* Finds the surface of a grid of voxels, a tile at a time. */
#include "export/export.h"
#include "export/geometry.h"

#include <string.h>

enum { TILE = 128 };

/* Axes are z, y and x. Each cell is compared with the three before it, so a tile starts one cell
 * early, and the tiles reach one cell past the grid: both are empty outside it. */
typedef struct tile {
    const varve_view *view;
    export_placement placement;
    size_t low[3], sides[3]; /* `sides` counts the early cells */
    int32_t *cells;
    uint8_t *raw;
    export_piece piece;
    export_piece_sink *sink;
    void *user;
} tile;

static void convert_row(const varve_array *array, const uint8_t *raw, size_t count,
                        int32_t *cells) {
    size_t size = varve_element_size(array->element);
    for (size_t i = 0; i < count; i++) {
        double value = varve_element_value(array->element, raw + i * size);
        cells[i] = array->palette_count > 0 ? (int32_t)varve_clamp(ceil(fabs(value)), 0, INT32_MAX)
                                            : value != 0;
    }
}

static varve_status read_tile(tile *part, varve_error *error) {
    const varve_view *view = part->view;
    size_t low[3];
    size_t high[3];
    size_t skip[3];
    for (size_t axis = 0; axis < 3; axis++) {
        size_t end = part->low[axis] + TILE;
        end = end < view->shape[axis] ? end : view->shape[axis] + 1;
        part->sides[axis] = end - part->low[axis] + 1;
        skip[axis] = part->low[axis] == 0;
        low[axis] = part->low[axis] + skip[axis] - 1;
        high[axis] = end < view->shape[axis] ? end : view->shape[axis];
    }
    VARVE_TRY(trace_view_read(view, low, high, part->raw, error));
    memset(part->cells, 0, part->sides[0] * part->sides[1] * part->sides[2] * sizeof(int32_t));
    size_t length = high[2] - low[2];
    const uint8_t *raw = part->raw;
    for (size_t z = 0; z < high[0] - low[0]; z++) {
        for (size_t y = 0; y < high[1] - low[1]; y++) {
            size_t row = (z + skip[0]) * part->sides[1] + y + skip[1];
            convert_row(view->array, raw, length, part->cells + row * part->sides[2] + skip[2]);
            raw += length * varve_element_size(view->array->element);
        }
    }
    return VARVE_OK;
}

/* The face on the low side of a cell, across x, y or z, which looks out of whichever is solid. */
static void emit_face(tile *part, const size_t cell[3], int axis, int32_t before, int32_t here) {
    static const uint8_t steps[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    int32_t value = before != 0 ? before : here;
    if (value != part->piece.tint) {
        part->piece.tint = value;
        part->piece.colour = export_colour(part->view->array, value);
    }
    for (int i = 0; i < 4; i++) {
        double corner[3] = {(double)(part->low[2] + cell[2] - 1),
                            (double)(part->low[1] + cell[1] - 1),
                            (double)(part->low[0] + cell[0] - 1)};
        corner[(axis + 1) % 3] += steps[i][before == 0];
        corner[(axis + 2) % 3] += steps[i][before != 0];
        part->piece.corners[i] =
            export_place(&part->placement, varve_v3(corner[0], corner[1], corner[2]));
    }
    part->sink(part->user, &part->piece);
}

static void emit_faces(tile *part) {
    const size_t strides[3] = {1, part->sides[2], part->sides[2] * part->sides[1]};
    for (size_t z = 1; z < part->sides[0]; z++) {
        for (size_t y = 1; y < part->sides[1]; y++) {
            const int32_t *here = part->cells + z * strides[2] + y * strides[1] + 1;
            for (size_t x = 1; x < part->sides[2]; x++, here++) {
                for (int axis = 0; axis < 3; axis++) {
                    int32_t before = *(here - strides[axis]);
                    if ((before != 0) != (*here != 0)) {
                        emit_face(part, (const size_t[]){z, y, x}, axis, before, *here);
                    }
                }
            }
        }
    }
}

static varve_status walk_tiles(tile *part, varve_error *error) {
    const size_t *shape = part->view->shape;
    for (part->low[0] = 0; part->low[0] < shape[0]; part->low[0] += TILE) {
        for (part->low[1] = 0; part->low[1] < shape[1]; part->low[1] += TILE) {
            for (part->low[2] = 0; part->low[2] < shape[2]; part->low[2] += TILE) {
                VARVE_TRY(read_tile(part, error));
                emit_faces(part);
            }
        }
    }
    return VARVE_OK;
}

varve_status export_voxel_faces(varve_memory *memory, const varve_view *view,
                                export_piece_sink *sink, void *user, varve_error *error) {
    tile part = {.view = view,
                 .placement = export_placement_of(view),
                 .piece = {.count = 4, .closed = true},
                 .sink = sink,
                 .user = user};
    varve_vec3 far =
        export_place(&part.placement, varve_v3((double)view->shape[2], (double)view->shape[1],
                                               (double)view->shape[0]));
    if (!(varve_length(far) + varve_length(view->origin) < 1e30)) {
        return VARVE_OK;
    }
    size_t cells = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        cells *= (view->shape[axis] < TILE ? view->shape[axis] : TILE) + 2;
    }
    part.cells = varve_alloc(memory, cells, sizeof(int32_t));
    part.raw = varve_alloc(memory, cells, varve_element_size(view->array->element));
    varve_status status = part.cells != NULL && part.raw != NULL ? walk_tiles(&part, error)
                                                                 : export_out_of_memory(error);
    varve_free(part.raw);
    varve_free(part.cells);
    return status;
}
