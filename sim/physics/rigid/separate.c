/* The distance from a sphere or a capsule to any piece, and casts of one piece at another. */
#include "physics/rigid/separation.h"

enum { MOST_ADVANCES = 12 };

/* Cores that are nearer than this have no direction between them. */
#define COINCIDENT 1e-9

typedef struct segment {
    varve_vec3 from, along;
} segment;

/* Ericson, Real-Time Collision Detection, 5.1.9. */
void rigid_nearest_on_segments(varve_vec3 from_a, varve_vec3 along_a, varve_vec3 from_b,
                               varve_vec3 along_b, double *share_a, double *share_b) {
    varve_vec3 apart = varve_sub(from_a, from_b);
    double aa = varve_dot(along_a, along_a), bb = varve_dot(along_b, along_b);
    double ab = varve_dot(along_a, along_b), on_a = varve_dot(along_a, apart);
    double on_b = varve_dot(along_b, apart), determinant = aa * bb - ab * ab;
    double s = determinant > 1e-12 * aa * bb
                   ? varve_clamp((ab * on_b - on_a * bb) / determinant, 0, 1)
                   : 0.5;
    *share_b = bb > 0 ? varve_clamp((ab * s + on_b) / bb, 0, 1) : 0;
    *share_a = aa > 0 ? varve_clamp((ab * *share_b - on_a) / aa, 0, 1) : 0;
}

static segment core_of(const rigid_convex *shape, const rigid_pose *pose) {
    varve_vec3 half = varve_scale(pose->axes.y, shape->half_length);
    return (segment){varve_sub(pose->origin, half), varve_scale(half, 2)};
}

static rigid_separation between_rounds(const rigid_convex *a, const rigid_convex *b,
                                       const rigid_pose *pose) {
    segment own = {{0, -a->half_length, 0}, {0, 2 * a->half_length, 0}}, other = core_of(b, pose);
    double s, t;
    rigid_nearest_on_segments(own.from, own.along, other.from, other.along, &s, &t);
    varve_vec3 point = varve_advance(own.from, own.along, s);
    varve_vec3 apart = varve_sub(point, varve_advance(other.from, other.along, t));
    double length = varve_length(apart);
    varve_vec3 normal = varve_scale(apart, 1 / varve_max(length, COINCIDENT));
    if (length < COINCIDENT) {
        normal = varve_normalize(varve_cross(own.along, other.along));
        normal = varve_dot(normal, normal) > 0.5
                     ? normal
                     : varve_v3(a->half_length > 0, a->half_length == 0, 0);
    }
    return (rigid_separation){length - a->radius - b->radius, normal, RIGID_NO_FACE,
                              .point = point};
}

static bool is_over_face(const hull *shape, const hull_face *face, varve_vec3 point) {
    varve_vec3 from = shape->vertices[shape->corners[face->first + face->count - 1]];
    for (uint32_t i = 0; i < face->count; i++) {
        varve_vec3 to = shape->vertices[shape->corners[face->first + i]];
        if (varve_dot(varve_cross(varve_sub(to, from), varve_sub(point, from)), face->normal) < 0) {
            return false;
        }
        from = to;
    }
    return face->count >= 3;
}

/* The separating axis test, for a core that no face parts from the hull. */
static void cross_edges(const hull *shape, segment core, rigid_separation *best) {
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        const hull_edge *edge = &shape->edges[i];
        double left = varve_dot(core.along, shape->faces[edge->left].normal);
        if (left * varve_dot(core.along, shape->faces[edge->right].normal) >= 0) {
            continue;
        }
        varve_vec3 from = shape->vertices[edge->from];
        varve_vec3 along = varve_sub(shape->vertices[edge->to], from);
        varve_vec3 normal =
            varve_scale(varve_normalize(varve_cross(along, core.along)), left > 0 ? 1 : -1);
        double distance = varve_dot(normal, varve_sub(core.from, from)), s, t;
        if (distance > best->distance + COINCIDENT && varve_dot(normal, normal) > 0.5) {
            rigid_nearest_on_segments(core.from, core.along, from, along, &s, &t);
            *best = (rigid_separation){distance, normal, RIGID_NO_FACE,
                                       .point = varve_advance(core.from, core.along, s)};
        }
    }
}

