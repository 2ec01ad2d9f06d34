/* The commands. Each leaves the movers current, for the subsystems that step before physics. */
#include "physics/physics.h"

typedef struct velocity_args {
    varve_id id;
    varve_vec3 velocity;
} velocity_args;

typedef struct teleport_args {
    varve_id id;
    varve_vec3 position;
    bool on_ground, silent;
} teleport_args;

typedef struct pose_args {
    varve_id id;
    physics_shapes limbs;
} pose_args;

typedef struct remove_args {
    varve_id id;
} remove_args;

/* Whatever sleeps against a mover has to notice that it has gone, or come. */
static varve_status rouse_around(physics_state *physics, const physics_mover *mover) {
    varve_bounds box = varve_bounds_grow(mover->box, mover->margin);
    return VARVE_PUSH(physics->context->memory, &physics->disturbed, box) ? VARVE_OK
                                                                          : VARVE_NO_MEMORY;
}

/* The core skips a command whose subject is gone, unless a forged snapshot has misled it. */
static varve_status find(physics_state *physics, varve_id id, physics_mover **mover) {
    *mover = physics_find(physics, id);
    if (*mover == NULL) {
        varve_refuse(physics->context, NULL, "%s is not there", varve_name(physics->context, id));
        return VARVE_BAD_INPUT;
    }
    return VARVE_OK;
}

static varve_status push(void *state, const varve_call *call) {
    const velocity_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(find(state, args->id, &mover));
    if (mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK) {
        return VARVE_OK;
    }
    varve_vec3 *velocity = mover->actor ? &mover->drift : &mover->velocity;
    *velocity = physics_limit_speed(varve_add(*velocity, args->velocity));
    physics_wake(state, mover);
    physics_refit(state, mover);
    physics_show(state, mover);
    return VARVE_OK;
}

static varve_status walk(void *state, const varve_call *call) {
    const velocity_args *args = call->args;
    physics_mover *actor;
    VARVE_TRY(find(state, args->id, &actor));
    actor->walk = varve_v3(args->velocity.x, 0, args->velocity.z);
    physics_show(state, actor);
    return VARVE_OK;
}

static varve_status teleport(void *state, const varve_call *call) {
    physics_state *physics = state;
    const teleport_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(find(physics, args->id, &mover));

    VARVE_TRY(rouse_around(physics, mover));
    physics_place(mover, physics_locate(physics, args->position, args->on_ground));
    mover->placed = true;
    mover->grounded = false;
    mover->touches.count = 0;
    mover->silent =
        args->silent || (mover->silent && mover->teleport_frame == physics->context->frame);
    mover->teleported = true;
    mover->teleport_frame = physics->context->frame;
    physics_wake(physics, mover);
    physics_refit(physics, mover);
    physics_show(physics, mover);
    return rouse_around(physics, mover);
}

static varve_status pose(void *state, const varve_call *call) {
    physics_state *physics = state;
    const pose_args *args = call->args;
    physics_mover *actor;
    VARVE_TRY(find(physics, args->id, &actor));
    physics_actor_def posed = actor->figure;
    posed.limbs = args->limbs;
    VARVE_TRY(varve_record_copy(physics->context->memory, &physics_actor_table, &posed, &posed));
    varve_record_free(&physics_actor_table, &actor->figure);
    actor->figure = posed;
    return physics_derive_mover(physics, actor);
}

static varve_status require_room(const physics_state *physics) {
    if (physics->movers.count >= PHYSICS_MOST_BODIES) {
        return varve_refuse(physics->context, NULL, "the world already has %d bodies and actors",
                            PHYSICS_MOST_BODIES);
    }
    return VARVE_OK;
}

static varve_status add_body(void *state, const varve_call *call) {
    const physics_body_def *def = call->args;
    VARVE_TRY(require_room(state));
    return physics_add_body(state, def, def->id);
}

static varve_status add_actor(void *state, const varve_call *call) {
    physics_state *physics = state;
    VARVE_TRY(require_room(physics));
    VARVE_TRY(physics_add_actor(physics, call->args));
    return rouse_around(physics, &physics->movers.items[physics->movers.count - 1]);
}

