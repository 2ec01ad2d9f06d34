/* What is hashed, saved and checked. None of it costs anything for a static plant of the set-up. */
#include "vegetation/vegetation.h"

enum { VACANT_SECTION, STANDS_SECTION, FIRST_STAND_SECTION };

static const varve_field stand_fields[] = {
    {VARVE_FIELD(vegetation_stand, field), .help = "Whether it is a field"},
    {VARVE_FIELD_AS("size", vegetation_stand, area.size), .min = 0.01, .max = 1e5,
     .help = "A field's extent"},
    {VARVE_FIELD_AS("count", vegetation_stand, area.count), .max = VEGETATION_MOST_ADDED,
     .help = "How many plants it has"},
    {VARVE_FIELD(vegetation_stand, removed), .help = "Whether its place is vacant"},
};

static const varve_field plant_fields[] = {
    {VARVE_FIELD(vegetation_plant, stand), .max = INT32_MAX, .help = "The place of its stand"},
    {VARVE_FIELD(vegetation_plant, index), .max = INT32_MAX,
     .help = "Which plant of the stand it is"},
    {VARVE_FIELD(vegetation_plant, woke), .max = INT32_MAX, .help = "The frame in which it woke"},
    {VARVE_FIELD(vegetation_plant, visited), .max = INT32_MAX,
     .help = "The last frame in which it had a visitor"},
};

static bool check_stand(const void *record, varve_complaint *complaint) {
    const vegetation_stand *stand = record;
    return (stand->field ? stand->area.size.x > 0 : stand->area.count == 1) ||
           varve_complain(complaint, NULL, "a field has a size, and any other stand one plant");
}

static const varve_table stand_table = {VARVE_TABLE(vegetation_stand, stand_fields),
                                        .check = check_stand};
static const varve_table plant_table = {VARVE_TABLE(vegetation_plant, plant_fields)};

static bool out_of_memory(vegetation_state *vegetation) {
    varve_fail(vegetation->context, VARVE_NO_MEMORY, "out of memory for the plants");
    return false;
}

/* The ground under a field that a command added may have changed since, so its levels are saved. */
static bool visit_added(vegetation_state *vegetation, varve_visitor *visitor,
                        vegetation_stand *stand) {
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    varve_visit_record(visitor, "stand", &stand_table, stand);
    if (stand->removed) {
        return true;
    }
    varve_visit_record(visitor, "keys", &vegetation_plant_table, &stand->def);
    if (stand->field) {
        size_t count = (size_t)stand->area.count;
        if (!varve_visit_count(visitor, "plants", &count, VEGETATION_MOST_ADDED)) {
            return false;
        }
        stand->area.count = (int32_t)count;
        if (loading && vegetation_lay_out(vegetation->context, stand) != VARVE_OK) {
            return out_of_memory(vegetation);
        }
        varve_visit_values(visitor, "levels", VARVE_F32, stand->scatter->levels, count);
    }
    return true;
}

static bool visit_stands(vegetation_state *vegetation, varve_visitor *visitor) {
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    size_t added = vegetation->stands.count - vegetation->set_up;
    if (!varve_visit_begin(visitor, STANDS_SECTION)) {
        return true;
    }
    vegetation->reloaded |= loading;
    varve_visit_list(visitor, "removed", VARVE_U32, 1, &vegetation->removed);
    if (!varve_visit_count(visitor, "added", &added, VEGETATION_MOST_STANDS)) {
        return false;
    }
    while (vegetation->stands.count > vegetation->set_up + added) {
        vegetation_free_scatter(&vegetation->stands.items[--vegetation->stands.count]);
    }
    if (loading && !VARVE_RESIZE(vegetation->context->memory, &vegetation->stands,
                                 vegetation->set_up + added)) {
        return out_of_memory(vegetation);
    }
    for (size_t i = vegetation->set_up; i < vegetation->stands.count; i++) {
        vegetation_stand *stand = &vegetation->stands.items[i];
        varve_visit_scope(visitor, i);
        if (!varve_visit_begin(visitor, FIRST_STAND_SECTION + i)) {
            continue;
        }
        if (loading) {
            vegetation_free_scatter(stand);
            *stand = (vegetation_stand){0};
        }
        if (!visit_added(vegetation, visitor, stand)) {
            return false;
        }
        varve_visit_end(visitor, FIRST_STAND_SECTION + i);
    }
    varve_visit_end(visitor, STANDS_SECTION);
    return true;
}

static bool renew_dynamic(vegetation_state *vegetation, size_t count) {
    varve_memory *memory = vegetation->context->memory;
    while (vegetation->dynamic.count > 0) {
        vegetation_free_plant(vegetation->dynamic.items[--vegetation->dynamic.count]);
    }
    while (vegetation->dynamic.count < count) {
        vegetation_plant *plant = varve_alloc(memory, 1, sizeof *plant);
        if (plant == NULL || !VARVE_PUSH(memory, &vegetation->dynamic, plant)) {
            return out_of_memory(vegetation);
        }
    }
    return true;
}

/* Marks the stands of the set-up that are removed. False unless every place in the two lists is of
 * the right sort, and none is vacant twice. */
