/* The points at which two pieces touch. Where a face parts them, the other's nearest face or core
 * is clipped to its sides (Sutherland-Hodgman). */
#include "physics/rigid/separation.h"

#include <assert.h>
#include <string.h>

enum { MOST_CLIPPED = 2 * HULL_MOST_VERTICES + 2 };

typedef struct polygon {
    varve_vec3 corners[MOST_CLIPPED];
    uint32_t count;
} polygon;

/* Keeps what is on the side of a plane that `inward` points to. Returns the one that holds it. */
static polygon *clip(polygon *in, polygon *out, varve_vec3 inward, double offset) {
    double depths[MOST_CLIPPED], least = 0;
    for (uint32_t i = 0; i < in->count; i++) {
        depths[i] = varve_dot(inward, in->corners[i]) - offset;
        least = varve_min(depths[i], least);
    }
    if (least >= 0) {
        return in;
    }
    out->count = 0;
    for (uint32_t i = 0, last = in->count - 1; i < in->count && out->count + 2 <= MOST_CLIPPED;
         last = i++) {
        /* A segment has one side, not two. */
        if ((depths[i] < 0) != (depths[last] < 0) && (i > 0 || in->count > 2)) {
            out->corners[out->count++] = varve_lerp(in->corners[last], in->corners[i],
                                                    depths[last] / (depths[last] - depths[i]));
        }
        if (depths[i] >= 0) {
            out->corners[out->count++] = in->corners[i];
        }
    }
    return out;
}

/* A face of one shape, and the other shape, which is to be clipped to its sides. */
typedef struct clipping {
    const hull *reference;
    const hull_face *face;
    const rigid_convex *incident;
    rigid_pose pose; /* the incident shape's, in the frame of the reference */
    double margin;
    const hull_face *known; /* the incident face, or NULL if it is to be found */
    double expected;        /* the right face has a point that is no higher than this */
} clipping;

/* Points on the incident shape's core, or on one of its faces, in the frame of the reference. */
static uint32_t clip_feature(const clipping *c, const hull_face *feature, rigid_point *points) {
    const hull *reference = c->reference, *own = c->incident->hull;
    const hull_face *face = c->face;
    polygon buffers[2], *kept = buffers;
    if (own == NULL) {
        kept->corners[0] = varve_advance(c->pose.origin, c->pose.axes.y, -c->incident->half_length);
        kept->corners[1] = varve_advance(c->pose.origin, c->pose.axes.y, c->incident->half_length);
        kept->count = c->incident->half_length > 0 ? 2 : 1;
    } else {
        for (uint32_t i = 0; i < feature->count; i++) {
            kept->corners[i] =
                rigid_to_outer(&c->pose, own->vertices[own->corners[feature->first + i]]);
        }
        kept->count = feature->count;
    }
    varve_vec3 from = reference->vertices[reference->corners[face->first + face->count - 1]];
    for (uint32_t i = 0; i < face->count; i++) {
        varve_vec3 to = reference->vertices[reference->corners[face->first + i]];
        varve_vec3 inward = varve_cross(face->normal, varve_sub(to, from));
        kept = clip(kept, kept == buffers ? buffers + 1 : buffers, inward,
                    varve_dot(inward, from) - 1e-9 * varve_dot(inward, inward));
        from = to;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < kept->count; i++) {
        double separation = hull_height(face, kept->corners[i]) - c->incident->radius;
        points[count] = (rigid_point){kept->corners[i], separation, c->incident->radius};
        count += separation <= c->margin;
    }
    return count;
}

static double least_separation(const rigid_point *points, uint32_t count) {
    double least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        least = varve_min(points[i].separation, least);
    }
    return least;
}

static uint32_t face_towards(const hull *shape, varve_vec3 direction) {
    uint32_t face = 0;
    for (uint32_t i = 1; i < shape->face_count; i++) {
        if (varve_dot(shape->faces[i].normal, direction) >
            varve_dot(shape->faces[face].normal, direction)) {
            face = i;
        }
    }
    return face;
}

static bool has_vertex(const hull *own, const hull_face *face, uint32_t vertex) {
    return hull_height(face, own->vertices[vertex]) >= -0.01 * own->inner_radius - 1e-9;
}

/* The flatter face along the most level edge at the lowest vertex. The flattest face of all need
 * not have that edge, on which the hull may be lying. */
