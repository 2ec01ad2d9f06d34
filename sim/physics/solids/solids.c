/* Adds and removes the solids, and keeps their tree. */
#include "physics/physics.h"

physics_solid *physics_find_solid(const physics_state *physics, varve_id id) {
    size_t item = hash_map_find(&physics->solids.index_of_id, id);
    return item == HASH_MAP_ABSENT ? NULL : &physics->solids.list.items[item];
}

/* The solids that a world starts with are built into the tree at once, which makes a better one. */
void physics_index_solids(physics_state *physics) {
    physics_solid_set *solids = &physics->solids;
    if (!solids->tree_built) {
        varve_count(physics->context, PHYSICS_INDEXED_COUNTER, solids->list.count);
        bvh_rebuild(&solids->tree, BVH_EDITABLE,
                    (bvh_source){.boxes = solids->boxes.items, .count = solids->list.count});
        bvh_ranks_free(&solids->ranks);
        solids->tree_built = true;
        solids->tree_edited = false;
    }
}

uint64_t physics_solid_rank(physics_state *physics, uint32_t item) {
    physics_solid_set *solids = &physics->solids;
    if (solids->by_id || solids->meshes.list.count > 0) {
        return solids->defs.items[item].id;
    }
    uint32_t rank = solids->tree.leaves.items[item];
    if (solids->tree_edited && !bvh_rank(&solids->ranks, physics->context->memory,
                                         solids->boxes.items, solids->list.count, item, &rank)) {
        varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory");
    }
    if (solids->ranks.work > 0) {
        varve_count(physics->context, PHYSICS_INDEXED_COUNTER, solids->ranks.work);
        solids->ranks.work = 0;
    }
    return rank;
}

static bool make_room(physics_state *physics, size_t count) {
    physics_solid_set *solids = &physics->solids;
    varve_memory *memory = physics->context->memory;
    size_t platforms = physics->platforms.under_way.count + count - solids->list.count;
    return VARVE_RESERVE(memory, &physics->platforms.under_way, platforms) &&
           bvh_reserve(&solids->tree, memory, BVH_EDITABLE, count) &&
           hash_map_reserve(memory, &solids->index_of_id, count) &&
           VARVE_RESERVE(memory, &solids->found, count) &&
           VARVE_RESERVE(memory, &solids->defs, count) &&
           VARVE_RESERVE(memory, &solids->boxes, count) &&
           VARVE_RESERVE(memory, &solids->list, count);
}

/* Returns its box. */
static varve_bounds derive_pose(physics_solid *solid, const physics_solid_def *def) {
    varve_convex shape = solid->shape = varve_convex_of(&def->shape);
    solid->outline = (physics_outline){shape.centre, def->shape.rotation, shape.half, shape.radius};
    varve_bounds box =
        solid->mesh != NULL ? physics_instance_bounds(solid) : varve_convex_bounds(&shape);
    return varve_bounds_grow(box, PHYSICS_SOLID_PADDING);
}

void physics_place_solid(physics_state *physics, uint32_t item, varve_vec3 position,
                         varve_vec3 rotation) {
    physics_solid_set *solids = &physics->solids;
    physics_solid *solid = &solids->list.items[item];
    varve_bounds *box = &solids->boxes.items[item];
    assert(solids->by_id); /* so there are no ranks to keep */
    varve_changed(physics->context, (varve_change){*box, PHYSICS_SOLID_MASK, false});
    solids->defs.items[item].shape.position = position;
    solids->defs.items[item].shape.rotation = rotation;
    *box = derive_pose(solid, &solids->defs.items[item]);
    varve_changed(physics->context, (varve_change){*box, PHYSICS_SOLID_MASK, true});
    bvh_move(&solids->tree, item, *box);
    solids->stamp = physics->context->stamp;
    if (solid->mesh != NULL) {
        solid->mesh->instances_stamp = solids->stamp;
    }
}

/* Derives the next solid from its keys, where there is room for it. */
static void derive_next(physics_state *physics, physics_mesh *mesh) {
    physics_solid_set *solids = &physics->solids;
    uint32_t item = (uint32_t)solids->list.count++;
    const physics_solid_def *def = &solids->defs.items[item];
    physics_solid *solid = &solids->list.items[item];
    *solid = (physics_solid){
        .mesh = mesh, .scale = def->scale, .filter = physics_filter_of(&def->layers)};
    solids->boxes.items[solids->boxes.count++] = derive_pose(solid, def);
    physics->has_layers |= solid->filter.ignored != 0;
    if (def->path.count > 0) {
        physics_platform_set *platforms = &physics->platforms;
        platforms->under_way.items[platforms->under_way.count++] = (sort_item){def->id, item};
        platforms->any = true;
    }
    hash_map_put(physics->context->memory, &solids->index_of_id, def->id, item);
    if (mesh != NULL) {
        physics_link_instance(physics, mesh, item);
    }
    if (solids->tree_built) {
        bvh_insert(&solids->tree, item, solids->boxes.items[item]);
        bvh_ranks_insert(&solids->ranks, solids->boxes.items, item);
        solids->tree_edited = true;
        varve_count(physics->context, PHYSICS_INDEXED_COUNTER, 1);
    }
    solids->stamp = physics->context->stamp;
}

