/* Makes bodies, alone and by the heap. */
#include "physics/physics.h"
#include "physics/rigid/body.h"

physics_mover *physics_append_body(physics_state *physics, const physics_body_def *def,
                                   varve_id name) {
    varve_vec3 centre = physics_locate(physics, def->form.shape.position, def->on_ground);
    physics_mover *mover = physics_append_mover(physics, name, centre, false);
    physics_body_def keys = *def;
    keys.form.node = NULL; /* the core has picked the mesh by it */
    if (mover == NULL || varve_record_copy(physics->context->memory, &physics_body_table,
                                           &mover->body->def, &keys) != VARVE_OK) {
        return NULL;
    }
    mover->velocity = def->velocity;
    if (mover->rigid != NULL) {
        varve_axes axes = varve_rotation(def->form.shape.rotation);
        mover->rigid->orientation = quaternion_of_axes(&axes);
        mover->rigid->angular_velocity = varve_scale(def->angular_velocity, VARVE_PI / 180);
        mover->rigid->moved_frame = physics->context->frame;
    }
    return mover;
}

varve_status physics_add_body(physics_state *physics, const physics_body_def *def, varve_id name) {
    physics_mover *mover = physics_append_body(physics, def, name);
    return mover != NULL ? physics_derive_mover(physics, mover) : VARVE_NO_MEMORY;
}

varve_status physics_derive_body(physics_state *physics, physics_mover *mover,
                                 physics_outline *outline) {
    const physics_body_def *def = &mover->body->def;
    mover->id = def->id;
    mover->shape = varve_convex_of(&def->form.shape);
    mover->mass = def->mass;
    mover->restitution = def->bounce;
    mover->friction = def->friction;
    mover->filter = physics_filter_of(&def->layers);
    if (mover->body->debris) {
        mover->filter.groups |= PHYSICS_DEBRIS_GROUP;
        mover->filter.ignored |= PHYSICS_DEBRIS_GROUP | PHYSICS_ACTOR_GROUP;
    }
    mover->filter.ignored |= mover->body->ignores_debris ? PHYSICS_DEBRIS_GROUP : 0;
    *outline = (physics_outline){.rotation = def->form.shape.rotation,
                                 .half = mover->shape.half,
                                 .radius = mover->shape.radius};
    if (mover->body->hidden || !physics_is_plain(def)) {
        *outline = (physics_outline){0};
    }
    return mover->rigid != NULL ? rigid_derive_body(physics, mover) : VARVE_OK;
}

/* Half the edges of the box about one of a heap's bodies. */
static varve_status measure(physics_state *physics, const physics_body_def *def, varve_vec3 *half) {
    varve_shape about_origin = def->form.shape;
    about_origin.position = varve_v3(0, 0, 0);
    varve_convex shape = varve_convex_of(&about_origin);
    *half = varve_convex_bounds(&shape).high;
    if (physics_is_plain(def)) {
        return VARVE_OK;
    }
    rigid_collider *collider =
        rigid_take_collider(&physics->colliders, physics->context->memory, def);
    if (collider == NULL) {
        return VARVE_NO_MEMORY;
    }
    varve_bounds box = rigid_place_box(&(rigid_pose){.axes = varve_rotation(about_origin.rotation)},
                                       collider->box);
    *half = varve_scale(bounds_extent(box), 0.5);
    rigid_release_collider(&physics->colliders, collider);
    return VARVE_OK;
}

/* Each body is shifted at random within its cell, so that they do not land in columns. */
varve_status physics_add_heap(physics_state *physics, const physics_heap_def *heap) {
    uint64_t stream = varve_stream(physics->context, heap->body.id, "heap");
    varve_vec3 half;
    VARVE_TRY(measure(physics, &heap->body, &half));
    varve_vec3 pitch =
        varve_scale(varve_bounds_grow((varve_bounds){.high = half}, heap->gap / 2).high, 2);
    varve_ivec3 grid = heap->grid;
    varve_bounds world = varve_bounds_grow((varve_bounds){0}, VARVE_WORLD_EXTENT);
    for (int32_t i = 0; i < grid.x * grid.y * grid.z; i++) {
        uint64_t own = varve_mix(stream, (uint64_t)i);
        varve_ivec3 cell = {i % grid.x, i / grid.x / grid.z, i / grid.x % grid.z};
        varve_vec3 from_middle = {cell.x - (grid.x - 1) / 2.0, cell.y - (grid.y - 1) / 2.0,
                                  cell.z - (grid.z - 1) / 2.0};
        varve_vec3 shift = {varve_random_unit(own, 0) - 0.5, 0, varve_random_unit(own, 1) - 0.5};
        varve_vec3 centre =
            varve_add(heap->body.form.shape.position,
                      varve_advance(varve_mul(from_middle, pitch), shift, heap->gap));
        physics_body_def body = heap->body;
        body.id = varve_mix(heap->body.id, (uint64_t)i);
        body.form.shape.position = varve_highest(varve_lowest(centre, world.high), world.low);
        VARVE_TRY(physics_add_body(physics, &body, heap->body.id));
    }
    return VARVE_OK;
}
