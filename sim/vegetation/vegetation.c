/* The vegetation subsystem: its descriptor, its commands and the phases of its step. */
#include "vegetation/vegetation.h"

enum { DYNAMIC_METRIC, BEND_METRIC, ALL_DYNAMIC_METRIC, UPDATES_METRIC, MAX_POP_METRIC };
enum { TRIGGERS_TIMER, BEND_TIMER };
enum { PLANTS_A_TASK = 64 };

static varve_status create(varve_context *context, const void *keys, void **state) {
    const vegetation_params *params = keys;
    vegetation_state *vegetation = varve_alloc(context->memory, 1, sizeof *vegetation);
    if (vegetation == NULL) {
        return VARVE_NO_MEMORY;
    }
    *state = vegetation;
    *vegetation = (vegetation_state){.context = context,
                                     .params = params,
                                     .swing = vegetation_swing_over(context->dt),
                                     .wind = params->wind,
                                     .set_up = params->plants.count + params->fields.count};
    if (!VARVE_RESERVE(context->memory, &vegetation->stands, vegetation->set_up)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < params->plants.count; i++) {
        VARVE_TRY(vegetation_add_stand(vegetation, &params->plants.items[i], NULL));
    }
    for (size_t i = 0; i < params->fields.count; i++) {
        const vegetation_field_def *field = &params->fields.items[i];
        VARVE_TRY(vegetation_add_stand(vegetation, &field->plant, &field->area));
    }
    return VARVE_OK;
}

typedef struct batch {
    vegetation_state *vegetation;
    bool moving;
} batch;

static void pose_batch(void *user, size_t task, uint32_t worker) {
    (void)worker;
    const batch *work = user;
    vegetation_state *vegetation = work->vegetation;
    size_t first = task * PLANTS_A_TASK;
    for (size_t i = first; i < first + PLANTS_A_TASK && i < vegetation->dynamic.count; i++) {
        vegetation_plant *plant = vegetation->dynamic.items[i];
        if (work->moving) {
            vegetation_bend(vegetation, plant);
        }
        plant->bend =
            vegetation_pose(vegetation, plant, &vegetation->joints.items[plant->first_stem]);
    }
}

static varve_status pose_plants(vegetation_state *vegetation, bool moving) {
    varve_context *context = vegetation->context;
    size_t count = vegetation->dynamic.count, stems = 0;
    if (!VARVE_RESIZE(context->memory, &vegetation->labels, count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        vegetation_plant *plant = vegetation->dynamic.items[i];
        const vegetation_def *def = vegetation_def_of(vegetation, plant);
        vegetation->labels.items[i] =
            (vegetation_label){def->id, (uint64_t)plant->index, (uint64_t)def->stems};
        plant->first_stem = stems;
        stems += (size_t)def->stems;
    }
    if (!VARVE_RESIZE(context->memory, &vegetation->joints, stems)) {
        return VARVE_NO_MEMORY;
    }
    varve_parallel(context, (count + PLANTS_A_TASK - 1) / PLANTS_A_TASK, pose_batch,
                   &(batch){vegetation, moving});
    return VARVE_OK;
}

/* The labels are still the last frame's, so they name every stand whose metrics are not 0. */
static void clear_metrics(vegetation_state *vegetation) {
    const vegetation_label *labels = vegetation->labels.items;
    for (size_t i = 0; i < vegetation->labels.count; i++) {
        if (labels[i].id != 0 && (i == 0 || labels[i].id != labels[i - 1].id)) {
            varve_set_metric(vegetation->context, labels[i].id, DYNAMIC_METRIC, 0);
            varve_set_metric(vegetation->context, labels[i].id, BEND_METRIC, 0);
        }
    }
}

static void set_metrics(vegetation_state *vegetation) {
    varve_context *context = vegetation->context;
    const vegetation_label *labels = vegetation->labels.items;
    size_t count = vegetation->dynamic.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double bend = 0;
        for (; end < count && labels[end].id == labels[first].id; end++) {
            bend = varve_max(bend, vegetation->dynamic.items[end]->bend);
        }
        varve_set_metric(context, labels[first].id, DYNAMIC_METRIC, (double)(end - first));
        varve_set_metric(context, labels[first].id, BEND_METRIC, bend);
    }
    varve_set_metric(context, 0, ALL_DYNAMIC_METRIC, (double)count);
    varve_set_metric(context, 0, MAX_POP_METRIC, vegetation->max_pop);
}