/* The nearest point of the edges that can be seen from a core's ends. */
static void nearest_edge(const hull *shape, segment core, const double *highest,
                         rigid_separation *best) {
    double least = INFINITY;
    varve_vec3 way = {0}, point = {0};
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        const hull_edge *edge = &shape->edges[i];
        if (varve_max(highest[edge->left], highest[edge->right]) < 0) {
            continue;
        }
        varve_vec3 from = shape->vertices[edge->from];
        varve_vec3 along = varve_sub(shape->vertices[edge->to], from);
        double s, t;
        rigid_nearest_on_segments(core.from, core.along, from, along, &s, &t);
        varve_vec3 on_core = varve_advance(core.from, core.along, s);
        varve_vec3 apart = varve_sub(on_core, varve_advance(from, along, t));
        if (varve_dot(apart, apart) < least) {
            least = varve_dot(apart, apart);
            way = apart;
            point = on_core;
        }
    }
    double length = sqrt(least);
    if (length > COINCIDENT && length < INFINITY) {
        *best =
            (rigid_separation){length, varve_scale(way, 1 / length), RIGID_NO_FACE, .point = point};
    }
}

/* From a core to a hull, in the hull's frame. */
static rigid_separation core_to_hull(const hull *shape, segment core, double limit) {
    double highest[HULL_MOST_FACES], distance = -INFINITY;
    uint32_t face = 0;
    for (uint32_t i = 0; i < shape->face_count; i++) {
        double start = hull_height(&shape->faces[i], core.from);
        double end = start + varve_dot(shape->faces[i].normal, core.along);
        highest[i] = varve_max(start, end);
        face = varve_min(start, end) > distance ? i : face;
        distance = varve_max(varve_min(start, end), distance);
    }
    varve_vec3 normal = shape->faces[face].normal;
    varve_vec3 lowest = varve_advance(core.from, core.along, varve_dot(normal, core.along) < 0);
    rigid_separation best = {distance, normal, RIGID_FACE_OF_B, face, .point = lowest};
    if (distance > limit || (distance >= 0 && is_over_face(shape, &shape->faces[face], lowest))) {
        return best;
    }
    if (distance < 0) {
        cross_edges(shape, core, &best);
    }
    if (best.distance < 0) {
        return best;
    }
    nearest_edge(shape, core, highest, &best);
    /* A capsule that lies along a face and beyond its edge rests on the face. */
    if (best.feature == RIGID_NO_FACE && varve_dot(core.along, core.along) > 0 &&
        varve_dot(best.normal, normal) > 0.9999 && best.distance - distance < 1e-3) {
        return (rigid_separation){distance, normal, RIGID_FACE_OF_B, face, .point = best.point};
    }
    return best;
}

rigid_separation rigid_separate(const rigid_convex *a, const rigid_convex *b,
                                const rigid_pose *pose, double limit) {
    if (a->hull != NULL && b->hull != NULL) {
        return rigid_separate_hulls(a->hull, b->hull, pose, limit);
    }
    if (a->hull == NULL && b->hull == NULL) {
        return between_rounds(a, b, pose);
    }
    if (a->hull == NULL) {
        rigid_pose inverse = rigid_inverse(pose);
        rigid_separation found = core_to_hull(b->hull, core_of(a, &inverse), limit + a->radius);
        found.distance -= a->radius;
        found.normal = varve_rotate(&pose->axes, found.normal);
        found.point = rigid_to_outer(pose, found.point);
        return found;
    }
    rigid_separation found = core_to_hull(a->hull, core_of(b, pose), limit + b->radius);
    found.point = varve_advance(found.point, found.normal, -found.distance);
    found.distance -= b->radius;
    found.normal = varve_scale(found.normal, -1);
    found.feature = found.feature == RIGID_FACE_OF_B ? RIGID_FACE_OF_A : RIGID_NO_FACE;
    return found;
}

bool rigid_advance(const rigid_convex *a, const rigid_convex *b, rigid_pose *pose, varve_vec3 along,
                   double touching, double margin, double *time, rigid_separation *separation) {
    double length = varve_length(along);
    *time = 0;
    for (int advance = 0;; advance++) {
        double left = 1 - *time;
        *separation = rigid_separate(a, b, pose, margin + length * left);
        double closing = varve_max(-varve_dot(along, separation->normal), 0);
        if (separation->distance - closing * left > margin) {
            return false;
        }
        if (separation->distance <= touching || separation->distance >= closing * left ||
            advance == MOST_ADVANCES) {
            return true;
        }
        double step = (separation->distance - touching / 2) / closing;
        *time += step;
        pose->origin = varve_advance(pose->origin, along, -step);
    }
}
