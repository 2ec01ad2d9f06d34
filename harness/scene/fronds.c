/* A frond is a tapering row of leaflets on either side of a stem, blended between its bones. */
#include "scene/fronds.h"

#include "no_memory.h"

#include <varve/plants.h>

#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024, MOST_LEAFLETS = 16 };

/* A row of `dynamic`, with its first row of `joints` in place of their count. */
typedef struct awake {
    uint64_t id, index, first;
} awake;

typedef struct garden {
    const scene_views *state;
    varve_vec3 eye;
    double sample;
    scene_piece_sink *sink;
    void *user;
    bool dynamic; /* which of the plants are wanted */
    varve_wind wind;
    const varve_view *joints;
    awake *awake; /* in order */
    size_t awake_count;
    float ends[BATCH][2][3], yaws[BATCH];
    double forms[BATCH][4];
    uint64_t names[BATCH];
} garden;

/* ---- One plant ------------------------------------------------------------------------------ */

/* A point of a frond: `way` is from 0 at the root to 1 at the tip, and x and z are in metres. */
static varve_vec3 skinned(const varve_bone bones[2], double length, double way, double x,
                          double z) {
    varve_vec3 tip = varve_advance(bones[1].origin, bones[1].axes.y, length / 2);
    /* The quadratic Bezier curve of the three joints rounds the knee. */
    varve_vec3 spine = varve_lerp(varve_lerp(bones[0].origin, bones[1].origin, way),
                                  varve_lerp(bones[1].origin, tip, way), way);
    varve_vec3 aside = {x, 0, z};
    return varve_add(spine, varve_lerp(varve_rotate(&bones[0].axes, aside),
                                       varve_rotate(&bones[1].axes, aside), way));
}

/* Half the frond's width, as a share of its length: nothing on the stalk, and widest a third up. */
static double half_width(double way) {
    double along = varve_clamp((way - 0.12) / 0.88, 0, 1);
    return 0.4 * sqrt(along) * (1 - along);
}

static void emit(const garden *plants, scene_piece *piece, size_t count) {
    double sum = 0;
    piece->count = count;
    for (size_t i = 0; i < count; i++) {
        sum += varve_dot(piece->corners[i], piece->corners[i]);
    }
    if (sum < 1e60) {
        plants->sink(plants->user, piece);
    }
}

static void draw_frond(const garden *plants, const varve_bone bones[2], double length, int steps,
                       scene_piece *piece) {
    double rib = 0.006 * length, step = 1.0 / steps;
    bool leaflets = steps > 4;
    for (int i = 0; i < steps; i++) {
        double from = i * step, to = from + step;
        double low = leaflets ? rib : rib + 0.6 * length * half_width(from);
        double high = leaflets ? rib : rib + 0.6 * length * half_width(to);
        piece->corners[0] = skinned(bones, length, from, -low, 0);
        piece->corners[1] = skinned(bones, length, from, low, 0);
        piece->corners[2] = skinned(bones, length, to, high, 0);
        piece->corners[3] = skinned(bones, length, to, -high, 0);
        emit(plants, piece, 4);
        double reach = length * half_width(from + step / 2);
        for (int side = -1; side <= 1 && leaflets && reach > 0; side += 2) {
            piece->corners[0] = skinned(bones, length, from + 0.1 * step, 0, 0);
            piece->corners[1] =
                skinned(bones, length, from + 0.35 * step, side * 0.6 * reach, 0.03 * reach);
            piece->corners[2] = skinned(bones, length, to + 0.2 * step, side * reach, 0.2 * reach);
            piece->corners[3] = skinned(bones, length, to, 0, 0);
            emit(plants, piece, 4);
        }
    }
}

static void draw_plant(const garden *plants, const varve_plant *plant, const varve_stem *stems) {
    static const uint32_t greens[] = {0x4f9a3a, 0x5aa63e, 0x448d38, 0x68b046};
    varve_bone bones[2 * VARVE_MAX_STEMS];
    double samples =
        plant->height / (plants->sample * varve_length(varve_sub(plant->root, plants->eye)));
    int steps = (int)varve_clamp(samples / 6, 2, MOST_LEAFLETS);
    if (!varve_plant_bones(plant, stems, bones)) {
        return;
    }
    for (int32_t i = 0; i < plant->stems; i++) {
        scene_piece piece = {
            .colour = greens[((size_t)fabs(plant->yaw) + (size_t)i) % VARVE_COUNT(greens)]};
        draw_frond(plants, &bones[2 * i], plant->height, steps, &piece);
    }
}

/* ---- The arrays ----------------------------------------------------------------------------- */

/* A view of the vegetation, if it has the element and the width that it should. */
static const varve_view *find(const scene_views *state, const char *owner, const char *name,
                              varve_element element, size_t width) {
    const varve_view *view = scene_find(state, owner, name, "");
    return view != NULL && view->array->element == element && view->rank > 0 &&
                   scene_row_width(view) == width
               ? view
               : NULL;
}

static bool is_of_vegetation(const varve_view *view, const char *array) {
    return strcmp(view->subsystem, "vegetation") == 0 && strcmp(view->array->name, array) == 0;
}

bool scene_has_fronds(const scene_views *state, const varve_view *view) {
    return (is_of_vegetation(view, "plants") || is_of_vegetation(view, "joints")) &&
           find(state, "vegetation", "wind", VARVE_F64, 1) != NULL;
}

