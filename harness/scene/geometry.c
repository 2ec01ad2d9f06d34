/* Turns the rows of an array into pieces, according to its role. */
#include "scene/geometry.h"

#include "no_memory.h"
#include "scene/indexed.h"

#include <stdio.h>
#include <string.h>

enum { BATCH_VALUES = 65536, ARC_STEPS = 8, MANY_SHAPES = 500, PLAIN_COLOUR = 0xe0a040 };

typedef struct walk {
    const varve_view *view;
    scene_placement placement;
    scene_piece piece;
    scene_piece_sink *sink;
    void *user;
    double sines[ARC_STEPS + 1]; /* through a quarter of a turn */
    const double *triangles;     /* that instances are of, nine numbers each */
    size_t triangle_count;
    scene_vertices vertices;
} walk;

/* ---- Colours and places --------------------------------------------------------------------- */

/* Neighbouring values differ most in lightness, and a little in hue. */
uint32_t scene_colour(const varve_array *array, int64_t tint) {
    if (tint >= 0 && (uint64_t)tint < array->palette_count) {
        return array->palette[tint];
    }
    uint32_t base = array->colour != 0 ? array->colour : PLAIN_COLOUR;
    if (array->tint == NULL && array->palette_count == 0) {
        return base;
    }
    double lightness = 0.7 + 0.55 * fmod((double)(tint & 0xffff) * 0.618034 + 0.5, 1);
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double hue = varve_random_between((uint64_t)tint, shift, 0.96, 1.04);
        colour |= (uint32_t)varve_clamp((base >> shift & 255) * lightness * hue, 0, 255) << shift;
    }
    return colour;
}

scene_placement scene_placement_of(const varve_view *view) {
    varve_axes axes = varve_rotation(view->rotation);
    return (scene_placement){view->origin,
                             {varve_scale(axes.x, view->spacing.x),
                              varve_scale(axes.y, view->spacing.y),
                              varve_scale(axes.z, view->spacing.z)}};
}

/* ---- One row -------------------------------------------------------------------------------- */

static varve_vec3 point_at(const double *values, size_t dimensions) {
    return varve_v3(values[0], values[1], dimensions == 3 ? values[2] : 0);
}

static void emit(walk *rows, const varve_vec3 *local) {
    double sum = 0;
    for (size_t i = 0; i < rows->piece.count; i++) {
        varve_vec3 corner = scene_place(&rows->placement, local[i]);
        rows->piece.corners[i] = corner;
        sum += fabs(corner.x) + fabs(corner.y) + fabs(corner.z);
    }
    if (sum < 1e30) {
        rows->sink(rows->user, &rows->piece);
    }
}

static void emit_points(walk *rows, const double *values, size_t dimensions) {
    varve_vec3 local[8];
    for (size_t i = 0; i < rows->piece.count; i++) {
        local[i] = point_at(values + i * dimensions, dimensions);
    }
    emit(rows, local);
}

static void emit_box(walk *rows, const double *values) {
    varve_vec3 local[8];
    for (size_t i = 0; i < 8; i++) {
        local[i] = varve_v3(values[i & 1 ? 3 : 0], values[i & 2 ? 4 : 1], values[i & 4 ? 5 : 2]);
    }
    emit(rows, local);
}

static const uint8_t cell_faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

void scene_faces(const scene_piece *piece, scene_piece_sink *sink, void *user) {
    if (piece->count != 8) {
        sink(user, piece);
        return;
    }
    scene_piece face = *piece;
    face.count = 4;
    for (size_t side = 0; side < 6; side++) {
        for (size_t i = 0; i < 4; i++) {
            face.corners[i] = piece->corners[cell_faces[side][i]];
        }
        sink(user, &face);
    }
}

/* A rounded box is a sphere cut in eight and moved to the box's corners. Each quarter of an arc has
 * both its ends, so the quads between the quarters are the flat parts. */
static varve_vec3 rounded_point(const walk *rows, varve_vec3 half, double radius, int steps,
                                int ring, int column) {
    int up = ring % (steps + 1) * (ARC_STEPS / steps);
    int round = column % (steps + 1) * (ARC_STEPS / steps);
    bool north = ring > steps;
    double across = radius * rows->sines[north ? ARC_STEPS - up : up];
    double y =
        north ? half.y + radius * rows->sines[up] : -half.y - radius * rows->sines[ARC_STEPS - up];
    double sine = across * rows->sines[round];
    double cosine = across * rows->sines[ARC_STEPS - round];
    switch (column / (steps + 1) % 4) {
    case 0:
        return varve_v3(half.x + sine, y, half.z + cosine);
    case 1:
        return varve_v3(half.x + cosine, y, -half.z - sine);
    case 2:
        return varve_v3(-half.x - sine, y, -half.z - cosine);
    default:
        return varve_v3(-half.x - cosine, y, half.z + sine);
    }
}

