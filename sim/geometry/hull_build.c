/* Quickhull (Barber, Dobkin and Huhdanpaa, 1996). The points are rounded to a lattice, on which the
 * test of a point against a triangle's plane is exact, so no input can tangle the surface. */
#include "geometry/bounds.h"
#include "geometry/hull.h"

#include <assert.h>
#include <string.h>

/* Coordinates lie within this of 0, so a triple product of differences stays below 2^60. */
#define LATTICE 262144.0

/* Of the span: a point that stands out less than this is left out. */
#define TOLERANCE 1e-4
#define FLATTEST 1e-3

enum { NO_FACET = UINT8_MAX };

typedef struct facet {
    int64_t normal[3], offset;
    double per_metre; /* turns the excess over `offset` into a height */
    bool alive;
} facet;

typedef struct builder {
    const varve_ivec3 *points;
    uint8_t *outside; /* for each point, a facet that it stands out from */
    size_t count;
    varve_vec3 cell; /* of the lattice */
    double tolerance;
    varve_ivec3 vertices[HULL_MOST_VERTICES];
    uint32_t vertex_count;
    hull_triangle triangles[HULL_MOST_FACES];
    facet facets[HULL_MOST_FACES];
} builder;

/* The point that is farthest from another, leaving out its offset along up to two unit vectors. */
static size_t farthest(const varve_vec3 *points, size_t count, varve_vec3 from,
                       const varve_vec3 ignored[2], varve_vec3 *offset) {
    size_t best = 0;
    *offset = varve_v3(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        varve_vec3 v = varve_sub(points[i], from);
        v = varve_advance(v, ignored[0], -varve_dot(v, ignored[0]));
        v = varve_advance(v, ignored[1], -varve_dot(v, ignored[1]));
        if (varve_dot(v, v) > varve_dot(*offset, *offset)) {
            *offset = v;
            best = i;
        }
    }
    return best;
}

/* A large tetrahedron among the points. Returns its height, and sets its longest edge's length. */
static double find_simplex(const varve_vec3 *points, size_t count, size_t simplex[4],
                           double *span) {
    varve_vec3 ignored[3] = {{0}}, offset;
    simplex[0] = farthest(points, count, points[0], ignored, &offset);
    for (int i = 0; i < 3; i++) {
        simplex[i + 1] = farthest(points, count, points[simplex[0]], ignored, &offset);
        ignored[i] = varve_normalize(offset);
    }
    *span = varve_length(varve_sub(points[simplex[1]], points[simplex[0]]));
    return varve_length(offset);
}

bool hull_is_flat(const varve_vec3 *points, size_t count, double thickness) {
    if (count < 4) {
        return true;
    }
    size_t simplex[4];
    double span, height = find_simplex(points, count, simplex, &span);
    return !(height > FLATTEST * span && height >= thickness);
}

static int64_t excess(const facet *plane, varve_ivec3 p) {
    return plane->normal[0] * p.x + plane->normal[1] * p.y + plane->normal[2] * p.z - plane->offset;
}