static varve_status add_solid(void *state, const varve_call *call) {
    physics_state *physics = state;
    if (physics->solids.count >= PHYSICS_MOST_SOLIDS) {
        return varve_refuse(physics->context, NULL, "the world already has %d solids",
                            PHYSICS_MOST_SOLIDS);
    }
    VARVE_TRY(physics_add_solid(physics, call->args));
    varve_bounds box = varve_convex_bounds(&physics->solids.items[physics->solids.count - 1].shape);
    varve_changed(physics->context, (varve_change){box, physics_solids.mask, true});
    return VARVE_OK;
}

static varve_status remove_entity(void *state, const varve_call *call) {
    const remove_args *args = call->args;
    physics_mover *mover = physics_find(state, args->id);
    if (mover == NULL) {
        physics_remove_solid(state, args->id);
        return VARVE_OK;
    }
    VARVE_TRY(rouse_around(state, mover));
    physics_remove_mover(state, mover);
    return VARVE_OK;
}

#define TARGET(record, kinds, text)                                                                \
    { VARVE_FIELD(record, id), .refers = (kinds), .required = true, .help = (text) }

static const varve_field push_fields[] = {
    TARGET(velocity_args, VARVE_MOVER_KINDS, "The body or the actor"),
    {VARVE_FIELD(velocity_args, velocity), PHYSICS_VELOCITY, .required = true,
     .help = "The velocity to add"},
};

static const varve_field walk_fields[] = {
    TARGET(velocity_args, "physics.actor", "The actor"),
    {VARVE_FIELD(velocity_args, velocity), PHYSICS_VELOCITY, .required = true,
     .help = "The velocity to walk at; y is ignored"},
};

static const varve_field teleport_fields[] = {
    TARGET(teleport_args, VARVE_MOVER_KINDS, "The body or the actor"),
    {VARVE_FIELD(teleport_args, position), VARVE_POSITION, .required = true,
     .help = "Its new centre"},
    {VARVE_FIELD(teleport_args, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(teleport_args, silent),
     .help = "Whether the triggers that it leaves are not told"},
};

static const varve_field pose_fields[] = {
    TARGET(pose_args, "physics.actor", "The actor"),
    {VARVE_LIST_FIELD(pose_args, limbs), .table = &physics_limb_table,
     .max_count = PHYSICS_MOST_LIMBS, .may_be_empty = true,
     .help = "Its limbs from now on, about its centre; if left out, the default ones"},
};

static const varve_field remove_fields[] = {
    TARGET(remove_args, VARVE_MOVER_KINDS " physics.solid", "The body, the actor or the solid"),
};

static const varve_table push_table = {VARVE_TABLE(velocity_args, push_fields)};
static const varve_table walk_table = {VARVE_TABLE(velocity_args, walk_fields)};
static const varve_table teleport_table = {VARVE_TABLE(teleport_args, teleport_fields)};
static const varve_table pose_table = {VARVE_TABLE(pose_args, pose_fields)};
static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

const varve_command_type physics_commands[PHYSICS_COMMAND_COUNT] = {
    {VARVE_COMMAND("push"), .table = &push_table, .apply = push,
     .help = "Adds to a velocity; a body that is held ignores it"},
    {VARVE_COMMAND("walk"), .table = &walk_table, .apply = walk,
     .help = "Sets the velocity that an actor walks at"},
    {VARVE_COMMAND("teleport"), .table = &teleport_table, .apply = teleport,
     .help = "Puts a body or an actor somewhere else, at the same velocity"},
    {VARVE_COMMAND("pose"), .table = &pose_table, .apply = pose,
     .help = "Replaces an actor's limbs"},
    {VARVE_COMMAND("add"), .table = &physics_body_table, .apply = add_body, .help = "Adds a body"},
    {VARVE_COMMAND("add_actor"), .table = &physics_actor_table, .apply = add_actor,
     .help = "Adds an actor"},
    {VARVE_COMMAND("add_solid"), .table = &physics_solid_table, .apply = add_solid,
     .help = "Adds a solid"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .apply = remove_entity, .removes = true,
     .help = "Takes a body, an actor or a solid out of the world"},
};
