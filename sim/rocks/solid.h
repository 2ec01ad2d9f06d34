/* Solids as the cutting sees them.
 *
 * A face is a bag of directed edges in which as many leave each vertex as arrive: it may be
 * concave, have holes, or be in several parts. A solid is closed when every edge has its reverse.
 * Each operation keeps both properties by counting alone, so rounding can move a vertex but can
 * never open a surface. */
#ifndef ROCKS_SOLID_H
#define ROCKS_SOLID_H

#include "rocks/mesh.h"

/* As fractions of a formation's diagonal: how near a plane a point counts as on it, and the length
 * of an edge, or the thickness of a part, that counts as nothing. */
#define ROCKS_ON_PLANE 1e-12
#define ROCKS_NOTHING 1e-11

/* The same for what may be no more than the rounding in a file. */
#define ROCKS_SPLINTER 1e-6

/* What made a face. A tag from 0 is the site beyond it, and ROCKS_SOURCE - n is surface that looks
 * like the file's triangle n. */
enum { ROCKS_SURFACE = -1, ROCKS_EARLIER_CUT = -2, ROCKS_SOURCE = -3 };

static inline bool rocks_is_surface(int32_t tag) {
    return tag == ROCKS_SURFACE || tag <= ROCKS_SOURCE;
}

typedef struct rocks_edge {
    uint32_t from, to;
} rocks_edge;

typedef VARVE_LIST(rocks_edge) rocks_edges;

/* The terms of an edge and of its reverse cancel, and no others do but by a chance in 2^64. */
static inline uint64_t rocks_edge_term(rocks_edge edge) {
    uint64_t term = varve_mix(0, rocks_edge_key(edge.from, edge.to));
    return edge.from < edge.to ? term : -term;
}

typedef struct rocks_face {
    uint32_t end; /* its edges, or its triangles, run from the last face's end to here */
    int32_t tag;
} rocks_face;

typedef VARVE_LIST(rocks_face) rocks_faces;

typedef struct rocks_solid {
    rocks_points vertices;
    rocks_edges edges;
    rocks_faces faces;
} rocks_solid;

/* What lies beyond it is cut away. */
typedef struct rocks_plane {
    varve_vec3 normal; /* of any length */
    double offset;
    double tolerance; /* in the units of rocks_height */
    int32_t tag;
    varve_vec3 point;
} rocks_plane;

static inline rocks_plane rocks_plane_at(varve_vec3 point, varve_vec3 normal, double tolerance,
                                         int32_t tag) {
    return (rocks_plane){normal, varve_dot(normal, point), tolerance * varve_length(normal), tag,
                         point};
}

static inline double rocks_height(const rocks_plane *plane, varve_vec3 point) {
    return varve_dot(plane->normal, point) - plane->offset;
}

/* The axis that a plane is square to, or -1. */
static inline int rocks_plane_axis(const rocks_plane *plane) {
    varve_vec3 n = plane->normal;
    return (n.x == 0) + (n.y == 0) + (n.z == 0) == 2 ? longest_axis(n) : -1;
}

/* Where an edge meets a plane. One that is square to an axis is met exactly, so that quarried
 * blocks are true boxes. */
static inline varve_vec3 rocks_crossing(const rocks_plane *plane, int axis, varve_vec3 a,
                                        double height_a, varve_vec3 b, double height_b) {
    varve_vec3 point = varve_lerp(a, b, height_a / (height_a - height_b));
    return axis < 0 ? point : rocks_with(point, axis, varve_component(plane->point, axis));
}

/* ---- solid.c --------------------------------------------------------------------------------- */

void rocks_solid_clear(rocks_solid *solid);

/* Ends a face after the edges added so far, unless it has none. */
bool rocks_end_face(varve_memory *memory, rocks_solid *solid, int32_t tag);

bool rocks_add_outline(varve_memory *memory, rocks_edges *edges, const rocks_triangle *triangles,
                       size_t count);

/* The edges' numbers, with those between the same two vertices together. */
bool rocks_sort_edges(varve_memory *memory, const rocks_edges *edges, rocks_keys *keys);

/* Of the edges from `start`, takes out each that has its reverse there, and the reverse. */
bool rocks_cancel_edges(varve_memory *memory, rocks_edges *edges, size_t start,
                        rocks_keys *scratch);

/* Closed paths that visit no vertex twice. */
typedef struct rocks_loops {
    rocks_indices vertices;
    rocks_indices ends;
    rocks_indices leaving, sibling, path, place; /* scratch */
} rocks_loops;

/* Splits balanced edges, between vertices below `vertex_count`, into loops. */
bool rocks_trace_loops(varve_memory *memory, rocks_loops *loops, const rocks_edge *edges,
                       size_t count, size_t vertex_count);

/* The vector area, doubled: the sum of (a - o) x (b - o) over the edges from a to b. */
varve_vec3 rocks_face_normal(const varve_vec3 *vertices, const rocks_edge *edges, size_t count);

/* ---- clip.c ---------------------------------------------------------------------------------- */

typedef struct rocks_cut_edge {
    uint32_t beyond; /* the vertex that was cut away */
    uint32_t vertex; /* the one made in its place */
    uint32_t next;   /* another cut edge of the same kept vertex */
} rocks_cut_edge;

/* Scratch space. */
typedef struct rocks_clipper {
    VARVE_LIST(double) heights;
    rocks_indices renamed, first_cut;
    VARVE_LIST(rocks_cut_edge) cuts;
    rocks_keys exits, entries;
    rocks_edges cap;
} rocks_clipper;

/* Cuts *solid by a plane and caps it. If that changes anything, the result is made in whichever of
 * `spares` is not *solid, and *solid points to it. */
bool rocks_clip(varve_memory *memory, rocks_clipper *clipper, const rocks_plane *plane,
                const rocks_solid **solid, rocks_solid spares[2]);

/* ---- triangulate.c --------------------------------------------------------------------------- */

typedef struct rocks_corner {
    double x, y;
    uint32_t vertex;
    uint32_t before, after;
    bool out; /* cut off, or passed over as the end of a bridge */
} rocks_corner;

typedef struct rocks_ring {
    uint32_t first, count; /* its corners */
    uint32_t rightmost;
    uint32_t outer; /* the ring that it is a hole in, or ROCKS_NONE */
    double area;    /* 0 if it is too thin to tell which way it runs */
} rocks_ring;

/* Scratch space, and the result: each of `faces` is one polygon with its holes. */
typedef struct rocks_triangulator {
    rocks_triangles triangles;
    rocks_faces faces;
    rocks_loops loops;
    VARVE_LIST(rocks_corner) corners;
    VARVE_LIST(rocks_ring) rings;
    rocks_keys holes;
    rocks_indices reflex_corners;
} rocks_triangulator;

/* The triangles have the faces' outlines whatever the geometry. They overlap only if a face does.
 */
bool rocks_triangulate(varve_memory *memory, rocks_triangulator *triangulator,
                       const rocks_solid *solid, double tolerance);

#endif
