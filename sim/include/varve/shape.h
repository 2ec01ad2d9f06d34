/* Shapes as scenarios write them, and the geometry of the convex pieces that solids are made of.
 * The structs here are plain values whose layout is frozen. */
#ifndef VARVE_SHAPE_H
#define VARVE_SHAPE_H

#include <varve/table.h>

enum { VARVE_BOX, VARVE_SPHERE, VARVE_CAPSULE, VARVE_TRIANGLE };

typedef struct varve_shape {
    int32_t kind;
    varve_vec3 size;
    double radius;
    double height; /* a capsule's, end to end along y */
    varve_vec3 position;
    varve_vec3 rotation; /* degrees */
} varve_shape;

VARVE_API const char *const varve_shape_names[];

/* The rows for a varve_shape called `member`. The table's check must call varve_shape_check. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define VARVE_SHAPE_FIELDS(record, member)                                                         \
    {VARVE_FIELD_AS("shape", record, member.kind), .help = "What kind of shape it is",             \
     .choices = varve_shape_names},                                                                \
    {VARVE_FIELD_AS("size", record, member.size), .help = "A box's edges",                         \
     .unit = "m", .min = 1e-6, .max = 1e6},                                                        \
    {VARVE_FIELD_AS("radius", record, member.radius), .help = "A sphere's or a capsule's radius",  \
     .unit = "m", .min = 1e-6, .max = 1e6},                                                        \
    {VARVE_FIELD_AS("height", record, member.height),                                              \
     .help = "A capsule's length from end to end, along y", .unit = "m", .min = 1e-6, .max = 1e6}, \
    {VARVE_FIELD_AS("position", record, member.position), .help = "Its centre", VARVE_POSITION},   \
    {VARVE_FIELD_AS("rotation", record, member.rotation),                                          \
     .help = "Turns about the fixed x, y and z axes, in that order", VARVE_ANGLES}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Complains of a shape that lacks a measure which its kind needs. */
VARVE_API bool varve_shape_check(const varve_shape *shape, varve_complaint *complaint);

/* A shape made ready for geometry: all points within `radius` of a box, which is a point for a
 * sphere and a segment along y for a capsule. A triangle has only `corners`, anticlockwise as seen
 * from outside. */
typedef struct varve_convex {
    int32_t kind;
    varve_vec3 centre;
    varve_vec3 half;
    double radius;
    union {
        varve_axes axes;
        varve_vec3 corners[3];
    };
} varve_convex;

/* How two convex shapes stand to each other. */
typedef struct varve_gap {
    double distance;   /* negative by the depth where they overlap */
    varve_vec3 normal; /* the way to move the first shape to part them */
    varve_vec3 point;  /* on the second shape */
} varve_gap;

VARVE_API varve_convex varve_convex_of(const varve_shape *shape);
VARVE_API varve_convex varve_convex_box(varve_bounds box);
VARVE_API varve_bounds varve_convex_bounds(const varve_convex *shape);

/* The surface counts as inside. */
VARVE_API bool varve_convex_contains(const varve_convex *shape, varve_vec3 point);

VARVE_API varve_gap varve_convex_gap(const varve_convex *a, const varve_convex *b);

/* The first t in [0, 1] at which from + along * t is in the shape, and the outward normal there.
 * A ray that starts inside gives 0 and a zero normal; one that starts on the surface and does not
 * point inward misses. */
VARVE_API bool varve_convex_cast(const varve_convex *shape, varve_vec3 from, varve_vec3 along,
                                 double *t, varve_vec3 *normal);

/* The first t in [0, 1] at which `moving`, shifted by along * t, touches `fixed` while closing on
 * it, and how they stand then. Shapes that start in touch and slide or part do not meet. */
VARVE_API bool varve_convex_sweep(const varve_convex *moving, varve_vec3 along,
                                  const varve_convex *fixed, double *t, varve_gap *gap);

#endif
