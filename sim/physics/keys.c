/* The keys of bodies, and of the physics section. */
#include "physics/keys.h"

#include "geometry/hull.h"
#include "physics/actors/actors.h"
#include "physics/rigid/joint_set.h"
#include "physics/solids/solids.h"

#include <varve/bodies.h>

enum { SUBSTEP_RATE = 240 };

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

static bool has_measures(const varve_shape *shape) {
    return shape->kind != VARVE_BOX || shape->size.x > 0 || shape->radius > 0 || shape->height > 0;
}

static bool check_hull(const physics_part_def *part, varve_complaint *complaint) {
    const void *blamed = part->mesh != NULL ? (const void *)&part->mesh : &part->points;
    if (has_measures(&part->shape) || (part->mesh != NULL && part->points.count > 0)) {
        return varve_complain(complaint, blamed, "give only one of a shape, points and a mesh");
    }
    size_t count;
    const varve_vec3 *points = physics_points_of(part, &count);
    if (hull_is_flat(points, count, PHYSICS_THINNEST / part->scale)) {
        return varve_complain(complaint, blamed,
                              "the hull is flat: it needs four points or more, and a "
                              "thickness of %g m and of a thousandth of its length",
                              PHYSICS_THINNEST);
    }
    varve_bounds box = bounds_of_points(points, count);
    varve_vec3 far_corner = varve_highest(box.high, varve_scale(box.low, -1));
    if (varve_component(far_corner, longest_axis(far_corner)) * part->scale >
        PHYSICS_FARTHEST_PART) {
        return varve_complain(complaint, blamed, "a hull must lie within %g m of its origin",
                              PHYSICS_FARTHEST_PART);
    }
    return true;
}

static bool check_form(const physics_part_def *part, varve_complaint *complaint) {
    if (part->mesh == NULL && part->node != NULL) {
        return varve_complain(complaint, &part->node, "a node needs a mesh to be found in");
    }
    if (physics_is_hull(part)) {
        return check_hull(part, complaint);
    }
    return part->scale == 1
               ? physics_check_moving_shape(&part->shape, complaint)
               : varve_complain(complaint, &part->scale, "only points and a mesh take a scale");
}

static bool check_part(const void *record, varve_complaint *complaint) {
    const physics_part_def *part = record;
    varve_vec3 position = part->shape.position;
    if (fabs(varve_component(position, longest_axis(position))) > PHYSICS_FARTHEST_PART) {
        return varve_complain(complaint, &part->shape.position,
                              "a part must lie within %g m of its body's origin",
                              PHYSICS_FARTHEST_PART);
    }
    return check_form(part, complaint);
}

static bool check_body(const void *record, varve_complaint *complaint) {
    const physics_body_def *body = record;
    const physics_part_def *form = &body->form;
    if (!body->spin && varve_length(body->angular_velocity) > 0) {
        return varve_complain(complaint, &body->angular_velocity,
                              "a body whose spin is false cannot turn");
    }
    if (body->parts.count > 0 && (has_measures(&form->shape) || physics_is_hull(form) ||
                                  form->scale != 1 || form->node != NULL)) {
        return varve_complain(complaint, &body->parts,
                              "a body with parts has no shape, points, mesh or scale of its own");
    }
    return body->parts.count > 0 || check_form(form, complaint);
}

bool physics_require_rigid(const physics_params *params, bool given, const void *member,
                           const char *key, varve_complaint *complaint) {
    return !given || params->solver == PHYSICS_RIGID ||
           varve_complain(complaint, member,
                          "\"%s\" needs the rigid solver: add \"solver\": \"rigid\" to \"physics\"",
                          key);
}

bool physics_check_body_solver(const void *params, const void *def, varve_complaint *complaint) {
    const physics_body_def *body = def;
    const physics_part_def *form = &body->form;
    return physics_require_rigid(params, form->points.count > 0, &form->points, "points",
                                 complaint) &&
           physics_require_rigid(params, form->mesh != NULL, &form->mesh, "mesh", complaint) &&
           physics_require_rigid(params, body->parts.count > 0, &body->parts, "parts", complaint) &&
           physics_require_rigid(params, varve_length(body->angular_velocity) > 0,
                                 &body->angular_velocity, "angular_velocity", complaint) &&
           physics_require_rigid(params, !body->spin, &body->spin, "spin", complaint) &&
           physics_require_rigid(params, body->rolling_friction > 0, &body->rolling_friction,
                                 "rolling_friction", complaint);
}

bool physics_check_solid_solver(const void *params, const void *def, varve_complaint *complaint) {
    const physics_solid_def *solid = def;
    return physics_require_rigid(params, solid->path.count > 0, &solid->path, "path", complaint);
}

