/* The physics subsystem: its descriptor, its set-up and the phases of its step. */
#include "physics/physics.h"

#include "physics/actors/actors.h"
#include "physics/commands.h"
#include "physics/rigid/body.h"
#include "physics/sliding/sliding.h"

enum { CHANGES_TIMER, BROAD_TIMER, BODIES_TIMER, ACTORS_TIMER };

static varve_status create(varve_context *context, const void *keys, void **state) {
    const physics_params *params = keys;
    physics_state *physics = varve_alloc(context->memory, 1, sizeof *physics);
    if (physics == NULL) {
        return VARVE_NO_MEMORY;
    }
    *state = physics;
    physics->context = context;
    physics->mover_tree_stale = true;
    physics->sleep.allowed = params->sleep;
    physics->solids.stamp = physics->mover_stamp = context->stamp;
    if (params->solver == PHYSICS_RIGID) {
        physics->rigid = rigid_create(physics, params->substep_rate);
        physics->solids.by_id = true;
    } else {
        physics->sliding = sliding_create(physics);
    }
    if (physics->rigid == NULL && physics->sliding == NULL) {
        return VARVE_NO_MEMORY;
    }
    /* It leaves the limits of a pair to the body. */
    physics->fixed = (physics_mover){
        .status = PHYSICS_STUCK, .rank = PHYSICS_NONE, .slop = 1, .margin = 1, .restitution = 1};
    for (size_t i = 0; i < params->solids.count; i++) {
        VARVE_TRY(physics_add_solid(physics, &params->solids.items[i]));
    }
    for (size_t i = 0; i < params->bodies.count; i++) {
        VARVE_TRY(physics_add_body(physics, &params->bodies.items[i], params->bodies.items[i].id));
    }
    for (size_t i = 0; i < params->actors.count; i++) {
        VARVE_TRY(physics_add_actor(physics, &params->actors.items[i]));
    }
    for (size_t i = 0; i < params->heaps.count; i++) {
        VARVE_TRY(physics_add_heap(physics, &params->heaps.items[i]));
    }
    for (size_t i = 0; i < params->joints.count; i++) {
        VARVE_TRY(rigid_add_joint(physics, &params->joints.items[i]));
    }
    return VARVE_OK;
}

static void set_totals(const physics_state *physics) {
    size_t awake = 0;
    for (size_t i = 0; i < physics->marks.count; i++) {
        awake += (physics->marks.items[i] & PHYSICS_TO_STEP) != 0;
    }
    varve_set_metric(physics->context, 0, PHYSICS_AWAKE_METRIC, (double)awake);
    if (physics->rigid != NULL) {
        double energy = 0;
        for (size_t i = 0; i < physics->rows.count; i++) {
            energy += physics->rows.items[i].energy;
        }
        varve_set_metric(physics->context, 0, PHYSICS_ENERGY_METRIC, energy);
    }
}

static varve_status start(void *state) {
    physics_state *physics = state;
    physics_index_solids(physics);
    physics_index_movers(physics);
    physics->disturbed.count = 0;
    for (size_t i = 0; i < physics->movers.count; i++) {
        physics_mover *body = &physics->movers.items[i];
        if (body->actor == NULL) {
            physics_update_hold(physics, body);
            physics_refit(physics, body);
            physics_show(physics, body);
        }
    }
    set_totals(physics);
    return VARVE_OK;
}

static varve_status step_bodies(physics_state *physics) {
    varve_count(physics->context, PHYSICS_STEPPED_COUNTER, physics->broad.awake.count);
    if (physics->rigid == NULL) {
        return sliding_step(physics);
    }
    physics_plan_carries(physics);
    VARVE_TRY(rigid_step(physics));
    physics_move_platforms(physics);
    return VARVE_OK;
}

static varve_status take_changes(physics_state *physics) {
    VARVE_TRY(physics_take_changes(physics));
    return physics_plan_platforms(physics);
}

static void finish_frame(physics_state *physics) {
    PHYSICS_EACH(item, physics, PHYSICS_TO_WALK | PHYSICS_TO_SHOW) {
        physics_finish_mover(physics, &physics->movers.items[item]);
    }
    set_totals(physics);
}