static varve_status start(void *state) {
    vegetation_state *vegetation = state;
    VARVE_TRY(vegetation_take_notices(vegetation));
    VARVE_TRY(pose_plants(vegetation, false));
    set_metrics(vegetation);
    return VARVE_OK;
}

static varve_status step(void *state) {
    vegetation_state *vegetation = state;
    varve_context *context = vegetation->context;
    clear_metrics(vegetation);

    varve_timer_start(context, TRIGGERS_TIMER);
    varve_status status = vegetation_take_notices(vegetation);
    varve_timer_stop(context, TRIGGERS_TIMER);
    VARVE_TRY(status);

    varve_timer_start(context, BEND_TIMER);
    vegetation_settle(vegetation);
    status = pose_plants(vegetation, true);
    varve_timer_stop(context, BEND_TIMER);
    VARVE_TRY(status);

    set_metrics(vegetation);
    varve_set_metric(context, 0, UPDATES_METRIC, (double)vegetation->dynamic.count);
    varve_count(context, VEGETATION_STEMS_COUNTER, vegetation->joints.count);
    return VARVE_OK;
}

static varve_status derive_stands(vegetation_state *vegetation) {
    for (size_t i = 0; i < vegetation->stands.count; i++) {
        vegetation_stand *stand = &vegetation->stands.items[i];
        if (stand->stamp == 0 && i >= vegetation->set_up && !stand->removed) {
            if (stand->field) {
                vegetation_measure_levels(stand);
            }
            stand->hash = vegetation_hash_stand(vegetation->context, stand);
        }
        stand->stamp = stand->stamp == 0 ? vegetation->context->stamp : stand->stamp;
    }
    vegetation->reloaded = false;
    return vegetation_index_rebuild(vegetation);
}

static varve_status restored(void *state) {
    vegetation_state *vegetation = state;
    VARVE_TRY(vegetation->reloaded ? derive_stands(vegetation) : VARVE_OK);
    for (size_t i = 0; i < vegetation->dynamic.count; i++) {
        VARVE_TRY(vegetation_derive_plant(vegetation, vegetation->dynamic.items[i]));
    }
    return pose_plants(vegetation, false);
}

static varve_status rebuild(void *state) {
    vegetation_state *vegetation = state;
    for (size_t i = 0; i < vegetation->stands.count; i++) {
        vegetation->stands.items[i].stamp = 0;
    }
    vegetation->reloaded = true;
    return restored(state);
}

static varve_status add_stand(vegetation_state *vegetation, const vegetation_def *def,
                              const vegetation_area *area) {
    if (vegetation->stands.count - vegetation->vacant.count >= VEGETATION_MOST_STANDS ||
        vegetation->plant_count + (area != NULL ? (size_t)area->count : 1) >
            VEGETATION_MOST_PLANTS) {
        return varve_refuse(vegetation->context, NULL,
                            "a world holds at most %d plants, and %d named plants and fields",
                            VEGETATION_MOST_PLANTS, VEGETATION_MOST_STANDS);
    }
    return vegetation_add_stand(vegetation, def, area);
}

static varve_status add_plant(void *state, const varve_call *call) {
    return add_stand(state, call->args, NULL);
}

static varve_status add_field(void *state, const varve_call *call) {
    const vegetation_field_def *field = call->args;
    return add_stand(state, &field->plant, &field->area);
}

static bool check_added_field(const void *params, const void *args, varve_complaint *complaint) {
    (void)params;
    const vegetation_field_def *field = args;
    return field->area.count <= VEGETATION_MOST_ADDED ||
           varve_complain(complaint, &field->area.count,
                          "a field that is added while running has at most %d plants",
                          VEGETATION_MOST_ADDED);
}

typedef struct remove_args {
    varve_id id;
    bool forget;
} remove_args;

static varve_status remove_stand(void *state, const varve_call *call) {
    vegetation_state *vegetation = state;
    const remove_args *args = call->args;
    size_t place = hash_map_find(&vegetation->by_id, args->id);
    if (place == HASH_MAP_ABSENT) {
        return VARVE_OK;
    }
    if (vegetation_drop_dynamic(vegetation, (int32_t)place)) {
        /* What is removed keeps the last values of its metrics. */
        for (size_t i = 0; i < vegetation->labels.count; i++) {
            vegetation_label *label = &vegetation->labels.items[i];
            label->id = label->id == args->id ? 0 : label->id;
        }
    }
    return vegetation_remove_stand(vegetation, (uint32_t)place);
}

static varve_status change_wind(void *state, const varve_call *call) {
    vegetation_state *vegetation = state;
    return varve_patch(vegetation->context, &vegetation_wind_table, &vegetation->wind, call);
}

