/* What is hashed, saved, published and checked. */
#include "physics/physics.h"

enum { SOLIDS, SOLID_ID, MOVERS, MOVER_ID, STATE, VELOCITY, LIMBS };

static const uint32_t state_colours[] = {0xd98e32, 0x9a7b54, 0x8a5fbf, 0xb03a3a, 0x3f7fbf};

const varve_array physics_arrays[PHYSICS_ARRAY_COUNT] = {
    [SOLIDS] = {VARVE_ARRAY("solids", VARVE_F64, VARVE_SHAPES), .unit = "m", .colour = 0xb3b1aa,
                .help = "Each solid's centre, rotation in degrees, half edges and radius"},
    [SOLID_ID] = {VARVE_ARRAY("solid_id", VARVE_U64, VARVE_PLAIN),
                  .help = "The hash of each solid's name"},
    [MOVERS] = {VARVE_ARRAY("movers", VARVE_F64, VARVE_SHAPES), .unit = "m", .colour = 0xd98e32,
                .tint = "state", .palette = state_colours,
                .palette_count = VARVE_COUNT(state_colours),
                .help = "Each body's and actor's centre, rotation, half edges and radius"},
    [MOVER_ID] = {VARVE_ARRAY("mover_id", VARVE_U64, VARVE_PLAIN),
                  .help = "The hash of each mover's name"},
    [STATE] = {VARVE_ARRAY("state", VARVE_I32, VARVE_PLAIN),
               .help = "Each mover is 0 awake, 1 asleep, 2 held, 3 stuck in a solid, 4 an actor"},
    [VELOCITY] = {VARVE_ARRAY("velocity", VARVE_F64, VARVE_PLAIN), .unit = "m/s",
                  .help = "Each mover's velocity"},
    [LIMBS] = {VARVE_ARRAY("limbs", VARVE_F64, VARVE_SHAPES), .unit = "m", .derived = true,
               .help = "An actor's limbs in the world, as shapes"},
};

/* The first members of `count` structs that lie `stride` bytes apart. */
static varve_view rows_of(size_t array, const void *first, size_t count, size_t stride,
                          size_t width, uint64_t stamp) {
    const varve_array *type = &physics_arrays[array];
    return (varve_view){.size = sizeof(varve_view),
                        .array = type,
                        .rank = width > 1 ? 2 : 1,
                        .shape = {count, width > 1 ? width : 0},
                        .strides = {(ptrdiff_t)stride,
                                    width > 1 ? (ptrdiff_t)varve_element_size(type->element) : 0},
                        .data = count > 0 ? first : NULL,
                        .stamp = stamp};
}

#define COLUMN(array, list, member, width, stamp)                                                  \
    rows_of(array, (list).count > 0 ? &(list).items->member : NULL, (list).count,                  \
            sizeof(*(list).items), width, stamp)

void physics_publish(const void *state, varve_publisher *publisher) {
    const physics_state *physics = state;
    const varve_view views[] = {
        COLUMN(SOLIDS, physics->solids, outline, 10, physics->solid_stamp),
        COLUMN(SOLID_ID, physics->solid_defs, id, 1, physics->solid_stamp),
        COLUMN(MOVERS, physics->movers, outline, 10, physics->mover_stamp),
        COLUMN(MOVER_ID, physics->shown, id, 1, physics->mover_stamp),
        COLUMN(STATE, physics->movers, look, 1, physics->mover_stamp),
        COLUMN(VELOCITY, physics->shown, velocity, 3, physics->mover_stamp),
    };
    for (size_t i = 0; i < VARVE_COUNT(views); i++) {
        varve_publish(publisher, &views[i]);
    }
    for (size_t i = 0; i < physics->movers.count; i++) {
        const physics_mover *actor = &physics->movers.items[i];
        if (actor->actor) {
            varve_view limbs = COLUMN(LIMBS, actor->limb_outlines, centre, 10, 0);
            limbs.id = actor->def.id;
            varve_publish(publisher, &limbs);
        }
    }
}

/* The shape and the limbs are published, so they are hashed as arrays. */
uint64_t physics_hash_def(const physics_mover *mover) {
    const physics_body_def *def = &mover->def;
    const physics_actor_def *figure = &mover->figure;
    const double keys[] = {
        def->mass,           def->bounce,  def->friction,         def->blocks_light,
        figure->step_height, figure->sway, figure->sway_frequency};
    return varve_hash(keys, sizeof keys, def->id);
}

uint64_t physics_hash_mover(const physics_mover *mover) {
    const varve_vec3 motion[] = {mover->walk,
                                 mover->drift,
                                 mover->anchor,
                                 {mover->rest, mover->jammed, mover->placed + 2 * mover->grounded}};
    uint64_t hash = varve_hash(motion, sizeof motion, mover->def_hash);
    return mover->touches.count == 0
               ? hash
               : varve_hash(mover->touches.items, mover->touches.count * sizeof(physics_touch),
                            hash);
}

