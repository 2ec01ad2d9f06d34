/* The rocks subsystem: its descriptor, its frame and its state. */
#include "rocks/rocks.h"

static varve_status create(varve_context *context, const void *record, void **state) {
    const rocks_params *params = record;
    rocks_state *rocks = varve_alloc(context->memory, 1, sizeof *rocks);
    rocks_formation *formations =
        varve_alloc(context->memory, params->formations.count, sizeof *formations);
    if (!rocks || !formations) {
        return VARVE_NO_MEMORY;
    }
    *rocks = (rocks_state){context, params, formations, .down = varve_normalize(context->gravity),
                           .loose_stamp = context->stamp};
    *state = rocks;
    for (; rocks->formation_count < params->formations.count; rocks->formation_count++) {
        rocks_formation *f = &formations[rocks->formation_count];
        f->def = &params->formations.items[rocks->formation_count];
        VARVE_TRY(rocks_formation_create(rocks, f));
    }
    return VARVE_OK;
}

static varve_status refresh(void *state) {
    rocks_state *rocks = state;
    for (size_t i = 0; i < rocks->formation_count; i++) {
        rocks_formation_refresh(rocks, &rocks->formations[i]);
    }
    varve_set_metric(rocks->context, 0, ROCKS_RESOURCES, (double)rocks->loose.count);
    return VARVE_OK;
}

static varve_status step(void *state) {
    rocks_state *rocks = state;
    varve_timer_start(rocks->context, ROCKS_TIME_SUPPORT);
    for (size_t i = 0; i < rocks->formation_count; i++) {
        if (rocks->formations[i].unsettled) {
            rocks_detach_unsupported(rocks, &rocks->formations[i]);
        }
        rocks_formation_refresh(rocks, &rocks->formations[i]);
    }
    varve_timer_stop(rocks->context, ROCKS_TIME_SUPPORT);

    /* All that comes loose has done so, so no group lands on one that is about to fall. */
    varve_timer_start(rocks->context, ROCKS_TIME_FALL);
    for (size_t i = 0; i < rocks->formation_count; i++) {
        VARVE_TRY(rocks_fall(rocks, &rocks->formations[i]));
    }
    varve_timer_stop(rocks->context, ROCKS_TIME_FALL);
    return refresh(rocks);
}

static varve_status rebuild(void *state) {
    rocks_state *rocks = state;
    VARVE_TRY(rocks_check_indices(rocks));
    for (size_t i = 0; i < rocks->formation_count; i++) {
        rocks->formations[i].stale = true;
    }
    return refresh(rocks);
}

static void visit_formation(rocks_formation *f, varve_visitor *visitor) {
    size_t count = f->shards.count;
    varve_visit_scope(visitor, f->def->id);
    varve_visit_values(visitor, "unsettled", VARVE_U8, &f->unsettled, 1);
    if (varve_visiting(visitor) == VARVE_HASHING) {
        varve_visit_hash(visitor, "struck", f->struck_hash);
        for (size_t i = 0; i < f->falling_count; i++) {
            /* A group's lowest shard speaks for it. */
            uint32_t shard = f->falling[i].value;
            if (f->group[shard] == shard) {
                varve_visit_scope(visitor, varve_mix(f->def->id, shard));
                varve_visit_values(visitor, "speed", VARVE_F64, &f->speed[shard], 1);
            }
        }
        return;
    }
    varve_visit_values(visitor, "status", VARVE_U8, f->status, count);
    varve_visit_values(visitor, "damage", VARVE_F64, f->damage, count);
    varve_visit_values(visitor, "struck", VARVE_F64, f->struck, 3 * count);
    varve_visit_values(visitor, "group", VARVE_U32, f->group, count);
    varve_visit_values(visitor, "speed", VARVE_F64, f->speed, count);
    varve_visit_values(visitor, "drop", VARVE_F64, f->drop, count);
}

