/* The keys of bodies, and of the physics section. */
#include "physics/keys.h"

#include "physics/actors/actors.h"
#include "physics/solids/solids.h"

double physics_inner_radius(const varve_convex *shape) {
    return shape->radius + varve_min(shape->half.x, varve_min(shape->half.y, shape->half.z));
}

bool physics_check_moving_shape(const varve_shape *shape, varve_complaint *complaint) {
    if (!varve_shape_check(shape, complaint)) {
        return false;
    }
    varve_convex convex = varve_convex_of(shape);
    const void *blamed = shape->kind == VARVE_BOX ? (const void *)&shape->size : &shape->radius;
    double longest =
        convex.radius + varve_max(convex.half.x, varve_max(convex.half.y, convex.half.z));
    if (2 * physics_inner_radius(&convex) < PHYSICS_THINNEST || 2 * longest > PHYSICS_LONGEST) {
        return varve_complain(complaint, blamed, "a shape that moves must be %g to %g m across",
                              PHYSICS_THINNEST, PHYSICS_LONGEST);
    }
    return true;
}

static bool check_body(const void *record, varve_complaint *complaint) {
    const physics_body_def *body = record;
    return physics_check_moving_shape(&body->shape, complaint);
}

/* The rows of a body in a record, where `path` leads to it. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define BODY_FIELDS(record, path)                                                                  \
    VARVE_SHAPE_FIELDS(record, path shape),                                                        \
    {VARVE_FIELD_AS("on_ground", record, path on_ground), VARVE_ON_GROUND},                        \
    {VARVE_FIELD_AS("velocity", record, path velocity), PHYSICS_VELOCITY,                          \
     .help = "Its velocity at first"},                                                             \
    {VARVE_FIELD_AS("mass", record, path mass), .unit = "kg", .initial = 1, .min = 1e-6,           \
     .max = 1e9, .help = "A body's mass"},                                                         \
    {VARVE_FIELD_AS("bounce", record, path bounce), .initial = 0.3, .min = 0, .max = 1,            \
     .help = "The share of speed that a head-on hit gives back; two bodies use the smaller"},      \
    {VARVE_FIELD_AS("friction", record, path friction), .initial = 0.5, .min = 0, .max = 10,       \
     .help = "The coefficient of friction; two bodies use the geometric mean"},                    \
    {VARVE_FIELD_AS("blocks_light", record, path blocks_light),                                    \
     .help = "Whether it shades sediment"}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const varve_field body_fields[] = {
    {VARVE_FIELD(physics_body_def, id), .declares = "physics.body", .required = true,
     .help = "The body's name"},
    BODY_FIELDS(physics_body_def, ),
};

const varve_table physics_body_table = {VARVE_TABLE(physics_body_def, body_fields),
                                        .check = check_body};

static const varve_field heap_fields[] = {
    {VARVE_FIELD_AS("id", physics_heap_def, body.id), .declares = "physics.heap", .required = true,
     .help = "The name that its bodies share in events"},
    {VARVE_FIELD(physics_heap_def, grid), .required = true, .min = 1, .max = 1000,
     .help = "How many bodies it has along x, y and z"},
    {VARVE_FIELD(physics_heap_def, gap), .unit = "m", .initial = 0.1, .min = 0, .max = 100,
     .help = "The mean space between them"},
    BODY_FIELDS(physics_heap_def, body.),
};

static const varve_table heap_table = {VARVE_TABLE(physics_heap_def, heap_fields),
                                       .check = check_body};

static bool check_params(const void *record, varve_complaint *complaint) {
    const physics_params *params = record;
    int64_t total = (int64_t)params->bodies.count;
    for (size_t i = 0; i < params->heaps.count; i++) {
        const varve_ivec3 *grid = &params->heaps.items[i].grid;
        total += (int64_t)grid->x * grid->y * grid->z;
        if (total > PHYSICS_MOST_BODIES) {
            return varve_complain(complaint, grid,
                                  "this makes %lld bodies in all, and the limit is %d",
                                  (long long)total, PHYSICS_MOST_BODIES);
        }
    }
    return true;
}

static const varve_field params_fields[] = {
    {VARVE_LIST_FIELD(physics_params, solids), .table = &physics_solid_table,
     .max_count = PHYSICS_MOST_SOLIDS,
     .help = "Fixed shapes, which block light, bodies, actors and blood"},
    {VARVE_LIST_FIELD(physics_params, bodies), .table = &physics_body_table,
     .max_count = PHYSICS_MOST_BODIES,
     .help = "Shapes that fall, slide and bounce, but never spin"},
    {VARVE_LIST_FIELD(physics_params, actors), .table = &physics_actor_table, .max_count = 10000,
     .help = "Upright capsules that walk"},
    {VARVE_LIST_FIELD(physics_params, heaps), .table = &heap_table, .max_count = 10000,
     .help = "Blocks of like bodies, which have no metrics of their own and take no commands"},
};

const varve_table physics_params_table = {VARVE_TABLE(physics_params, params_fields),
                                          .check = check_params};
