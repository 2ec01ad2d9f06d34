/* The list of bodies and actors, its index, and what the rest of the world sees of it. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* The tree is built again after 16 refits for each mover, or 128 in which they only creep. */
enum { WEAR_OF_A_MOVE = 8, MOST_WEAR = 128 };

varve_vec3 physics_locate(physics_state *physics, varve_vec3 position, bool on_ground) {
    if (on_ground) {
        position.y += varve_ground(physics->context, position.x, position.z);
        position.y = varve_clamp(position.y, -VARVE_WORLD_EXTENT, VARVE_WORLD_EXTENT);
    }
    return position;
}

physics_mover *physics_find(const physics_state *physics, varve_id id) {
    size_t index = hash_map_find(&physics->index_of_id, id);
    return index == HASH_MAP_ABSENT ? NULL : &physics->movers.items[index];
}

void physics_place(physics_mover *mover, varve_vec3 centre) {
    mover->shape.centre = centre;
    if (mover->rigid != NULL) {
        rigid_place(mover);
    } else {
        mover->box = varve_convex_bounds(&mover->shape);
    }
}

/* A flight that is turned aside stays within half its length of where it was going. */
static varve_bounds reach_of(const varve_context *context, const physics_mover *mover) {
    varve_vec3 flight = {0};
    if (mover->actor == NULL) {
        flight = varve_scale(varve_advance(mover->velocity, context->gravity, context->dt / 2),
                             context->dt);
    }
    double aside = varve_min(varve_length(flight) / 2, 0.25);
    return varve_bounds_grow(physics_swept(mover->box, flight), mover->margin + aside);
}

/* The reach depends on the state alone, so a sleeper's is already right when it wakes. Returns the
 * wear of the tree. */
static size_t update_reach(const physics_state *physics, physics_mover *mover) {
    if (mover->rigid != NULL) {
        rigid_refit(physics->context, mover);
    } else {
        mover->reach = reach_of(physics->context, mover);
    }
    varve_bounds *packed = &physics->reaches.items[physics_index_of(physics, mover)];
    varve_vec3 shift = varve_sub(mover->reach.low, packed->low);
    *packed = mover->reach;
    return 16 * varve_dot(shift, shift) < mover->margin * mover->margin ? 1 : WEAR_OF_A_MOVE;
}

/* Some movers' reaches have changed. */
static void refit_tree(physics_state *physics, const uint32_t *items, size_t count, size_t wear) {
    if (physics->mover_tree_stale) {
        return;
    }
    physics->tree_wear += wear;
    if (count > physics->movers.count / 4) {
        bvh_refit_all(&physics->mover_tree, physics->reaches.items);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        bvh_refit(&physics->mover_tree, items[i], physics->reaches.items[items[i]]);
    }
}

void physics_refit(physics_state *physics, physics_mover *mover) {
    uint32_t item = physics_index_of(physics, mover);
    refit_tree(physics, &item, 1, update_reach(physics, mover));
}

/* When the tree is built changes no result: whatever is found in it is put in order first. */
void physics_index_movers(physics_state *physics) {
    if (physics->mover_tree_stale || physics->tree_wear > MOST_WEAR * physics->movers.count) {
        bvh_rebuild(&physics->mover_tree, BVH_EDITABLE,
                    (bvh_source){.boxes = physics->reaches.items, .count = physics->movers.count});
        physics->tree_wear = 0;
        physics->mover_tree_stale = false;
    }
}

void physics_mark(physics_state *physics, const physics_mover *mover, bool changed) {
    unsigned motion = mover->actor != NULL             ? PHYSICS_TO_WALK
                      : mover->status == PHYSICS_AWAKE ? PHYSICS_TO_STEP
                                                       : 0;
    physics->marks.items[physics_index_of(physics, mover)] =
        (uint8_t)(motion | (mover->placed ? PHYSICS_TO_EXAMINE : 0) |
                  (changed ? PHYSICS_TO_SHOW : 0));
}

