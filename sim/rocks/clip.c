/* Cuts a closed solid by a plane: Sutherland-Hodgman clipping of each face, and a cap.
 *
 * Each vertex is judged once, so the faces at an edge agree on whether it is cut. A face leaves the
 * kept side as often as it comes back; an edge joins each exit to an entry, and the reverses of
 * those edges are the cap. A vertex on the plane counts as cut away, and each edge that reaches it
 * gets a copy, so that parts which only touch on the plane come apart. */
#include "rocks/solid.h"

#include <string.h>

typedef struct cut {
    rocks_clipper *scratch;
    const rocks_plane *plane;
    int axis;
    const rocks_solid *source;
    rocks_solid *target;
} cut;

static uint32_t vertex_between(const cut *c, uint32_t kept, uint32_t beyond) {
    rocks_clipper *s = c->scratch;
    uint32_t *first = &s->first_cut.items[kept];
    for (uint32_t i = *first; i != ROCKS_NONE; i = s->cuts.items[i].next) {
        if (s->cuts.items[i].beyond == beyond) {
            return s->cuts.items[i].vertex;
        }
    }
    const varve_vec3 *points = c->source->vertices.items;
    const double *heights = s->heights.items;
    uint32_t vertex = (uint32_t)c->target->vertices.count++;
    c->target->vertices.items[vertex] =
        heights[beyond] <= c->plane->tolerance
            ? points[beyond]
            : rocks_crossing(c->plane, c->axis, points[kept], heights[kept], points[beyond],
                             heights[beyond]);
    s->cuts.items[s->cuts.count] = (rocks_cut_edge){beyond, vertex, *first};
    *first = (uint32_t)s->cuts.count++;
    return vertex;
}

/* Along the line of the cut, the nth exit belongs with the nth entry. */
static void order_crossings(const cut *c) {
    rocks_keys *lists[2] = {&c->scratch->exits, &c->scratch->entries};
    const varve_vec3 *points = c->target->vertices.items;
    varve_bounds spread = bounds_empty();
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            spread = bounds_include(spread, points[lists[k]->items[i].value]);
        }
    }
    int axis = longest_axis(bounds_extent(spread));
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            sort_item *item = &lists[k]->items[i];
            item->key = sort_key_of(varve_component(points[item->value], axis));
        }
        sort_items(lists[k]->items, lists[k]->count);
    }
}

static void clip_face(const cut *c, const rocks_edge *edges, size_t count) {
    rocks_clipper *s = c->scratch;
    rocks_edge *out = c->target->edges.items + c->target->edges.count;
    const uint32_t *renamed = s->renamed.items;
    size_t exits = 0;
    size_t entries = 0;
    for (size_t i = 0; i < count; i++) {
        rocks_edge edge = {renamed[edges[i].from], renamed[edges[i].to]};
        if ((edge.from == ROCKS_NONE) != (edge.to == ROCKS_NONE)) {
            if (edge.to == ROCKS_NONE) {
                edge.to = vertex_between(c, edges[i].from, edges[i].to);
                s->exits.items[exits++].value = edge.to;
            } else {
                edge.from = vertex_between(c, edges[i].to, edges[i].from);
                s->entries.items[entries++].value = edge.from;
            }
        }
        *out = edge;
        out += edge.from != ROCKS_NONE;
    }
    assert(exits == entries);
    if (exits > 1) {
        s->exits.count = s->entries.count = exits;
        order_crossings(c);
    }
    for (size_t i = 0; i < exits; i++) {
        rocks_edge edge = {s->exits.items[i].value, s->entries.items[i].value};
        *out++ = edge;
        s->cap.items[s->cap.count++] = (rocks_edge){edge.to, edge.from};
    }
    c->target->edges.count = (size_t)(out - c->target->edges.items);
}

/* At most every edge is cut, so nothing needs to grow once this is done. */
static bool reserve(varve_memory *memory, const cut *c) {
    rocks_clipper *s = c->scratch;
    size_t vertices = c->source->vertices.count;
    size_t pairs = c->source->edges.count / 2 + 1;
    rocks_solid_clear(c->target);
    s->cuts.count = s->cap.count = 0;
    return VARVE_RESERVE(memory, &c->target->vertices, vertices + pairs) &&
           VARVE_RESERVE(memory, &c->target->edges, 4 * pairs) &&
           VARVE_RESERVE(memory, &c->target->faces, c->source->faces.count + 1) &&
           VARVE_RESERVE(memory, &s->renamed, vertices) &&
           VARVE_RESERVE(memory, &s->first_cut, vertices) &&
           VARVE_RESERVE(memory, &s->cuts, pairs) && VARVE_RESERVE(memory, &s->cap, pairs) &&
           VARVE_RESERVE(memory, &s->exits, pairs) && VARVE_RESERVE(memory, &s->entries, pairs);
}

static void keep_vertices(const cut *c) {
    rocks_clipper *s = c->scratch;
    uint32_t count = 0;
    for (size_t i = 0; i < c->source->vertices.count; i++) {
        uint32_t kept = s->heights.items[i] < -c->plane->tolerance;
        c->target->vertices.items[count] = c->source->vertices.items[i];
        s->renamed.items[i] = count | (kept - 1); /* ROCKS_NONE unless it is kept */
        s->first_cut.items[i] = ROCKS_NONE;
        count += kept;
    }
    c->target->vertices.count = count;
}

bool rocks_clip(varve_memory *memory, rocks_clipper *clipper, const rocks_plane *plane,
                const rocks_solid **solid, rocks_solid spares[2]) {
    const rocks_solid *source = *solid;
    ROCKS_NEED(VARVE_RESERVE(memory, &clipper->heights, source->vertices.count));
    bool reaches = false;
    for (size_t i = 0; i < source->vertices.count; i++) {
        double height = rocks_height(plane, source->vertices.items[i]);
        clipper->heights.items[i] = height;
        reaches |= height > plane->tolerance;
    }
    if (!reaches) {
        return true;
    }

    rocks_solid *target = &spares[source == &spares[0]];
    cut c = {clipper, plane, rocks_plane_axis(plane), source, target};
    ROCKS_NEED(reserve(memory, &c));
    keep_vertices(&c);
    uint32_t start = 0;
    for (size_t i = 0; i < source->faces.count; i++) {
        rocks_face face = source->faces.items[i];
        size_t before = target->edges.count;
        clip_face(&c, source->edges.items + start, face.end - start);
        target->faces.items[target->faces.count] =
            (rocks_face){(uint32_t)target->edges.count, face.tag};
        target->faces.count += target->edges.count > before;
        start = face.end;
    }
    memcpy(target->edges.items + target->edges.count, clipper->cap.items,
           clipper->cap.count * sizeof(rocks_edge));
    target->edges.count += clipper->cap.count;
    assert(target->edges.count <= target->edges.capacity);
    *solid = target;
    return rocks_end_face(memory, target, plane->tag);
}
