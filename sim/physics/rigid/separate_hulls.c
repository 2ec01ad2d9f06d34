/* The separating axis test between two polyhedra: each one's faces, and then the pairs of edges
 * whose arcs cross on the Gauss map (Gregorius, "The Separating Axis Test between Convex
 * Polyhedra", 2013). A feature is skipped if the other's inner sphere already reaches nearer to it
 * than the best axis so far, which leaves only those that face the other. */
#include "physics/rigid/separation.h"
#include "platform/compiler.h"

/* Of the smaller inner radius: a later axis must be this much better, so that a face of b is
 * preferred to one of a, and either to two edges, and the choice does not flicker. */
#define PREFERENCE 1e-3

/* The cosine of 11 degrees. */
#define ALMOST_FLAT 0.98

/* One of the two, and how the other stands to it. */
typedef struct side {
    const hull *own, *other;
    rigid_pose pose;                 /* the other's */
    double heights[HULL_MOST_FACES]; /* of the other's centre above each face */
    uint32_t face;                   /* the best */
    double distance;
    varve_vec3 deepest; /* the other's vertex that is lowest against that face */
} side;

static void try_face(side *s, uint32_t face) {
    varve_vec3 down = varve_scale(varve_unrotate(&s->pose.axes, s->own->faces[face].normal), -1);
    varve_vec3 vertex = rigid_to_outer(&s->pose, s->other->vertices[hull_support(s->other, down)]);
    double distance = hull_height(&s->own->faces[face], vertex);
    if (distance > s->distance) {
        s->distance = distance;
        s->face = face;
        s->deepest = vertex;
    }
}

/* Finds the best face, if one is better than `to_beat`. */
static void test_faces(side *s, double to_beat, double limit) {
    varve_vec3 centre = rigid_to_outer(&s->pose, s->other->centre);
    uint32_t likeliest = 0;
    double highest = -INFINITY;
    for (uint32_t i = 0; i < s->own->face_count; i++) {
        s->heights[i] = hull_height(&s->own->faces[i], centre);
        likeliest = s->heights[i] > highest ? i : likeliest;
        highest = varve_max(s->heights[i], highest);
    }
    s->distance = to_beat;
    if (highest - s->other->inner_radius > to_beat) {
        try_face(s, likeliest);
    }
    for (uint32_t i = 0; i < s->own->face_count && s->distance <= limit; i++) {
        if (s->heights[i] - s->other->inner_radius > s->distance && i != likeliest) {
            try_face(s, i);
        }
    }
}

/* If the deepest vertex is over the face, and farther in from its edges than it is deep, then no
 * other axis can be better. */
static bool face_is_best(const side *s) {
    const hull_face *face = &s->own->faces[s->face];
    varve_vec3 foot = varve_advance(s->deepest, face->normal, -s->distance);
    double inset = varve_max(-s->distance, 0);
    varve_vec3 from = s->own->vertices[s->own->corners[face->first + face->count - 1]];
    for (uint32_t i = 0; i < face->count; i++) {
        varve_vec3 to = s->own->vertices[s->own->corners[face->first + i]];
        varve_vec3 inward = varve_cross(face->normal, varve_sub(to, from));
        double inside = varve_dot(inward, varve_sub(foot, from));
        if (inside < 0 || inside * inside < 4 * inset * inset * varve_dot(inward, inward)) {
            return false;
        }
        from = to;
    }
    return face->count >= 3;
}

/* Whether the other's centre is more than `height` above some plane that touches along an edge. */
static bool faces_other(const side *s, const hull_edge *edge, double height) {
    double left = s->heights[edge->left], right = s->heights[edge->right], cosine = edge->cosine;
    if (varve_max(left, right) > height || cosine < -0.999) {
        return true;
    }
    /* The highest lies within the arc of normals only if the centre is in the edge's own wedge. */
    return (right > left * cosine) & (left > right * cosine) &
           (left * left + right * right - 2 * left * right * cosine >
            height * height * (1 - cosine * cosine));
}

typedef struct placed_edge {
    varve_vec3 from, along, left, right;
    const hull_edge *edge;
    const hull *shape;
} placed_edge;

static placed_edge edge_of(const hull *shape, const hull_edge *edge) {
    varve_vec3 from = shape->vertices[edge->from];
    return (placed_edge){from,
                         varve_sub(shape->vertices[edge->to], from),
                         shape->faces[edge->left].normal,
                         shape->faces[edge->right].normal,
                         edge,
                         shape};
}