/* It writes only what is the mover's own. */
static void show(physics_state *physics, physics_mover *mover) {
    varve_context *context = physics->context;
    varve_mover *shown = &physics->shown.items[physics_index_of(physics, mover)];
    physics_mover_row *row = &physics->rows.items[physics_index_of(physics, mover)];
    shown->shape.centre = row->outline.centre = mover->shape.centre;
    shown->velocity = mover->velocity;
    shown->teleported = mover->teleported;
    shown->silent = mover->silent;
    row->state = mover->status;
    if (mover->rigid != NULL) {
        shown->shape.axes = mover->shape.axes;
        row->outline.rotation = mover->rigid->degrees;
        row->energy = mover->rigid->energy;
    } else if (mover->actor != NULL) {
        physics_place_limbs(mover->actor, mover->shape.centre, context->time);
        varve_set_metric(context, mover->id, PHYSICS_GROUNDED_METRIC, mover->actor->grounded);
        shown->velocity = mover->actor->pace;
        row->state = mover->status == PHYSICS_AWAKE ? PHYSICS_STUCK + 1 : mover->status;
    }
    if (mover->status != PHYSICS_AWAKE) {
        mover->hash = physics_hash_mover(mover);
    }
    physics_mark(physics, mover, mover->teleported);
}

static bool has_metrics(const physics_mover *mover) {
    return mover->name == mover->id && (mover->rigid == NULL || mover->body->owner == 0);
}

/* The core finds an entity by a hash, which misses the cache. The first loop is short, so that the
 * processor waits for several of those at once. */
