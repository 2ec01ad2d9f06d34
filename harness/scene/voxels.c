/* Finds the surface of a grid of voxels, a tile at a time. */
#include "no_memory.h"
#include "scene/geometry.h"

#include <string.h>

enum { TILE = 128 };

/* Axes are z, y and x. Each cell is compared with the three before it, so a tile starts one cell
 * early, and the tiles reach one cell past the grid: both are empty outside it. */
typedef struct tile {
    const varve_view *view;
    const varve_view *tints; /* or NULL */
    scene_placement placement;
    size_t low[3], sides[3]; /* `sides` counts the early cells */
    int32_t *cells;
    uint8_t *raw;
    scene_piece piece;
    scene_piece_sink *sink;
    void *user;
} tile;

/* Reads the tile from `low` to `high`. Solid cells become their value if that picks their colour,
 * or else 1; and then, from the tints, their tint and 1. */
static varve_status fill_cells(tile *part, const varve_view *source, const size_t low[3],
                               const size_t high[3], varve_error *error) {
    VARVE_TRY(scene_read(source, low, high, part->raw, error));
    const varve_array *array = source->array;
    bool by_value = part->tints == NULL && array->palette_count > 0;
    size_t size = varve_element_size(array->element);
    const uint8_t *raw = part->raw;
    for (size_t z = low[0] + 1 - part->low[0]; z < high[0] + 1 - part->low[0]; z++) {
        for (size_t y = low[1] + 1 - part->low[1]; y < high[1] + 1 - part->low[1]; y++) {
            int32_t *cell =
                part->cells + (z * part->sides[1] + y) * part->sides[2] + (part->low[2] == 0);
            for (size_t x = low[2]; x < high[2]; x++, cell++, raw += size) {
                double value = fabs(varve_element_value(array->element, raw));
                if (source == part->tints) {
                    *cell += *cell != 0 ? (int32_t)varve_clamp(value, 0, 1e9) : 0;
                } else {
                    *cell = by_value ? (int32_t)varve_clamp(ceil(value), 0, 1e9) : value != 0;
                }
            }
        }
    }
    return VARVE_OK;
}

static varve_status read_tile(tile *part, varve_error *error) {
    const size_t *shape = part->view->shape;
    size_t low[3];
    size_t high[3];
    for (size_t axis = 0; axis < 3; axis++) {
        size_t end = part->low[axis] + TILE;
        low[axis] = part->low[axis] > 0 ? part->low[axis] - 1 : 0;
        high[axis] = end < shape[axis] ? end : shape[axis];
        part->sides[axis] = high[axis] - part->low[axis] + 1 + (high[axis] == shape[axis]);
    }
    memset(part->cells, 0, part->sides[0] * part->sides[1] * part->sides[2] * sizeof(int32_t));
    VARVE_TRY(fill_cells(part, part->view, low, high, error));
    return part->tints != NULL ? fill_cells(part, part->tints, low, high, error) : VARVE_OK;
}

/* The face on the low side of a cell, across x, y or z, which looks out of whichever is solid. */
static void emit_face(tile *part, const size_t cell[3], int axis, int32_t before, int32_t here) {
    static const uint8_t steps[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    int32_t value = (before != 0 ? before : here) - (part->tints != NULL);
    if (value != part->piece.tint) {
        part->piece.tint = value;
        part->piece.colour = scene_colour(part->view->array, value);
    }
    for (int i = 0; i < 4; i++) {
        double corner[3] = {(double)(part->low[2] + cell[2] - 1),
                            (double)(part->low[1] + cell[1] - 1),
                            (double)(part->low[0] + cell[0] - 1)};
        corner[(axis + 1) % 3] += steps[i][before == 0];
        corner[(axis + 2) % 3] += steps[i][before != 0];
        part->piece.corners[i] =
            scene_place(&part->placement, varve_v3(corner[0], corner[1], corner[2]));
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

varve_status scene_voxel_faces(varve_memory *memory, const varve_view *view,
                               const varve_view *tints, scene_piece_sink *sink, void *user,
                               varve_error *error) {
    tile part = {.view = view,
                 .tints = tints,
                 .placement = scene_placement_of(view),
                 .piece = {.count = 4, .tint = -1, .closed = true},
                 .sink = sink,
                 .user = user};
    varve_vec3 far_corner =
        scene_place(&part.placement, varve_v3((double)view->shape[2], (double)view->shape[1],
                                              (double)view->shape[0]));
    if (!(varve_length(far_corner) + varve_length(view->origin) < 1e30)) {
        return VARVE_OK;
    }
    size_t cells = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        cells *= (view->shape[axis] < TILE ? view->shape[axis] : TILE) + 2;
    }
    part.cells = varve_alloc(memory, cells, sizeof(int32_t));
    part.raw = varve_alloc(memory, cells, sizeof(double));
    varve_status status =
        part.cells != NULL && part.raw != NULL ? walk_tiles(&part, error) : no_memory(error);
    varve_free(part.raw);
    varve_free(part.cells);
    return status;
}
