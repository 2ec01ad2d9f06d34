/* The commands that only actors take. */
#include "physics/commands.h"

#include "physics/actors/actors.h"
#include "physics/physics.h"

typedef struct walk_args {
    varve_id id;
    varve_vec3 velocity;
} walk_args;

typedef struct walk_to_args {
    varve_id id;
    varve_vec3 position;
    double speed;
} walk_to_args;

typedef struct pose_args {
    varve_id id;
    physics_shapes limbs;
} pose_args;

/* The core has checked the kind, unless a forged snapshot has misled it. */
static varve_status require_actor(physics_state *physics, varve_id id, physics_mover **mover) {
    VARVE_TRY(physics_require_mover(physics, id, mover));
    if ((*mover)->actor == NULL) {
        varve_refuse(physics->context, NULL, "%s is not an actor",
                     varve_name(physics->context, id));
        return VARVE_BAD_INPUT;
    }
    return VARVE_OK;
}

varve_status physics_apply_walk(void *state, const varve_call *call) {
    const walk_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(require_actor(state, args->id, &mover));
    mover->actor->walk = varve_v3(args->velocity.x, 0, args->velocity.z);
    mover->actor->waypoint = (int32_t)mover->actor->def.route.count;
    physics_show(state, mover);
    return VARVE_OK;
}

varve_status physics_apply_walk_to(void *state, const varve_call *call) {
    physics_state *physics = state;
    const walk_to_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(require_actor(physics, args->id, &mover));
    physics_actor_def *def = &mover->actor->def;
    if (!VARVE_RESIZE(physics->context->memory, &def->route, 1)) {
        return VARVE_NO_MEMORY;
    }
    def->route.items[0] = args->position;
    def->speed = args->speed > 0 ? args->speed : def->speed;
    def->velocity = varve_v3(0, 0, 0); /* or its keys would not pass their check when restored */
    mover->actor->waypoint = 0;
    physics_steer(mover);
    return physics_derive_mover(physics, mover);
}

varve_status physics_apply_pose(void *state, const varve_call *call) {
    physics_state *physics = state;
    const pose_args *args = call->args;
    physics_mover *mover;
    VARVE_TRY(require_actor(physics, args->id, &mover));
    physics_actor_def posed = mover->actor->def;
    posed.limbs = args->limbs;
    VARVE_TRY(varve_record_copy(physics->context->memory, &physics_actor_table, &posed, &posed));
    varve_record_free(&physics_actor_table, &mover->actor->def);
    mover->actor->def = posed;
    return physics_derive_mover(physics, mover);
}

varve_status physics_apply_add_actor(void *state, const varve_call *call) {
    physics_state *physics = state;
    VARVE_TRY(physics_require_room(physics));
    VARVE_TRY(physics_add_actor(physics, call->args));
    return physics_disturb_around(physics, &physics->movers.items[physics->movers.count - 1]);
}

static const varve_field walk_fields[] = {
    PHYSICS_TARGET(walk_args, "physics.actor", "The actor"),
    {VARVE_FIELD(walk_args, velocity), PHYSICS_VELOCITY, .required = true,
     .help = "The velocity to walk at; y is ignored"},
};

static const varve_field walk_to_fields[] = {
    PHYSICS_TARGET(walk_to_args, "physics.actor", "The actor"),
    {VARVE_FIELD(walk_to_args, position), VARVE_POSITION, .required = true,
     .help = "Where to go; y is ignored"},
    {VARVE_FIELD(walk_to_args, speed), PHYSICS_ROUTE_SPEED,
     .help = "Its speed from now on; if left out, the one that it has"},
};

static const varve_field pose_fields[] = {
    PHYSICS_TARGET(pose_args, "physics.actor", "The actor"),
    {VARVE_LIST_FIELD(pose_args, limbs), .table = &physics_limb_table,
     .max_count = PHYSICS_MOST_LIMBS, .may_be_empty = true,
     .help = "Its limbs from now on, about its centre; if left out, the default ones"},
};

const varve_table physics_walk_table = {VARVE_TABLE(walk_args, walk_fields)};
const varve_table physics_walk_to_table = {VARVE_TABLE(walk_to_args, walk_to_fields)};
const varve_table physics_pose_table = {VARVE_TABLE(pose_args, pose_fields)};