static void visit(void *state, varve_visitor *visitor) {
    rocks_state *rocks = state;
    if (varve_visiting(visitor) != VARVE_HASHING) {
        varve_visit_list(visitor, "loose", VARVE_F64, sizeof(rocks_loose) / sizeof(double),
                         &rocks->loose);
    }
    for (size_t i = 0; i < rocks->formation_count; i++) {
        visit_formation(&rocks->formations[i], visitor);
    }
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("hit"), .table = &rocks_hit_table, .apply = rocks_hit,
     .help = "Strikes the first standing shard or revealed resource on a ray"},
    {VARVE_COMMAND("collect"), .table = &rocks_collect_table, .apply = rocks_collect,
     .help = "Takes away the revealed resources near a point"},
};

static const varve_field blow_fields[] = {
    {VARVE_FIELD(rocks_blow_row, shard), .help = "The shard's index, or -1 for a resource"},
    {VARVE_FIELD(rocks_blow_row, point), .unit = "m", .help = "Where the blow fell"},
    {VARVE_FIELD(rocks_blow_row, normal),
     .help = "The surface's there; zero for a blow from inside"},
    {VARVE_FIELD(rocks_blow_row, damage), .help = "All that it has now taken"},
};

static const varve_field fall_fields[] = {
    {VARVE_FIELD(rocks_fall_row, shard), .help = "The shard's index"},
    {VARVE_FIELD(rocks_fall_row, group), .help = "The lowest index of those that fall with it"},
    {VARVE_FIELD(rocks_fall_row, position), .unit = "m", .help = "Its centre of mass"},
    {VARVE_FIELD(rocks_fall_row, speed), .unit = "m/s", .help = "How fast it is falling"},
};

static const varve_field loose_fields[] = {
    {VARVE_FIELD(rocks_loose_row, position), .unit = "m", .help = "The resource's centre"},
};

static const varve_field spawned_fields[] = {
    {VARVE_FIELD(rocks_spawned_row, position), .unit = "m", .help = "The resource's centre"},
    {VARVE_FIELD(rocks_spawned_row, other), .help = "The formation, if a shard revealed it"},
};

static const varve_field debris_fields[] = {
    {VARVE_FIELD(rocks_debris_row, piece), .help = "The piece's index"},
    {VARVE_FIELD(rocks_debris_row, position), .unit = "m", .help = "Its centre of mass"},
    {VARVE_FIELD(rocks_debris_row, velocity), .unit = "m/s", .help = "How it is thrown out"},
};

static const varve_table blow_table = {VARVE_TABLE(rocks_blow_row, blow_fields)};
static const varve_table fall_table = {VARVE_TABLE(rocks_fall_row, fall_fields)};
static const varve_table spawned_table = {VARVE_TABLE(rocks_spawned_row, spawned_fields)};
static const varve_table loose_table = {VARVE_TABLE(rocks_loose_row, loose_fields)};
static const varve_table debris_table = {VARVE_TABLE(rocks_debris_row, debris_fields)};

static const varve_event_type events[] = {
    [ROCKS_CRACKED] = {VARVE_EVENT("cracked"), .table = &blow_table,
                       .help = "A hit left a formation's shard standing"},
    [ROCKS_DEMOLISHED] = {VARVE_EVENT("demolished"), .table = &blow_table,
                          .help = "A hit burst a formation's shard"},
    [ROCKS_GLANCED] = {VARVE_EVENT("glanced"), .table = &blow_table,
                       .help =
                           "A hit with the wrong tool did nothing to a formation or a resource"},
    [ROCKS_DETACHED] = {VARVE_EVENT("detached"), .table = &fall_table,
                        .help = "A formation's shard lost its last path to an anchor"},
    [ROCKS_LANDED] = {VARVE_EVENT("landed"), .table = &fall_table,
                      .help = "A formation's shard burst because its group met a solid"},
    [ROCKS_SPAWNED] = {VARVE_EVENT("spawned"), .table = &spawned_table,
                       .help =
                           "A shard revealed a resource of this id, or a larger one yielded it"},
    [ROCKS_CHIPPED] = {VARVE_EVENT("chipped"), .table = &blow_table,
                       .help = "A hit left a resource whole"},
    [ROCKS_BROKEN] = {VARVE_EVENT("broken"), .table = &blow_table,
                      .help = "A hit broke a resource into what it yields"},
    [ROCKS_COLLECTED] = {VARVE_EVENT("collected"), .table = &loose_table,
                         .help = "A resource was taken away"},
    [ROCKS_DEBRIS] = {VARVE_EVENT("debris"), .table = &debris_table, .on_request = true,
                      .help = "A piece flew from a formation's bursting shard"},
};

