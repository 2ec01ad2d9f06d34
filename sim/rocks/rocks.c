/* The rocks subsystem: its frame and its descriptor. */
#include "rocks/rocks.h"

static varve_status create(varve_context *context, const void *record, void **state) {
    const rocks_params *params = record;
    rocks_state *rocks = *state = varve_alloc(context->memory, 1, sizeof *rocks);
    if (!rocks) {
        return VARVE_NO_MEMORY;
    }
    *rocks = (rocks_state){context, params, varve_normalize(context->gravity),
                           .resource_stamp = context->stamp};
    for (size_t i = 0; i < params->resources.count; i++) {
        if (params->resources.items[i].falls && !varve_bodies_available(context)) {
            return varve_refuse(context, &params->resources.items[i].falls,
                                "falls needs rigid bodies; add \"solver\": \"rigid\" to physics");
        }
    }
    for (uint32_t i = 0; i < params->formations.count; i++) {
        const rocks_formation_def *def = &params->formations.items[i];
        rocks_formation *f;
        VARVE_TRY(rocks_formation_create(rocks, def, i, rocks_ground_under(rocks, def), &f));
        VARVE_TRY(rocks_enlist(rocks, f));
    }
    return VARVE_OK;
}

static rocks_formation *busy_at(const rocks_state *rocks, size_t index) {
    return rocks->formations.items[rocks->busy.items[index].value];
}

/* Leaves as busy just the formations whose state gives them work, however they came to it. */
static varve_status refresh(rocks_state *rocks) {
    size_t count = 0;
    for (size_t i = 0; i < rocks->busy.count; i++) {
        rocks_formation *f = busy_at(rocks, i);
        rocks_formation_refresh(rocks, f);
        f->busy = f->unsettled || f->anchors_unknown || f->falling_count > 0 ||
                  f->debris.count > 0 || f->stress.phase != ROCKS_SOLVED;
        rocks->busy.items[count] = rocks->busy.items[i];
        count += f->busy;
    }
    rocks->busy.count = count;
    varve_set_metric(rocks->context, 0, ROCKS_RESOURCES, (double)rocks->resources.count);
    return VARVE_OK;
}

static varve_status start(void *state) {
    rocks_state *rocks = state;
    for (size_t i = 0; i < rocks->busy.count; i++) {
        rocks_find_anchors(rocks, busy_at(rocks, i));
        VARVE_TRY(rocks_hold_hulls(rocks, busy_at(rocks, i), true));
    }
    return refresh(rocks);
}

static varve_status find_support(rocks_state *rocks, rocks_formation *f) {
    varve_timer_start(rocks->context, ROCKS_TIME_SUPPORT);
    rocks_find_anchors(rocks, f);
    varve_status status = f->unsettled ? rocks_detach_unsupported(rocks, f, NULL) : VARVE_OK;
    varve_timer_stop(rocks->context, ROCKS_TIME_SUPPORT);
    return status;
}

static varve_status settle(rocks_state *rocks, rocks_formation *f) {
    rocks_expire_debris(rocks, f, rocks->context->frame);
    VARVE_TRY(f->unsettled || f->anchors_unknown ? find_support(rocks, f) : VARVE_OK);
    if (f->stress.phase != ROCKS_SOLVED) {
        varve_timer_start(rocks->context, ROCKS_TIME_STRESS);
        rocks_bear_weight(rocks, f);
        varve_timer_stop(rocks->context, ROCKS_TIME_STRESS);
        VARVE_TRY(find_support(rocks, f));
    }
    rocks_formation_refresh(rocks, f);
    return VARVE_OK;
}

static varve_status step(void *state) {
    rocks_state *rocks = state;
    rocks_follow_changes(rocks);
    VARVE_TRY(rocks_follow_bodies(rocks));
    sort_items(rocks->busy.items, rocks->busy.count);
    for (size_t i = 0; i < rocks->busy.count; i++) {
        VARVE_TRY(settle(rocks, busy_at(rocks, i)));
    }
    varve_count(rocks->context, ROCKS_COUNT_BUSY, rocks->busy.count);

    /* All that comes loose has done so, so no group lands on one that is about to fall. */
    varve_timer_start(rocks->context, ROCKS_TIME_FALL);
    for (size_t i = 0; i < rocks->busy.count; i++) {
        VARVE_TRY(rocks_fall(rocks, busy_at(rocks, i)));
    }
    varve_timer_stop(rocks->context, ROCKS_TIME_FALL);
    return refresh(rocks);
}