static void emit_shape_quad(walk *rows, const varve_axes *axes, const double *values,
                            const varve_vec3 quad[4]) {
    varve_vec3 area = varve_cross(varve_sub(quad[2], quad[0]), varve_sub(quad[3], quad[1]));
    if (varve_dot(area, area) > 0) {
        varve_vec3 local[4];
        for (size_t i = 0; i < 4; i++) {
            local[i] = varve_add(point_at(values, 3), varve_rotate(axes, quad[i]));
        }
        emit(rows, local);
    }
}

static void emit_shape(walk *rows, const double *values) {
    varve_axes axes = varve_rotation(point_at(values + 3, 3));
    varve_vec3 half = point_at(values + 6, 3);
    double radius = values[9];
    int steps = !(radius > 0) ? 1 : rows->view->shape[0] > MANY_SHAPES ? ARC_STEPS / 2 : ARC_STEPS;
    int rings = 2 * (steps + 1);
    int columns = 4 * (steps + 1);
    varve_vec3 points[2 * (ARC_STEPS + 1)][4 * (ARC_STEPS + 1) + 1];
    for (int ring = 0; ring < rings; ring++) {
        for (int column = 0; column <= columns; column++) {
            points[ring][column] = rounded_point(rows, half, radius, steps, ring, column);
        }
    }
    for (int ring = 0; ring + 1 < rings; ring++) {
        for (int column = 0; column < columns; column++) {
            const varve_vec3 quad[4] = {points[ring][column], points[ring][column + 1],
                                        points[ring + 1][column + 1], points[ring + 1][column]};
            emit_shape_quad(rows, &axes, values, quad);
        }
    }
    varve_vec3 top[4];
    varve_vec3 bottom[4];
    for (int quarter = 0; quarter < 4; quarter++) {
        top[quarter] = points[rings - 1][quarter * (steps + 1)];
        bottom[3 - quarter] = points[0][quarter * (steps + 1)];
    }
    emit_shape_quad(rows, &axes, values, top);
    emit_shape_quad(rows, &axes, values, bottom);
}

static void emit_instance(walk *rows, const double *values) {
    scene_placement own = scene_placement_of(&(varve_view){.origin = point_at(values, 3),
                                                           .rotation = point_at(values + 3, 3),
                                                           .spacing = point_at(values + 6, 3)});
    for (size_t i = 0; i < rows->triangle_count; i++) {
        varve_vec3 local[3];
        for (size_t corner = 0; corner < 3; corner++) {
            local[corner] = scene_place(&own, point_at(rows->triangles + 9 * i + 3 * corner, 3));
        }
        emit(rows, local);
    }
}

static void emit_row(walk *rows, const double *values) {
    const varve_view *view = rows->view;
    size_t dimensions = view->shape[view->rank - 1];
    if (view->array->role == VARVE_BOXES) {
        emit_box(rows, values);
    } else if (view->array->role == VARVE_SHAPES) {
        emit_shape(rows, values);
    } else if (view->array->role == VARVE_INDEXED) {
        if (scene_triangle_of(&rows->vertices, values, &rows->piece)) {
            rows->sink(rows->user, &rows->piece);
        }
    } else if (view->array->role == VARVE_INSTANCES) {
        emit_instance(rows, values);
    } else if (view->array->role == VARVE_STRANDS) {
        for (size_t i = 0; i + 1 < view->shape[1]; i++) {
            emit_points(rows, values + i * dimensions, dimensions);
        }
    } else {
        emit_points(rows, values, dimensions);
    }
}

/* ---- A whole view --------------------------------------------------------------------------- */

size_t scene_corner_count(const varve_view *view) {
    size_t last = view->rank > 1 ? view->shape[view->rank - 1] : 0;
    size_t middle = view->rank == 3 ? view->shape[1] : 0;
    bool has_points = last == 2 || last == 3;
    switch (view->array->role) {
    case VARVE_VOXELS:
        return view->rank == 3 ? 4 : 0;
    case VARVE_POINTS:
        return view->rank == 2 && has_points ? 1 : 0;
    case VARVE_BOXES:
        return view->rank == 2 && last == 6 ? 8 : 0;
    case VARVE_STRANDS:
        return middle >= 2 && has_points ? 2 : 0;
    case VARVE_POLYGONS:
        return (middle == 3 || middle == 4) && has_points ? middle : 0;
    case VARVE_CELLS:
        return middle == 8 && last == 3 ? 8 : 0;
    case VARVE_SHAPES:
        return view->rank == 2 && last == 10 ? 4 : 0;
    case VARVE_INDEXED:
        return view->rank == 2 && last == 3 ? 3 : 0;
    case VARVE_INSTANCES:
        return view->rank == 2 && last == 9 ? 3 : 0;
    default:
        return 0;
    }
}

size_t scene_row_width(const varve_view *view) {
    return (view->rank > 1 ? view->shape[1] : 1) * (view->rank > 2 ? view->shape[2] : 1);
}

varve_status scene_read_rows(const varve_view *view, size_t first, size_t count, double *values,
                             void *raw, varve_error *error) {
    const size_t low[VARVE_MAX_RANK] = {first, 0, 0};
    const size_t high[VARVE_MAX_RANK] = {first + count, view->shape[1], view->shape[2]};
    VARVE_TRY(scene_read(view, low, high, raw, error));
    size_t size = varve_element_size(view->array->element);
    size_t total = count * scene_row_width(view);
    for (size_t i = 0; i < total; i++) {
        values[i] = varve_element_value(view->array->element, (const uint8_t *)raw + i * size);
    }
    return VARVE_OK;
}

