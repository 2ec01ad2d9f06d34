/* Finds the action round each state: what has changed since the one before, or will by the next. */
#include "report/scene.h"

#include <stdlib.h>

/* The diagonal, in metres, of a view in which a person is still large. */
#define CLOSE_VIEW 9.0

static int compare_indices(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static bool holds(const scene_indices *list, size_t index) {
    return list->count > 0 &&
           bsearch(&index, list->items, list->count, sizeof index, compare_indices) != NULL;
}

/* Whether some array of a state has a shape in the same row and the same place. */
static bool stands_in(const scene *self, const scene_indices *list, const item_shape *shape,
                      size_t row) {
    for (size_t i = 0; i < list->count; i++) {
        const item *other = &self->items.items[list->items[i]];
        if (row < other->shapes.count &&
            varve_length(varve_sub(other->shapes.items[row].centre, shape->centre)) == 0) {
            return true;
        }
    }
    return false;
}

/* Scenery is being streamed, or its parts are far larger than what changed in them. */
static varve_bounds changes(const scene *self, const scene_indices *now,
                            const scene_indices *then) {
    varve_bounds box = SCENE_NO_BOX;
    for (size_t i = 0; i < now->count; i++) {
        const item *it = &self->items.items[now->items[i]];
        if (it->is_scenery || holds(then, now->items[i])) {
            continue;
        }
        box = it->shapes.count == 0 ? varve_bounds_union(box, it->box) : box;
        for (size_t row = 0; row < it->shapes.count; row++) {
            if (!stands_in(self, then, &it->shapes.items[row], row)) {
                box = varve_bounds_union(box, item_shape_box(&it->shapes.items[row]));
            }
        }
    }
    return box;
}

/* The box of the array that has changed, and has the most to draw. */
static varve_bounds main_change(const scene *self, size_t index) {
    const scene_indices *now = &self->states.items[index].shown[0];
    const scene_indices *then =
        &self->states.items[index > 0 ? index - 1 : self->states.count > 1].shown[0];
    const item *heaviest = NULL;
    for (size_t i = 0; i < now->count; i++) {
        const item *it = &self->items.items[now->items[i]];
        if (!it->is_scenery && !holds(then, now->items[i]) &&
            (!heaviest || it->weight > heaviest->weight)) {
            heaviest = it;
        }
    }
    return heaviest ? heaviest->box : SCENE_NO_BOX;
}

static varve_bounds action_of(const scene *self, size_t index) {
    const scene_state *state = &self->states.items[index];
    const varve_bounds whole = self->framing.subject.box;
    varve_bounds box = SCENE_NO_BOX;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < state->shown[side].count && self->framing.subject.travels; i++) {
            box = varve_bounds_union(box, self->items.items[state->shown[side].items[i]].box);
        }
        for (size_t i = index > 0 ? index - 1 : 1;
             i <= index + 1 && i < self->states.count && !self->framing.subject.travels; i++) {
            const scene_state *near = &self->states.items[i];
            if (near->has[side] && state->has[side]) {
                box =
                    varve_bounds_union(box, changes(self, &state->shown[side], &near->shown[side]));
            }
        }
    }
    if (self->framing.subject.travels) {
        return box;
    }
    /* What has left the scene is not followed. Of action that is spread over a wide scene, only the
     * main part is; and if the action is most of a small one, the camera stays. */
    box = (varve_bounds){varve_highest(box.low, whole.low), varve_lowest(box.high, whole.high)};
    varve_bounds chief = main_change(self, index);
    if (scene_diagonal(box) > CLOSE_VIEW && scene_diagonal(chief) > 0 &&
        varve_bounds_touch(chief, box)) {
        box = (varve_bounds){varve_highest(box.low, chief.low), varve_lowest(box.high, chief.high)};
    }
    if (scene_diagonal(box) == 0 || scene_diagonal(box) > 0.6 * scene_diagonal(whole)) {
        return scene_diagonal(box) == 0 ? SCENE_NO_BOX : whole;
    }
    double least = varve_min(0.4 * scene_diagonal(whole), CLOSE_VIEW);
    return varve_bounds_grow(box, varve_max(least - scene_diagonal(box), 0) / 3);
}

int32_t scene_busiest_frame(const scene *self, int32_t otherwise) {
    size_t most = 1;
    for (size_t i = 1; i < self->states.count; i++) {
        const scene_indices *now = &self->states.items[i].shown[0],
                            *then = &self->states.items[i - 1].shown[0];
        size_t weight = 0;
        for (size_t k = 0; k < now->count; k++) {
            const item *it = &self->items.items[now->items[k]];
            weight += it->is_scenery || holds(then, now->items[k]) ? 0 : it->weight;
        }
        if (weight > most) {
            most = weight;
            otherwise = self->states.items[i].frame;
        }
    }
    return otherwise;
}

void scene_find_action(scene *self) {
    for (size_t i = 0; i < self->states.count; i++) {
        for (size_t side = 0; side < 2; side++) {
            scene_indices *shown = &self->states.items[i].shown[side];
            if (shown->count > 1) {
                qsort(shown->items, shown->count, sizeof(size_t), compare_indices);
            }
        }
    }
    varve_bounds last = self->framing.subject.box;
    for (size_t i = 0; i < self->states.count; i++) {
        varve_bounds box = action_of(self, i);
        last = self->states.items[i].focus = scene_diagonal(box) > 0 ? box : last;
    }
}
