/* Convex polyhedra, and the convex hull of a set of points. */
#ifndef GEOMETRY_HULL_H
#define GEOMETRY_HULL_H

#include <varve/maths.h>
#include <varve/memory.h>

/* The other two follow from the first, by Euler's formula. */
enum {
    HULL_MOST_VERTICES = 128,
    HULL_MOST_FACES = 2 * HULL_MOST_VERTICES - 4,
    HULL_MOST_EDGES = 3 * HULL_MOST_VERTICES - 6,
};

typedef struct hull_face {
    varve_vec3 normal;
    double offset;         /* normal . x, on the face */
    uint16_t first, count; /* its `corners`, anticlockwise from outside */
} hull_face;

typedef struct hull_edge {
    uint8_t from, to;
    uint8_t left, right; /* faces; the edge runs anticlockwise round the left one */
    float cosine;        /* between their normals */
} hull_edge;

typedef struct hull {
    const varve_vec3 *vertices;
    const hull_face *faces;
    const hull_edge *edges;
    const uint8_t *corners; /* indices of vertices */
    uint32_t vertex_count, face_count, edge_count;
    varve_vec3 centre;   /* of its volume */
    double inner_radius; /* about the centre */
    double volume;
    varve_axes second_moment; /* the integral of r r' over the volume, about the centre */
} hull;

/* Whether points are too nearly in one plane to have a hull: within `thickness` of it, or within a
 * thousandth of their span. */
bool hull_is_flat(const varve_vec3 *points, size_t count, double thickness);

/* The hull of points that are not flat, as one block for varve_free; NULL if memory has run out.
 * Vertices are within 4e-6 of the span from the points, and faces that are flat to 1e-4 of it are
 * one. If the hull has too many vertices, it keeps those that stand out most. */
hull *hull_build(varve_memory *memory, const varve_vec3 *points, size_t count);

/* Boxes and triangles need no allocation. They have no volume or moment set. */
typedef struct hull_storage {
    hull hull;
    varve_vec3 vertices[8];
    hull_face faces[6];
} hull_storage;

/* About the origin. Face 2 * axis is the low one, and the next the high one. */
const hull *hull_of_box(hull_storage *storage, varve_vec3 half);

/* Two faces, back to back. NULL if it has no area. */
const hull *hull_of_triangle(hull_storage *storage, const varve_vec3 corners[3]);

/* The vertex that is farthest along a direction; the first of equals. */
static inline uint32_t hull_support(const hull *shape, varve_vec3 direction) {
    uint32_t best = 0;
    double farthest = varve_dot(shape->vertices[0], direction);
    for (uint32_t i = 1; i < shape->vertex_count; i++) {
        double along = varve_dot(shape->vertices[i], direction);
        best = along > farthest ? i : best;
        farthest = varve_max(along, farthest);
    }
    return best;
}

static inline double hull_height(const hull_face *face, varve_vec3 point) {
    return varve_dot(face->normal, point) - face->offset;
}

/* As varve_convex_cast. */
bool hull_cast(const hull *shape, varve_vec3 from, varve_vec3 along, double *t, varve_vec3 *normal);

/* ---- Between hull_build.c and hull_faces.c --------------------------------------------------- */

typedef struct hull_triangle {
    uint8_t corners[3];
    uint8_t beyond[3]; /* the triangle across the edge from each corner to the next */
} hull_triangle;

hull *hull_of_surface(varve_memory *memory, const varve_vec3 *vertices, uint32_t vertex_count,
                      const hull_triangle *triangles, uint32_t count, double tolerance);

#endif
