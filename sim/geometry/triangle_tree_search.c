/* Rays and moving boxes through a triangle tree, by the slab test on all of a node's boxes at once.
 */
#include "geometry/bounds.h"
#include "geometry/ray_box.h"
#include "geometry/triangle_tree.h"
#include "platform/compiler.h"
#include "platform/lanes.h"

#include <assert.h>

enum { STACK_SIZE = (TRIANGLE_TREE_WIDTH - 1) * TRIANGLE_TREE_MAX_DEPTH + TRIANGLE_TREE_WIDTH };

/* To a ray, a triangle is larger by this share of its size. That closes the seam between two
 * meshes, which round the ray differently. */
#define OVERLAP 0x1p-27

/* A moving box in floats. Its t counts from `start`, where it enters the mesh's bounds, so that the
 * rounding does not grow with the distance that it comes from. */
typedef struct probe {
    float_lanes leading[3], trailing[3]; /* its faces, from the mesh's centre */
    float_lanes inverse[3];
    size_t entry[3]; /* on each axis, the plane of a node that it enters by */
    double start;
} probe;

static ALWAYS_INLINE void aim_axis(probe *p, size_t axis, double from, double half,
                                   double inverse) {
    double ahead = copysign(half, inverse);
    p->leading[axis] = float_lanes_splat((float)(from + ahead));
    p->trailing[axis] = float_lanes_splat((float)(from - ahead));
    p->inverse[axis] = float_lanes_splat((float)varve_clamp(inverse, -1e30, 1e30));
    p->entry[axis] = 2 * axis + (inverse < 0);
}

/* False if the box never comes within the mesh's bounds. */
static ALWAYS_INLINE bool aim(probe *p, const triangle_tree *tree, varve_vec3 from, varve_vec3 half,
                              varve_vec3 along, double limit) {
    varve_bounds reach = varve_bounds_grow(tree->bounds, tree->padding);
    varve_vec3 inverse = ray_box_inverse(along);
    varve_vec3 to_low = varve_mul(varve_sub(varve_sub(reach.low, half), from), inverse);
    varve_vec3 to_high = varve_mul(varve_sub(varve_add(reach.high, half), from), inverse);
    varve_vec3 enter = varve_lowest(to_low, to_high), leave = varve_highest(to_low, to_high);
    p->start = varve_max(varve_max(enter.x, enter.y), varve_max(enter.z, 0));
    if (tree->nodes.count == 0 ||
        !(p->start <= varve_min(varve_min(leave.x, leave.y), varve_min(leave.z, limit)))) {
        return false;
    }
    from = varve_advance(varve_sub(from, tree->centre), along, p->start);
    aim_axis(p, 0, from.x, half.x, inverse.x);
    aim_axis(p, 1, from.y, half.y, inverse.y);
    aim_axis(p, 2, from.z, half.z, inverse.z);
    return true;
}

/* A limit on t as the probe counts it, rounded up. */
static float limit_of(const probe *p, double t) {
    return (float)((t - p->start) * (1 + 0x1p-20) + t * 0x1p-40);
}

/* A bit for each child that the probe is in before `limit`, and the t at which it enters each. */
static ALWAYS_INLINE uint32_t children_met(const triangle_tree_node *node, const probe *p,
                                           float limit, float enters[TRIANGLE_TREE_WIDTH]) {
    uint32_t missed = 0;
    for (size_t first = 0; first < TRIANGLE_TREE_WIDTH; first += LANES) {
        float_lanes in[3], out[3];
        for (size_t axis = 0; axis < 3; axis++) {
            float_lanes entry = float_lanes_load(node->planes[p->entry[axis]] + first);
            float_lanes exit = float_lanes_load(node->planes[p->entry[axis] ^ 1] + first);
            in[axis] = (entry - p->leading[axis]) * p->inverse[axis];
            out[axis] = (exit - p->trailing[axis]) * p->inverse[axis];
        }
        float_lanes enter = float_lanes_max(float_lanes_max(in[0], in[1]),
                                            float_lanes_max(in[2], float_lanes_splat(0)));
        float_lanes leave = float_lanes_min(float_lanes_min(out[0], out[1]),
                                            float_lanes_min(out[2], float_lanes_splat(limit)));
        float_lanes_store(enters + first, enter);
        missed |= lanes_bits(float_lanes_less(leave, enter)) << first;
    }
    return missed ^ ((UINT32_C(1) << TRIANGLE_TREE_WIDTH) - 1);
}

