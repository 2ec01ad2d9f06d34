/* The keys of actors and their limbs. */
#include "physics/actors/actors.h"

static bool check_limb(const void *record, varve_complaint *complaint) {
    const varve_shape *limb = record;
    if (varve_length(limb->position) > PHYSICS_LONGEST) {
        return varve_complain(complaint, &limb->position,
                              "a limb must be within %g m of its actor's centre", PHYSICS_LONGEST);
    }
    return physics_check_moving_shape(limb, complaint);
}

static bool check_actor(const void *record, varve_complaint *complaint) {
    const physics_actor_def *actor = record;
    if (actor->height < 2 * actor->radius) {
        return varve_complain(complaint, &actor->height,
                              "an actor's height must be at least twice its radius");
    }
    if (actor->route.count > 0 && (actor->velocity.x != 0 || actor->velocity.z != 0)) {
        return varve_complain(complaint, &actor->velocity,
                              "give a route or a velocity, not both; speed sets a route's pace");
    }
    return true;
}

/* VARVE_SHAPE_FIELDS wants a member, and a limb is a shape and nothing else. */
typedef struct limb_def {
    varve_shape shape;
} limb_def;

static const varve_field limb_fields[] = {VARVE_SHAPE_FIELDS(limb_def, shape)};

const varve_table physics_limb_table = {VARVE_TABLE(limb_def, limb_fields), .check = check_limb};

static const varve_field actor_fields[] = {
    {VARVE_FIELD(physics_actor_def, id), .declares = "physics.actor", .required = true,
     .help = "The actor's name"},
    {VARVE_FIELD(physics_actor_def, position), VARVE_POSITION, .help = "The centre of its capsule"},
    {VARVE_FIELD(physics_actor_def, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(physics_actor_def, radius), .unit = "m", .initial = 0.3, .min = 0.01, .max = 10,
     .help = "Its capsule's radius"},
    {VARVE_FIELD(physics_actor_def, height), .unit = "m", .initial = 1.8, .min = 0.02, .max = 50,
     .help = "Its capsule's length from end to end"},
    {VARVE_FIELD(physics_actor_def, velocity), PHYSICS_VELOCITY,
     .help = "The velocity that it walks at; y is only how fast it rises at first"},
    {VARVE_FIELD(physics_actor_def, mass), .unit = "kg", .initial = 80, .min = 1e-6, .max = 1e9,
     .help = "Its mass, which sets how hard it pushes bodies"},
    {VARVE_FIELD(physics_actor_def, step_height), .unit = "m", .initial = 0.4, .min = 0, .max = 10,
     .help = "The highest step that it climbs"},
    {VARVE_LIST_FIELD(physics_actor_def, limbs), .table = &physics_limb_table,
     .max_count = PHYSICS_MOST_LIMBS, .may_be_empty = true,
     .help = "Shapes about its centre that push plants; by default a head, chest, waist and legs"},
    {VARVE_FIELD(physics_actor_def, sway), .unit = "m", .initial = 0.02, .min = 0, .max = 10,
     .help = "How far the top of it sways to either side; lower limbs sway less"},
    {VARVE_FIELD(physics_actor_def, sway_frequency), .unit = "Hz", .initial = 0.5, .min = 0,
     .max = 100, .help = "How often it sways"},
    {VARVE_LIST_FIELD(physics_actor_def, route), VARVE_POSITION,
     .max_count = PHYSICS_MOST_WAYPOINTS,
     .help = "Points to walk to in turn, in place of a velocity; y is ignored"},
    {VARVE_FIELD(physics_actor_def, speed), PHYSICS_ROUTE_SPEED, .initial = 1.5,
     .help = "How fast it walks a route"},
    PHYSICS_LAYER_FIELDS(physics_actor_def, layers),
};

const varve_table physics_actor_table = {VARVE_TABLE(physics_actor_def, actor_fields),
                                         .check = check_actor};
