/* Finds what pictures should show: what changes during the run, with the scenery that is near. */
#include "export/picture.h"
#include "no_memory.h"
#include "scene/hashes.h"

#include <stdlib.h>

enum { SAMPLED_STATES = 9 };

typedef VARVE_LIST(varve_bounds) box_list;

typedef struct survey {
    varve_memory *memory;
    trace_reader *reader;
    const export_filter *filter;
    int32_t frames[SAMPLED_STATES];
    size_t frame_count;

    /* One array of shapes may hold a floor and a trapdoor, so shapes are judged one by one. */
    box_list shapes;     /* of every sampled state */
    box_list scenery;    /* what stands still: a box for each shape, and for each other array */
    varve_bounds ground; /* all the parts that stand still, which are too wide for a setting */
    varve_bounds action;
    bool with_needles;
    double lowest; /* what has fallen past this has left the scene */

    scene_hashes known; /* another state's pieces */
    varve_bounds known_box;
    box_list *filling;
    size_t row;
} survey;

static bool is_empty(varve_bounds box) {
    return box.low.x > box.high.x;
}

static varve_bounds bounds_of(const scene_piece *piece) {
    varve_bounds box = SCENE_NO_BOX;
    for (size_t i = 0; i < piece->count; i++) {
        box = varve_bounds_union(box, (varve_bounds){piece->corners[i], piece->corners[i]});
    }
    return box;
}

/* ---- What there is -------------------------------------------------------------------------- */

static void note_box(void *user, const scene_piece *piece) {
    survey *scene = user;
    box_list *boxes = scene->filling;
    size_t row = boxes == &scene->shapes ? piece->row : 0;
    if (row != scene->row && !VARVE_PUSH(scene->memory, boxes, SCENE_NO_BOX)) {
        return;
    }
    scene->row = row;
    varve_bounds *box = &boxes->items[boxes->count - 1];
    *box = varve_bounds_union(*box, bounds_of(piece));
}

static void note_bounds(void *box, const scene_piece *piece) {
    *(varve_bounds *)box = varve_bounds_union(*(varve_bounds *)box, bounds_of(piece));
}

static void add_action(survey *scene, varve_bounds box) {
    if (box.high.y >= scene->lowest) {
        scene->action = varve_bounds_union(scene->action, box);
    }
}

static void note_known(void *user, const scene_piece *piece) {
    survey *scene = user;
    scene->known_box = varve_bounds_union(scene->known_box, bounds_of(piece));
    (void)VARVE_PUSH(scene->memory, &scene->known, scene_piece_hash(piece));
}

/* A merged face changes along its whole length for one block, so the long ones say nothing of where
 * the change is. The short ones get a margin, to be seen in their setting. */
static void note_action(void *user, const scene_piece *piece) {
    survey *scene = user;
    varve_bounds box = bounds_of(piece);
    double whole = scene_diagonal(scene->known_box);
    if (scene->known.count == 0) {
        add_action(scene, box);
    } else if (scene_diagonal(box) < whole / 4 &&
               !scene_hashes_include(&scene->known, scene_piece_hash(piece))) {
        add_action(scene, varve_bounds_grow(box, whole / 16));
    }
}

static const varve_view *counterpart(const trace_state *state, const varve_view *view) {
    return state != NULL ? scene_find(state, view->owner, view->array->name, view->part) : NULL;
}

/* An entity that changes is shown whole. A part is only a cut of something larger, so of that it is
 * just the pieces that another state lacks. */
static varve_status add_changes(survey *scene, const trace_state *state, const varve_view *view,
                                const trace_state *other_state, varve_error *error) {
    const varve_view *other = counterpart(other_state, view);
    if (other == NULL || other->source_key == view->source_key) {
        return VARVE_OK;
    }
    scene->known.count = 0;
    scene->known_box = SCENE_NO_BOX;
    if (view->part[0] != '\0') {
        VARVE_TRY(scene_pieces(scene->memory, other_state, other, note_known, scene, error));
    }
    scene_hashes_sort(&scene->known);
    return scene_pieces(scene->memory, state, view, note_action, scene, error);
}

