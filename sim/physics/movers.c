/* The list of bodies and actors, its index, and what the rest of the world sees of it. */
#include "physics/physics.h"

static size_t index_of(const physics_state *physics, const physics_mover *mover) {
    return (size_t)(mover - physics->movers.items);
}

varve_vec3 physics_locate(physics_state *physics, varve_vec3 position, bool on_ground) {
    if (on_ground) {
        position.y += varve_ground(physics->context, position.x, position.z);
        position.y = varve_clamp(position.y, -VARVE_WORLD_EXTENT, VARVE_WORLD_EXTENT);
    }
    return position;
}

physics_mover *physics_find(const physics_state *physics, varve_id id) {
    const varve_mover *shown = varve_mover_find(physics->context, id);
    return shown == NULL ? NULL : &physics->movers.items[shown - physics->shown.items];
}

void physics_place(physics_mover *mover, varve_vec3 centre) {
    mover->shape.centre = centre;
    mover->box = varve_convex_bounds(&mover->shape);
}

/* A flight that is turned aside stays within half its length of where it was going. The reach
 * depends on the state alone, so a sleeper's is already right when it wakes. */
void physics_refit(physics_state *physics, physics_mover *mover) {
    const varve_context *context = physics->context;
    varve_vec3 flight = {0};
    if (!mover->actor) {
        flight = varve_scale(varve_advance(mover->velocity, context->gravity, context->dt / 2),
                             context->dt);
    }
    double aside = varve_min(varve_length(flight) / 2, 0.25);
    mover->reach = varve_bounds_grow(physics_swept(mover->box, flight), mover->margin + aside);
    if (!physics->mover_tree_stale) {
        physics_tree_move(&physics->mover_tree, index_of(physics, mover), mover->reach);
    }
}

static varve_bounds reach_of(const void *user, size_t item) {
    const physics_state *physics = user;
    return physics->movers.items[item].reach;
}

/* When the tree is built changes no result: whatever is found in it is put in order first. */
void physics_index_movers(physics_state *physics) {
    if (physics->mover_tree_stale || physics->mover_tree.moves > 16 * physics->movers.count) {
        physics_tree_build(&physics->mover_tree, physics->movers.count, reach_of, physics);
        physics->mover_tree_stale = false;
    }
}

void physics_mark(physics_state *physics, const physics_mover *mover, bool changed) {
    unsigned motion = mover->actor                     ? PHYSICS_TO_WALK
                      : mover->status == PHYSICS_AWAKE ? PHYSICS_TO_STEP
                                                       : 0;
    physics->marks.items[index_of(physics, mover)] =
        (uint8_t)(motion | (mover->placed ? PHYSICS_TO_EXAMINE : 0) |
                  (changed ? PHYSICS_TO_SHOW : 0));
}

void physics_show(physics_state *physics, physics_mover *mover) {
    varve_context *context = physics->context;
    varve_mover *shown = &physics->shown.items[index_of(physics, mover)];
    varve_id id = mover->def.id;
    if (mover->actor) {
        physics_place_limbs(physics, mover);
        varve_set_metric(context, id, PHYSICS_GROUNDED_METRIC, mover->grounded);
    }
    shown->shape.centre = mover->shape.centre;
    shown->velocity = mover->actor ? mover->pace : mover->velocity;
    shown->teleported = mover->teleported;
    shown->silent = mover->silent;
    mover->outline.centre = mover->shape.centre;
    mover->look =
        mover->actor && mover->status == PHYSICS_AWAKE ? PHYSICS_STUCK + 1 : mover->status;
    if (mover->status != PHYSICS_AWAKE) {
        mover->hash = physics_hash_mover(mover);
    }
    physics_mark(physics, mover, mover->teleported);
    physics->mover_stamp = context->stamp;

    if (mover->name != id) {
        return;
    }
    varve_set_metric(context, id, PHYSICS_X_METRIC, mover->shape.centre.x);
    varve_set_metric(context, id, PHYSICS_Y_METRIC, mover->shape.centre.y);
    varve_set_metric(context, id, PHYSICS_Z_METRIC, mover->shape.centre.z);
    varve_set_metric(context, id, PHYSICS_SPEED_METRIC, varve_length(shown->velocity));
    varve_set_metric(context, id, PHYSICS_HELD_METRIC, mover->status == PHYSICS_HELD);
}