/* Two edges have a separating axis if each one's direction passes between the other's normals. */
static bool try_edges(const placed_edge *a, const placed_edge *b, rigid_separation *best) {
    double a_left = varve_dot(b->along, a->left), b_left = varve_dot(a->along, b->left);
    if ((a_left * b_left <= 0) | (a_left * varve_dot(b->along, a->right) >= 0) |
        (b_left * varve_dot(a->along, b->right) >= 0)) {
        return false;
    }
    varve_vec3 axis = varve_cross(a->along, b->along);
    double squared = varve_dot(axis, axis);
    if (squared <= 1e-6 * varve_dot(a->along, a->along) * varve_dot(b->along, b->along)) {
        return false;
    }
    varve_vec3 normal = varve_scale(axis, (a_left > 0 ? -1 : 1) / sqrt(squared));
    double distance = varve_dot(normal, varve_sub(a->from, b->from));
    if (distance <= best->distance) {
        return false;
    }
    double share_a, share_b;
    rigid_nearest_on_segments(a->from, a->along, b->from, b->along, &share_a, &share_b);
    *best = (rigid_separation){distance, normal, RIGID_NO_FACE,
                               .point = varve_advance(a->from, a->along, share_a)};
    /* A plank that lies almost flat across an edge needs more than one point. */
    const double facing[] = {varve_dot(normal, b->left), varve_dot(normal, b->right),
                             -varve_dot(normal, a->left), -varve_dot(normal, a->right)};
    const uint8_t faces[] = {b->edge->left, b->edge->right, a->edge->left, a->edge->right};
    double flattest = ALMOST_FLAT;
    for (int i = 0; i < 4; i++) {
        if (facing[i] > flattest) {
            flattest = facing[i];
            best->feature = i < 2 ? RIGID_FACE_OF_B : RIGID_FACE_OF_A;
            best->face = faces[i];
            best->incident = i < 2 ? &a->shape->faces[faces[2 + (facing[3] > facing[2])]]
                                   : &b->shape->faces[faces[facing[1] > facing[0]]];
        }
    }
    return true;
}

/* Finds the best pair of edges, if one is better than `best`. */
static bool test_edges(const side *a, const side *b, double limit, rigid_separation *best) {
    placed_edge edges[HULL_MOST_EDGES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < a->own->edge_count; i++) {
        if (faces_other(a, &a->own->edges[i], best->distance + b->own->inner_radius)) {
            edges[count++] = edge_of(a->own, &a->own->edges[i]);
        }
    }
    bool found = false;
    const varve_axes *axes = &a->pose.axes;
    for (uint32_t i = 0; i < b->own->edge_count && count > 0 && best->distance <= limit; i++) {
        if (!faces_other(b, &b->own->edges[i], best->distance + a->own->inner_radius)) {
            continue;
        }
        placed_edge own = edge_of(b->own, &b->own->edges[i]);
        placed_edge placed = {rigid_to_outer(&a->pose, own.from),
                              varve_rotate(axes, own.along),
                              varve_rotate(axes, own.left),
                              varve_rotate(axes, own.right),
                              own.edge,
                              own.shape};
        for (uint32_t j = 0; j < count; j++) {
            found |= try_edges(&edges[j], &placed, best);
        }
    }
    return found;
}

/* An edge between faces that were joined from several triangles may be a little off their line. */
static double true_distance(const side *a, varve_vec3 normal) {
    return -rigid_extent(&(rigid_convex){.hull = a->own}, varve_scale(normal, -1)) -
           rigid_extent(&(rigid_convex){.hull = a->other}, varve_unrotate(&a->pose.axes, normal)) -
           varve_dot(normal, a->pose.origin);
}

/* The hulls of a large heap of rubble are all unlike, and are not in the cache. */
static ALWAYS_INLINE void fetch_hull(const hull *shape) {
    PREFETCH_BYTES(shape->faces, shape->face_count * sizeof *shape->faces)
    PREFETCH_BYTES(shape->vertices, shape->vertex_count * sizeof *shape->vertices)
    PREFETCH_BYTES(shape->edges, shape->edge_count * sizeof *shape->edges)
}

static void begin_side(side *s, const hull *own, const hull *other, rigid_pose pose) {
    s->own = own;
    s->other = other;
    s->pose = pose;
    s->face = 0;
    s->deepest = pose.origin;
}

rigid_separation rigid_separate_hulls(const hull *a, const hull *b, const rigid_pose *pose,
                                      double limit) {
    side of_a, of_b;
    fetch_hull(b);
    fetch_hull(a);
    begin_side(&of_b, b, a, rigid_inverse(pose));
    test_faces(&of_b, -INFINITY, limit);
    rigid_separation best = {of_b.distance, varve_rotate(&pose->axes, b->faces[of_b.face].normal),
                             RIGID_FACE_OF_B, .face = of_b.face};
    if (best.distance > limit || face_is_best(&of_b)) {
        return best;
    }
    double smaller =
        b->inner_radius > 0 ? varve_min(a->inner_radius, b->inner_radius) : a->inner_radius;
    double preference = varve_min(PREFERENCE * smaller, 5e-4);
    begin_side(&of_a, a, b, *pose);
    test_faces(&of_a, best.distance + preference, limit);
    if (of_a.distance > best.distance + preference) {
        best = (rigid_separation){of_a.distance, varve_scale(a->faces[of_a.face].normal, -1),
                                  RIGID_FACE_OF_A, .face = of_a.face};
        if (best.distance > limit || face_is_best(&of_a)) {
            return best;
        }
    }
    rigid_separation edges = {.distance = best.distance + preference};
    if (test_edges(&of_a, &of_b, limit, &edges) &&
        true_distance(&of_a, edges.normal) > best.distance + preference / 2) {
        return edges;
    }
    return best;
}