static const varve_field remove_fields[] = {
    {VARVE_FIELD(remove_args, id), .refers = VEGETATION_KINDS, .required = true,
     .help = "The plant or the field"},
    {VARVE_FORGET(remove_args)},
};

static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

static const varve_command_type commands[] = {
    {VARVE_COMMAND("add"), .table = &vegetation_plant_table, .apply = add_plant,
     .help = "Adds a plant"},
    {VARVE_COMMAND("add_field"), .table = &vegetation_field_table, .check = check_added_field,
     .apply = add_field, .help = "Scatters a field onto the ground as it is now"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .removes = true, .apply = remove_stand,
     .help = "Takes a plant or a field out of the world"},
    {VARVE_COMMAND("wind"), .table = &vegetation_wind_table, .apply = change_wind,
     .help = "Changes the wind at once; what is left out stays as it is"},
};

static const varve_field notice_fields[] = {
    {VARVE_FIELD(varve_vegetation_notice, index),
     .help = "Which of a field's plants; 0 for a named one"},
    {VARVE_FIELD(varve_vegetation_notice, position), .unit = "m", .help = "The plant's root"},
    {VARVE_FIELD(varve_vegetation_notice, actor), .refers = VARVE_MOVER_KINDS,
     .help = "The actor, or the body"},
};

static const varve_table notice_table = {VARVE_TABLE(varve_vegetation_notice, notice_fields)};

/* No actor has a part in a plant's going to sleep. */
static const varve_table slept_table = {.size = sizeof(varve_table),
                                        .record_size = offsetof(varve_vegetation_notice, actor),
                                        .fields = notice_fields,
                                        .field_count = VARVE_COUNT(notice_fields) - 1};

static const varve_event_type events[] = {
    [VEGETATION_WOKE_EVENT] = {VARVE_EVENT("woke"), .table = &notice_table,
                               .help = "An actor entered a static plant's trigger"},
    [VEGETATION_SLEPT_EVENT] = {VARVE_EVENT("slept"), .table = &slept_table,
                                .help = "A plant became static again"},
    [VEGETATION_LOST_EXIT_EVENT] = {VARVE_EVENT("lost_exit"), .table = &notice_table,
                                    .help = "The watchdog found that an actor had left unnoticed"},
};

static const varve_quantity metrics[] = {
    [DYNAMIC_METRIC] = {VARVE_QUANTITY("dynamic"), .of = VEGETATION_KINDS,
                        .help = "1 while a plant is dynamic; for a field, how many are"},
    [BEND_METRIC] = {VARVE_QUANTITY("bend"), .of = VEGETATION_KINDS, .unit = "m",
                     .help = "How far the farthest joint is from its pose in the wind alone"},
    [ALL_DYNAMIC_METRIC] = {VARVE_QUANTITY("dynamic"), .help = "Plants that are dynamic"},
    [UPDATES_METRIC] = {VARVE_QUANTITY("updates"), .help = "Plants stepped in this frame"},
    [MAX_POP_METRIC] = {VARVE_QUANTITY("max_pop"), .unit = "m",
                        .help = "The largest jump of a joint at any switch of form so far"},
};

static const varve_quantity timers[] = {
    [TRIGGERS_TIMER] = {VARVE_QUANTITY("triggers"), .help = "Finding entries and exits"},
    [BEND_TIMER] = {VARVE_QUANTITY("bend"), .help = "Moving and posing the dynamic plants"},
};

static const varve_quantity counters[] = {
    [VEGETATION_TESTED_COUNTER] = {VARVE_QUANTITY("tested"),
                                   .help = "Triggers tested against an actor"},
    [VEGETATION_STEMS_COUNTER] = {VARVE_QUANTITY("stems"), .help = "Stems stepped"},
    [VEGETATION_INDEXED_COUNTER] = {VARVE_QUANTITY("indexed"),
                                    .help =
                                        "Named plants and fields put into the index or taken out"},
};

const varve_subsystem varve_vegetation_subsystem = {
    VARVE_SUBSYSTEM("vegetation"),
    .help = "Plants that cost nothing until an actor comes near, and then bend around its limbs",
    .stage = VARVE_REACT,
    .behaviour = 1,
    .params = &vegetation_params_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(vegetation_arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .create = create,
    .start = start,
    .step = step,
    .visit = vegetation_visit,
    .rebuild = rebuild,
    .restored = restored,
    .publish = vegetation_publish,
    .check = vegetation_check,
};
