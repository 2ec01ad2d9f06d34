/* Triangulates faces by ear clipping: holes are bridged to the ring around them, and ears are cut
 * off. Geometry only chooses which bridge and which ear. Any choice keeps the outline, so where
 * rounding leaves no good one, a flat ear is taken and the surface is still closed. */
#include "rocks/solid.h"

typedef struct polygon {
    varve_memory *memory;
    rocks_triangulator *t;
    rocks_corner *corners;
    double tolerance;
    double folded; /* the width of the widest triangle that faces the wrong way */
} polygon;

/* Twice the area: positive if a, b and c run anticlockwise. */
static double turn(const rocks_corner *a, const rocks_corner *b, const rocks_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

/* The Manhattan distance: at least the true one, and at most half as much again. */
static double span(const rocks_corner *a, const rocks_corner *b) {
    return fabs(a->x - b->x) + fabs(a->y - b->y);
}

static bool left_of(const polygon *p, const rocks_corner *a, const rocks_corner *b,
                    const rocks_corner *point) {
    return turn(a, b, point) > p->tolerance * span(a, b);
}

static bool is_convex(const polygon *p, const rocks_corner *corner) {
    return left_of(p, &p->corners[corner->after], &p->corners[corner->before], corner);
}

/* ---- Rings ----------------------------------------------------------------------------------- */

static void add_ring(polygon *p, const varve_vec3 *points, varve_vec3 normal,
                     const uint32_t *vertices, uint32_t count) {
    int axis = longest_axis(normal);
    double mirror = varve_component(normal, axis) < 0 ? -1 : 1;
    uint32_t first = (uint32_t)p->t->corners.count;
    rocks_ring ring = {first, count, first, ROCKS_NONE, 0};
    rocks_corner *corners = p->corners + first;
    for (uint32_t i = 0; i < count; i++) {
        varve_vec3 flat = rocks_permute(points[vertices[i]], axis);
        corners[i] = (rocks_corner){flat.x * mirror, flat.y,        vertices[i],
                                    first + i - 1,   first + i + 1, false};
    }
    corners[0].before = first + count - 1;
    corners[count - 1].after = first;
    double length = 0;
    for (uint32_t i = 1; i < count; i++) {
        ring.area += turn(&corners[0], &corners[i - 1], &corners[i]);
        length += span(&corners[i - 1], &corners[i]);
        if (corners[i].x > p->corners[ring.rightmost].x) {
            ring.rightmost = first + i;
        }
    }
    if (fabs(ring.area) <= p->tolerance * length) {
        ring.area = 0;
    }
    p->t->corners.count += count;
    p->t->rings.items[p->t->rings.count++] = ring;
}

/* The even-odd rule. */
static bool ring_contains(const polygon *p, const rocks_ring *ring, const rocks_corner *point) {
    bool inside = false;
    for (uint32_t i = ring->first; i < ring->first + ring->count; i++) {
        const rocks_corner *a = &p->corners[i];
        const rocks_corner *b = &p->corners[a->after];
        if ((a->y > point->y) != (b->y > point->y)) {
            inside ^= (turn(a, b, point) > 0) == (b->y > a->y);
        }
    }
    return inside;
}

/* The smallest ring around a hole. The hole may touch it, so the point that is tried lies a little
 * way into the hole. */
static uint32_t ring_around(const polygon *p, const rocks_ring *hole) {
    const rocks_corner *a = &p->corners[hole->first];
    for (uint32_t i = hole->first; i < hole->first + hole->count; i++) {
        const rocks_corner *other = &p->corners[i];
        if (span(other, &p->corners[other->after]) > span(a, &p->corners[a->after])) {
            a = other;
        }
    }
    const rocks_corner *b = &p->corners[a->after];
    double step = p->tolerance / span(a, b);
    rocks_corner point = {.x = (a->x + b->x) / 2 + (b->y - a->y) * step,
                          .y = (a->y + b->y) / 2 - (b->x - a->x) * step};
    const rocks_ring *rings = p->t->rings.items;
    uint32_t best = ROCKS_NONE;
    for (uint32_t i = 0; i < p->t->rings.count; i++) {
        if (rings[i].area > -hole->area &&
            (best == ROCKS_NONE || rings[i].area < rings[best].area) &&
            ring_contains(p, &rings[i], &point)) {
            best = i;
        }
    }
    return best;
}

/* ---- Bridges --------------------------------------------------------------------------------- */

static bool opens_towards(const polygon *p, const rocks_corner *corner, const rocks_corner *point) {
    const rocks_corner *before = &p->corners[corner->before];
    const rocks_corner *after = &p->corners[corner->after];
    bool first = turn(before, corner, point) > 0;
    bool second = turn(corner, after, point) > 0;
    return turn(before, corner, after) > 0 ? first && second : first || second;
}

static bool straddles(const polygon *p, const rocks_corner *a, const rocks_corner *b,
                      const rocks_corner *c, const rocks_corner *d) {
    return (left_of(p, a, b, c) && left_of(p, b, a, d)) ||
           (left_of(p, a, b, d) && left_of(p, b, a, c));
}

static bool can_bridge(const polygon *p, const rocks_corner *from, const rocks_corner *to) {
    if (span(from, to) <= p->tolerance) {
        return opens_towards(p, to, &p->corners[from->after]);
    }
    if (!opens_towards(p, to, from) || !opens_towards(p, from, to)) {
        return false;
    }
    for (const rocks_corner *a = &p->corners[to->after]; a != to; a = &p->corners[a->after]) {
        const rocks_corner *b = &p->corners[a->after];
        if (straddles(p, from, to, a, b) && straddles(p, a, b, from, to)) {
            return false;
        }
    }
    return true;
}

/* The nearest corner in sight to the right, where no hole that is still to be bridged can be. */
static uint32_t bridge_end(const polygon *p, uint32_t start, const rocks_corner *from) {
    for (;;) {
        uint32_t best = ROCKS_NONE;
        double nearest = INFINITY;
        uint32_t i = start;
        do {
            const rocks_corner *to = &p->corners[i];
            double distance2 = rocks_distance2(varve_v3(to->x, to->y, 0), //
                                               varve_v3(from->x, from->y, 0));
            if (!to->out && to->x >= from->x - p->tolerance && distance2 < nearest) {
                nearest = distance2;
                best = i;
            }
            i = to->after;
        } while (i != start);
        if (best == ROCKS_NONE || can_bridge(p, from, &p->corners[best])) {
            return best == ROCKS_NONE ? start : best;
        }
        p->corners[best].out = true;
    }
}

/* A hole that shares a vertex with the ring is joined there, and needs no bridge. */
static bool join_at_shared_vertex(polygon *p, uint32_t start, const rocks_ring *hole) {
    const uint32_t *shared = p->t->loops.place.items;
    rocks_corner *corners = p->corners;
    uint32_t i = start;
    do {
        uint32_t from = shared[corners[i].vertex] - 1;
        if (from - hole->first < hole->count &&
            opens_towards(p, &corners[i], &corners[corners[from].after])) {
            uint32_t onward = corners[i].after;
            corners[i].after = corners[from].after;
            corners[corners[i].after].before = i;
            corners[from].after = onward;
            corners[onward].before = from;
            return true;
        }
        i = corners[i].after;
    } while (i != start);
    return false;
}

static void bridge(polygon *p, uint32_t start, const rocks_ring *hole) {
    rocks_corner *corners = p->corners;
    uint32_t from = hole->rightmost;
    uint32_t to = bridge_end(p, start, &corners[from]);
    for (size_t i = 0; i < p->t->corners.count; i++) {
        corners[i].out = false;
    }
    uint32_t from_again = (uint32_t)p->t->corners.count++;
    uint32_t to_again = (uint32_t)p->t->corners.count++;
    corners[from_again] = corners[from];
    corners[to_again] = corners[to];
    corners[corners[from].before].after = from_again;
    corners[corners[to].after].before = to_again;
    corners[from_again].after = to_again;
    corners[to_again].before = from_again;
    corners[to].after = from;
    corners[from].before = to;
}

/* Returns how many corners the ring gains. */
static uint32_t join_hole(polygon *p, uint32_t start, const rocks_ring *hole) {
    uint32_t *shared = p->t->loops.place.items;
    for (uint32_t i = hole->first; i < hole->first + hole->count; i++) {
        shared[p->corners[i].vertex] = i + 1;
    }
    bool joined = join_at_shared_vertex(p, start, hole);
    for (uint32_t i = hole->first; i < hole->first + hole->count; i++) {
        shared[p->corners[i].vertex] = 0;
    }
    if (joined) {
        return hole->count;
    }
    bridge(p, start, hole);
    return hole->count + 2;
}

/* ---- Ears ------------------------------------------------------------------------------------ */

static bool blocks(const polygon *p, const rocks_corner *reflex, const rocks_corner *a,
                   const rocks_corner *b, const rocks_corner *c) {
    if (left_of(p, a, c, reflex) || left_of(p, b, a, reflex) || left_of(p, c, b, reflex) ||
        span(reflex, a) <= p->tolerance || span(reflex, c) <= p->tolerance) {
        return false;
    }
    if (span(reflex, b) > p->tolerance) {
        return true;
    }
    /* The outline comes back to the ear's tip, which matters only if it then runs into the ear. */
    const rocks_corner *before = &p->corners[reflex->before];
    const rocks_corner *after = &p->corners[reflex->after];
    return (left_of(p, a, b, before) && left_of(p, b, c, before)) ||
           (left_of(p, a, b, after) && left_of(p, b, c, after));
}

/* The outline turns back on itself, so there is nothing to cover. */
static bool is_spike(const polygon *p, const rocks_corner *b) {
    const rocks_corner *a = &p->corners[b->before];
    const rocks_corner *c = &p->corners[b->after];
    double longer = varve_max(span(a, b), span(b, c));
    return fabs(turn(a, b, c)) <= p->tolerance * longer && span(a, c) <= longer + p->tolerance;
}

static bool is_ear(const polygon *p, const rocks_corner *b) {
    const rocks_corner *a = &p->corners[b->before];
    const rocks_corner *c = &p->corners[b->after];
    if (is_spike(p, b)) {
        return true;
    }
    if (!is_convex(p, b)) {
        return false;
    }
    for (size_t i = 0; i < p->t->reflex_corners.count; i++) {
        const rocks_corner *reflex = &p->corners[p->t->reflex_corners.items[i]];
        if (!reflex->out && reflex != b && blocks(p, reflex, a, b, c)) {
            return false;
        }
    }
    return true;
}

static uint32_t flattest(const polygon *p, uint32_t start) {
    uint32_t best = start;
    double least = INFINITY;
    uint32_t i = start;
    do {
        const rocks_corner *b = &p->corners[i];
        double area = fabs(turn(&p->corners[b->before], b, &p->corners[b->after]));
        if (area < least) {
            least = area;
            best = i;
        }
        i = b->after;
    } while (i != start);
    return best;
}

static void cut_off(polygon *p, rocks_corner *b) {
    rocks_corner *a = &p->corners[b->before];
    rocks_corner *c = &p->corners[b->after];
    if (a->vertex != b->vertex && b->vertex != c->vertex && c->vertex != a->vertex) {
        rocks_triangles *triangles = &p->t->triangles;
        triangles->items[triangles->count++] = (rocks_triangle){{a->vertex, b->vertex, c->vertex}};
    }
    if (turn(a, b, c) < 0) {
        p->folded = varve_max(p->folded, -turn(a, b, c) / (span(a, b) + span(b, c)));
    }
    a->after = b->after;
    c->before = b->before;
    b->out = true;
}

static void cut_ears(polygon *p, uint32_t at, uint32_t count) {
    /* An outline that crosses itself may never offer an ear again, so the search is given up. */
    int patience = 64;
    rocks_indices *reflex_corners = &p->t->reflex_corners;
    reflex_corners->count = 0;
    for (uint32_t passed = 0; count > 3 && passed < count;) {
        rocks_corner *corner = &p->corners[at];
        bool spike = is_spike(p, corner);
        if (spike) {
            cut_off(p, corner);
            count--;
        }
        passed = spike ? 0 : passed + 1;
        at = spike ? corner->before : corner->after;
    }
    for (uint32_t i = 0; i < count; i++, at = p->corners[at].after) {
        if (!is_convex(p, &p->corners[at])) {
            reflex_corners->items[reflex_corners->count++] = at;
        }
    }
    for (uint32_t passed = 0; count >= 3;) {
        if (count > 3 && patience > 0 && !is_ear(p, &p->corners[at])) {
            at = p->corners[at].after;
            if (++passed < count) {
                continue;
            }
            at = flattest(p, at);
            patience--;
        }
        cut_off(p, &p->corners[at]);
        /* Skipping a corner shares the triangles out, where a fan would make needles. */
        at = p->corners[p->corners[at].after].after;
        passed = 0;
        count--;
    }
}

/* ---- Faces ----------------------------------------------------------------------------------- */

static bool end_polygon(polygon *p, int32_t tag) {
    rocks_faces *faces = &p->t->faces;
    uint32_t start = faces->count ? faces->items[faces->count - 1].end : 0;
    uint32_t end = (uint32_t)p->t->triangles.count;
    return end == start || VARVE_PUSH(p->memory, faces, (rocks_face){end, tag});
}

static bool find_rings(polygon *p, const rocks_solid *solid, const rocks_edge *edges,
                       size_t count) {
    rocks_triangulator *t = p->t;
    ROCKS_NEED(rocks_trace_loops(p->memory, &t->loops, edges, count, solid->vertices.count));
    size_t most = count + 2 * t->loops.ends.count;
    ROCKS_NEED(VARVE_RESERVE(p->memory, &t->corners, most) &&
               VARVE_RESERVE(p->memory, &t->reflex_corners, most) &&
               VARVE_RESERVE(p->memory, &t->triangles, t->triangles.count + most) &&
               VARVE_RESERVE(p->memory, &t->rings, t->loops.ends.count) &&
               VARVE_RESERVE(p->memory, &t->holes, t->loops.ends.count));
    p->corners = t->corners.items;
    t->corners.count = t->rings.count = t->holes.count = 0;
    varve_vec3 normal = rocks_face_normal(solid->vertices.items, edges, count);
    for (uint32_t i = 0, start = 0; i < t->loops.ends.count; start = t->loops.ends.items[i++]) {
        uint32_t length = t->loops.ends.items[i] - start;
        if (length >= 3) {
            add_ring(p, solid->vertices.items, normal, t->loops.vertices.items + start, length);
        }
    }
    for (uint32_t i = 0; i < t->rings.count; i++) {
        rocks_ring *ring = &t->rings.items[i];
        if (ring->area < 0) {
            ring->outer = ring_around(p, ring);
            uint64_t key = sort_key_of(-p->corners[ring->rightmost].x);
            t->holes.items[t->holes.count++] = (sort_item){key, i};
        }
    }
    sort_items(t->holes.items, t->holes.count);
    return true;
}

static bool triangulate_face(polygon *p, const rocks_solid *solid, uint32_t start,
                             rocks_face face) {
    rocks_triangulator *t = p->t;
    ROCKS_NEED(find_rings(p, solid, solid->edges.items + start, face.end - start));
    for (uint32_t i = 0; i < t->rings.count; i++) {
        const rocks_ring *ring = &t->rings.items[i];
        if (ring->outer != ROCKS_NONE) {
            continue;
        }
        uint32_t count = ring->count;
        for (size_t k = 0; k < t->holes.count; k++) {
            const rocks_ring *hole = &t->rings.items[t->holes.items[k].value];
            count += hole->outer == i ? join_hole(p, ring->first, hole) : 0;
        }
        cut_ears(p, ring->first, count);
        ROCKS_NEED(end_polygon(p, face.tag));
    }
    return true;
}

/* A hairline in a face may cross itself, and mislead the ears. A coarser look takes it for a spike,
 * so a face that folds is tried with several, and gets the best. */
static bool triangulate_well(polygon p, const rocks_solid *solid, uint32_t start, rocks_face face) {
    enum { TRIES = 8, STEP = 10 };
    size_t triangles = p.t->triangles.count;
    size_t faces = p.t->faces.count;
    polygon best = p;
    best.folded = INFINITY;
    for (int tried = 0;; tried++) {
        p.tolerance = tried == TRIES ? best.tolerance : p.tolerance;
        p.folded = 0;
        ROCKS_NEED(triangulate_face(&p, solid, start, face));
        if (p.folded <= STEP * p.tolerance || tried == TRIES) {
            return true;
        }
        best = p.folded < best.folded ? p : best;
        p.t->triangles.count = triangles;
        p.t->faces.count = faces;
        p.tolerance *= STEP;
    }
}

bool rocks_triangulate(varve_memory *memory, rocks_triangulator *triangulator,
                       const rocks_solid *solid, double tolerance) {
    polygon p = {memory, triangulator, NULL, tolerance, 0};
    triangulator->triangles.count = triangulator->faces.count = 0;
    for (uint32_t i = 0, start = 0; i < solid->faces.count; start = solid->faces.items[i++].end) {
        ROCKS_NEED(triangulate_well(p, solid, start, solid->faces.items[i]));
    }
    return true;
}
