/* Chooses a camera: on the arrays that change during the run, with the scenery that is near them,
 * from the side that shows the most of the change. */
#include "export/picture.h"

#include <stdlib.h>

enum { SAMPLED_STATES = 9, SIDES = 8, THUMBNAIL = 96 };

#define EMPTY_BOX                                                                                  \
    ((varve_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

typedef VARVE_LIST(varve_bounds) box_list;

typedef struct survey {
    varve_memory *memory;
    trace_reader *reader;
    const export_filter *filter;
    int32_t frames[SAMPLED_STATES];
    size_t frame_count;

    /* One array of shapes may hold a floor and a trapdoor, so shapes are judged one by one. */
    box_list shapes;  /* of every sampled state */
    box_list scenery; /* what stands still: a box for each shape, and for each other array */
    varve_bounds action;
    double lowest; /* what has fallen past this has left the scene */

    box_list *filling;
    size_t row;
} survey;

static bool is_empty(varve_bounds box) {
    return box.low.x > box.high.x;
}

static double size_of(varve_bounds box) {
    return is_empty(box) ? 0 : varve_length(varve_sub(box.high, box.low));
}

static varve_bounds bounds_of(const export_piece *piece) {
    varve_bounds box = EMPTY_BOX;
    for (size_t i = 0; i < piece->count; i++) {
        box = varve_bounds_union(box, (varve_bounds){piece->corners[i], piece->corners[i]});
    }
    return box;
}

/* ---- What there is -------------------------------------------------------------------------- */

static void note_box(void *user, const export_piece *piece) {
    survey *scene = user;
    box_list *boxes = scene->filling;
    size_t row = boxes == &scene->shapes ? piece->row : 0;
    if (row != scene->row && !VARVE_PUSH(scene->memory, boxes, EMPTY_BOX)) {
        return;
    }
    scene->row = row;
    varve_bounds *box = &boxes->items[boxes->count - 1];
    *box = varve_bounds_union(*box, bounds_of(piece));
}

static void add_action(survey *scene, varve_bounds box) {
    if (box.high.y >= scene->lowest) {
        scene->action = varve_bounds_union(scene->action, box);
    }
}

static void note_action(void *user, const export_piece *piece) {
    add_action(user, bounds_of(piece));
}

static const varve_view *counterpart(const trace_state *state, const varve_view *view) {
    return state != NULL ? trace_state_find(state, view->owner, view->array->name, view->part)
                         : NULL;
}

/* A part that merely comes or goes is scenery being streamed, not action. */
static varve_status survey_state(survey *scene, trace_state *const window[3], bool action,
                                 varve_error *error) {
    for (size_t i = 0; i < window[1]->view_count; i++) {
        const varve_view *view = &window[1]->views[i];
        const varve_view *before = counterpart(window[0], view);
        const varve_view *after = counterpart(window[2], view);
        bool is_new = before == NULL || before->source_key != view->source_key;
        bool changes =
            (before != NULL && is_new) || (after != NULL && after->source_key != view->source_key);
        bool is_shapes = view->array->role == VARVE_SHAPES;
        bool wanted = action ? changes && !is_shapes : is_shapes || (!changes && is_new);
        if (wanted && export_draws(scene->filter, view)) {
            scene->filling = is_shapes ? &scene->shapes : &scene->scenery;
            scene->row = SIZE_MAX;
            VARVE_TRY(export_pieces(scene->memory, window[1], view, action ? note_action : note_box,
                                    scene, error));
        }
    }
    return VARVE_OK;
}

static varve_status survey_states(survey *scene, bool action, varve_error *error) {
    trace_state *window[3] = {NULL, NULL, NULL};
    varve_status status = VARVE_OK;
    for (size_t i = 0; i <= scene->frame_count && status == VARVE_OK; i++) {
        trace_state_close(window[0]);
        window[0] = window[1];
        window[1] = window[2];
        window[2] = NULL;
        if (i < scene->frame_count) {
            status = trace_state_open(scene->reader, scene->frames[i], &window[2], error);
        }
        if (status == VARVE_OK && window[1] != NULL) {
            status = survey_state(scene, window, action, error);
        }
    }
    for (size_t i = 0; i < 3; i++) {
        trace_state_close(window[i]);
    }
    return status;
}

/* ---- What to show --------------------------------------------------------------------------- */

static int compare_sizes(const void *a, const void *b) {
    double first = size_of(*(const varve_bounds *)a);
    double second = size_of(*(const varve_bounds *)b);
    return (first > second) - (first < second);
}

static bool is_slab(varve_bounds box) {
    varve_vec3 sides = varve_sub(box.high, box.low);
    return varve_min(sides.x, varve_min(sides.y, sides.z)) < size_of(box) / 8;
}

/* All of it, but for floors and walls that dwarf the rest. */
static varve_bounds still_life(survey *scene) {
    varve_bounds shown = EMPTY_BOX;
    if (scene->scenery.count > 1) {
        qsort(scene->scenery.items, scene->scenery.count, sizeof(varve_bounds), compare_sizes);
    }
    for (size_t i = 0; i < scene->scenery.count; i++) {
        varve_bounds box = scene->scenery.items[i];
        if (size_of(shown) == 0 || size_of(box) < 4 * size_of(shown) || !is_slab(box)) {
            shown = varve_bounds_union(shown, box);
        }
    }
    return shown;
}

static varve_bounds action_in_its_setting(const survey *scene) {
    double size = size_of(scene->action);
    varve_bounds near = varve_bounds_grow(scene->action, size / 4);
    varve_bounds shown = scene->action;
    for (size_t i = 0; i < scene->scenery.count; i++) {
        varve_bounds box = scene->scenery.items[i];
        if (size_of(box) < 2 * size && varve_bounds_touch(box, near)) {
            box =
                (varve_bounds){varve_highest(box.low, near.low), varve_lowest(box.high, near.high)};
            shown = varve_bounds_union(shown, box);
        }
    }
    return shown;
}

static int compare_boxes(const void *a, const void *b) {
    for (size_t i = 0; i < 6; i++) {
        double first = ((const double *)a)[i];
        double second = ((const double *)b)[i];
        if (first != second) {
            return first < second ? -1 : 1;
        }
    }
    return 0;
}

/* A shape that is in the same place in every state becomes scenery. The rest stay in `shapes`. */
static void settle_shapes(survey *scene) {
    varve_bounds *boxes = scene->shapes.items;
    size_t count = scene->shapes.count;
    if (count > 1) {
        qsort(boxes, count, sizeof(varve_bounds), compare_boxes);
    }
    scene->shapes.count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_boxes(&boxes[first], &boxes[end]) == 0) {
            end++;
        }
        box_list *list = end - first >= scene->frame_count ? &scene->scenery : &scene->shapes;
        if (!VARVE_PUSH(scene->memory, list, boxes[first])) {
            return;
        }
    }
}