static const triangle_tree_entry *first_entry(const triangle_tree *tree, uint32_t leaf) {
    return &tree->entries.items[(leaf ^ TRIANGLE_TREE_LEAF) / TRIANGLE_TREE_LEAF_SIZE];
}

static uint32_t entry_count(uint32_t leaf) {
    return leaf % TRIANGLE_TREE_LEAF_SIZE + 1;
}

/* ---- Rays ------------------------------------------------------------------------------------ */

typedef struct best_hit {
    double t;
    uint32_t triangle; /* UINT32_MAX while there is none */
    varve_vec3 face;   /* towards the ray, of any length */
} best_hit;

enum { PAIR = LANES / 2 };
_Static_assert(PAIR == 2, "a tree has one entry past its end");

/* A vector for each of two triangles. */
typedef struct vec3_lanes {
    double_half x, y, z;
} vec3_lanes;

static ALWAYS_INLINE vec3_lanes splat3(varve_vec3 v) {
    return (vec3_lanes){double_lanes_splat(v.x).low, double_lanes_splat(v.y).low,
                        double_lanes_splat(v.z).low};
}

static ALWAYS_INLINE vec3_lanes sub3(vec3_lanes a, vec3_lanes b) {
    return (vec3_lanes){a.x - b.x, a.y - b.y, a.z - b.z};
}

