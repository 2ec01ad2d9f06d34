/* Who is in which trigger: waking, the notices of entry and exit, the watchdog, and settling. The
 * search starts from the actors, so a static plant costs nothing. */
#include "containers/search.h"
#include "vegetation/vegetation.h"

#include <string.h>

/* A capsule that just touches a trigger is in it, whichever way its position was rounded. */
#define TOUCH 1e-9

typedef struct search {
    vegetation_state *vegetation;
    const varve_mover *actor;
    varve_bounds box;
    uint64_t tested;
    size_t next; /* the place after that of the last plant found */
} search;

static void announce(vegetation_state *vegetation, size_t event, const vegetation_plant *plant,
                     varve_id actor) {
    varve_vegetation_notice row = {plant->index, plant->root, actor};
    varve_emit(vegetation->context, event, vegetation_def_of(vegetation, plant)->id, &row);
}

void vegetation_free_plant(vegetation_plant *plant) {
    if (plant != NULL) {
        varve_list_free(&plant->visitors);
        varve_list_free(&plant->springs);
        varve_list_free(&plant->still);
        varve_list_free(&plant->inside);
        varve_free(plant);
    }
}

/* Measures the jump between a plant's two forms as one takes the other's place. */
static void note_switch(vegetation_state *vegetation, const vegetation_plant *plant) {
    varve_stem stems[VARVE_MAX_STEMS];
    vegetation->max_pop = varve_max(vegetation->max_pop, vegetation_pose(vegetation, plant, stems));
}

static uint64_t plant_key(int32_t stand, int32_t index) {
    return (uint64_t)stand << 32 | (uint32_t)index;
}

static uint64_t key_of_dynamic(const void *item) {
    const vegetation_plant *plant = *(vegetation_plant *const *)item;
    return plant_key(plant->stand, plant->index);
}

/* Where a plant is among the dynamic ones, or would go. */
static size_t place_of(const vegetation_state *vegetation, int32_t stand, int32_t index) {
    return search_lower_bound(vegetation->dynamic.items, vegetation->dynamic.count, sizeof(void *),
                              key_of_dynamic, plant_key(stand, index));
}

/* An actor finds plants in order, so most come right after the last. */
static size_t find_dynamic(search *query, int32_t stand, int32_t index) {
    const vegetation_state *vegetation = query->vegetation;
    size_t place = query->next;
    if (place >= vegetation->dynamic.count ||
        key_of_dynamic(&vegetation->dynamic.items[place]) != plant_key(stand, index)) {
        place = place_of(vegetation, stand, index);
    }
    query->next = place + 1;
    return place;
}

/* Frees a stand's dynamic plants, and returns whether it had any. */
bool vegetation_drop_dynamic(vegetation_state *vegetation, int32_t stand) {
    size_t first = place_of(vegetation, stand, 0), end = place_of(vegetation, stand + 1, 0);
    if (first == end) {
        return false;
    }
    vegetation_plant **plants = vegetation->dynamic.items;
    for (size_t i = first; i < end; i++) {
        vegetation_free_plant(plants[i]);
    }
    memmove(plants + first, plants + end, (vegetation->dynamic.count - end) * sizeof(void *));
    vegetation->dynamic.count -= end - first;
    return true;
}