static const hull_face *incident_face(const hull *own, uint32_t lowest, varve_vec3 down) {
    const hull_edge *level = NULL;
    double least = INFINITY;
    for (const hull_edge *edge = own->edges; edge < own->edges + own->edge_count; edge++) {
        if (edge->from == lowest || edge->to == lowest) {
            varve_vec3 along = varve_sub(own->vertices[edge->to], own->vertices[edge->from]);
            double rise = varve_dot(along, down), slope = rise * rise / varve_dot(along, along);
            level = slope < least ? edge : level;
            least = varve_min(slope, least);
        }
    }
    if (level != NULL) {
        const hull_face *left = &own->faces[level->left], *right = &own->faces[level->right];
        return varve_dot(left->normal, down) >= varve_dot(right->normal, down) ? left : right;
    }
    /* The vertex has no edge: it is within a face that is almost flat. */
    return &own->faces[face_towards(own, down)];
}

/* Where the lowest vertex is beyond the reference face, it may be another of the faces around it
 * that reaches back over that. */
static uint32_t clip_to_face(const clipping *c, rigid_point *points) {
    const hull *own = c->incident->hull;
    if (own == NULL || c->known != NULL) {
        return clip_feature(c, c->known, points);
    }
    varve_vec3 down = varve_scale(varve_unrotate(&c->pose.axes, c->face->normal), -1);
    uint32_t lowest = hull_support(own, down);
    const hull_face *best = incident_face(own, lowest, down), *end = own->faces + own->face_count;
    uint32_t count = clip_feature(c, best, points);
    double least = least_separation(points, count);
    for (const hull_face *face = own->faces; face < end && least > c->expected; face++) {
        if (face != best && varve_dot(face->normal, down) > 0 && has_vertex(own, face, lowest)) {
            rigid_point others[MOST_CLIPPED];
            uint32_t found = clip_feature(c, face, others);
            if (least_separation(others, found) < least) {
                least = least_separation(others, found);
                count = found;
                memcpy(points, others, found * sizeof *points);
            }
        }
    }
    return count;
}

/* The clipping's `expected`. Between shapes that are apart, the distance is only a bound, and no
 * face need come as near. */
static double expected_of(const rigid_separation *found, double tolerance) {
    return found->distance < tolerance ? found->distance + tolerance / 8 : INFINITY;
}

static uint32_t on_face_of_b(const rigid_convex *a, const hull *b, const rigid_pose *pose,
                             const rigid_separation *found, double tolerance, double margin,
                             rigid_point *points) {
    clipping c = {b,
                  &b->faces[found->face],
                  a,
                  rigid_inverse(pose),
                  margin,
                  found->incident,
                  expected_of(found, tolerance)};
    uint32_t count = clip_to_face(&c, points);
    for (uint32_t i = 0; i < count; i++) {
        points[i].core = rigid_to_outer(pose, points[i].core);
    }
    return count;
}

static uint32_t on_face_of_a(const hull *a, const rigid_convex *b, const rigid_pose *pose,
                             const rigid_separation *found, double tolerance, double margin,
                             rigid_point *points) {
    clipping c = {a,
                  &a->faces[found->face],
                  b,
                  *pose,
                  margin,
                  found->incident,
                  expected_of(found, tolerance)};
    uint32_t count = clip_to_face(&c, points);
    for (uint32_t i = 0; i < count; i++) {
        points[i].core =
            varve_advance(points[i].core, c.face->normal, -points[i].separation - b->radius);
        points[i].radius = 0;
    }
    return count;
}

/* Capsules that lie side by side touch at both ends of the stretch that they share. */
static uint32_t along_capsules(const rigid_convex *a, const rigid_convex *b, const rigid_pose *pose,
                               varve_vec3 normal, double margin, rigid_point *points) {
    varve_vec3 half = varve_scale(pose->axes.y, b->half_length);
    double low = varve_max(pose->origin.y - fabs(half.y), -a->half_length);
    double high = varve_min(pose->origin.y + fabs(half.y), a->half_length);
    if (a->hull != NULL || b->hull != NULL || fabs(pose->axes.y.y) < 0.995 || low >= high) {
        return 0;
    }
    uint32_t count = 0;
    for (int end = 0; end < 2; end++) {
        varve_vec3 core = {0, end ? high : low, 0};
        varve_vec3 other = varve_advance(pose->origin, half, (core.y - pose->origin.y) / half.y);
        varve_vec3 apart = varve_sub(core, other);
        double separation = varve_length(apart) - a->radius - b->radius;
        points[count] = (rigid_point){core, separation, a->radius};
        count += separation <= margin && varve_dot(apart, normal) > 0.99 * varve_length(apart);
    }
    return count;
}

static void keep_points(rigid_patch *patch, rigid_point *points, uint32_t count, double tolerance) {
    patch->count =
        count > RIGID_MOST_POINTS ? rigid_reduce(points, count, patch->normal, tolerance) : count;
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->points[i] = points[i];
    }
}