static const varve_field motion_fields[] = {
    {VARVE_FIELD(physics_mover, name), .help = "Its id, or its heap's"},
    {VARVE_FIELD(physics_mover, actor), .help = "Whether it is an actor"},
    {VARVE_FIELD(physics_mover, status), .max = PHYSICS_STUCK, .help = "Whether it moves"},
    {VARVE_FIELD(physics_mover, placed), .help = "Whether it is still to be checked where it is"},
    {VARVE_FIELD(physics_mover, grounded), .help = "Whether it stands on something"},
    {VARVE_FIELD(physics_mover, teleported), .help = "Whether it has just been teleported"},
    {VARVE_FIELD(physics_mover, silent), .help = "Whether that lost its trigger exits"},
    {VARVE_FIELD(physics_mover, teleport_frame), .help = "When that was"},
    {VARVE_FIELD(physics_mover, jammed), .max = 1e6,
     .help = "For how many frames it has been jammed"},
    {VARVE_FIELD(physics_mover, rest), .help = "How long it has been still"},
    {VARVE_FIELD(physics_mover, anchor), .help = "Where it has been still"},
    {VARVE_FIELD_AS("centre", physics_mover, shape.centre), VARVE_POSITION, .help = "Where it is"},
    {VARVE_FIELD(physics_mover, velocity), PHYSICS_VELOCITY, .help = "A body's velocity"},
    {VARVE_FIELD(physics_mover, walk), PHYSICS_VELOCITY, .help = "An actor's own velocity"},
    {VARVE_FIELD(physics_mover, drift), PHYSICS_VELOCITY,
     .help = "What gravity and pushes add to that"},
    {VARVE_FIELD(physics_mover, pace), .help = "How fast an actor really went"},
};

static const varve_table motion_table = {VARVE_TABLE(physics_mover, motion_fields)};

static bool make_room(physics_state *physics, size_t count) {
    for (size_t i = 0; i < physics->movers.count; i++) {
        physics_free_mover(&physics->movers.items[i]);
    }
    return physics_resize_movers(physics, 0) && physics_resize_movers(physics, count);
}

static bool is_within(varve_vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

/* Touches are saved as words, so the core cannot judge their numbers. */
static bool is_possible(const physics_state *physics, const physics_mover *mover) {
    for (size_t i = 0; i < mover->touches.count; i++) {
        const physics_touch *touch = &mover->touches.items[i];
        if (!is_within(touch->normal, 2) || !is_within(touch->impulse, 1e30) ||
            touch->frame > physics->context->frame) {
            return false;
        }
    }
    return true;
}

void physics_visit(void *state, varve_visitor *visitor) {
    physics_state *physics = state;
    size_t count = physics->movers.count;
    if (varve_visiting(visitor) == VARVE_HASHING) {
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            const physics_mover *mover = &physics->movers.items[i];
            sum += mover->status == PHYSICS_AWAKE ? physics_hash_mover(mover) : mover->hash;
        }
        varve_visit_hash(visitor, "movers", sum);
        return;
    }
    varve_visit_records(visitor, "solids", &physics_solid_table, &physics->solid_defs);
    if (!varve_visit_count(visitor, "movers", &count, 2 * PHYSICS_MOST_BODIES)) {
        return;
    }
    if (varve_visiting(visitor) == VARVE_LOADING && !make_room(physics, count)) {
        varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory for %zu movers", count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        physics_mover *mover = &physics->movers.items[i];
        varve_visit_scope(visitor, i);
        varve_visit_record(visitor, "motion", &motion_table, mover);
        if (mover->actor) {
            varve_visit_record(visitor, "actor", &physics_actor_table, &mover->figure);
        } else {
            varve_visit_record(visitor, "body", &physics_body_table, &mover->def);
        }
        varve_visit_list(visitor, "touches", VARVE_U64, sizeof(physics_touch) / sizeof(uint64_t),
                         &mover->touches);
        if (varve_visiting(visitor) == VARVE_LOADING && !is_possible(physics, mover)) {
            varve_fail(physics->context, VARVE_BROKEN, "mover %zu has an impossible contact", i);
        }
    }
}

/* The fault in a mover, or NULL. */
static const char *fault_of(const physics_state *physics, const physics_mover *mover) {
    if (!is_within(mover->shape.centre, VARVE_WORLD_EXTENT + 1)) {
        return "is outside the world";
    }
    if (!is_within(mover->velocity, PHYSICS_TOP_SPEED) ||
        !is_within(mover->drift, PHYSICS_TOP_SPEED)) {
        return "is faster than the limit";
    }
    if (mover->status != PHYSICS_AWAKE && varve_length(mover->velocity) != 0) {
        return "has a velocity but is not awake";
    }
    if (mover->status != PHYSICS_AWAKE && mover->hash != physics_hash_mover(mover)) {
        return "has changed while it was not awake";
    }
    if (mover->placed || mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK) {
        return NULL;
    }
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = physics_tree_next(&physics->solid_tree, &mover->box, &cursor)) != PHYSICS_NONE) {
        if (varve_convex_gap(&mover->shape, &physics->solids.items[item].shape).distance <
            -PHYSICS_PARTED * mover->slop) {
            return "has sunk into a solid";
        }
    }
    return NULL;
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
