/* Adds and removes the solids, and keeps their tree. */
#include "physics/physics.h"

static physics_solid solid_of(const physics_solid_def *def) {
    varve_convex shape = varve_convex_of(&def->shape);
    return (physics_solid){shape, {shape.centre, def->shape.rotation, shape.half, shape.radius}};
}

/* The padding covers the rounding of a ray's test against the box. */
static varve_bounds box_of(const physics_solid *solid) {
    return varve_bounds_grow(varve_convex_bounds(&solid->shape), 1e-7);
}

/* The order in which the tree is walked reaches the results, so it is built afresh and not edited.
 * Commands only mark it, so that many in one frame cost one build. */
void physics_index_solids(physics_state *physics) {
    if (physics->solids.tree_stale) {
        bvh_rebuild(&physics->solids.tree, BVH_EDITABLE,
                    (bvh_source){.boxes = physics->solids.boxes.items,
                                 .count = physics->solids.list.count});
        physics->solids.tree_stale = false;
    }
}

static void note_change(physics_state *physics) {
    physics->solids.tree_stale = true;
    physics->solids.stamp = physics->context->stamp;
}

varve_status physics_add_solid(physics_state *physics, const physics_solid_def *def) {
    varve_memory *memory = physics->context->memory;
    physics_solid_def placed = *def;
    placed.shape.position = physics_locate(physics, def->shape.position, def->on_ground);
    placed.on_ground = false;
    physics_solid solid = solid_of(&placed);
    if (!bvh_reserve(&physics->solids.tree, memory, BVH_EDITABLE, physics->solids.list.count + 1) ||
        !VARVE_PUSH(memory, &physics->solids.defs, placed) ||
        !VARVE_PUSH(memory, &physics->solids.boxes, box_of(&solid)) ||
        !VARVE_PUSH(memory, &physics->solids.list, solid)) {
        return VARVE_NO_MEMORY;
    }
    note_change(physics);
    return VARVE_OK;
}

void physics_remove_solid(physics_state *physics, varve_id id) {
    for (size_t i = 0; i < physics->solids.list.count; i++) {
        if (physics->solids.defs.items[i].id == id) {
            varve_changed(physics->context, (varve_change){physics->solids.boxes.items[i],
                                                           PHYSICS_SOLID_MASK, false});
            physics->solids.defs.items[i] =
                physics->solids.defs.items[--physics->solids.defs.count];
            physics->solids.boxes.items[i] =
                physics->solids.boxes.items[--physics->solids.boxes.count];
            physics->solids.list.items[i] =
                physics->solids.list.items[--physics->solids.list.count];
            note_change(physics);
            return;
        }
    }
}

varve_status physics_derive_solids(physics_state *physics) {
    varve_memory *memory = physics->context->memory;
    size_t count = physics->solids.defs.count;
    if (!bvh_reserve(&physics->solids.tree, memory, BVH_EDITABLE, count) ||
        !VARVE_RESIZE(memory, &physics->solids.boxes, count) ||
        !VARVE_RESIZE(memory, &physics->solids.list, count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        physics->solids.list.items[i] = solid_of(&physics->solids.defs.items[i]);
        physics->solids.boxes.items[i] = box_of(&physics->solids.list.items[i]);
    }
    note_change(physics);
    physics_index_solids(physics);
    return VARVE_OK;
}

varve_status physics_apply_add_solid(void *state, const varve_call *call) {
    physics_state *physics = state;
    if (physics->solids.list.count >= PHYSICS_MOST_SOLIDS) {
        return varve_refuse(physics->context, NULL, "the world already has %d solids",
                            PHYSICS_MOST_SOLIDS);
    }
    VARVE_TRY(physics_add_solid(physics, call->args));
    varve_bounds box =
        varve_convex_bounds(&physics->solids.list.items[physics->solids.list.count - 1].shape);
    varve_changed(physics->context, (varve_change){box, PHYSICS_SOLID_MASK, true});
    return VARVE_OK;
}