static varve_status rebuild(void *state) {
    VARVE_TRY(rocks_derive(state, true));
    return refresh(state);
}

static varve_status restored(void *state) {
    VARVE_TRY(rocks_derive(state, false));
    return refresh(state);
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("hit"), .table = &rocks_hit_table, .apply = rocks_hit,
     .help = "Strikes the first standing or loose shard, or revealed resource on a ray"},
    {VARVE_COMMAND("collect"), .table = &rocks_collect_table, .apply = rocks_collect,
     .help = "Takes away the revealed resources near a point"},
    {VARVE_COMMAND("blast"), .table = &rocks_blast_table, .apply = rocks_blast,
     .help = "Damages the shards near a point, and throws what is loose"},
    {VARVE_COMMAND("add"), .table = &rocks_formation_table, .apply = rocks_add,
     .help = "Cuts a formation and adds it"},
    {VARVE_COMMAND("remove"), .table = &rocks_remove_table, .removes = true, .apply = rocks_remove,
     .help = "Takes away a formation, with its rubble and debris"},
};

static const varve_field blow_fields[] = {
    {VARVE_FIELD(varve_rocks_blow, shard), .help = "The shard's index, or -1 for a resource"},
    {VARVE_FIELD(varve_rocks_blow, point), .unit = "m", .help = "Where the blow fell"},
    {VARVE_FIELD(varve_rocks_blow, normal),
     .help = "The surface's there; zero for a blow from inside"},
    {VARVE_FIELD(varve_rocks_blow, damage), .help = "All that it has now taken"},
};

static const varve_field fall_fields[] = {
    {VARVE_FIELD(varve_rocks_fall, shard), .help = "The shard's index"},
    {VARVE_FIELD(varve_rocks_fall, group), .help = "The lowest index of those that fall with it"},
    {VARVE_FIELD(varve_rocks_fall, position), .unit = "m", .help = "Its centre of mass"},
    {VARVE_FIELD(varve_rocks_fall, speed), .unit = "m/s", .help = "How fast it is falling"},
};

static const varve_field collected_fields[] = {
    {VARVE_FIELD(varve_rocks_collected, position), .unit = "m", .help = "The resource's centre"},
};

static const varve_field spawned_fields[] = {
    {VARVE_FIELD(varve_rocks_spawned, position), .unit = "m", .help = "The resource's centre"},
    {VARVE_FIELD(varve_rocks_spawned, other), .help = "The formation, if a shard revealed it"},
};

static const varve_field debris_fields[] = {
    {VARVE_FIELD(varve_rocks_debris, piece), .help = "The piece's index"},
    {VARVE_FIELD(varve_rocks_debris, position), .unit = "m", .help = "Its centre of mass"},
    {VARVE_FIELD(varve_rocks_debris, velocity), .unit = "m/s", .help = "How it is thrown out"},
};

static const varve_field link_fields[] = {
    {VARVE_FIELD(varve_rocks_snapped, link), .help = "The link's index"},
    {VARVE_FIELD(varve_rocks_snapped, position), .unit = "m", .help = "The centroid of its face"},
    {VARVE_FIELD(varve_rocks_snapped, stress), .unit = "Pa",
     .help = "The most tension or shear in it"},
};

