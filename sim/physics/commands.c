/* The commands. Each leaves the movers current, for the subsystems that step before physics. */
#include "physics/commands.h"

#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

typedef struct push_args {
    varve_id id;
    varve_vec3 velocity, point;
} push_args;

typedef struct teleport_args {
    varve_id id;
    varve_vec3 position;
    bool on_ground, silent;
    varve_vec3 rotation;
} teleport_args;

typedef struct remove_args {
    varve_id id;
    bool forget;
} remove_args;

varve_status physics_disturb_around(physics_state *physics, const physics_mover *mover) {
    varve_bounds box = varve_bounds_grow(mover->box, mover->margin);
    return VARVE_PUSH(physics->context->memory, &physics->disturbed, box) ? VARVE_OK
                                                                          : VARVE_NO_MEMORY;
}

/* The core skips a command whose subject is gone, unless a forged snapshot has misled it. */
varve_status physics_require_mover(physics_state *physics, varve_id id, physics_mover **mover) {
    *mover = physics_find(physics, id);
    if (*mover == NULL) {
        varve_refuse(physics->context, NULL, "%s is not there", varve_name(physics->context, id));
        return VARVE_BAD_INPUT;
    }
    return VARVE_OK;
}

static varve_status push(void *state, const varve_call *call) {
    const push_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(physics_require_mover(state, args->id, &mover));
    if (mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK) {
        return VARVE_OK;
    }
    varve_vec3 *velocity = mover->actor != NULL ? &mover->actor->drift : &mover->velocity;
    if (mover->rigid != NULL && physics_is_given(args->point)) {
        rigid_apply_impulse(mover, varve_scale(args->velocity, mover->mass), args->point);
    } else {
        *velocity = physics_limit_speed(varve_add(*velocity, args->velocity));
    }
    physics_wake(state, mover);
    physics_refit(state, mover);
    physics_show(state, mover);
    return VARVE_OK;
}

static bool check_push(const void *params, const void *record, varve_complaint *complaint) {
    const push_args *args = record;
    return physics_require_rigid(params, physics_is_given(args->point), &args->point, "point",
                                 complaint);
}

static bool check_teleport(const void *params, const void *record, varve_complaint *complaint) {
    const teleport_args *args = record;
    return physics_require_rigid(params, physics_is_given(args->rotation), &args->rotation,
                                 "rotation", complaint);
}

static bool check_add_joint(const void *params, const void *record, varve_complaint *complaint) {
    (void)record;
    return physics_require_rigid(params, true, NULL, "physics.add_joint", complaint);
}

static varve_status teleport(void *state, const varve_call *call) {
    physics_state *physics = state;
    const teleport_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(physics_require_mover(physics, args->id, &mover));

    VARVE_TRY(physics_disturb_around(physics, mover));
    if (mover->rigid != NULL && physics_is_given(args->rotation)) {
        varve_axes axes = varve_rotation(args->rotation);
        mover->rigid->orientation = quaternion_of_axes(&axes);
    }
    physics_place(mover, physics_locate(physics, args->position, args->on_ground));
    mover->placed = true;
    if (mover->actor != NULL) {
        mover->actor->grounded = false;
    }
    mover->contacts.count = 0;
    mover->silent =
        args->silent || (mover->silent && mover->teleport_frame == physics->context->frame);
    mover->teleported = true;
    mover->teleport_frame = physics->context->frame;
    physics_wake(physics, mover);
    physics_refit(physics, mover);
    physics_show(physics, mover);
    return physics_disturb_around(physics, mover);
}

varve_status physics_require_room(const physics_state *physics) {
    if (physics->movers.count >= PHYSICS_MOST_BODIES) {
        return varve_refuse(physics->context, NULL, "the world already has %d bodies and actors",
                            PHYSICS_MOST_BODIES);
    }
    return VARVE_OK;
}