/* A probe along a road or down a shaft would be a hair in any picture that held all of it. */
static bool is_needle(const varve_view *view) {
    double longest = varve_max((double)view->shape[0],
                               varve_max((double)view->shape[1], (double)view->shape[2]));
    return view->array->role == VARVE_VOXELS && longest > 256 &&
           (double)varve_view_elements(view) < longest * (longest / 64) * (longest / 64);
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
        bool is_shapes = view->array->role == VARVE_SHAPES || view->array->role == VARVE_INSTANCES;
        if (!export_draws(scene->filter, view) || (is_needle(view) && !scene->with_needles)) {
            continue;
        }
        if (action && !is_shapes) {
            VARVE_TRY(add_changes(scene, window[1], view, window[0], error));
            if (view->part[0] != '\0' || before == NULL || !is_new) {
                VARVE_TRY(add_changes(scene, window[1], view, window[2], error));
            }
        } else if (!action && !is_shapes && !changes && is_new && view->part[0] != '\0') {
            VARVE_TRY(
                scene_pieces(scene->memory, window[1], view, note_bounds, &scene->ground, error));
        } else if (!action && (is_shapes || (!changes && is_new))) {
            scene->filling = is_shapes ? &scene->shapes : &scene->scenery;
            scene->row = SIZE_MAX;
            VARVE_TRY(scene_pieces(scene->memory, window[1], view, note_box, scene, error));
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
    double first = scene_diagonal(*(const varve_bounds *)a);
    double second = scene_diagonal(*(const varve_bounds *)b);
    return (first > second) - (first < second);
}

static bool is_slab(varve_bounds box) {
    varve_vec3 sides = varve_sub(box.high, box.low);
    return varve_min(sides.x, varve_min(sides.y, sides.z)) < scene_diagonal(box) / 8;
}

/* All of it, but for floors and walls that dwarf the rest. */
static varve_bounds still_life(survey *scene) {
    varve_bounds shown = SCENE_NO_BOX;
    if (scene->scenery.count > 1) {
        qsort(scene->scenery.items, scene->scenery.count, sizeof(varve_bounds), compare_sizes);
    }
    for (size_t i = 0; i < scene->scenery.count; i++) {
        varve_bounds box = scene->scenery.items[i];
        if (scene_diagonal(shown) == 0 || scene_diagonal(box) < 4 * scene_diagonal(shown) ||
            !is_slab(box)) {
            shown = varve_bounds_union(shown, box);
        }
    }
    return varve_bounds_union(shown, scene->ground);
}

static varve_bounds action_in_its_setting(const survey *scene) {
    double size = scene_diagonal(scene->action);
    varve_bounds vicinity = varve_bounds_grow(scene->action, size / 4);
    varve_bounds shown = scene->action;
    for (size_t i = 0; i < scene->scenery.count; i++) {
        varve_bounds box = scene->scenery.items[i];
        if (scene_diagonal(box) < 1.25 * size && varve_bounds_touch(box, vicinity)) {
            box = (varve_bounds){varve_highest(box.low, vicinity.low),
                                 varve_lowest(box.high, vicinity.high)};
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
    varve_bounds scenery = scene->ground;
    for (size_t i = 0; i < scene->scenery.count; i++) {
        scenery = varve_bounds_union(scenery, scene->scenery.items[i]);
    }
    scene->lowest =
        scene_diagonal(scenery) > 0 ? scenery.low.y - scene_diagonal(scenery) / 4 : -INFINITY;
    VARVE_TRY(survey_states(scene, true, error));
    for (size_t i = 0; i < scene->shapes.count; i++) {
        add_action(scene, scene->shapes.items[i]);
    }
    *subject = is_empty(scene->action) ? still_life(scene) : action_in_its_setting(scene);
    return varve_memory_failed(scene->memory) ? no_memory(error) : VARVE_OK;
}

varve_status export_state_bounds(varve_memory *memory, const trace_state *state,
                                 const export_filter *filter, varve_bounds *box,
                                 varve_error *error) {
    *box = SCENE_NO_BOX;
    for (size_t i = 0; i < state->view_count; i++) {
        if (export_draws(filter, &state->views[i])) {
            VARVE_TRY(scene_pieces(memory, state, &state->views[i], note_bounds, box, error));
        }
    }
    return VARVE_OK;
}

static varve_status check_for_travel(survey *scene, export_subject *subject, varve_error *error) {
    subject->travels = true;
    for (size_t i = scene->frame_count; i-- > 0 && subject->travels;) {
        trace_state *state = NULL;
        varve_bounds box;
        VARVE_TRY(trace_state_open(scene->reader, scene->frames[i], &state, error));
        varve_status status = export_state_bounds(scene->memory, state, scene->filter, &box, error);
        trace_state_close(state);
        VARVE_TRY(status);
        subject->travels = 16 * scene_diagonal(box) < scene_diagonal(subject->box);
    }
    return VARVE_OK;
}

static varve_status survey_trace(survey *scene, export_subject *subject, varve_error *error) {
    VARVE_TRY(find_subject(scene, &subject->box, error));
    if (is_empty(subject->box)) {
        scene->with_needles = true;
        VARVE_TRY(find_subject(scene, &subject->box, error));
    }
    subject->found = !is_empty(subject->box);
    subject->top = scene->action.high.y;
    subject->changes = !is_empty(scene->action);
    return check_for_travel(scene, subject, error);
}

varve_status export_find_subject(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, export_subject *subject,
                                 varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    size_t states = summary->states.count;
    survey scene = {.memory = varve_memory_child(memory),
                    .reader = reader,
                    .filter = filter,
                    .frame_count = states < SAMPLED_STATES ? states : SAMPLED_STATES,
                    .ground = SCENE_NO_BOX,
                    .action = SCENE_NO_BOX};
    if (scene.memory == NULL) {
        return no_memory(error);
    }
    for (size_t i = 0; i < scene.frame_count; i++) {
        scene.frames[i] =
            summary->states.items[i > 0 ? i * (states - 1) / (scene.frame_count - 1) : 0];
    }
    varve_status status = survey_trace(&scene, subject, error);
    varve_memory_destroy(scene.memory);
    return status;
}
