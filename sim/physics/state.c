/* What is hashed, saved and checked. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* What stands in for the half that a mover lacks. */
static const physics_actor no_actor;

static const physics_actor *actor_of(const physics_mover *mover) {
    return mover->actor != NULL ? mover->actor : &no_actor;
}

/* The shape and the limbs are published, so they are hashed as arrays. */
uint64_t physics_hash_def(const physics_mover *mover) {
    const physics_actor_def *actor = &actor_of(mover)->def;
    bool blocks_light = mover->body != NULL && mover->body->def.blocks_light;
    const double keys[] = {mover->mass,          mover->restitution, mover->friction,
                           blocks_light,         actor->step_height, actor->sway,
                           actor->sway_frequency};
    uint64_t hash = varve_hash(keys, sizeof keys, mover->id);
    if (actor->route.count > 0) {
        hash = varve_hash(&actor->speed, sizeof actor->speed, hash);
        hash = varve_hash(actor->route.items, actor->route.count * sizeof(varve_vec3), hash);
    }
    uint64_t layers = mover->filter.groups & ~(PHYSICS_ACTOR_GROUP | 1);
    return (layers | mover->filter.ignored) == 0
               ? hash
               : varve_mix(varve_mix(hash, layers), mover->filter.ignored);
}

uint64_t physics_hash_mover(const physics_mover *mover) {
    const physics_actor *actor = actor_of(mover);
    const varve_vec3 motion[] = {
        actor->walk,
        actor->drift,
        mover->rest_position,
        {mover->rest_time, mover->jammed, mover->placed + 2 * actor->grounded}};
    uint64_t hash = varve_hash(motion, sizeof motion, mover->def_hash + (uint64_t)actor->waypoint);
    hash = mover->rigid != NULL ? rigid_hash_body(mover->rigid, hash) : hash;
    size_t bytes = mover->contacts.count * sizeof(physics_cached_contact);
    return bytes == 0 ? hash : varve_hash(mover->contacts.items, bytes, hash);
}

/* A snapshot has one record for a mover's motion, whichever kind it is. */
typedef struct saved_motion {
    physics_mover mover;
    bool is_actor;
    physics_actor actor;
} saved_motion;

static const varve_field motion_fields[] = {
    {VARVE_FIELD_AS("name", saved_motion, mover.name), .help = "Its id, or its heap's"},
    {VARVE_FIELD_AS("actor", saved_motion, is_actor), .help = "Whether it is an actor"},
    {VARVE_FIELD_AS("status", saved_motion, mover.status), .max = PHYSICS_STUCK,
     .help = "Whether it moves"},
    {VARVE_FIELD_AS("placed", saved_motion, mover.placed),
     .help = "Whether it is still to be checked where it is"},
    {VARVE_FIELD_AS("grounded", saved_motion, actor.grounded),
     .help = "Whether it stands on something"},
    {VARVE_FIELD_AS("teleported", saved_motion, mover.teleported),
     .help = "Whether it has just been teleported"},
    {VARVE_FIELD_AS("silent", saved_motion, mover.silent),
     .help = "Whether that lost its trigger exits"},
    {VARVE_FIELD_AS("teleport_frame", saved_motion, mover.teleport_frame), .help = "When that was"},
    {VARVE_FIELD_AS("jammed", saved_motion, mover.jammed), .max = 1e6,
     .help = "For how many frames it has been jammed"},
    {VARVE_FIELD_AS("rest", saved_motion, mover.rest_time), .help = "How long it has been still"},
    {VARVE_FIELD_AS("anchor", saved_motion, mover.rest_position),
     .help = "Where it has been still"},
    {VARVE_FIELD_AS("centre", saved_motion, mover.shape.centre), VARVE_POSITION,
     .help = "Where it is"},
    {VARVE_FIELD_AS("velocity", saved_motion, mover.velocity), PHYSICS_VELOCITY,
     .help = "A body's velocity"},
    {VARVE_FIELD_AS("walk", saved_motion, actor.walk), PHYSICS_VELOCITY,
     .help = "An actor's own velocity"},
    {VARVE_FIELD_AS("drift", saved_motion, actor.drift), PHYSICS_VELOCITY,
     .help = "What gravity and pushes add to that"},
    {VARVE_FIELD_AS("pace", saved_motion, actor.pace), .help = "How fast an actor really went"},
    {VARVE_FIELD_AS("waypoint", saved_motion, actor.waypoint), .max = PHYSICS_MOST_WAYPOINTS,
     .help = "The point of its route that it heads for"},
};

static const varve_table motion_table = {VARVE_TABLE(saved_motion, motion_fields)};

static bool make_room(physics_state *physics, size_t count) {
    for (size_t i = 0; i < physics->movers.count; i++) {
        physics_free_mover(physics, &physics->movers.items[i]);
    }
    physics->mover_tree_stale = true;
    hash_map_clear(&physics->index_of_id);
    return physics_resize_movers(physics, 0) && physics_resize_movers(physics, count);
}