varve_status physics_add_solid(physics_state *physics, const physics_solid_def *def) {
    physics_solid_set *solids = &physics->solids;
    physics_solid_def placed = *def;
    placed.shape.position = physics_locate(physics, def->shape.position, def->on_ground);
    placed.node = NULL;
    if (!make_room(physics, solids->list.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    physics_mesh *mesh = NULL;
    if (def->mesh != NULL) {
        VARVE_TRY(physics_require_mesh(physics, def, &mesh));
    }
    physics_solid_def *kept = &solids->defs.items[solids->defs.count];
    VARVE_TRY(varve_record_copy(physics->context->memory, &physics_solid_table, kept, &placed));
    physics_settle_path(physics, kept);
    kept->on_ground = false;
    solids->defs.count++;
    derive_next(physics, mesh);
    return VARVE_OK;
}

/* Moves the last solid into the place of one that has gone. */
static void fill_gap(physics_state *physics, uint32_t item, uint32_t last) {
    physics_solid_set *solids = &physics->solids;
    solids->defs.items[item] = solids->defs.items[last];
    solids->boxes.items[item] = solids->boxes.items[last];
    solids->list.items[item] = solids->list.items[last];
    hash_map_put(physics->context->memory, &solids->index_of_id, solids->defs.items[item].id, item);
    bvh_renumber(&solids->tree, last, item);
    bvh_ranks_remove(&solids->ranks, solids->boxes.items, last);
    bvh_ranks_insert(&solids->ranks, solids->boxes.items, item);
    physics_mesh *mesh = solids->list.items[item].mesh;
    if (mesh != NULL) {
        physics_unlink_instance(physics, mesh, last);
        physics_link_instance(physics, mesh, item);
    }
}

void physics_remove_solid(physics_state *physics, varve_id id) {
    physics_solid_set *solids = &physics->solids;
    const physics_solid *solid = physics_find_solid(physics, id);
    if (solid == NULL) {
        return;
    }
    uint32_t item = (uint32_t)(solid - solids->list.items), last = (uint32_t)solids->list.count - 1;
    varve_changed(physics->context,
                  (varve_change){solids->boxes.items[item], PHYSICS_SOLID_MASK, false});
    if (solid->mesh != NULL) {
        physics_unlink_instance(physics, solid->mesh, item);
        physics_release_mesh(physics, solid->mesh);
    }
    physics_index_solids(physics);
    bvh_remove(&solids->tree, item);
    bvh_ranks_remove(&solids->ranks, solids->boxes.items, item);
    hash_map_remove(&solids->index_of_id, id);
    physics->platforms.unsorted |=
        solids->defs.items[item].path.count + solids->defs.items[last].path.count > 0;
    varve_record_free(&physics_solid_table, &solids->defs.items[item]);
    if (item != last) {
        fill_gap(physics, item, last);
    }
    solids->defs.count = solids->boxes.count = solids->list.count = last;
    solids->tree_edited = true;
    solids->stamp = physics->context->stamp;
}

/* A mesh's tree is kept if it is still wanted, since it is never changed once it is built. */
varve_status physics_derive_solids(physics_state *physics) {
    physics_solid_set *solids = &physics->solids;
    solids->list.count = solids->boxes.count = 0;
    solids->tree_built = false;
    physics->platforms.under_way.count = 0;
    physics->platforms.any = false;
    solids->stamp = physics->context->stamp;
    hash_map_clear(&solids->index_of_id);
    for (size_t i = 0; i < solids->meshes.list.count; i++) {
        solids->meshes.list.items[i]->instances.count = 0;
    }
    if (!make_room(physics, solids->defs.count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < solids->defs.count; i++) {
        physics_mesh *mesh = NULL;
        if (solids->defs.items[i].mesh != NULL) {
            VARVE_TRY(physics_require_mesh(physics, &solids->defs.items[i], &mesh));
        }
        derive_next(physics, mesh);
    }
    for (size_t i = solids->meshes.list.count; i-- > 0;) {
        physics_release_mesh(physics, solids->meshes.list.items[i]);
    }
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
    const physics_solid *solid = &physics->solids.list.items[physics->solids.list.count - 1];
    varve_bounds box =
        solid->mesh != NULL ? physics_instance_bounds(solid) : varve_convex_bounds(&solid->shape);
    varve_changed(physics->context, (varve_change){box, PHYSICS_SOLID_MASK, true});
    return VARVE_OK;
}