/* The rows of a hull in a record, where `path` leads to its physics_part_def. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define HULL_FIELDS(record, path)                                                                  \
    {VARVE_LIST_FIELD_AS("points", record, path points), VARVE_POSITION,                           \
     .max_count = PHYSICS_MOST_POINTS,                                                             \
     .help = "In place of a shape, the convex hull of these, about position (rigid)"},             \
    {VARVE_FIELD_AS("mesh", record, path mesh), .asset = VARVE_ASSET_MESH,                         \
     .help = "In place of a shape, the convex hull of this file, about position (rigid)"},         \
    {VARVE_FIELD_AS("node", record, path node), VARVE_NODE},                                       \
    {VARVE_FIELD_AS("scale", record, path scale), .initial = 1, .min = 1e-6, .max = 1e6,           \
     .help = "Multiplies the points or the mesh"}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const varve_field part_fields[] = {
    VARVE_SHAPE_FIELDS(physics_part_def, shape),
    HULL_FIELDS(physics_part_def, ),
};

static const varve_table part_table = {VARVE_TABLE(physics_part_def, part_fields),
                                       .check = check_part};

/* The rows of a body in a record, where `path` leads to it. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define BODY_FIELDS(record, path)                                                                  \
    VARVE_SHAPE_FIELDS(record, path form.shape),                                                   \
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
     .help = "Whether it shades sediment"},                                                        \
    HULL_FIELDS(record, path form.),                                                               \
    {VARVE_LIST_FIELD_AS("parts", record, path parts), .table = &part_table,                       \
     .max_count = VARVE_MOST_PIECES,                                                               \
     .help = "In place of a shape, several shapes and hulls, about position (rigid)"},             \
    {VARVE_FIELD_AS("angular_velocity", record, path angular_velocity), PHYSICS_SPIN,              \
     .help = "How it turns at first, about the world's axes (rigid)"},                             \
    {VARVE_FIELD_AS("spin", record, path spin), .initial = true,                                   \
     .help = "Whether it can turn (rigid)"},                                                       \
    {VARVE_FIELD_AS("rolling_friction", record, path rolling_friction), .min = 0, .max = 1,        \
     .help = "The coefficient of rolling resistance (rigid)"},                                     \
    PHYSICS_LAYER_FIELDS(record, path layers)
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

static bool check_solver(const physics_params *params, varve_complaint *complaint) {
    bool fits = physics_require_rigid(params, params->joints.count > 0, &params->joints, "joints",
                                      complaint) &&
                physics_require_rigid(params, params->substep_rate != SUBSTEP_RATE,
                                      &params->substep_rate, "substep_rate", complaint);
    for (size_t i = 0; i < params->bodies.count && fits; i++) {
        fits = physics_check_body_solver(params, &params->bodies.items[i], complaint);
    }
    for (size_t i = 0; i < params->heaps.count && fits; i++) {
        fits = physics_check_body_solver(params, &params->heaps.items[i].body, complaint);
    }
    for (size_t i = 0; i < params->solids.count && fits; i++) {
        fits = physics_check_solid_solver(params, &params->solids.items[i], complaint);
    }
    return fits;
}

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
    return check_solver(params, complaint);
}

static const char *const solver_names[] = {"sliding", "rigid", NULL};

static const varve_field params_fields[] = {
    {VARVE_FIELD(physics_params, solver), .choices = solver_names,
     .help = "Sliding bodies never turn; rigid ones topple, roll and take joints"},
    {VARVE_FIELD(physics_params, substep_rate), .unit = "Hz", .initial = SUBSTEP_RATE, .min = 60,
     .max = 4000,
     .help = "The fewest substeps a second; twice as many sink a quarter as far (rigid)"},
    {VARVE_FIELD(physics_params, sleep), .initial = true,
     .help = "Whether bodies that are still fall asleep"},
    {VARVE_LIST_FIELD(physics_params, solids), .table = &physics_solid_table,
     .max_count = PHYSICS_MOST_SOLIDS,
     .help = "Shapes that nothing moves, which block light, bodies, actors and blood"},
    {VARVE_LIST_FIELD(physics_params, bodies), .table = &physics_body_table,
     .max_count = PHYSICS_MOST_BODIES, .help = "Shapes that fall, slide and bounce"},
    {VARVE_LIST_FIELD(physics_params, actors), .table = &physics_actor_table, .max_count = 10000,
     .help = "Upright capsules that walk"},
    {VARVE_LIST_FIELD(physics_params, heaps), .table = &heap_table, .max_count = 10000,
     .help = "Blocks of like bodies, which have no metrics of their own and take no commands"},
    {VARVE_LIST_FIELD(physics_params, joints), .table = &rigid_joint_table,
     .max_count = RIGID_MOST_JOINTS,
     .help = "Balls, hinges and ropes, which tie a body to another or to the world (rigid)"},
};

const varve_table physics_params_table = {VARVE_TABLE(physics_params, params_fields),
                                          .check = check_params};