static varve_status wake(const search *query, int32_t stand, int32_t index, size_t place) {
    vegetation_state *vegetation = query->vegetation;
    varve_memory *memory = vegetation->context->memory;
    size_t springs = vegetation_spring_count(&vegetation->stands.items[stand].def);
    vegetation_plant *plant = varve_alloc(memory, 1, sizeof *plant);
    if (plant == NULL || !VARVE_RESIZE(memory, &plant->springs, springs) ||
        !VARVE_RESERVE(memory, &vegetation->dynamic, vegetation->dynamic.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    vegetation_plant **at = &vegetation->dynamic.items[place];
    memmove(at + 1, at, (vegetation->dynamic.count++ - place) * sizeof(vegetation_plant *));
    *at = plant;
    plant->stand = stand;
    plant->index = index;
    plant->woke = vegetation->context->frame;
    VARVE_TRY(vegetation_derive_plant(vegetation, plant));
    note_switch(vegetation, plant);
    announce(vegetation, VEGETATION_WOKE_EVENT, plant, query->actor->id);
    return VARVE_OK;
}

static varve_status admit(varve_memory *memory, vegetation_plant *plant, const varve_mover *actor) {
    if (!VARVE_PUSH(memory, &plant->inside, actor)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < plant->visitors.count; i++) {
        if (plant->visitors.items[i].actor == actor->id) {
            plant->visitors.items[i].lost = 0;
            return VARVE_OK;
        }
    }
    return VARVE_PUSH(memory, &plant->visitors, (vegetation_visitor){actor->id, 0})
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

static varve_status test_trigger(void *user, uint32_t stand_place, uint32_t plant_index) {
    search *query = user;
    vegetation_state *vegetation = query->vegetation;
    const vegetation_stand *owner = &vegetation->stands.items[stand_place];
    varve_vec3 root = vegetation_root(owner, plant_index);
    varve_vec3 half = varve_scale(owner->def.trigger, 0.5);
    varve_bounds box = {varve_sub(root, half), varve_add(root, half)};
    query->tested++;
    if (!varve_bounds_touch(box, query->box)) {
        return VARVE_OK;
    }
    varve_convex trigger = varve_convex_box(box);
    if (varve_convex_gap(&query->actor->shape, &trigger).distance > TOUCH) {
        return VARVE_OK;
    }
    int32_t stand = (int32_t)stand_place, index = (int32_t)plant_index;
    size_t place = find_dynamic(query, stand, index);
    if (place == vegetation->dynamic.count || vegetation->dynamic.items[place]->stand != stand ||
        vegetation->dynamic.items[place]->index != index) {
        if (vegetation->dynamic.count >= (size_t)vegetation->params->max_dynamic) {
            return VARVE_OK;
        }
        VARVE_TRY(wake(query, stand, index, place));
    }
    return admit(vegetation->context->memory, vegetation->dynamic.items[place], query->actor);
}

static int32_t frames_in(const varve_context *context, double seconds) {
    return (int32_t)varve_clamp(ceil(seconds * context->tick_rate - 1e-6), 0, INT32_MAX);
}

static bool is_inside(const vegetation_plant *plant, varve_id actor) {
    for (size_t i = 0; i < plant->inside.count; i++) {
        if (plant->inside.items[i]->id == actor) {
            return true;
        }
    }
    return false;
}

/* Whether a plant goes on counting a visitor that is not in its trigger. */
static bool still_counts(vegetation_state *vegetation, const vegetation_plant *plant,
                         vegetation_visitor *visitor) {
    const varve_context *context = vegetation->context;
    if (!visitor->lost) {
        const varve_mover *actor = varve_mover_find(context, visitor->actor);
        if (actor == NULL || !actor->teleported || !actor->silent) {
            return false;
        }
        visitor->lost = 1;
    }
    const vegetation_timing *timing = &vegetation_def_of(vegetation, plant)->timing;
    int32_t period = frames_in(context, timing->watchdog);
    if (period > 1 && (context->frame - plant->woke) % period != 0) {
        return true;
    }
    const varve_mover *actor = varve_mover_find(context, visitor->actor);
    if (actor != NULL &&
        varve_length(varve_sub(actor->shape.centre, plant->root)) <= timing->watchdog_distance) {
        return true;
    }
    announce(vegetation, VEGETATION_LOST_EXIT_EVENT, plant, visitor->actor);
    return false;
}

static void take_exits(vegetation_state *vegetation, vegetation_plant *plant) {
    if (plant->visitors.count > 0) {
        plant->visited = vegetation->context->frame;
    }
    size_t kept = 0;
    for (size_t i = 0; i < plant->visitors.count; i++) {
        vegetation_visitor visitor = plant->visitors.items[i];
        if (is_inside(plant, visitor.actor) || still_counts(vegetation, plant, &visitor)) {
            plant->visitors.items[kept++] = visitor;
        }
    }
    plant->visitors.count = kept;
}

varve_status vegetation_take_notices(vegetation_state *vegetation) {
    varve_context *context = vegetation->context;
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        vegetation->dynamic.items[i]->inside.count = 0;
    }
    search query = {.vegetation = vegetation};
    size_t movers = varve_mover_count(context);
    for (size_t i = 0; i < movers; i++) {
        query.actor = varve_mover_at(context, i);
        if (query.actor->actor || vegetation->params->pushed_by_bodies) {
            query.box = varve_bounds_grow(varve_convex_bounds(&query.actor->shape), TOUCH);
            VARVE_TRY(vegetation_search(vegetation, query.box, test_trigger, &query));
        }
    }
    varve_count(context, VEGETATION_TESTED_COUNTER, query.tested);
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        take_exits(vegetation, vegetation->dynamic.items[i]);
    }
    return VARVE_OK;
}

/* Makes static again the plants that have been alone for long enough and are at rest. */
void vegetation_settle(vegetation_state *vegetation) {
    const varve_context *context = vegetation->context;
    size_t kept = 0;
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        vegetation_plant *plant = vegetation->dynamic.items[i];
        int32_t wait = frames_in(context, vegetation_def_of(vegetation, plant)->timing.settle);
        if (plant->visitors.count == 0 && context->frame - plant->visited >= wait &&
            vegetation_at_rest(vegetation, plant)) {
            note_switch(vegetation, plant);
            announce(vegetation, VEGETATION_SLEPT_EVENT, plant, 0);
            vegetation_free_plant(plant);
        } else {
            vegetation->dynamic.items[kept++] = plant;
        }
    }
    vegetation->dynamic.count = kept;
}