static varve_status run_phase(physics_state *physics, size_t timer,
                              varve_status (*phase)(physics_state *physics)) {
    varve_timer_start(physics->context, timer);
    varve_status status = phase(physics);
    varve_timer_stop(physics->context, timer);
    return status;
}

static varve_status step(void *state) {
    physics_state *physics = state;
    physics_index_solids(physics);
    physics_index_movers(physics);
    VARVE_TRY(run_phase(physics, CHANGES_TIMER, take_changes));
    VARVE_TRY(run_phase(physics, BROAD_TIMER, physics_find_islands));
    VARVE_TRY(run_phase(physics, BODIES_TIMER, step_bodies));
    VARVE_TRY(run_phase(physics, ACTORS_TIMER, physics_move_actors));
    physics_end_platforms(physics);
    finish_frame(physics);
    return VARVE_OK;
}

/* Platforms and limbs are placed by the time, so they change even where nothing was loaded. */
static varve_status restored(void *state) {
    physics_state *physics = state;
    if (physics->solids_loaded || physics->platforms.any) {
        VARVE_TRY(physics_derive_solids(physics));
    }
    uint64_t stamp = physics->movers_loaded ? physics->context->stamp : physics->mover_stamp;
    physics->mover_tree_stale = true;
    for (size_t i = 0; i < physics->movers.count; i++) {
        VARVE_TRY(physics_derive_mover(physics, &physics->movers.items[i]));
        stamp = physics->movers.items[i].actor ? physics->context->stamp : stamp;
    }
    physics->mover_stamp = stamp;
    physics->solids_loaded = physics->movers_loaded = false;
    physics_index_movers(physics);
    varve_set_movers(physics->context, physics->shown.items, physics->shown.count);
    return physics->rigid != NULL ? rigid_derive_joints(physics) : VARVE_OK;
}

static varve_status rebuild(void *state) {
    physics_state *physics = state;
    physics->solids_loaded = physics->movers_loaded = true;
    return restored(physics);
}

static const varve_field collision_fields[] = {
    {VARVE_FIELD(varve_physics_collision, other),
     .refers = VARVE_MOVER_KINDS " physics.solid physics.heap",
     .help = "What it met: an entity, or the subsystem whose solid it is"},
    {VARVE_FIELD(varve_physics_collision, point), .unit = "m", .help = "Where they met"},
    {VARVE_FIELD(varve_physics_collision, normal), .help = "The direction away from the other"},
    {VARVE_FIELD(varve_physics_collision, speed), .unit = "m/s",
     .help = "How fast they closed along the normal"},
};

static const varve_field hold_fields[] = {
    {VARVE_FIELD(varve_physics_hold, position), .unit = "m", .help = "The body's centre"},
};

static const varve_table collision_table = {VARVE_TABLE(varve_physics_collision, collision_fields)};
static const varve_table hold_table = {VARVE_TABLE(varve_physics_hold, hold_fields)};

static const varve_event_type events[] = {
    [PHYSICS_COLLISION_EVENT] = {VARVE_EVENT("collision"), .table = &collision_table,
                                 .help = "A contact began; one event stands for both parties"},
    [PHYSICS_HELD_EVENT] = {VARVE_EVENT("held"), .table = &hold_table,
                            .help = "Sediment took hold of a body"},
    [PHYSICS_RELEASED_EVENT] = {VARVE_EVENT("released"), .table = &hold_table,
                                .help = "A body came free of the sediment"},
    [PHYSICS_ARRIVED_EVENT] = {VARVE_EVENT("arrived"), .table = &physics_arrival_table,
                               .help = "An actor reached a point of its route"},
    [PHYSICS_BROKE_EVENT] = {VARVE_EVENT("broke"), .table = &rigid_break_table,
                             .help = "A joint bore more than its break_force, and is gone"},
};

