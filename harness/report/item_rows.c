/* Packs arrays of rows. Shapes stay shapes, so that the page can move them; all else becomes the
 * points, lines and faces that pictures are drawn from. */
#include "no_memory.h"
#include "report/items.h"
#include "scene/hashes.h"

#include <varve/shape.h>

#include <string.h>

enum { MOST_ROWS = 20000, MOST_FACES = 200000, SHAPE_WIDTH = 10, FACES_A_SHAPE = 16 };

/* The rows of `movers` are named by `mover_id`, and those of `mesh` by `mesh_id`. Leaves *ids NULL
 * if there is no such array. */
static varve_status read_ids(const item_job *job, varve_id **ids, varve_error *error) {
    const varve_view *view = job->own.view;
    const char *array = view->array->name;
    size_t length = strlen(array);
    char name[128];
    snprintf(name, sizeof name, "%.*s_id", (int)length - (length > 0 && array[length - 1] == 's'),
             array);
    const varve_view *found = scene_find(job->own.state, view->owner, name, view->part);
    if (found == NULL || found->array->element != VARVE_U64 || found->rank != 1 ||
        found->shape[0] != view->shape[0]) {
        return VARVE_OK;
    }
    *ids = varve_alloc(job->scratch, view->shape[0], sizeof **ids);
    return *ids != NULL ? trace_view_read(found, (const size_t[VARVE_MAX_RANK]){0}, found->shape,
                                          *ids, error)
                        : no_memory(error);
}

static void add_name(const item_job *job, varve_id id) {
    size_t index = page_index_find(&job->names->index, id);
    varve_set_text(job->out, "names[]", index != SIZE_MAX ? job->names->texts.items[index] : "");
}

/* ---- Shapes ---------------------------------------------------------------------------------- */

varve_bounds item_shape_box(const item_shape *shape) {
    return varve_convex_bounds(&(varve_convex){.kind = VARVE_BOX,
                                               .centre = shape->centre,
                                               .half = shape->half,
                                               .radius = shape->radius,
                                               .axes = shape->axes});
}

/* All of a view's rows, or NULL if there is no view. */
static varve_status read_rows(const item_job *job, const varve_view *view, double **rows,
                              varve_error *error) {
    size_t count = view != NULL ? varve_view_elements(view) : 0;
    *rows = count > 0 ? varve_alloc(job->scratch, 2 * count, sizeof(double)) : NULL;
    if (*rows == NULL) {
        return count > 0 ? no_memory(error) : VARVE_OK;
    }
    return scene_read_rows(view, 0, view->shape[0], *rows, *rows + count, error);
}

static varve_status hash_other_shapes(const item_job *job, scene_hashes *known,
                                      varve_error *error) {
    const varve_view *view = job->other != NULL ? job->other->view : NULL;
    double *rows = NULL;
    VARVE_TRY(
        read_rows(job, view && scene_row_width(view) == SHAPE_WIDTH ? view : NULL, &rows, error));
    for (size_t i = 0; rows != NULL && i < view->shape[0]; i++) {
        (void)VARVE_PUSH(job->scratch, known,
                         varve_hash(rows + i * SHAPE_WIDTH, SHAPE_WIDTH * sizeof *rows, 0));
    }
    scene_hashes_sort(known);
    return VARVE_OK;
}

static item_shape place_shape(const varve_view *view, const double *row, double tint) {
    varve_axes own = varve_rotation(varve_v3(row[3], row[4], row[5]));
    scene_placement place = scene_placement_of(view);
    return (item_shape){scene_place(&place, varve_v3(row[0], row[1], row[2])),
                        {varve_rotate(&place.axes, own.x), varve_rotate(&place.axes, own.y),
                         varve_rotate(&place.axes, own.z)},
                        {row[6], row[7], row[8]},
                        row[9],
                        scene_colour(view->array, (int64_t)varve_clamp(tint, -1e18, 1e18))};
}

varve_status item_pack_shapes(const item_job *job, varve_error *error) {
    const varve_view *view = job->own.view;
    item *made = job->made;
    double *rows = NULL, *tints = NULL;
    varve_id *ids = NULL;
    scene_hashes known = {0};
    VARVE_TRY(read_rows(job, view, &rows, error));
    VARVE_TRY(read_rows(job, scene_tints(job->own.state, view), &tints, error));
    VARVE_TRY(read_ids(job, &ids, error));
    VARVE_TRY(hash_other_shapes(job, &known, error));
    made->step = (view->shape[0] + MOST_ROWS - 1) / MOST_ROWS;
    for (size_t i = 0; rows != NULL && i < view->shape[0]; i += made->step) {
        const double *row = rows + i * SHAPE_WIDTH;
        item_shape shape = place_shape(view, row, tints != NULL ? tints[i] : 0);
        varve_bounds box = item_shape_box(&shape);
        if (varve_length(box.low) + varve_length(box.high) < 1e30 &&
            !scene_hashes_include(&known, varve_hash(row, SHAPE_WIDTH * sizeof *row, 0)) &&
            VARVE_PUSH(job->pack->memory, &made->shapes, shape)) {
            made->box = varve_bounds_union(made->box, box);
            add_name(job, ids != NULL ? ids[i] : 0);
        }
    }
    made->weight = made->shapes.count * FACES_A_SHAPE;
    varve_set_text(job->out, "kind", "shapes");
    varve_set_number(job->out, "count", (double)made->shapes.count);
    page_pack_bytes(job->pack, job->out, "bytes", made->shapes.items,
                    made->shapes.count * sizeof(item_shape));
    return VARVE_OK;
}