static const varve_table link_table = {VARVE_TABLE(varve_rocks_snapped, link_fields)};
static const varve_table blow_table = {VARVE_TABLE(varve_rocks_blow, blow_fields)};
static const varve_table fall_table = {VARVE_TABLE(varve_rocks_fall, fall_fields)};
static const varve_table spawned_table = {VARVE_TABLE(varve_rocks_spawned, spawned_fields)};
static const varve_table collected_table = {VARVE_TABLE(varve_rocks_collected, collected_fields)};
static const varve_table debris_table = {VARVE_TABLE(varve_rocks_debris, debris_fields)};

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
    [ROCKS_COLLECTED] = {VARVE_EVENT("collected"), .table = &collected_table,
                         .help = "A resource was taken away"},
    [ROCKS_DEBRIS] = {VARVE_EVENT("debris"), .table = &debris_table, .on_request = true,
                      .help = "A piece flew from a formation's bursting shard"},
    [ROCKS_SNAPPED] = {VARVE_EVENT("snapped"), .table = &link_table,
                       .help = "A formation's link broke under its weight"},
    [ROCKS_CRASHED] =
        {VARVE_EVENT("crashed"), .table = &fall_table,
         .help = "A loose group hit something, at this position, hard enough to break links"},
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
    [ROCKS_LOOSE_NOW] = {VARVE_QUANTITY("loose"), OF_FORMATION, .help = "Shards that are rubble"},
    [ROCKS_LOOSE_VOLUME] = {VARVE_QUANTITY("loose_volume"), OF_FORMATION, .unit = "m^3",
                            .help = "The volume of the shards that are rubble"},
    [ROCKS_GONE_VOLUME] =
        {VARVE_QUANTITY("burst_volume"), OF_FORMATION, .unit = "m^3",
         .help = "With rubble: the volume of the shards that have burst or been lost"},
    [ROCKS_DEBRIS_NOW] = {VARVE_QUANTITY("debris"), OF_FORMATION, .help = "Pieces that are bodies"},
    [ROCKS_STRESS] =
        {VARVE_QUANTITY("stress"), OF_FORMATION, .unit = "Pa",
         .help = "With strength: the most tension or shear in a standing link, when last solved"},
};

static const varve_quantity timers[] = {
    [ROCKS_TIME_MEND] = {VARVE_QUANTITY("mend"), .help = "Set-up: closing and uniting meshes"},
    [ROCKS_TIME_SHARDS] = {VARVE_QUANTITY("shards"), .help = "Set-up: cutting shards"},
    [ROCKS_TIME_LINKS] = {VARVE_QUANTITY("links"), .help = "Set-up: finding shared faces"},
    [ROCKS_TIME_PIECES] = {VARVE_QUANTITY("pieces"), .help = "Set-up: cutting pieces"},
    [ROCKS_TIME_SPAWNS] = {VARVE_QUANTITY("spawns"), .help = "Set-up: fitting resources"},
    [ROCKS_TIME_SUPPORT] = {VARVE_QUANTITY("support"), .help = "Finding what has come loose"},
    [ROCKS_TIME_FALL] = {VARVE_QUANTITY("fall"),
                         .help = "Moving and landing groups that are not rubble"},
    [ROCKS_TIME_HULLS] = {VARVE_QUANTITY("hulls"), .help = "Set-up: fitting convex hulls"},
    [ROCKS_TIME_STRESS] = {VARVE_QUANTITY("stress"), .help = "Solving for the stress in links"},
};

static const varve_quantity counters[] = {
    [ROCKS_COUNT_PLANES] = {VARVE_QUANTITY("planes"), .help = "Set-up: planes tried on cells"},
    [ROCKS_COUNT_TRIANGLES] = {VARVE_QUANTITY("triangles"),
                               .help = "Set-up: triangles made for shards and pieces"},
    [ROCKS_COUNT_SEARCHED] = {VARVE_QUANTITY("searched"), .help = "Shards traced to an anchor"},
    [ROCKS_COUNT_SWEEPS] = {VARVE_QUANTITY("sweeps"), .help = "Shapes swept for falling groups"},
    [ROCKS_COUNT_ASKED] = {VARVE_QUANTITY("asked"), .help = "Formations that queries looked into"},
    [ROCKS_COUNT_BUSY] = {VARVE_QUANTITY("busy"), .help = "Formations that had anything to do"},
    [ROCKS_COUNT_FELT] = {VARVE_QUANTITY("felt"), .help = "Shards tested for contact with a solid"},
    [ROCKS_COUNT_STRESSED] = {VARVE_QUANTITY("stressed"),
                              .help = "Links visited in solving for stress"},
    [ROCKS_COUNT_HULLS] = {VARVE_QUANTITY("hulls"), .help = "Convex pieces of the bodies made"},
    [ROCKS_COUNT_GROUPS] = {VARVE_QUANTITY("groups"),
                            .help =
                                "Loose groups looked at: those awake, or near a hit or a blast"},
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
    .start = start,
    .step = step,
    .visit = rocks_visit,
    .rebuild = rebuild,
    .restored = restored,
    .publish = rocks_publish,
    .check = rocks_check,
};