static const varve_quantity metrics[] = {
    [PHYSICS_X_METRIC] = {VARVE_QUANTITY("x"), .of = VARVE_MOVER_KINDS, .unit = "m",
                          .help = "Its centre's x"},
    [PHYSICS_Y_METRIC] = {VARVE_QUANTITY("y"), .of = VARVE_MOVER_KINDS, .unit = "m",
                          .help = "Its centre's y"},
    [PHYSICS_Z_METRIC] = {VARVE_QUANTITY("z"), .of = VARVE_MOVER_KINDS, .unit = "m",
                          .help = "Its centre's z"},
    [PHYSICS_SPEED_METRIC] = {VARVE_QUANTITY("speed"), .of = VARVE_MOVER_KINDS, .unit = "m/s",
                              .help = "How fast it moves; an actor against a wall does not"},
    [PHYSICS_HELD_METRIC] = {VARVE_QUANTITY("held"), .of = VARVE_MOVER_KINDS,
                             .help = "1 while sediment holds it, which it never does an actor"},
    [PHYSICS_GROUNDED_METRIC] = {VARVE_QUANTITY("grounded"), .of = "physics.actor",
                                 .help = "1 while it stands on something"},
    [PHYSICS_AWAKE_METRIC] = {VARVE_QUANTITY("awake"),
                              .help = "Bodies that are not asleep, held or stuck"},
    [PHYSICS_TILT_METRIC] = {VARVE_QUANTITY("tilt"), .of = "physics.body", .unit = "deg",
                             .help = "The angle between its y axis and the world's (rigid)"},
    [PHYSICS_SPIN_METRIC] = {VARVE_QUANTITY("spin"), .of = "physics.body", .unit = "deg/s",
                             .help = "How fast it turns (rigid)"},
    [PHYSICS_ENERGY_METRIC] =
        {VARVE_QUANTITY("energy"), .unit = "J",
         .help = "The bodies' kinetic energy, and their potential from the origin (rigid)"},
    [PHYSICS_FORCE_METRIC] = {VARVE_QUANTITY("force"), .of = "physics.joint", .unit = "N",
                              .help = "The force that it bears, as a mean over the frame"},
    [PHYSICS_ANGLE_METRIC] = {VARVE_QUANTITY("angle"), .of = "physics.joint", .unit = "deg",
                              .help = "How far a hinge has turned its body, right-handed"},
};

static const varve_quantity timers[] = {
    [CHANGES_TIMER] = {VARVE_QUANTITY("changes"),
                       .help = "Waking, holding and freeing the movers where solids changed"},
    [BROAD_TIMER] = {VARVE_QUANTITY("broad"),
                     .help = "Finding the bodies that can reach each other"},
    [BODIES_TIMER] = {VARVE_QUANTITY("bodies"), .help = "Colliding, solving and moving the bodies"},
    [ACTORS_TIMER] = {VARVE_QUANTITY("actors"), .help = "Moving the actors"},
};

static const varve_quantity counters[] = {
    [PHYSICS_STEPPED_COUNTER] = {VARVE_QUANTITY("stepped"), .help = "Bodies stepped"},
    [PHYSICS_PAIRS_COUNTER] = {VARVE_QUANTITY("pairs"),
                               .help = "Pairs of movers within reach but not in contact"},
    [PHYSICS_CONTACTS_COUNTER] = {VARVE_QUANTITY("contacts"), .help = "Contacts solved"},
    [PHYSICS_PARTS_COUNTER] = {VARVE_QUANTITY("parts"),
                               .help = "Shapes and triangles of solids that movers were tested on"},
    [PHYSICS_INDEXED_COUNTER] =
        {VARVE_QUANTITY("indexed"),
         .help = "Solids put into their tree, or into the lists that order them"},
    [PHYSICS_MANIFOLDS_COUNTER] = {VARVE_QUANTITY("manifolds"),
                                   .help = "Contacts whose points were found afresh (rigid)"},
    [PHYSICS_PLATFORMS_COUNTER] = {VARVE_QUANTITY("platforms"),
                                   .help = "Solids that followed their path"},
    [PHYSICS_JOINTS_COUNTER] = {VARVE_QUANTITY("joints"), .help = "Joints solved"},
};

const varve_subsystem varve_physics_subsystem = {
    VARVE_SUBSYSTEM("physics"),
    .help = "Solids, bodies that slide or tumble, joints, and actors that walk",
    .stage = VARVE_MOVE,
    .behaviour = 2,
    .params = &physics_params_table,
    VARVE_COMMANDS(physics_commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(physics_arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &physics_queries,
    .bodies = &rigid_service,
    .create = create,
    .start = start,
    .step = step,
    .visit = physics_visit,
    .rebuild = rebuild,
    .restored = restored,
    .publish = physics_publish,
    .check = physics_check,
};