bool rigid_collide(const rigid_convex *a, const rigid_convex *b, rigid_pose pose, varve_vec3 along,
                   double tolerance, double margin, rigid_patch *patch) {
    rigid_separation found;
    if (!rigid_advance(a, b, &pose, along, tolerance / 32, margin, &patch->time, &found)) {
        return false;
    }
    double closing = varve_max(-varve_dot(along, found.normal), 0);
    margin += closing * (1 - patch->time);
    rigid_point points[MOST_CLIPPED];
    uint32_t count = 0;
    bool has_point = found.feature == RIGID_NO_FACE || found.incident != NULL || a->hull == NULL ||
                     b->hull == NULL;
    bool sphere =
        (a->hull == NULL && a->half_length == 0) || (b->hull == NULL && b->half_length == 0);
    if (!sphere && found.feature == RIGID_FACE_OF_B) {
        count = on_face_of_b(a, b->hull, &pose, &found, tolerance, margin, points);
    } else if (!sphere && found.feature == RIGID_FACE_OF_A) {
        count = on_face_of_a(a->hull, b, &pose, &found, tolerance, margin, points);
    } else if (!sphere) {
        count = along_capsules(a, b, &pose, found.normal, margin, points);
    }
    /* Capsules that cross at a small angle are nearest between the two ends that were found. */
    bool crossed = count > 0 && found.feature == RIGID_NO_FACE &&
                   found.distance < least_separation(points, count) - tolerance / 8;
    if (has_point && (count == 0 || crossed)) {
        points[count++] = (rigid_point){found.point, found.distance, a->radius};
    }
    patch->normal = found.normal;
    keep_points(patch, points, count, tolerance);
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->points[i].separation += closing * patch->time;
    }
    return count > 0;
}

bool rigid_collide_with_face(const rigid_convex *a, const hull *b, rigid_pose pose,
                             varve_vec3 along, double tolerance, double margin,
                             rigid_patch *patch) {
    uint32_t face = face_towards(b, varve_unrotate(&pose.axes, patch->normal));
    patch->normal = varve_rotate(&pose.axes, b->faces[face].normal);
    pose.origin = varve_advance(pose.origin, along, -patch->time);
    double closing = -varve_dot(along, patch->normal);
    rigid_point points[MOST_CLIPPED];
    margin += varve_max(closing, 0) * (1 - patch->time);
    rigid_separation found = {.distance = INFINITY, .face = face};
    keep_points(patch, points, on_face_of_b(a, b, &pose, &found, tolerance, margin, points),
                tolerance);
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->points[i].separation += closing * patch->time;
    }
    return patch->count > 0;
}

/* Twice the area that a point adds outside an edge. */
static double area_outside(varve_vec3 from, varve_vec3 to, varve_vec3 point, varve_vec3 normal) {
    return varve_dot(varve_cross(varve_sub(point, from), varve_sub(to, from)), normal);
}

/* What a point would add to those that are kept, which go anticlockwise. */
static double gain_of(const rigid_point *kept, uint32_t count, varve_vec3 point,
                      varve_vec3 normal) {
    if (count == 1) {
        varve_vec3 across = varve_cross(varve_sub(point, kept[0].core), normal);
        return varve_dot(across, across);
    }
    double gain = 0;
    for (uint32_t i = 0; i < count; i++) {
        gain =
            varve_max(gain, area_outside(kept[i].core, kept[(i + 1) % count].core, point, normal));
    }
    return gain;
}

static void swap_points(rigid_point *points, uint32_t a, uint32_t b) {
    rigid_point kept = points[a];
    points[a] = points[b];
    points[b] = kept;
}

uint32_t rigid_reduce(rigid_point *points, uint32_t count, varve_vec3 normal, double tolerance) {
    assert(count > 0);
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        best = points[i].separation < points[best].separation ? i : best;
    }
    swap_points(points, 0, best);
    for (uint32_t kept = 1; kept < RIGID_MOST_POINTS; kept++) {
        double largest = 0;
        for (uint32_t i = kept; i < count; i++) {
            double gain = gain_of(points, kept, points[i].core, normal) - tolerance * tolerance;
            double above = varve_max(points[i].separation - varve_max(points[0].separation, 0), 0);
            gain *= tolerance * tolerance / (tolerance * tolerance + 64 * above * above);
            best = gain > largest ? i : best;
            largest = varve_max(gain, largest);
        }
        if (largest == 0) {
            return kept;
        }
        swap_points(points, kept, best);
        if (kept == 2 && area_outside(points[0].core, points[1].core, points[2].core, normal) > 0) {
            swap_points(points, 1, 2);
        }
    }
    return RIGID_MOST_POINTS;
}