static ALWAYS_INLINE double_half dot3(vec3_lanes a, vec3_lanes b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static ALWAYS_INLINE vec3_lanes cross3(vec3_lanes a, vec3_lanes b) {
    return (vec3_lanes){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static ALWAYS_INLINE vec3_lanes load_corners(const triangle_tree *tree,
                                             const triangle_tree_entry *entries, size_t corner) {
    varve_vec3 first = tree->vertices[entries[0].vertices[corner]];
    varve_vec3 second = tree->vertices[entries[1].vertices[corner]];
    return (vec3_lanes){{first.x, second.x}, {first.y, second.y}, {first.z, second.z}};
}

/* For a triangle that the ray's line passes through. `rate` is how fast the ray closes on its
 * plane, and `depth` how far that is, both along `face`. */
static ALWAYS_INLINE void consider(uint32_t triangle, varve_vec3 face, double rate, double depth,
                                   const varve_vec3 *up, best_hit *best) {
    double t = depth / rate;
    if (!(t >= 0) || (depth == 0 && (varve_dot(face, *up) < 0) == (rate < 0))) {
        return; /* it is behind, or the ray starts on it and leaves by its own side */
    }
    if (t < best->t || (t == best->t && triangle < best->triangle)) {
        *best = (best_hit){fabs(t), triangle, varve_scale(face, -copysign(1, rate))};
    }
}

/* Möller and Trumbore's test on two triangles, with each face's normal as the shared factor. u, v
 * and w are the barycentric coordinates times the square of `rate`, which takes away its sign. */
static ALWAYS_INLINE void cast_triangles(const triangle_tree *tree,
                                         const triangle_tree_entry *entries, const varve_ray *ray,
                                         const varve_vec3 *up, best_hit *best) {
    vec3_lanes a = load_corners(tree, entries, 0), along = splat3(ray->along);
    vec3_lanes ab = sub3(load_corners(tree, entries, 1), a);
    vec3_lanes ac = sub3(load_corners(tree, entries, 2), a);
    vec3_lanes to_a = sub3(a, splat3(ray->from));
    vec3_lanes face = cross3(ab, ac), moment = cross3(to_a, along);
    double_half rate = dot3(face, along), whole = rate * rate;
    double_half u = dot3(moment, ac) * rate, v = dot3(moment, ab) * -rate, w = whole - u - v;
    double_lanes least = double_lanes_min(
        double_lanes_min((double_lanes){u, u}, (double_lanes){v, v}), (double_lanes){w, w});
    double_half bound = whole * -OVERLAP;
    uint32_t outside = lanes_bits(double_lanes_at_most(least, (double_lanes){bound, bound}));
    double_half depth = dot3(face, to_a);
    for (uint32_t inside = ~outside & lanes_first(PAIR); inside != 0; inside &= inside - 1) {
        int lane = bits_lowest32(inside);
        consider(entries[lane].triangle, varve_v3(face.x[lane], face.y[lane], face.z[lane]),
                 rate[lane], depth[lane], up, best);
    }
}

typedef struct pending {
    uint32_t child;
    float enter;
} pending;

/* Starts to load a child, since a large tree does not fit the cache. */
static ALWAYS_INLINE pending fetch(const triangle_tree *tree, uint32_t child, float enter) {
    bool leaf = child >= TRIANGLE_TREE_LEAF;
    const char *data =
        leaf ? (const char *)first_entry(tree, child) : (const char *)&tree->nodes.items[child];
    size_t step = leaf ? 0 : CACHE_LINE;
    for (size_t line = 0; line < sizeof(triangle_tree_node) / CACHE_LINE; line++) {
        PREFETCH(data + line * step);
    }
    return (pending){child, enter};
}

/* Returns the nearest of the children that are met, and stacks the rest, the farthest lowest. */
static ALWAYS_INLINE uint32_t descend(const triangle_tree *tree, const triangle_tree_node *node,
                                      uint32_t met, const float *enter, pending **top) {
    int lane = bits_lowest32(met);
    pending nearest = fetch(tree, node->children[lane], enter[lane]);
    const pending *bottom = *top;
    while ((met &= met - 1) != 0) {
        lane = bits_lowest32(met);
        pending other = fetch(tree, node->children[lane], enter[lane]);
        pending *at = (*top)++;
        if (other.enter < nearest.enter) {
            *at = nearest;
            nearest = other;
            continue;
        }
        for (; at > bottom && at[-1].enter < other.enter; at--) {
            at[0] = at[-1];
        }
        *at = other;
    }
    return nearest.child;
}

bool triangle_tree_cast(const triangle_tree *tree, const varve_ray *ray, varve_vec3 up,
                        varve_hit *hit) {
    best_hit best = {.t = varve_min(hit->t, 1), .triangle = UINT32_MAX};
    probe p;
    if (!aim(&p, tree, ray->from, varve_v3(0, 0, 0), ray->along, best.t)) {
        return false;
    }
    memcpy(p.trailing, p.leading, sizeof p.leading); /* which lets the compiler keep one */
    float limit = limit_of(&p, best.t);
    pending stack[STACK_SIZE], *top = stack;
    *top++ = (pending){0, 0};
    while (top > stack) {
        if ((--top)->enter > limit) {
            continue;
        }
        uint32_t at = top->child, met = 1;
        while (met != 0 && at < TRIANGLE_TREE_LEAF) {
            const triangle_tree_node *node = &tree->nodes.items[at];
            float enter[TRIANGLE_TREE_WIDTH];
            met = children_met(node, &p, limit, enter);
            assert(top + TRIANGLE_TREE_WIDTH <= stack + STACK_SIZE);
            at = met != 0 ? descend(tree, node, met, enter, &top) : 0;
        }
        if (met != 0) {
            /* An odd one is paired with the next leaf's first, which does no harm. */
            for (uint32_t i = 0; i < entry_count(at); i += PAIR) {
                cast_triangles(tree, first_entry(tree, at) + i, ray, &up, &best);
            }
            limit = limit_of(&p, best.t);
        }
    }
    if (best.triangle == UINT32_MAX) {
        return false;
    }
    hit->t = best.t;
    hit->normal = varve_scale(best.face, 1 / varve_length(best.face));
    hit->part = best.triangle;
    return true;
}

/* ---- Boxes ----------------------------------------------------------------------------------- */

bool triangle_tree_search(const triangle_tree *tree, varve_bounds box, varve_vec3 along,
                          triangle_tree_sink *sink, void *user) {
    /* The tree's padding covers the rounding of the mesh's own size, and this that of the box's. */
    varve_vec3 half = varve_scale(bounds_extent(box), 0.5 + 0x1p-20);
    probe p;
    if (!aim(&p, tree, bounds_centre(box), half, along, 1)) {
        return true;
    }
    float limit = limit_of(&p, 1);
    uint32_t stack[STACK_SIZE];
    size_t depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        uint32_t at = stack[--depth];
        if (at >= TRIANGLE_TREE_LEAF) {
            for (uint32_t i = 0; i < entry_count(at); i++) {
                if (!sink(user, first_entry(tree, at) + i)) {
                    return false;
                }
            }
            continue;
        }
        const triangle_tree_node *node = &tree->nodes.items[at];
        float enter[TRIANGLE_TREE_WIDTH];
        for (uint32_t met = children_met(node, &p, limit, enter); met != 0; met &= met - 1) {
            assert(depth < STACK_SIZE);
            stack[depth++] = node->children[bits_lowest32(met)];
        }
    }
    return true;
}