static varve_status read_rows(const varve_view *view, size_t first, size_t count, void *out,
                              varve_error *error) {
    const size_t low[VARVE_MAX_RANK] = {first, 0, 0};
    const size_t high[VARVE_MAX_RANK] = {first + count, view->shape[1], view->shape[2]};
    if (first > view->shape[0] || count > view->shape[0] - first) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the trace's array %s of %s is too short",
                               view->array->name, view->owner);
    }
    return scene_read(view, low, high, out, error);
}

static int by_plant(const void *a, const void *b) {
    const awake *one = a, *other = b;
    return one->id != other->id ? (one->id > other->id) - (one->id < other->id)
                                : (one->index > other->index) - (one->index < other->index);
}

static varve_status draw_row(const garden *plants, varve_plant plant, awake name,
                             varve_error *error) {
    const awake *found =
        plants->awake_count > 0
            ? bsearch(&name, plants->awake, plants->awake_count, sizeof name, by_plant)
            : NULL;
    varve_stem stems[VARVE_MAX_STEMS];
    if ((found != NULL) != plants->dynamic || !varve_plant_pose(&plant, &plants->wind, stems)) {
        return VARVE_OK;
    }
    if (found != NULL) {
        VARVE_TRY(
            read_rows(plants->joints, (size_t)found->first, (size_t)plant.stems, stems, error));
    }
    draw_plant(plants, &plant, stems);
    return VARVE_OK;
}

static varve_status draw_stand(garden *plants, const varve_view *view, varve_error *error) {
    const varve_view *yaws = find(plants->state, view->owner, "yaw", VARVE_F32, 1);
    const varve_view *forms = find(plants->state, view->owner, "form", VARVE_F64, 4);
    const varve_view *names = find(plants->state, view->owner, "names", VARVE_U64, 1);
    if (yaws == NULL || forms == NULL ||
        find(plants->state, view->owner, "plants", VARVE_F32, 6) != view) {
        return VARVE_OK;
    }
    varve_id id = varve_id_of(view->owner);
    for (size_t first = 0; first < view->shape[0]; first += BATCH) {
        size_t count = view->shape[0] - first < BATCH ? view->shape[0] - first : BATCH;
        VARVE_TRY(read_rows(view, first, count, plants->ends, error));
        VARVE_TRY(read_rows(yaws, first, count, plants->yaws, error));
        VARVE_TRY(read_rows(forms, names ? first : 0, names ? count : 1, plants->forms, error));
        VARVE_TRY(names ? read_rows(names, first, count, plants->names, error) : VARVE_OK);
        for (size_t i = 0; i < count; i++) {
            const double *form = plants->forms[names ? i : 0];
            const float *root = plants->ends[i][0];
            varve_plant plant = {.size = sizeof plant,
                                 .rigid = form[0] != 0,
                                 .stems = (int32_t)varve_clamp(form[1], 0, VARVE_MAX_STEMS),
                                 .height = form[2],
                                 .arch = form[3],
                                 .yaw = plants->yaws[i],
                                 .root =
                                     varve_add(view->origin, varve_v3(root[0], root[1], root[2]))};
            VARVE_TRY(draw_row(plants, plant,
                               names ? (awake){.id = plants->names[i]}
                                     : (awake){.id = id, .index = first + i},
                               error));
        }
    }
    return VARVE_OK;
}

static varve_status read_awake(varve_memory *memory, garden *plants, varve_error *error) {
    const varve_view *labels = find(plants->state, "vegetation", "dynamic", VARVE_U64, 3);
    plants->joints = find(plants->state, "vegetation", "joints", VARVE_F64, 9);
    if (labels == NULL || plants->joints == NULL || labels->shape[0] == 0) {
        return VARVE_OK;
    }
    plants->awake_count = labels->shape[0];
    plants->awake = varve_alloc(memory, plants->awake_count, sizeof *plants->awake);
    if (plants->awake == NULL) {
        return no_memory(error);
    }
    VARVE_TRY(read_rows(labels, 0, plants->awake_count, plants->awake, error));
    uint64_t first = 0;
    for (size_t i = 0; i < plants->awake_count; i++) {
        uint64_t stems = plants->awake[i].first;
        plants->awake[i].first = first;
        first += stems;
    }
    qsort(plants->awake, plants->awake_count, sizeof *plants->awake, by_plant);
    return VARVE_OK;
}

static varve_status draw_garden(varve_memory *memory, garden *plants, const varve_view *view,
                                varve_error *error) {
    const scene_views *state = plants->state;
    VARVE_TRY(read_rows(find(state, "vegetation", "wind", VARVE_F64, 1), 0,
                        sizeof plants->wind / sizeof(double), &plants->wind, error));
    VARVE_TRY(read_awake(memory, plants, error));
    if (!plants->dynamic) {
        return draw_stand(plants, view, error);
    }
    for (size_t i = 0; i < state->view_count && plants->awake_count > 0; i++) {
        if (is_of_vegetation(&state->views[i], "plants")) {
            VARVE_TRY(draw_stand(plants, &state->views[i], error));
        }
    }
    return VARVE_OK;
}

varve_status scene_fronds(varve_memory *memory, const scene_views *state, const varve_view *view,
                          varve_vec3 eye, double sample, scene_piece_sink *sink, void *user,
                          varve_error *error) {
    garden *plants = varve_alloc(memory, 1, sizeof *plants);
    if (plants == NULL) {
        return no_memory(error);
    }
    plants->state = state;
    plants->eye = eye;
    plants->sample = sample;
    plants->sink = sink;
    plants->user = user;
    plants->dynamic = is_of_vegetation(view, "joints");
    varve_status status = draw_garden(memory, plants, view, error);
    varve_free(plants->awake);
    varve_free(plants);
    return status;
}