static varve_status find_subject(survey *scene, varve_bounds *subject, varve_error *error) {
    VARVE_TRY(survey_states(scene, false, error));
    settle_shapes(scene);
    varve_bounds scenery = EMPTY_BOX;
    for (size_t i = 0; i < scene->scenery.count; i++) {
        scenery = varve_bounds_union(scenery, scene->scenery.items[i]);
    }
    scene->lowest = size_of(scenery) > 0 ? scenery.low.y - size_of(scenery) / 4 : -INFINITY;
    VARVE_TRY(survey_states(scene, true, error));
    for (size_t i = 0; i < scene->shapes.count; i++) {
        add_action(scene, scene->shapes.items[i]);
    }
    *subject = is_empty(scene->action) ? still_life(scene) : action_in_its_setting(scene);
    return varve_memory_failed(scene->memory) ? export_out_of_memory(error) : VARVE_OK;
}

/* ---- Where from ----------------------------------------------------------------------------- */

/* Backs away until every corner is in view. */
static export_camera fit(varve_bounds subject, const export_lens *lens, double azimuth,
                         double elevation) {
    varve_vec3 centre = varve_lerp(subject.low, subject.high, 0.5);
    varve_vec3 back = export_direction(azimuth, elevation);
    export_camera unit = export_camera_between(back, varve_v3(0, 0, 0));
    double aspect = (double)lens->width / lens->height;
    double distance = 0;
    for (int i = 0; i < 8; i++) {
        varve_vec3 corner =
            varve_v3(i & 1 ? subject.high.x : subject.low.x, i & 2 ? subject.high.y : subject.low.y,
                     i & 4 ? subject.high.z : subject.low.z);
        varve_vec3 seen = varve_unrotate(&unit.axes, varve_sub(corner, centre));
        double reach = 1.12 * varve_max(fabs(seen.x) / aspect, fabs(seen.y));
        distance = varve_max(distance, reach / unit.spread - seen.z);
    }
    varve_vec3 target = lens->has_target ? lens->target : centre;
    varve_vec3 eye = lens->has_eye ? lens->eye : varve_advance(target, back, distance);
    export_camera camera = export_camera_between(eye, target);
    camera.spread /= lens->zoom;
    return camera;
}

