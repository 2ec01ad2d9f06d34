/* Makes bodies, alone and by the heap. */
#include "physics/physics.h"

varve_status physics_add_body(physics_state *physics, const physics_body_def *def, varve_id name) {
    varve_vec3 centre = physics_locate(physics, def->shape.position, def->on_ground);
    physics_mover *mover = physics_append_mover(physics, name, centre, false);
    if (mover == NULL) {
        return VARVE_NO_MEMORY;
    }
    mover->body->def = *def;
    mover->velocity = def->velocity;
    return physics_derive_mover(physics, mover);
}

void physics_derive_body(physics_mover *mover, physics_outline *outline) {
    const physics_body_def *def = &mover->body->def;
    mover->id = def->id;
    mover->shape = varve_convex_of(&def->shape);
    mover->mass = def->mass;
    mover->restitution = def->bounce;
    mover->friction = def->friction;
    *outline = (physics_outline){
        .rotation = def->shape.rotation, .half = mover->shape.half, .radius = mover->shape.radius};
}

/* Each body is shifted at random within its cell, so that they do not land in columns. */
varve_status physics_add_heap(physics_state *physics, const physics_heap_def *heap) {
    uint64_t stream = varve_stream(physics->context, heap->body.id, "heap");
    varve_shape about_origin = heap->body.shape;
    about_origin.position = varve_v3(0, 0, 0);
    varve_convex shape = varve_convex_of(&about_origin);
    varve_vec3 pitch =
        varve_scale(varve_bounds_grow(varve_convex_bounds(&shape), heap->gap / 2).high, 2);
    varve_ivec3 grid = heap->grid;
    varve_bounds world = varve_bounds_grow((varve_bounds){0}, VARVE_WORLD_EXTENT);
    for (int32_t i = 0; i < grid.x * grid.y * grid.z; i++) {
        uint64_t own = varve_mix(stream, (uint64_t)i);
        varve_ivec3 cell = {i % grid.x, i / grid.x / grid.z, i / grid.x % grid.z};
        varve_vec3 from_middle = {cell.x - (grid.x - 1) / 2.0, cell.y - (grid.y - 1) / 2.0,
                                  cell.z - (grid.z - 1) / 2.0};
        varve_vec3 shift = {varve_random_unit(own, 0) - 0.5, 0, varve_random_unit(own, 1) - 0.5};
        varve_vec3 centre =
            varve_add(heap->body.shape.position,
                      varve_advance(varve_mul(from_middle, pitch), shift, heap->gap));
        physics_body_def body = heap->body;
        body.id = varve_mix(heap->body.id, (uint64_t)i);
        body.shape.position = varve_highest(varve_lowest(centre, world.high), world.low);
        VARVE_TRY(physics_add_body(physics, &body, heap->body.id));
    }
    return VARVE_OK;
}