void physics_measure(const physics_state *physics, const uint32_t *items, size_t count) {
    varve_context *context = physics->context;
    for (size_t i = 0; i < count; i++) {
        const physics_mover *mover = &physics->movers.items[items[i]];
        if (has_metrics(mover)) {
            varve_set_metric(context, mover->id, PHYSICS_X_METRIC, mover->shape.centre.x);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const physics_mover *mover = &physics->movers.items[items[i]];
        varve_id id = mover->id;
        if (!has_metrics(mover)) {
            continue;
        }
        varve_set_metric(context, id, PHYSICS_Y_METRIC, mover->shape.centre.y);
        varve_set_metric(context, id, PHYSICS_Z_METRIC, mover->shape.centre.z);
        varve_set_metric(context, id, PHYSICS_SPEED_METRIC,
                         varve_length(physics->shown.items[items[i]].velocity));
        varve_set_metric(context, id, PHYSICS_HELD_METRIC, mover->status == PHYSICS_HELD);
        if (mover->rigid != NULL) {
            varve_set_metric(context, id, PHYSICS_TILT_METRIC, mover->rigid->tilt);
            varve_set_metric(context, id, PHYSICS_SPIN_METRIC,
                             varve_length(mover->rigid->angular_velocity) * (180 / VARVE_PI));
        }
    }
}

void physics_show(physics_state *physics, physics_mover *mover) {
    show(physics, mover);
    physics_measure(physics, &(uint32_t){physics_index_of(physics, mover)}, 1);
    physics->mover_stamp = physics->context->stamp;
}

void physics_stop(physics_mover *mover) {
    mover->velocity = varve_v3(0, 0, 0);
    if (mover->rigid != NULL) {
        rigid_stop(mover);
    } else if (mover->actor != NULL) {
        mover->actor->drift = mover->actor->pace = varve_v3(0, 0, 0);
    }
}

size_t physics_finish_apart(physics_state *physics, physics_mover *mover) {
    assert(mover->rank == PHYSICS_NONE);
    if (mover->teleport_frame != physics->context->frame) {
        mover->teleported = mover->silent = false;
    }
    mover->velocity = physics_limit_speed(mover->velocity);
    physics_expire_contacts(physics, mover);
    size_t wear = update_reach(physics, mover);
    show(physics, mover);
    return wear;
}

void physics_finish_together(physics_state *physics, const uint32_t *items, size_t count,
                             size_t wear) {
    refit_tree(physics, items, count, wear);
    physics->mover_stamp = physics->context->stamp;
}

void physics_finish_mover(physics_state *physics, physics_mover *mover) {
    uint32_t item = physics_index_of(physics, mover);
    physics_finish_together(physics, &item, 1, physics_finish_apart(physics, mover));
    physics_measure(physics, &item, 1);
}

varve_status physics_derive_mover(physics_state *physics, physics_mover *mover) {
    assert((mover->actor == NULL) != (mover->body == NULL));
    varve_vec3 centre = mover->shape.centre;
    physics_outline *outline = &physics->rows.items[physics_index_of(physics, mover)].outline;
    varve_mover *shown = &physics->shown.items[physics_index_of(physics, mover)];
    *shown = (varve_mover){.size = sizeof(varve_mover), .actor = mover->actor != NULL};
    if (mover->actor != NULL) {
        VARVE_TRY(physics_derive_actor(physics, mover, outline));
        shown->limbs = mover->actor->limbs.items;
        shown->limb_count = mover->actor->limbs.count;
    } else {
        VARVE_TRY(physics_derive_body(physics, mover, outline));
        shown->blocks_light = mover->body->def.blocks_light;
    }
    if (!hash_map_put(physics->context->memory, &physics->index_of_id, mover->id,
                      physics_index_of(physics, mover))) {
        return VARVE_NO_MEMORY;
    }
    physics_place(mover, centre);
    if (mover->rigid == NULL) {
        double inner = physics_inner_radius(&mover->shape);
        mover->slop = varve_min(inner / 500, 1e-4);
        mover->margin = varve_min(inner / 5, 0.05);
    }
    physics->has_layers |= mover->filter.ignored != 0;
    physics->rows.items[physics_index_of(physics, mover)].energy = 0;
    mover->rank = PHYSICS_NONE;
    mover->def_hash = physics_hash_def(mover);
    physics_refit(physics, mover);
    shown->id = mover->id;
    shown->shape = mover->shape;
    physics_show(physics, mover);
    return VARVE_OK;
}

bool physics_resize_movers(physics_state *physics, size_t count) {
    varve_memory *memory = physics->context->memory;
    bool room = bvh_reserve(&physics->mover_tree, memory, BVH_EDITABLE, count) &&
                physics_resize_broad_phase(&physics->broad, memory, count) &&
                VARVE_RESIZE(memory, &physics->reaches, count) &&
                VARVE_RESERVE(memory, &physics->island, count) &&
                VARVE_RESERVE(memory, &physics->sleep.parents, count) &&
                VARVE_RESERVE(memory, &physics->sleep.restless, count) &&
                VARVE_RESERVE(memory, &physics->sleep.grounded, count) &&
                VARVE_RESIZE(memory, &physics->marks, count) &&
                VARVE_RESIZE(memory, &physics->rows, count) &&
                VARVE_RESIZE(memory, &physics->shown, count) &&
                VARVE_RESIZE(memory, &physics->movers, count);
    varve_set_movers(physics->context, physics->shown.items, physics->shown.count);
    physics->mover_stamp = physics->context->stamp;
    return room;
}

bool physics_equip_mover(physics_state *physics, physics_mover *mover, bool actor) {
    assert(mover->actor == NULL && mover->body == NULL);
    if (actor) {
        mover->actor = varve_alloc(physics->context->memory, 1, sizeof *mover->actor);
        return mover->actor != NULL;
    }
    mover->body = varve_alloc(physics->context->memory, 1, sizeof *mover->body);
    if (physics->rigid != NULL) {
        mover->rigid = varve_alloc(physics->context->memory, 1, sizeof *mover->rigid);
    }
    return mover->body != NULL && (physics->rigid == NULL || mover->rigid != NULL);
}

physics_mover *physics_append_mover(physics_state *physics, varve_id name, varve_vec3 centre,
                                    bool actor) {
    if (!physics_resize_movers(physics, physics->movers.count + 1)) {
        return NULL;
    }
    physics_mover *mover = &physics->movers.items[physics->movers.count - 1];
    mover->name = name;
    mover->placed = true;
    mover->shape.centre = centre;
    if (!physics->mover_tree_stale) {
        bvh_insert(&physics->mover_tree, physics_index_of(physics, mover),
                   (varve_bounds){centre, centre});
    }
    return physics_equip_mover(physics, mover, actor) ? mover : NULL;
}

void physics_free_mover(physics_state *physics, physics_mover *mover) {
    if (mover->actor != NULL) {
        physics_free_actor(mover->actor);
    }
    if (mover->rigid != NULL) {
        rigid_free_body(physics, mover->rigid);
    }
    if (mover->body != NULL) {
        varve_record_free(&physics_body_table, &mover->body->def);
    }
    varve_free(mover->body);
    varve_list_free(&mover->contacts);
}

void physics_remove_mover(physics_state *physics, physics_mover *mover) {
    rigid_remove_joints_of(physics, mover);
    physics_free_mover(physics, mover);
    uint32_t index = physics_index_of(physics, mover), last = (uint32_t)physics->movers.count - 1;
    if (!physics->mover_tree_stale) {
        bvh_remove(&physics->mover_tree, index);
        if (index != last) {
            bvh_renumber(&physics->mover_tree, last, index);
        }
    }
    hash_map_put(physics->context->memory, &physics->index_of_id, physics->movers.items[last].id,
                 index);
    hash_map_remove(&physics->index_of_id, mover->id);
    physics->shown.items[index] = physics->shown.items[last];
    physics->rows.items[index] = physics->rows.items[last];
    physics->marks.items[index] = physics->marks.items[last];
    physics->reaches.items[index] = physics->reaches.items[last];
    *mover = physics->movers.items[last];
    physics_resize_movers(physics, last);
}