static varve_status draw_thumbnails(survey *scene, int32_t frame, const export_camera *cameras,
                                    export_canvas *canvases, varve_error *error) {
    for (size_t i = 0; i < SIDES; i++) {
        if (!export_canvas_create(scene->memory, &canvases[i], &cameras[i], THUMBNAIL * 16 / 9,
                                  THUMBNAIL, false)) {
            return export_out_of_memory(error);
        }
    }
    trace_state *state = NULL;
    VARVE_TRY(trace_state_open(scene->reader, frame, &state, error));
    varve_status status = export_draw(scene->memory, state, scene->filter, canvases, SIDES, error);
    trace_state_close(state);
    return status;
}

static double count_changes(const export_canvas *a, const export_canvas *b) {
    double changed = 0;
    for (int32_t i = 0; i < a->width * a->height; i++) {
        changed += a->nearness[i] != b->nearness[i];
    }
    return changed;
}

/* The usual side is kept unless another shows far more, so that x runs to the right. */
static varve_status choose_side(survey *scene, varve_bounds subject, const export_lens *lens,
                                export_camera *camera, varve_error *error) {
    static const double sides[SIDES][3] = {{28, 24, 1},    {-28, 24, 0.8}, {65, 24, 0.7},
                                           {-65, 24, 0.7}, {152, 24, 0.6}, {-152, 24, 0.6},
                                           {28, 55, 0.6},  {28, -25, 0.3}};
    export_camera cameras[SIDES];
    double scores[SIDES] = {0};
    for (size_t i = 0; i < SIDES; i++) {
        cameras[i] = fit(subject, lens, sides[i][0], sides[i][1]);
    }
    const size_t moments[3] = {0, scene->frame_count / 2, scene->frame_count - 1};
    export_canvas canvases[3][SIDES];
    for (size_t turn = 0; turn < 3; turn++) {
        VARVE_TRY(
            draw_thumbnails(scene, scene->frames[moments[turn]], cameras, canvases[turn], error));
        for (size_t i = 0; i < SIDES && turn > 0; i++) {
            scores[i] += sides[i][2] * count_changes(&canvases[turn - 1][i], &canvases[turn][i]);
        }
    }
    size_t best = 0;
    for (size_t i = 1; i < SIDES; i++) {
        best = scores[i] > scores[best] ? i : best;
    }
    *camera = cameras[best];
    return VARVE_OK;
}

static varve_status frame_action(survey *scene, const export_lens *lens, export_camera *camera,
                                 bool *found, varve_error *error) {
    varve_bounds subject;
    VARVE_TRY(find_subject(scene, &subject, error));
    *found = !is_empty(subject);
    subject = *found ? subject : (varve_bounds){{0, 0, 0}, {0, 0, 0}};
    subject = size_of(subject) > 1e-9 ? subject : varve_bounds_grow(subject, 0.5);
    if (lens->has_angles || lens->has_eye) {
        *camera = fit(subject, lens, lens->azimuth, lens->elevation);
    } else if (subject.high.z - subject.low.z < size_of(subject) / 1000) {
        *camera = fit(subject, lens, 0, 0);
    } else if (is_empty(scene->action)) {
        *camera = fit(subject, lens, 28, 24);
    } else {
        return choose_side(scene, subject, lens, camera, error);
    }
    return VARVE_OK;
}

varve_status export_frame_action(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, const export_lens *lens,
                                 export_camera *camera, bool *found, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    size_t states = summary->states.count;
    survey scene = {.memory = varve_memory_child(memory),
                    .reader = reader,
                    .filter = filter,
                    .frame_count = states < SAMPLED_STATES ? states : SAMPLED_STATES,
                    .action = EMPTY_BOX};
    if (scene.memory == NULL) {
        return export_out_of_memory(error);
    }
    for (size_t i = 0; i < scene.frame_count; i++) {
        scene.frames[i] =
            summary->states.items[i > 0 ? i * (states - 1) / (scene.frame_count - 1) : 0];
    }
    varve_status status = frame_action(&scene, lens, camera, found, error);
    varve_memory_destroy(scene.memory);
    return status;
}