static bool is_within(varve_vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

/* Contacts are saved as words, so the core cannot judge their numbers. */
static bool is_possible(const physics_state *physics, const physics_mover *mover) {
    for (size_t i = 0; i < mover->contacts.count; i++) {
        const physics_cached_contact *contact = &mover->contacts.items[i];
        if (!is_within(contact->normal, 2) || !is_within(contact->impulse, 1e30) ||
            contact->frame > physics->context->frame) {
            return false;
        }
    }
    return true;
}

/* False if memory has run out. */
static bool visit_mover(physics_state *physics, varve_visitor *visitor, physics_mover *mover) {
    saved_motion motion = {*mover, mover->actor != NULL, *actor_of(mover)};
    varve_visit_record(visitor, "motion", &motion_table, &motion);
    if (varve_visiting(visitor) == VARVE_LOADING) {
        *mover = motion.mover;
        if (!physics_equip_mover(physics, mover, motion.is_actor)) {
            return false;
        }
        if (mover->actor != NULL) {
            *mover->actor = motion.actor;
        }
    }
    if (mover->actor != NULL) {
        varve_visit_record(visitor, "actor", &physics_actor_table, &mover->actor->def);
    } else {
        varve_visit_record(visitor, "body", &physics_body_table, &mover->body->def);
    }
    varve_visit_list(visitor, "touches", VARVE_U64,
                     sizeof(physics_cached_contact) / sizeof(uint64_t), &mover->contacts);
    if (mover->rigid != NULL) {
        rigid_visit_body(physics, visitor, mover);
    }
    return true;
}

static void visit_movers(physics_state *physics, varve_visitor *visitor) {
    size_t count = physics->movers.count;
    if (!varve_visit_count(visitor, "movers", &count, 2 * PHYSICS_MOST_BODIES)) {
        return;
    }
    if (varve_visiting(visitor) == VARVE_LOADING && !make_room(physics, count)) {
        varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory for %zu movers", count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        varve_visit_scope(visitor, i);
        if (!visit_mover(physics, visitor, &physics->movers.items[i])) {
            varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory for %zu movers", count);
            return;
        }
        if (varve_visiting(visitor) == VARVE_LOADING &&
            !is_possible(physics, &physics->movers.items[i])) {
            varve_fail(physics->context, VARVE_BROKEN, "mover %zu has an impossible contact", i);
        }
    }
}

enum { SOLIDS_SECTION, MOVERS_SECTION };

void physics_visit(void *state, varve_visitor *visitor) {
    physics_state *physics = state;
    size_t count = physics->movers.count;
    if (physics->rigid != NULL) {
        varve_visit_records(visitor, "joints", &rigid_joint_state_table, &physics->joints.list);
    }
    if (varve_visiting(visitor) == VARVE_HASHING) {
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            const physics_mover *mover = &physics->movers.items[i];
            sum += mover->status == PHYSICS_AWAKE ? physics_hash_mover(mover) : mover->hash;
        }
        varve_visit_hash(visitor, "movers", sum);
        return;
    }
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    if (varve_visit_begin(visitor, SOLIDS_SECTION)) {
        varve_visit_records(visitor, "solids", &physics_solid_table, &physics->solids.defs);
        varve_visit_end(visitor, SOLIDS_SECTION);
        physics->solids_loaded |= loading;
    }
    if (varve_visit_begin(visitor, MOVERS_SECTION)) {
        visit_movers(physics, visitor);
        varve_visit_end(visitor, MOVERS_SECTION);
        physics->movers_loaded |= loading;
    }
}

/* The fault in a mover, or NULL. */
static const char *fault_of(const physics_state *physics, const physics_mover *mover) {
    if (!is_within(mover->shape.centre,
                   VARVE_WORLD_EXTENT + 1 + 8 * PHYSICS_FARTHEST_PART * (mover->rigid != NULL))) {
        return "is outside the world";
    }
    if (!is_within(mover->velocity, PHYSICS_TOP_SPEED) ||
        !is_within(actor_of(mover)->drift, PHYSICS_TOP_SPEED)) {
        return "is faster than the limit";
    }
    if (mover->status != PHYSICS_AWAKE && varve_length(mover->velocity) != 0) {
        return "has a velocity but is not awake";
    }
    if (mover->status != PHYSICS_AWAKE && mover->hash != physics_hash_mover(mover)) {
        return "has changed while it was not awake";
    }
    if (mover->placed || mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK ||
        physics->has_layers) {
        return NULL;
    }
    if (mover->rigid != NULL) {
        /* A platform may crush a body into itself, but nothing takes its core into a fixed solid.
         */
        varve_convex core = rigid_core(mover);
        return !physics->platforms.any && physics_sunk_in_solids(physics, &core, 0.75 * core.radius)
                   ? "has sunk into a solid"
                   : NULL;
    }
    return physics_sunk_in_solids(physics, &mover->shape, PHYSICS_PARTED * mover->slop)
               ? "has sunk into a solid"
               : NULL;
}

varve_status physics_check(const void *state) {
    const physics_state *physics = state;
    for (size_t i = 0; i < physics->movers.count; i++) {
        const physics_mover *mover = &physics->movers.items[i];
        const char *fault = fault_of(physics, mover);
        if (fault != NULL) {
            return varve_fail(physics->context, VARVE_BROKEN, "%s %s",
                              varve_name(physics->context, mover->name), fault);
        }
    }
    return VARVE_OK;
}