static facet facet_of(const builder *b, const uint8_t corners[3]) {
    varve_ivec3 p = b->vertices[corners[0]], q = b->vertices[corners[1]],
                r = b->vertices[corners[2]];
    int64_t u[] = {q.x - p.x, q.y - p.y, q.z - p.z}, v[] = {r.x - p.x, r.y - p.y, r.z - p.z};
    facet plane = {
        {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
        .alive = true};
    plane.offset = excess(&plane, p);
    varve_vec3 gradient = {(double)plane.normal[0] / b->cell.x, (double)plane.normal[1] / b->cell.y,
                           (double)plane.normal[2] / b->cell.z};
    assert(varve_length(gradient) > 0);
    plane.per_metre = 1 / varve_length(gradient);
    return plane;
}

static double height_of(const builder *b, size_t point, uint8_t face) {
    return (double)excess(&b->facets[face], b->points[point]) * b->facets[face].per_metre;
}

static uint8_t highest_facet(const builder *b, size_t point, const uint8_t *faces, size_t count) {
    uint8_t best = NO_FACET;
    double highest = b->tolerance;
    for (size_t i = 0; i < count; i++) {
        double height = height_of(b, point, faces[i]);
        best = height > highest ? faces[i] : best;
        highest = varve_max(height, highest);
    }
    return best;
}

static void begin(builder *b, const size_t simplex[4]) {
    static const hull_triangle tetrahedron[] = {{{0, 1, 2}, {1, 2, 3}},
                                                {{1, 0, 3}, {0, 3, 2}},
                                                {{2, 1, 3}, {0, 1, 3}},
                                                {{0, 2, 3}, {0, 2, 1}}};
    static const uint8_t all[] = {0, 1, 2, 3};
    for (b->vertex_count = 0; b->vertex_count < 4; b->vertex_count++) {
        b->vertices[b->vertex_count] = b->points[simplex[b->vertex_count]];
    }
    facet base = facet_of(b, all);
    if (excess(&base, b->vertices[3]) > 0) {
        b->vertices[0] = b->points[simplex[1]];
        b->vertices[1] = b->points[simplex[0]];
    }
    for (int i = 0; i < 4; i++) {
        b->triangles[i] = tetrahedron[i];
        b->facets[i] = facet_of(b, tetrahedron[i].corners);
    }
    for (size_t i = 0; i < b->count; i++) {
        b->outside[i] = highest_facet(b, i, all, 4);
    }
}

/* Takes away the triangles that a new vertex sees, and lists a cone of them to it from the horizon.
 */
static size_t open_horizon(builder *b, uint8_t apex, bool seen[], hull_triangle cone[]) {
    size_t count = 0;
    for (int i = 0; i < HULL_MOST_FACES; i++) {
        seen[i] = b->facets[i].alive && excess(&b->facets[i], b->vertices[apex]) > 0;
        b->facets[i].alive &= !seen[i];
    }
    for (int i = 0; i < HULL_MOST_FACES; i++) {
        const hull_triangle *old = &b->triangles[i];
        for (int side = 0; seen[i] && side < 3; side++) {
            if (!seen[old->beyond[side]]) {
                assert(count < HULL_MOST_VERTICES);
                cone[count++] = (hull_triangle){
                    {old->corners[side], old->corners[(side + 1) % 3], apex}, {old->beyond[side]}};
            }
        }
    }
    return count;
}

static void add_vertex(builder *b, size_t point) {
    uint8_t apex = (uint8_t)b->vertex_count++, added[HULL_MOST_VERTICES];
    uint8_t starting_at[HULL_MOST_VERTICES], ending_at[HULL_MOST_VERTICES], slot = 0;
    bool seen[HULL_MOST_FACES];
    hull_triangle cone[HULL_MOST_VERTICES];
    b->vertices[apex] = b->points[point];
    size_t count = open_horizon(b, apex, seen, cone);
    for (size_t i = 0; i < count; i++) {
        while (b->facets[slot].alive) {
            slot++;
        }
        assert(slot < HULL_MOST_FACES);
        b->facets[slot] = facet_of(b, cone[i].corners);
        added[i] = starting_at[cone[i].corners[0]] = ending_at[cone[i].corners[1]] = slot;
    }
    for (size_t i = 0; i < count; i++) {
        cone[i].beyond[1] = starting_at[cone[i].corners[1]];
        cone[i].beyond[2] = ending_at[cone[i].corners[0]];
        b->triangles[added[i]] = cone[i];
        hull_triangle *kept = &b->triangles[cone[i].beyond[0]];
        for (int side = 0; side < 3; side++) {
            if (kept->corners[side] == cone[i].corners[1]) {
                kept->beyond[side] = added[i];
            }
        }
    }
    for (size_t i = 0; i < b->count; i++) {
        if (b->outside[i] != NO_FACET && seen[b->outside[i]]) {
            b->outside[i] = highest_facet(b, i, added, count);
        }
    }
}

static void grow(builder *b) {
    while (b->vertex_count < HULL_MOST_VERTICES) {
        size_t best = 0;
        double highest = 0;
        for (size_t i = 0; i < b->count; i++) {
            double height = b->outside[i] == NO_FACET ? 0 : height_of(b, i, b->outside[i]);
            best = height > highest ? i : best;
            highest = varve_max(height, highest);
        }
        if (highest == 0) {
            return;
        }
        add_vertex(b, best);
    }
}

/* Numbers the triangles and the vertices that are left. */
static hull *finish(const builder *b, varve_memory *memory, varve_vec3 middle) {
    varve_vec3 vertices[HULL_MOST_VERTICES];
    hull_triangle triangles[HULL_MOST_FACES];
    uint8_t vertex_of[HULL_MOST_VERTICES], triangle_of[HULL_MOST_FACES] = {0};
    uint32_t vertex_count = 0, count = 0;
    memset(vertex_of, UINT8_MAX, sizeof vertex_of);
    for (int i = 0; i < HULL_MOST_FACES; i++) {
        if (b->facets[i].alive) {
            triangle_of[i] = (uint8_t)count;
            triangles[count++] = b->triangles[i];
        }
    }
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint8_t *corner = &triangles[i / 3].corners[i % 3],
                *beyond = &triangles[i / 3].beyond[i % 3];
        if (vertex_of[*corner] == UINT8_MAX) {
            varve_ivec3 p = b->vertices[*corner];
            vertex_of[*corner] = (uint8_t)vertex_count;
            vertices[vertex_count++] =
                varve_add(middle, varve_mul(varve_v3(p.x, p.y, p.z), b->cell));
        }
        *corner = vertex_of[*corner];
        *beyond = triangle_of[*beyond];
    }
    return hull_of_surface(memory, vertices, vertex_count, triangles, count, b->tolerance);
}

hull *hull_build(varve_memory *memory, const varve_vec3 *points, size_t count) {
    assert(!hull_is_flat(points, count, 0));
    varve_ivec3 *rounded = varve_alloc(memory, count, sizeof *rounded + 1);
    if (rounded == NULL) {
        return NULL;
    }
    varve_bounds box = bounds_of_points(points, count);
    varve_vec3 middle = bounds_centre(box);
    builder b = {rounded, (uint8_t *)(rounded + count), count,
                 .cell = varve_scale(bounds_extent(box), 0.5 / LATTICE)};
    for (size_t i = 0; i < count; i++) {
        varve_vec3 p = varve_sub(points[i], middle);
        rounded[i] = (varve_ivec3){(int32_t)rint(p.x / b.cell.x), (int32_t)rint(p.y / b.cell.y),
                                   (int32_t)rint(p.z / b.cell.z)};
    }
    size_t simplex[4];
    double span;
    find_simplex(points, count, simplex, &span);
    b.tolerance = TOLERANCE * span;
    begin(&b, simplex);
    grow(&b);
    varve_free(rounded);
    return finish(&b, memory, middle);
}
