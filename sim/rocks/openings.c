/* Caps the openings that are left once a mesh's cracks have been drawn shut. */
#include "rocks/mend.h"

#define SMALL_HOLE 0.15 /* of the diagonal: the shape of a narrower one does not matter */
#define FLAT 0.02       /* how far a flat opening may stray from its plane, for its width */

typedef struct opening {
    const uint32_t *vertices;
    size_t count;
    varve_vec3 middle, normal;
    double width;
    bool plugged;
} opening;

static opening opening_of(const rocks_loops *loops, size_t loop, const varve_vec3 *points) {
    uint32_t start = loop ? loops->ends.items[loop - 1] : 0;
    opening o = {.vertices = loops->vertices.items + start,
                 .count = loops->ends.items[loop] - start};
    varve_bounds box = bounds_empty();
    for (size_t i = 0, last = o.count - 1; i < o.count; last = i++) {
        varve_vec3 fan[3] = {points[o.vertices[0]], points[o.vertices[last]],
                             points[o.vertices[i]]};
        o.normal = varve_add(o.normal, rocks_normal(fan));
        o.middle = varve_advance(o.middle, fan[2], 1 / (double)o.count);
        box = bounds_include(box, fan[2]);
    }
    o.normal = varve_normalize(o.normal);
    o.width = varve_length(bounds_extent(box));
    return o;
}

static bool lies_in(const opening *o, const opening *plane, const varve_vec3 *points) {
    for (size_t i = 0; i < o->count; i++) {
        double height = varve_dot(varve_sub(points[o->vertices[i]], plane->middle), plane->normal);
        if (fabs(height) > FLAT * plane->width) {
            return false;
        }
    }
    return true;
}

/* Adds the reverse of a loop to the face that is being made. */
static bool plug(varve_memory *memory, rocks_solid *solid, const rocks_loops *loops, size_t loop) {
    uint32_t end = loops->ends.items[loop];
    for (uint32_t i = loop ? loops->ends.items[loop - 1] : 0, last = end - 1; i < end; last = i++) {
        rocks_edge edge = {loops->vertices.items[i], loops->vertices.items[last]};
        ROCKS_NEED(VARVE_PUSH(memory, &solid->edges, edge));
    }
    return true;
}

/* The open base of a ring has a second rim inside the first, running the other way. Both belong to
 * one face. */
static bool plug_islands(varve_memory *memory, rocks_solid *solid, const rocks_loops *loops,
                         opening *openings, const opening *outer) {
    for (size_t i = 0; i < loops->ends.count; i++) {
        opening *o = &openings[i];
        if (!o->plugged && varve_dot(o->normal, outer->normal) < -0.99 &&
            lies_in(o, outer, solid->vertices.items)) {
            ROCKS_NEED(plug(memory, solid, loops, i));
            o->plugged = true;
        }
    }
    return true;
}

/* Whether the rim runs one way round its middle, as seen along its normal, but for a little. */
static bool is_star_shaped(const opening *o, const varve_vec3 *points) {
    double areas[2] = {0};
    for (size_t i = 0, last = o->count - 1; i < o->count; last = i++) {
        varve_vec3 fan[3] = {o->middle, points[o->vertices[last]], points[o->vertices[i]]};
        double area = varve_dot(rocks_normal(fan), o->normal);
        areas[area > 0] += fabs(area);
    }
    return areas[0] < 0.05 * areas[1];
}

/* A fan from the middle of a ragged rim lies at its mean height, where ears cut from it would make
 * ridges. There is room for the vertex. */
static bool plug_with_fan(varve_memory *memory, rocks_solid *solid, const opening *o) {
    uint32_t middle = (uint32_t)solid->vertices.count++;
    solid->vertices.items[middle] = o->middle;
    for (size_t i = 0, last = o->count - 1; i < o->count; last = i++) {
        rocks_triangle triangle = {{middle, o->vertices[i], o->vertices[last]}};
        ROCKS_NEED(rocks_add_outline(memory, &solid->edges, &triangle, 1) &&
                   rocks_end_face(memory, solid, ROCKS_SURFACE));
    }
    return true;
}

static bool copy_vertices(varve_memory *memory, rocks_solid *solid, size_t more) {
    rocks_points copy = {0};
    ROCKS_NEED(VARVE_RESERVE(memory, &copy, solid->vertices.count + more));
    for (; copy.count < solid->vertices.count; copy.count++) {
        copy.items[copy.count] = solid->vertices.items[copy.count];
    }
    solid->vertices = copy;
    return true;
}

bool rocks_plug_openings(varve_memory *memory, rocks_solid *solid, double scale,
                         rocks_repairs *repairs) {
    enum { MOST_WITH_ISLANDS = 256 };
    rocks_edges open = {0};
    rocks_loops loops = {0};
    rocks_keys widest = {0};
    ROCKS_NEED(rocks_open_edges(memory, &solid->edges, &open) &&
               rocks_trace_loops(memory, &loops, open.items, open.count, solid->vertices.count));
    opening *openings = varve_alloc(memory, loops.ends.count, sizeof *openings);
    ROCKS_NEED(openings && ROCKS_SIZE(memory, &widest, loops.ends.count) &&
               copy_vertices(memory, solid, loops.ends.count));
    const varve_vec3 *points = solid->vertices.items;
    for (uint32_t i = 0; i < widest.count; i++) {
        openings[i] = opening_of(&loops, i, points);
        widest.items[i] = (sort_item){sort_key_of(-openings[i].width), i};
    }
    sort_items(widest.items, widest.count);
    for (size_t i = 0; i < widest.count; i++) {
        opening *o = &openings[widest.items[i].value];
        if (o->plugged) {
            continue;
        }
        bool flat = lies_in(o, o, points);
        o->plugged = true;
        if (!flat && o->width > SMALL_HOLE * scale) {
            repairs->uneven_edges += o->count;
            repairs->uneven_at = points[o->vertices[0]];
            if (is_star_shaped(o, points)) {
                ROCKS_NEED(plug_with_fan(memory, solid, o));
                continue;
            }
        }
        ROCKS_NEED(plug(memory, solid, &loops, widest.items[i].value));
        if (flat && i < MOST_WITH_ISLANDS) {
            ROCKS_NEED(plug_islands(memory, solid, &loops, openings, o));
        }
        ROCKS_NEED(rocks_end_face(memory, solid, ROCKS_SURFACE));
    }
    return true;
}
