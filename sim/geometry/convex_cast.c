/* Rays and moving shapes against a convex shape. */
#include "geometry/convex.h"
#include "geometry/ray_box.h"

enum { MAX_SWEEP_STEPS = 64 };

/* Shapes this near are in touch: a little more than a position's rounding, 100 km out. */
#define TOUCH 1e-10

/* A move that closes by less than this share of its length slides. */
#define SLIDE 1e-10

typedef struct ray_hit {
    double t; /* above 1 for a miss */
    varve_vec3 normal;
} ray_hit;

static const ray_hit miss = {.t = 2};
static const ray_hit inside = {.t = 0};

static ray_hit cast_box(varve_vec3 half, varve_vec3 from, varve_vec3 along) {
    ray_box_span span = ray_box_clip(from, along, (varve_bounds){varve_scale(half, -1), half});
    if (span.enter > span.leave || span.leave <= 0 || (span.grazes && span.enter <= 0)) {
        return miss;
    }
    if (span.enter < 0) {
        return inside;
    }
    int face = span.axis;
    double sign = varve_component(along, face) < 0 ? 1 : -1;
    return (ray_hit){span.enter,
                     {face == 0 ? sign : 0, face == 1 ? sign : 0, face == 2 ? sign : 0}};
}

/* Measures from where the ray passes the centre, since the usual discriminant cancels to nothing
 * for a small sphere far away. */
static ray_hit cast_sphere(double radius, varve_vec3 from, varve_vec3 along) {
    double outside = varve_dot(from, from) - radius * radius;
    double closing = -varve_dot(from, along), squared = varve_dot(along, along);
    if (outside < 0) {
        return inside;
    }
    if (closing <= 0 || squared == 0) {
        return miss;
    }
    varve_vec3 passing = varve_advance(from, along, closing / squared);
    double chord = radius * radius - varve_dot(passing, passing);
    if (chord < 0) {
        return miss;
    }
    double back = sqrt(chord / squared);
    return (ray_hit){outside / (closing + back * squared),
                     varve_normalize(varve_advance(passing, along, -back))};
}

/* A ray that enters the endless cylinder beyond the spine can only meet the cap on that side. */
static ray_hit cast_capsule(double radius, double half, varve_vec3 from, varve_vec3 along) {
    ray_hit wall = cast_sphere(radius, varve_v3(from.x, 0, from.z), varve_v3(along.x, 0, along.z));
    double y = from.y + along.y * wall.t;
    if (wall.t > 1 || fabs(y) <= half) {
        return wall;
    }
    from.y -= y < 0 ? -half : half;
    return cast_sphere(radius, from, along);
}

/* Two triangles that share an edge compute the same number for it, so no ray slips between them.
 * From behind, the normal faces the ray. */
static ray_hit cast_triangle(const varve_vec3 corners[3], varve_vec3 from, varve_vec3 along) {
    varve_vec3 a = varve_sub(corners[0], from), b = varve_sub(corners[1], from);
    varve_vec3 c = varve_sub(corners[2], from);
    double u = varve_dot(along, varve_cross(a, b)), v = varve_dot(along, varve_cross(b, c));
    double w = varve_dot(along, varve_cross(c, a));
    if ((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) {
        return miss;
    }
    varve_vec3 face = convex_face(corners);
    double rate = varve_dot(face, along), depth = varve_dot(face, a);
    if (!(rate < 0 ? depth <= 0 : rate > 0 && depth > 0)) {
        return miss;
    }
    return (ray_hit){depth / rate, varve_normalize(varve_scale(face, rate < 0 ? 1 : -1))};
}

static ray_hit cast_rounded_box(const varve_convex *shape, varve_vec3 from, varve_vec3 along) {
    varve_convex point = {.kind = VARVE_SPHERE, .centre = from};
    varve_gap gap = varve_convex_gap(&point, shape);
    double t;
    if (gap.distance < 0) {
        return inside;
    }
    return varve_convex_sweep(&point, along, shape, &t, &gap) ? (ray_hit){t, gap.normal} : miss;
}

static ray_hit cast(const varve_convex *shape, varve_vec3 from, varve_vec3 along) {
    if (shape->kind == VARVE_TRIANGLE) {
        return cast_triangle(shape->corners, from, along);
    }
    if (shape->kind == VARVE_SPHERE) {
        return cast_sphere(shape->radius, varve_sub(from, shape->centre), along);
    }
    if (shape->kind == VARVE_BOX && shape->radius > 0) {
        return cast_rounded_box(shape, from, along);
    }
    from = varve_unrotate(&shape->axes, varve_sub(from, shape->centre));
    along = varve_unrotate(&shape->axes, along);
    ray_hit hit = shape->kind == VARVE_BOX
                      ? cast_box(shape->half, from, along)
                      : cast_capsule(shape->radius, shape->half.y, from, along);
    hit.normal = varve_rotate(&shape->axes, hit.normal);
    return hit;
}

bool varve_convex_cast(const varve_convex *shape, varve_vec3 from, varve_vec3 along, double *t,
                       varve_vec3 *normal) {
    ray_hit hit = cast(shape, from, along);
    if (!(hit.t <= 1)) {
        return false;
    }
    *t = fabs(hit.t);
    *normal = varve_add(hit.normal, varve_v3(0, 0, 0));
    return true;
}

static varve_gap gap_at(const varve_convex *moving, varve_vec3 along, double t,
                        const varve_convex *fixed) {
    varve_convex moved = convex_shifted(moving, varve_scale(along, t));
    return varve_convex_gap(&moved, fixed);
}

/* The distance is a convex function of t. So Newton's method, coming from the left, never passes
 * the first touch, and once the distance has stopped falling it never falls again. */
bool varve_convex_sweep(const varve_convex *moving, varve_vec3 along, const varve_convex *fixed,
                        double *t, varve_gap *gap) {
    varve_vec3 origin = convex_anchor(moving);
    varve_convex first = convex_shifted(moving, varve_scale(origin, -1));
    varve_convex second = convex_shifted(fixed, varve_scale(origin, -1));
    double touch = TOUCH + convex_noise(&first, &second);
    double sliding = SLIDE * varve_length(along);
    /* Rounding could carry a shape with no thickness to the far side of a triangle. */
    bool thin = moving->kind == VARVE_TRIANGLE || fixed->kind == VARVE_TRIANGLE;
    double short_by = thin ? touch / 2 : 0;
    double now = 0, closing;
    varve_gap found = varve_convex_gap(&first, &second);
    for (int step = 0;; step++) {
        closing = -varve_dot(found.normal, along);
        if (!(closing > sliding)) {
            return false;
        }
        if (found.distance <= touch || step == MAX_SWEEP_STEPS) {
            break;
        }
        if (found.distance - touch > closing * (1 - now)) {
            return false;
        }
        now = varve_min(now + (found.distance - short_by) / closing, 1);
        found = gap_at(&first, along, now, &second);
    }

    /* A box that slides over the seam between two floors touches the second one's side, and gets
     * no deeper. A look just ahead tells such a graze from a hit. */
    varve_gap ahead = gap_at(&first, along, now + 16 * touch / closing, &second);
    if (-varve_dot(ahead.normal, along) <= sliding && ahead.distance > -32 * touch &&
        varve_dot(ahead.normal, found.normal) > -0.5) {
        return false;
    }
    found.point = varve_add(found.point, origin);
    *t = now;
    *gap = found;
    return true;
}
