/* Makes and frees actors. */
#include "physics/actors/actors.h"

#include "physics/physics.h"

varve_status physics_add_actor(physics_state *physics, const physics_actor_def *def) {
    varve_vec3 centre = physics_locate(physics, def->position, def->on_ground);
    physics_mover *mover = physics_append_mover(physics, def->id, centre, true);
    if (mover == NULL) {
        return VARVE_NO_MEMORY;
    }
    physics_actor *actor = mover->actor;
    VARVE_TRY(varve_record_copy(physics->context->memory, &physics_actor_table, &actor->def, def));
    actor->walk = varve_v3(def->velocity.x, 0, def->velocity.z);
    actor->drift.y = def->velocity.y;
    actor->pace = def->velocity;
    physics_steer(mover);
    return physics_derive_mover(physics, mover);
}

varve_status physics_derive_actor(physics_state *physics, physics_mover *mover,
                                  physics_outline *outline) {
    const physics_actor_def *def = &mover->actor->def;
    mover->id = def->id;
    mover->shape = varve_convex_of(
        &(varve_shape){.kind = VARVE_CAPSULE, .radius = def->radius, .height = def->height});
    mover->filter = physics_filter_of(&def->layers);
    mover->filter.groups |= PHYSICS_ACTOR_GROUP;
    mover->mass = def->mass;
    mover->restitution = 1; /* which leaves it to the body that hits it */
    *outline = (physics_outline){.half = mover->shape.half, .radius = mover->shape.radius};
    return physics_make_limbs(physics->context->memory, mover->actor);
}

void physics_free_actor(physics_actor *actor) {
    varve_record_free(&physics_actor_table, &actor->def);
    varve_list_free(&actor->limbs);
    varve_list_free(&actor->limb_outlines);
    varve_free(actor);
}