const varve_view *scene_tints(const scene_views *state, const varve_view *view) {
    const char *name = view->array->tint;
    const varve_view *tints =
        name != NULL ? scene_find(state, view->owner, name, view->part) : NULL;
    if (tints == NULL || tints->rank == 0) {
        return NULL;
    }
    bool fits =
        view->array->role == VARVE_VOXELS
            ? tints->rank == 3 && memcmp(tints->shape, view->shape, sizeof(view->shape)) == 0
            : tints->shape[0] == view->shape[0] && scene_row_width(tints) == 1;
    return fits ? tints : NULL;
}

static varve_status walk_rows(walk *rows, const varve_view *tints, size_t batch, double *buffer,
                              varve_error *error) {
    const varve_view *view = rows->view;
    size_t width = scene_row_width(view);
    double *values = buffer + batch * width;
    double *tint_values = values + batch * width;
    rows->piece.colour = scene_colour(view->array, 0);
    for (size_t first = 0; first < view->shape[0]; first += batch) {
        size_t count = view->shape[0] - first < batch ? view->shape[0] - first : batch;
        VARVE_TRY(scene_read_rows(view, first, count, values, buffer, error));
        if (tints != NULL) {
            VARVE_TRY(scene_read_rows(tints, first, count, tint_values, buffer, error));
        }
        for (size_t i = 0; i < count; i++) {
            int64_t tint = (int64_t)varve_clamp(tint_values[i], -1e18, 1e18);
            if (tint != rows->piece.tint) {
                rows->piece.tint = tint;
                rows->piece.colour = scene_colour(view->array, tint);
            }
            rows->piece.row = first + i;
            emit_row(rows, values + i * width);
        }
    }
    return VARVE_OK;
}

/* The mesh is read a batch at a time, and each batch goes to every instance. */
static varve_status walk_instances(varve_memory *memory, const scene_views *state, walk *rows,
                                   size_t batch, double *buffer, varve_error *error) {
    enum { TRIANGLES = BATCH_VALUES / 9 };
    const varve_view *view = rows->view;
    char name[256];
    snprintf(name, sizeof name, "%s_mesh", view->array->name);
    const varve_view *mesh = scene_find(state, view->owner, name, view->part);
    if (mesh == NULL || mesh->rank != 3 || mesh->shape[1] != 3 || mesh->shape[2] != 3) {
        return VARVE_OK;
    }
    size_t most = mesh->shape[0] < TRIANGLES ? mesh->shape[0] : TRIANGLES;
    double *corners = varve_alloc(memory, most * 2 * 9, sizeof(double));
    varve_status status = corners != NULL ? VARVE_OK : no_memory(error);
    rows->triangles = corners;
    for (size_t first = 0; first < mesh->shape[0] && status == VARVE_OK; first += most) {
        rows->triangle_count = mesh->shape[0] - first < most ? mesh->shape[0] - first : most;
        status =
            scene_read_rows(mesh, first, rows->triangle_count, corners, corners + most * 9, error);
        if (status == VARVE_OK) {
            status = walk_rows(rows, scene_tints(state, view), batch, buffer, error);
        }
    }
    varve_free(corners);
    return status;
}

varve_status scene_pieces(varve_memory *memory, const scene_views *state, const varve_view *view,
                          scene_piece_sink *sink, void *user, varve_error *error) {
    size_t corners = scene_corner_count(view);
    if (corners == 0 || varve_view_elements(view) == 0) {
        return VARVE_OK;
    }
    if (view->array->role == VARVE_VOXELS) {
        return scene_voxel_faces(memory, view, scene_tints(state, view), sink, user, error);
    }
    walk rows = {view, scene_placement_of(view), {.count = corners}, .sink = sink, .user = user};
    for (int i = 0; i <= ARC_STEPS && view->array->role == VARVE_SHAPES; i++) {
        rows.sines[i] = varve_sin_degrees(90.0 * i / ARC_STEPS);
    }
    rows.piece.closed = view->array->role == VARVE_BOXES || view->array->role == VARVE_SHAPES;
    size_t width = scene_row_width(view);
    size_t batch = BATCH_VALUES / width + 1;
    batch = batch < view->shape[0] ? batch : view->shape[0];
    double *buffer = varve_alloc(memory, batch * (2 * width + 1), sizeof(double));
    if (buffer == NULL) {
        return no_memory(error);
    }
    varve_status status = view->array->role == VARVE_INDEXED
                              ? scene_read_vertices(memory, state, view, &rows.vertices, error)
                              : VARVE_OK;
    if (status == VARVE_OK) {
        status = view->array->role == VARVE_INSTANCES
                     ? walk_instances(memory, state, &rows, batch, buffer, error)
                     : walk_rows(&rows, scene_tints(state, view), batch, buffer, error);
    }
    varve_free(rows.vertices.values);
    varve_free(buffer);
    return status;
}
