/* Keeps bodies from catching on the inner edges of a mesh and on the seams between meshes (ghost
 * collisions). It goes by where triangles lie and not by how they are joined, so it serves for
 * tiles, T-junctions and unwelded vertices alike. */
#include "physics/physics.h"

static bool is_of_mesh(const physics_state *physics, const varve_part *part) {
    return part->shape.kind == VARVE_TRIANGLE && physics_find_solid(physics, part->id) != NULL;
}

static bool touches(const physics_mover *mover, const physics_nearby *solid) {
    varve_vec3 gaps = physics_box_gaps(mover->box, varve_convex_bounds(&solid->part.shape));
    return solid->gap.distance <= PHYSICS_TOUCHING * mover->slop &&
           !physics_only_graze(gaps, mover->slop);
}

/* The nearest part is the one that is met by its face, if any is: an edge of the same plane is
 * farther, and its normal leans. So parts are taken nearest first, and each that is touched hides
 * the triangles behind its plane. */
varve_status physics_drop_hidden_triangles(physics_state *physics, const physics_mover *mover) {
    physics_solid_set *solids = &physics->solids;
    physics_nearby *nearby = physics->nearby.items;
    size_t count = physics->nearby.count;
    if (solids->meshes.list.count == 0 || count < 2) {
        return VARVE_OK;
    }
    assert(solids->found.count == 0);
    if (!VARVE_RESERVE(physics->context->memory, &solids->found, count)) {
        return VARVE_NO_MEMORY;
    }
    sort_item *order = solids->found.items;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (sort_item){sort_key_of(nearby[i].gap.distance), i};
    }
    sort_items(order, count);

    /* The front of `order` comes to list the planes. `touching` marks what is kept, for now. */
    size_t planes = 0;
    for (size_t i = 0; i < count; i++) {
        physics_nearby *back = &nearby[order[i].value];
        bool hidden = false;
        for (size_t j = 0; j < planes && !hidden; j++) {
            const physics_nearby *front = &nearby[order[j].value];
            hidden = physics_extent(&back->part.shape, front->gap.normal) <=
                     physics_extent(&front->part.shape, front->gap.normal) + mover->slop / 4;
        }
        back->touching = !hidden || !is_of_mesh(physics, &back->part);
        if (!hidden && touches(mover, back)) {
            order[planes++] = order[i];
        }
    }
    physics->nearby.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (nearby[i].touching) {
            nearby[physics->nearby.count++] = nearby[i];
        }
    }
    return VARVE_OK;
}

void physics_settle_sheet_ties(physics_state *physics, const physics_mover *mover) {
    for (size_t i = 0; i < physics->nearby.count; i++) {
        physics_nearby *solid = &physics->nearby.items[i];
        varve_vec3 down = solid->gap.normal, up = varve_scale(down, -1);
        if (down.y < 0 && solid->gap.distance < 0 && is_of_mesh(physics, &solid->part) &&
            physics_extent(&mover->shape, down) + physics_extent(&solid->part.shape, up) <
                mover->slop - solid->gap.distance) {
            solid->gap.normal = up;
        }
    }
}
