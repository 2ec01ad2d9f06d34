/* The arrays that physics publishes. */
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

enum {
    SOLIDS,
    SOLID_ID,
    MOVERS,
    MOVER_ID,
    STATE,
    VELOCITY,
    LIMBS,
    INSTANCES,
    INSTANCES_MESH,
    BODY_PARTS,
    BODY_HULLS,
    BODY_PART_ID,
    BODY_HULL_ID
};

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
    [INSTANCES] = {VARVE_ARRAY("instances", VARVE_F64, VARVE_INSTANCES), .colour = 0xb3b1aa,
                   .help =
                       "The origin, rotation and scale of each mesh solid; a part for each mesh"},
    [INSTANCES_MESH] = {VARVE_ARRAY("instances_mesh", VARVE_F64, VARVE_PLAIN), .self_hashed = true,
                        .help = "The corners of a mesh's triangles, as its file has them"},
    [BODY_PARTS] = {VARVE_ARRAY("body_parts", VARVE_F64, VARVE_SHAPES), .unit = "m",
                    .colour = 0xd98e32, .derived = true, .self_hashed = true,
                    .help = "The boxes, spheres and capsules of the bodies that have parts"},
    [BODY_HULLS] = {VARVE_ARRAY("body_hulls", VARVE_F64, VARVE_POLYGONS), .unit = "m",
                    .colour = 0xd98e32, .derived = true, .self_hashed = true,
                    .help = "The triangles of the bodies' hulls, in the world"},
    [BODY_PART_ID] = {VARVE_ARRAY("body_part_id", VARVE_U64, VARVE_PLAIN), .derived = true,
                      .self_hashed = true, .help = "The hash of the name of each part's body"},
    [BODY_HULL_ID] = {VARVE_ARRAY("body_hull_id", VARVE_U64, VARVE_PLAIN), .derived = true,
                      .self_hashed = true, .help = "The hash of the name of each triangle's body"},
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
        COLUMN(SOLIDS, physics->solids.list, outline, 10, physics->solids.stamp),
        COLUMN(SOLID_ID, physics->solids.defs, id, 1, physics->solids.stamp),
        COLUMN(MOVERS, physics->rows, outline, 10, physics->mover_stamp),
        COLUMN(MOVER_ID, physics->shown, id, 1, physics->mover_stamp),
        COLUMN(STATE, physics->rows, state, 1, physics->mover_stamp),
        COLUMN(VELOCITY, physics->shown, velocity, 3, physics->mover_stamp),
    };
    for (size_t i = 0; i < VARVE_COUNT(views); i++) {
        varve_publish(publisher, &views[i]);
    }
    if (physics->rigid != NULL) {
        rigid_publish(physics, &physics_arrays[BODY_PARTS], &physics_arrays[BODY_PART_ID],
                      publisher);
        rigid_publish(physics, &physics_arrays[BODY_HULLS], &physics_arrays[BODY_HULL_ID],
                      publisher);
    }
    physics_publish_meshes(physics, &physics_arrays[INSTANCES], &physics_arrays[INSTANCES_MESH],
                           publisher);
    for (size_t i = 0; i < physics->movers.count; i++) {
        const physics_actor *actor = physics->movers.items[i].actor;
        if (actor != NULL) {
            varve_view limbs = COLUMN(LIMBS, actor->limb_outlines, centre, 10, 0);
            limbs.id = actor->def.id;
            varve_publish(publisher, &limbs);
        }
    }
}