static bool take_removals(vegetation_state *vegetation) {
    vegetation_stand *stands = vegetation->stands.items;
    for (size_t i = 0; i < vegetation->stands.count; i++) {
        stands[i].stamp = stands[i].removed ? 0 : stands[i].stamp;
        stands[i].removed = stands[i].removed && i >= vegetation->set_up;
        stands[i].next = 0;
    }
    for (size_t i = 0; i < vegetation->removed.count; i++) {
        if (vegetation->removed.items[i] >= vegetation->set_up) {
            return false;
        }
        stands[vegetation->removed.items[i]].removed = true;
    }
    for (size_t i = 0; i < vegetation->vacant.count; i++) {
        uint32_t place = vegetation->vacant.items[i];
        /* The index is about to be made afresh, so `next` is free to count with. */
        if (place < vegetation->set_up || place >= vegetation->stands.count ||
            !stands[place].removed || stands[place].next++ > 0) {
            return false;
        }
    }
    return true;
}

static bool plants_fit_their_stands(const vegetation_state *vegetation) {
    int64_t last = -1;
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        const vegetation_plant *plant = vegetation->dynamic.items[i];
        if ((size_t)plant->stand >= vegetation->stands.count) {
            return false;
        }
        const vegetation_stand *stand = &vegetation->stands.items[plant->stand];
        int64_t order = (int64_t)plant->stand << 32 | plant->index;
        if (stand->removed || plant->index >= stand->area.count || order <= last ||
            plant->springs.count != vegetation_spring_count(&stand->def)) {
            return false;
        }
        last = order;
    }
    return true;
}

void vegetation_visit(void *state, varve_visitor *visitor) {
    vegetation_state *vegetation = state;
    varve_visit mode = varve_visiting(visitor);
    size_t count = vegetation->dynamic.count;
    varve_visit_record(visitor, "wind", &vegetation_wind_table, &vegetation->wind);
    varve_visit_values(visitor, "max_pop", VARVE_F64, &vegetation->max_pop, 1);
    if (varve_visit_begin(visitor, VACANT_SECTION)) {
        vegetation->reloaded |= mode == VARVE_LOADING;
        varve_visit_list(visitor, "vacant", VARVE_U32, 1, &vegetation->vacant);
        varve_visit_end(visitor, VACANT_SECTION);
    }
    varve_visit_hash(visitor, "stands", vegetation->hash);
    if (!varve_visit_count(visitor, "dynamic", &count, (size_t)vegetation->params->max_dynamic) ||
        (mode != VARVE_HASHING && !visit_stands(vegetation, visitor)) ||
        (mode == VARVE_LOADING && !renew_dynamic(vegetation, count))) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        vegetation_plant *plant = vegetation->dynamic.items[i];
        varve_visit_scope(visitor, i);
        varve_visit_record(visitor, "plant", &plant_table, plant);
        varve_visit_list(visitor, "visitors", VARVE_U64, 2, &plant->visitors);
        varve_visit_list(visitor, "springs", VARVE_F64, 6, &plant->springs);
    }
    if (mode != VARVE_HASHING && varve_visit_count(visitor, "end", &(size_t){0}, 0) &&
        mode == VARVE_LOADING &&
        !((!vegetation->reloaded || take_removals(vegetation)) &&
          plants_fit_their_stands(vegetation))) {
        varve_fail(vegetation->context, VARVE_BROKEN, "the plants do not fit their stands");
    }
}

static bool has_length(varve_vec3 from, varve_vec3 to, double length) {
    return fabs(varve_length(varve_sub(to, from)) - length) <= 1e-7;
}

/* Debris and the bodies of a heap are no entities, so they cannot be found by id. */
static bool is_mover(const varve_context *context, varve_id id) {
    bool found = varve_mover_find(context, id) != NULL;
    for (size_t i = 0; !found && i < varve_mover_count(context); i++) {
        found = varve_mover_at(context, i)->id == id;
    }
    return found;
}

/* The fault in a dynamic plant, or NULL. */
static const char *fault_of(const vegetation_state *vegetation, const vegetation_plant *plant) {
    const vegetation_def *def = vegetation_def_of(vegetation, plant);
    if (vegetation->stands.items[plant->stand].removed) {
        return "is dynamic after its removal";
    }
    for (size_t i = 0; i < (size_t)def->stems; i++) {
        const varve_stem *stem = &vegetation->joints.items[plant->first_stem + i];
        if (!has_length(stem->root, stem->middle, def->height / 2) ||
            !has_length(stem->middle, stem->tip, def->height / 2)) {
            return "has a bone of the wrong length";
        }
    }
    for (size_t i = 0; i < plant->visitors.count; i++) {
        const vegetation_visitor *visitor = &plant->visitors.items[i];
        if (!visitor->lost && !is_mover(vegetation->context, visitor->actor)) {
            return "counts an actor that is gone";
        }
    }
    return NULL;
}

varve_status vegetation_check(const void *state) {
    const vegetation_state *vegetation = state;
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        const vegetation_plant *plant = vegetation->dynamic.items[i];
        const char *fault = fault_of(vegetation, plant);
        if (fault != NULL) {
            return varve_fail(
                vegetation->context, VARVE_BROKEN, "plant %d of %s %s", plant->index,
                varve_name(vegetation->context, vegetation_def_of(vegetation, plant)->id), fault);
        }
    }
    return VARVE_OK;
}