/* Works out all that follows from a mover's keys and its centre. */
varve_status physics_derive_mover(physics_state *physics, physics_mover *mover) {
    varve_vec3 centre = mover->shape.centre;
    if (mover->actor) {
        const physics_actor_def *figure = &mover->figure;
        mover->def = (physics_body_def){
            .id = figure->id,
            .shape = {.kind = VARVE_CAPSULE, .radius = figure->radius, .height = figure->height},
            .mass = figure->mass,
            .bounce = 1};
        VARVE_TRY(physics_make_limbs(physics, mover));
    }
    mover->shape = varve_convex_of(&mover->def.shape);
    physics_place(mover, centre);
    double inner = physics_inner_radius(&mover->shape);
    mover->slop = varve_min(inner / 500, 1e-4);
    mover->margin = varve_min(inner / 5, 0.05);
    mover->rank = PHYSICS_NONE;
    mover->outline = (physics_outline){centre, mover->def.shape.rotation, mover->shape.half,
                                       mover->shape.radius};
    mover->def_hash = physics_hash_def(mover);
    physics_refit(physics, mover);

    varve_mover *shown = &physics->shown.items[index_of(physics, mover)];
    shown->size = sizeof(varve_mover);
    shown->id = mover->def.id;
    shown->shape = mover->shape;
    shown->limbs = mover->limbs.items;
    shown->limb_count = mover->limbs.count;
    shown->actor = mover->actor;
    shown->blocks_light = mover->def.blocks_light;
    physics_show(physics, mover);
    return VARVE_OK;
}

/* Sets the number of movers, and makes room for a step to list them all. */
bool physics_resize_movers(physics_state *physics, size_t count) {
    varve_memory *memory = physics->context->memory;
    bool room = physics_tree_reserve(&physics->mover_tree, memory, count) &&
                VARVE_RESERVE(memory, &physics->awake, count) &&
                VARVE_RESERVE(memory, &physics->stepped, count) &&
                VARVE_RESERVE(memory, &physics->found, count) &&
                VARVE_RESERVE(memory, &physics->members, count) &&
                VARVE_RESIZE(memory, &physics->links, count) &&
                VARVE_RESIZE(memory, &physics->marks, count) &&
                VARVE_RESIZE(memory, &physics->shown, count) &&
                VARVE_RESIZE(memory, &physics->movers, count);
    varve_set_movers(physics->context, physics->shown.items, physics->shown.count);
    physics->mover_tree_stale = true;
    physics->mover_stamp = physics->context->stamp;
    return room;
}

/* NULL if memory has run out. */
static physics_mover *append(physics_state *physics, varve_id name, varve_vec3 centre) {
    if (!physics_resize_movers(physics, physics->movers.count + 1)) {
        return NULL;
    }
    physics_mover *mover = &physics->movers.items[physics->movers.count - 1];
    mover->name = name;
    mover->placed = true;
    mover->shape.centre = centre;
    return mover;
}

varve_status physics_add_body(physics_state *physics, const physics_body_def *def, varve_id name) {
    physics_mover *body =
        append(physics, name, physics_locate(physics, def->shape.position, def->on_ground));
    if (body == NULL) {
        return VARVE_NO_MEMORY;
    }
    body->def = *def;
    body->velocity = def->velocity;
    return physics_derive_mover(physics, body);
}

varve_status physics_add_actor(physics_state *physics, const physics_actor_def *def) {
    physics_mover *actor =
        append(physics, def->id, physics_locate(physics, def->position, def->on_ground));
    if (actor == NULL) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(
        varve_record_copy(physics->context->memory, &physics_actor_table, &actor->figure, def));
    actor->actor = true;
    actor->walk = varve_v3(def->velocity.x, 0, def->velocity.z);
    actor->drift.y = def->velocity.y;
    actor->pace = def->velocity;
    return physics_derive_mover(physics, actor);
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

void physics_free_mover(physics_mover *mover) {
    varve_list_free(&mover->figure.limbs);
    varve_list_free(&mover->touches);
    varve_list_free(&mover->limbs);
    varve_list_free(&mover->limb_outlines);
}

void physics_remove_mover(physics_state *physics, physics_mover *mover) {
    physics_free_mover(mover);
    size_t last = physics->movers.count - 1;
    physics->shown.items[index_of(physics, mover)] = physics->shown.items[last];
    physics->marks.items[index_of(physics, mover)] = physics->marks.items[last];
    *mover = physics->movers.items[last];
    physics_resize_movers(physics, last);
}
