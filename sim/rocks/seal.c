/* Draws the open edges of a surface together. */
#include "rocks/mend.h"

#include <string.h>

/* The vertices of the open edges. */
typedef struct rim {
    rocks_edges open;
    rocks_indices vertices; /* rising */
    rocks_points points;
    VARVE_LIST(double) leeway;
    bvh tree;
} rim;

bool rocks_open_edges(varve_memory *memory, const rocks_edges *edges, rocks_edges *open) {
    ROCKS_NEED(ROCKS_SIZE(memory, open, edges->count));
    if (edges->count > 0) {
        memcpy(open->items, edges->items, edges->count * sizeof(rocks_edge));
    }
    rocks_keys scratch = {0};
    ROCKS_NEED(rocks_cancel_edges(memory, open, 0, &scratch));
    varve_list_free(&scratch);
    return true;
}

static bool find_rim(varve_memory *memory, const rocks_solid *solid, rocks_gap gap, rim *r) {
    const varve_vec3 *points = solid->vertices.items;
    double *leeway = varve_alloc(memory, solid->vertices.count, sizeof *leeway);
    ROCKS_NEED(leeway && rocks_open_edges(memory, &solid->edges, &r->open));
    for (size_t i = 0; i < r->open.count; i++) {
        uint32_t ends[2] = {r->open.items[i].from, r->open.items[i].to};
        double length = sqrt(rocks_distance2(points[ends[0]], points[ends[1]]));
        double most = gap.cautious ? varve_clamp(0.3 * length, 1e-6 * gap.width, gap.width) //
                                   : gap.width;
        for (int k = 0; k < 2; k++) {
            leeway[ends[k]] = leeway[ends[k]] > 0 ? varve_min(leeway[ends[k]], most) : most;
        }
    }
    for (uint32_t v = 0; v < solid->vertices.count; v++) {
        if (leeway[v] > 0) {
            ROCKS_NEED(VARVE_PUSH(memory, &r->vertices, v) &&
                       VARVE_PUSH(memory, &r->points, points[v]) &&
                       VARVE_PUSH(memory, &r->leeway, leeway[v]));
        }
    }
    varve_free(leeway);
    return bvh_build(&r->tree, memory, ROCKS_TREE,
                     (bvh_source){.points = r->points.items, .count = r->points.count});
}

/* The nearest earlier vertex that has itself stayed put, so that welds never form chains. */
static uint32_t weld_target(const rim *r, const rocks_indices *renamed, uint32_t index) {
    varve_vec3 point = r->points.items[index];
    double leeway = r->leeway.items[index];
    varve_bounds box = varve_bounds_grow((varve_bounds){point, point}, leeway);
    bvh_search search = bvh_search_box(&r->tree, 0, box);
    uint32_t best = r->vertices.items[index];
    double nearest = leeway * leeway;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        uint32_t vertex = r->vertices.items[i];
        double distance2 = rocks_distance2(point, r->points.items[i]);
        if (i < index && renamed->items[vertex] == vertex && distance2 < nearest &&
            distance2 < r->leeway.items[i] * r->leeway.items[i]) {
            nearest = distance2;
            best = vertex;
        }
    }
    return best;
}

bool rocks_weld_gaps(varve_memory *memory, rocks_solid *solid, rocks_gap gap) {
    rim r = {0};
    rocks_indices renamed = {0};
    ROCKS_NEED(find_rim(memory, solid, gap, &r) &&
               rocks_identity(memory, &renamed, solid->vertices.count));
    for (uint32_t i = 0; i < r.vertices.count; i++) {
        renamed.items[r.vertices.items[i]] = weld_target(&r, &renamed, i);
    }
    for (size_t i = 0; i < solid->edges.count; i++) {
        rocks_edge *edge = &solid->edges.items[i];
        *edge = (rocks_edge){renamed.items[edge->from], renamed.items[edge->to]};
    }
    return true;
}

static uint64_t key_of_edge(const void *item) {
    const rocks_edge *edge = item;
    return rocks_edge_key(edge->from, edge->to);
}

/* rocks_cancel_edges leaves edges in the order of their keys. */
static bool is_open(const rim *r, rocks_edge edge) {
    size_t at = SEARCH_LIST(&r->open, key_of_edge, key_of_edge(&edge));
    return at < r->open.count && key_of_edge(&r->open.items[at]) == key_of_edge(&edge);
}

/* The open vertices along an edge, in order from its lower end, whichever way it runs. */
static bool find_stops(varve_memory *memory, const rim *r, const varve_vec3 *points,
                       rocks_edge edge, double width, rocks_keys *stops) {
    uint32_t low = edge.from < edge.to ? edge.from : edge.to;
    uint32_t high = edge.from < edge.to ? edge.to : edge.from;
    varve_ray ray = {points[low], varve_sub(points[high], points[low])};
    double length2 = varve_dot(ray.along, ray.along);
    bvh_search search = bvh_search_ray(&r->tree, 0, &ray, width);
    for (uint32_t i; length2 > 0 && bvh_search_next(&search, &i);) {
        uint32_t vertex = r->vertices.items[i];
        double t = varve_dot(varve_sub(points[vertex], ray.from), ray.along) / length2;
        double off2 = rocks_distance2(points[vertex], varve_advance(ray.from, ray.along, t));
        if (vertex != low && vertex != high && t > 0 && t < 1 &&
            off2 <= r->leeway.items[i] * r->leeway.items[i] && off2 <= 0.01 * length2) {
            ROCKS_NEED(VARVE_PUSH(memory, stops, (sort_item){sort_key_of(t), vertex}));
        }
    }
    sort_items(stops->items, stops->count);
    return true;
}

bool rocks_stitch_gaps(varve_memory *memory, rocks_solid *solid, rocks_gap gap) {
    rim r = {0};
    ROCKS_NEED(find_rim(memory, solid, gap, &r));
    rocks_solid stitched = {.vertices = solid->vertices};
    rocks_keys stops = {0};
    for (uint32_t f = 0, i = 0; f < solid->faces.count; f++) {
        size_t start = stitched.edges.count;
        for (; i < solid->faces.items[f].end; i++) {
            rocks_edge edge = solid->edges.items[i];
            stops.count = 0;
            if (is_open(&r, edge)) {
                ROCKS_NEED(find_stops(memory, &r, solid->vertices.items, edge, gap.width, &stops));
            }
            uint32_t from = edge.from;
            for (size_t k = 0; k < stops.count; k++) {
                uint32_t to = stops.items[edge.from < edge.to ? k : stops.count - 1 - k].value;
                ROCKS_NEED(VARVE_PUSH(memory, &stitched.edges, (rocks_edge){from, to}));
                from = to;
            }
            ROCKS_NEED(VARVE_PUSH(memory, &stitched.edges, (rocks_edge){from, edge.to}));
        }
        ROCKS_NEED(rocks_cancel_edges(memory, &stitched.edges, start, &stops) &&
                   rocks_end_face(memory, &stitched, ROCKS_SURFACE));
    }
    *solid = stitched;
    return true;
}

bool rocks_draft_of(varve_memory *memory, const rocks_solid *solid, double tolerance,
                    rocks_draft *draft) {
    rocks_triangulator triangulator = {0};
    ROCKS_NEED(rocks_triangulate(memory, &triangulator, solid, tolerance));
    *draft = (rocks_draft){solid->vertices, triangulator.triangles};
    return true;
}