static varve_status add_body(void *state, const varve_call *call) {
    const physics_body_def *def = call->args;
    VARVE_TRY(physics_require_room(state));
    return physics_add_body(state, def, def->id);
}

static varve_status remove_entity(void *state, const varve_call *call) {
    const remove_args *args = call->args;
    physics_mover *mover = physics_find(state, args->id);
    if (mover == NULL) {
        physics_remove_solid(state, args->id);
        rigid_remove_joint(state, args->id);
        return VARVE_OK;
    }
    VARVE_TRY(physics_disturb_around(state, mover));
    physics_remove_mover(state, mover);
    return VARVE_OK;
}

static const varve_field push_fields[] = {
    PHYSICS_TARGET(push_args, VARVE_MOVER_KINDS, "The body or the actor"),
    {VARVE_FIELD(push_args, velocity), PHYSICS_VELOCITY, .required = true,
     .help = "The velocity to add"},
    {VARVE_FIELD(push_args, point), VARVE_POSITION, .initial_vector = PHYSICS_NOT_GIVEN,
     .help =
         "Where in the world the impulse acts on a body; by default its centre of mass (rigid)"},
};

static const varve_field teleport_fields[] = {
    PHYSICS_TARGET(teleport_args, VARVE_MOVER_KINDS, "The body or the actor"),
    {VARVE_FIELD(teleport_args, position), VARVE_POSITION, .required = true,
     .help = "Its new centre"},
    {VARVE_FIELD(teleport_args, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(teleport_args, silent),
     .help = "Whether the triggers that it leaves are not told"},
    {VARVE_FIELD(teleport_args, rotation), VARVE_ANGLES, .initial_vector = PHYSICS_NOT_GIVEN,
     .help = "A body's new rotation; by default it keeps its own (rigid)"},
};

static const varve_field remove_fields[] = {
    PHYSICS_TARGET(remove_args, VARVE_MOVER_KINDS " physics.solid physics.joint",
                   "The body, the actor, the solid or the joint"),
    {VARVE_FORGET(remove_args)},
};

static const varve_table push_table = {VARVE_TABLE(push_args, push_fields)};
static const varve_table teleport_table = {VARVE_TABLE(teleport_args, teleport_fields)};
static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

const varve_command_type physics_commands[PHYSICS_COMMAND_COUNT] = {
    {VARVE_COMMAND("push"), .table = &push_table, .check = check_push, .apply = push,
     .help = "Adds to a velocity; a body that is held ignores it"},
    {VARVE_COMMAND("walk"), .table = &physics_walk_table, .apply = physics_apply_walk,
     .help = "Sets the velocity that an actor walks at, and ends its route"},
    {VARVE_COMMAND("teleport"), .table = &teleport_table, .check = check_teleport,
     .apply = teleport, .help = "Puts a body or an actor somewhere else, at the same velocity"},
    {VARVE_COMMAND("pose"), .table = &physics_pose_table, .apply = physics_apply_pose,
     .help = "Replaces an actor's limbs"},
    {VARVE_COMMAND("add"), .table = &physics_body_table, .check = physics_check_body_solver,
     .apply = add_body, .help = "Adds a body"},
    {VARVE_COMMAND("add_actor"), .table = &physics_actor_table, .apply = physics_apply_add_actor,
     .help = "Adds an actor"},
    {VARVE_COMMAND("add_solid"), .table = &physics_solid_table, .check = physics_check_solid_solver,
     .apply = physics_apply_add_solid, .help = "Adds a solid"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .apply = remove_entity, .removes = true,
     .help = "Takes a body, an actor, a solid or a joint out of the world"},
    {VARVE_COMMAND("walk_to"), .table = &physics_walk_to_table, .apply = physics_apply_walk_to,
     .help = "Gives an actor a new route, of one point"},
    {VARVE_COMMAND("add_joint"), .table = &rigid_joint_table, .check = check_add_joint,
     .apply = rigid_apply_add_joint, .help = "Adds a joint between bodies as they are now (rigid)"},
};