/* ---- Pieces ---------------------------------------------------------------------------------- */

typedef struct piece_list {
    const item_job *job;
    scene_hashes known; /* the other run's pieces */
    const varve_id *ids;
    varve_id last_id;
    varve_vec3 origin;
    size_t corners, seen;
    bool closed;
    bool by_row;              /* it is thinned by whole rows, and not by pieces */
    VARVE_LIST(float) points; /* from the origin, which keeps them exact far out in the world */
    VARVE_LIST(uint32_t) colours, named;
} piece_list;

static void note_known(void *user, const scene_piece *piece) {
    piece_list *list = user;
    (void)VARVE_PUSH(list->job->scratch, &list->known, scene_piece_hash(piece));
}

static void add_face(void *user, const scene_piece *face) {
    piece_list *list = user;
    const item_job *job = list->job;
    list->origin = list->colours.count == 0 ? face->corners[0] : list->origin;
    list->corners = face->count;
    list->closed = face->closed;
    if (list->ids != NULL && (list->colours.count == 0 || list->ids[face->row] != list->last_id)) {
        list->last_id = list->ids[face->row];
        add_name(job, list->last_id);
        (void)VARVE_PUSH(job->scratch, &list->named, (uint32_t)list->colours.count);
    }
    for (size_t i = 0; i < face->count; i++) {
        varve_vec3 corner = face->corners[i];
        job->made->box = varve_bounds_union(job->made->box, (varve_bounds){corner, corner});
        for (int axis = 0; axis < 3; axis++) {
            (void)VARVE_PUSH(job->scratch, &list->points,
                             (float)varve_component(varve_sub(corner, list->origin), axis));
        }
    }
    (void)VARVE_PUSH(job->scratch, &list->colours, face->colour);
}

static void count_piece(void *count, const scene_piece *piece) {
    (void)piece;
    ++*(size_t *)count;
}

static void add_piece(void *user, const scene_piece *piece) {
    piece_list *list = user;
    if ((list->by_row ? piece->row : list->seen++) % list->job->made->step == 0 &&
        (list->known.count == 0 || !scene_hashes_include(&list->known, scene_piece_hash(piece)))) {
        scene_faces(piece, add_face, list);
    }
}

varve_status item_pack_pieces(const item_job *job, varve_error *error) {
    const varve_view *view = job->own.view;
    piece_list list = {.job = job};
    varve_id *ids = NULL;
    VARVE_TRY(read_ids(job, &ids, error));
    list.ids = ids;
    if (job->other != NULL && job->other->view != NULL) {
        VARVE_TRY(scene_pieces(job->scratch, job->other->state, job->other->view, note_known, &list,
                               error));
        scene_hashes_sort(&list.known);
    }
    /* A surface with rows missing has holes, so it may have more than a swarm. */
    size_t corners = scene_corner_count(view);
    size_t most = corners == 3 || corners == 4 ? MOST_FACES : MOST_ROWS;
    size_t count = view->shape[0];
    if (view->array->role == VARVE_INSTANCES) {
        count = 0;
        VARVE_TRY(scene_pieces(job->scratch, job->own.state, view, count_piece, &count, error));
    }
    job->made->step = count > most ? (count + most - 1) / most : 1;
    list.by_row = view->shape[0] >= 2 * job->made->step;
    VARVE_TRY(scene_pieces(job->scratch, job->own.state, view, add_piece, &list, error));
    job->made->weight = list.colours.count;
    job->made->read = varve_view_elements(view);
    varve_set_text(job->out, "kind", "pieces");
    varve_set_number(job->out, "count", (double)list.colours.count);
    varve_set_number(job->out, "corners", (double)list.corners);
    varve_set_flag(job->out, "closed", list.closed);
    varve_set_flag(job->out, "twoSided", view->array->role == VARVE_INSTANCES);
    varve_set_vector(job->out, "origin", list.origin.x, list.origin.y, list.origin.z);
    page_pack_bytes(job->pack, job->out, "bytes", list.points.items,
                    list.points.count * sizeof(float));
    page_pack_bytes(job->pack, job->out, "colours", list.colours.items,
                    list.colours.count * sizeof(uint32_t));
    page_pack_bytes(job->pack, job->out, "named", list.named.items,
                    list.named.count * sizeof(uint32_t));
    return VARVE_OK;
}