#define OF_FORMATION .of = "rocks.formation"

static const varve_quantity metrics[] = {
    [ROCKS_SHARDS] = {VARVE_QUANTITY("shards"), OF_FORMATION, .help = "Shards that stand"},
    [ROCKS_VOLUME] = {VARVE_QUANTITY("volume"), OF_FORMATION, .unit = "m^3",
                      .help = "The volume of the shards that stand"},
    [ROCKS_PIECES] = {VARVE_QUANTITY("pieces"), OF_FORMATION,
                      .help = "Pieces of the shards that stand"},
    [ROCKS_LINKS] = {VARVE_QUANTITY("links"), OF_FORMATION,
                     .help = "Pairs of standing shards that share a face"},
    [ROCKS_SPAWN_POINTS] = {VARVE_QUANTITY("spawn_points"), OF_FORMATION,
                            .help = "Resources inside the shards that stand"},
    [ROCKS_FALLING_NOW] = {VARVE_QUANTITY("falling"), OF_FORMATION,
                           .help = "Shards that are falling"},
    [ROCKS_RESOURCES] = {VARVE_QUANTITY("resources"), .help = "Resources that lie revealed"},
};

static const varve_quantity timers[] = {
    [ROCKS_TIME_MEND] = {VARVE_QUANTITY("mend"), .help = "Set-up: closing and uniting meshes"},
    [ROCKS_TIME_SHARDS] = {VARVE_QUANTITY("shards"), .help = "Set-up: cutting shards"},
    [ROCKS_TIME_LINKS] = {VARVE_QUANTITY("links"), .help = "Set-up: finding shared faces"},
    [ROCKS_TIME_PIECES] = {VARVE_QUANTITY("pieces"), .help = "Set-up: cutting pieces"},
    [ROCKS_TIME_SPAWNS] = {VARVE_QUANTITY("spawns"), .help = "Set-up: fitting resources"},
    [ROCKS_TIME_SUPPORT] = {VARVE_QUANTITY("support"), .help = "Finding what has come loose"},
    [ROCKS_TIME_FALL] = {VARVE_QUANTITY("fall"), .help = "Moving and landing loose groups"},
};

static const varve_quantity counters[] = {
    [ROCKS_COUNT_PLANES] = {VARVE_QUANTITY("planes"), .help = "Set-up: planes tried on cells"},
    [ROCKS_COUNT_TRIANGLES] = {VARVE_QUANTITY("triangles"),
                               .help = "Set-up: triangles made for shards and pieces"},
    [ROCKS_COUNT_SEARCHED] = {VARVE_QUANTITY("searched"), .help = "Shards traced to an anchor"},
    [ROCKS_COUNT_SWEEPS] = {VARVE_QUANTITY("sweeps"), .help = "Shapes swept for falling groups"},
};

const varve_subsystem varve_rocks_subsystem = {
    VARVE_SUBSYSTEM("rocks"),
    .help = "Meshes cut into shards that crack, burst, collapse and reveal resources",
    .stage = VARVE_SHAPE,
    .behaviour = 2,
    .params = &rocks_params_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(rocks_arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &rocks_solids,
    .create = create,
    .start = refresh,
    .step = step,
    .visit = visit,
    .rebuild = rebuild,
    .publish = rocks_publish,
    .check = rocks_check,
};
