/* Faces as bags of edges: making them, and finding the loops in them. */
#include "rocks/solid.h"

void rocks_solid_clear(rocks_solid *solid) {
    solid->vertices.count = solid->edges.count = solid->faces.count = 0;
}

bool rocks_end_face(varve_memory *memory, rocks_solid *solid, int32_t tag) {
    uint32_t start = solid->faces.count ? solid->faces.items[solid->faces.count - 1].end : 0;
    return solid->edges.count == start ||
           VARVE_PUSH(memory, &solid->faces, (rocks_face){(uint32_t)solid->edges.count, tag});
}

bool rocks_add_outline(varve_memory *memory, rocks_edges *edges, const rocks_triangle *triangles,
                       size_t count) {
    ROCKS_NEED(VARVE_RESERVE(memory, edges, edges->count + 3 * count));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corner = triangles[i].corner;
        for (int k = 0; k < 3; k++) {
            edges->items[edges->count++] = (rocks_edge){corner[k], corner[(k + 1) % 3]};
        }
    }
    return true;
}

bool rocks_sort_edges(varve_memory *memory, const rocks_edges *edges, rocks_keys *keys) {
    ROCKS_NEED(ROCKS_SIZE(memory, keys, edges->count));
    for (uint32_t i = 0; i < keys->count; i++) {
        keys->items[i] = (sort_item){rocks_edge_key(edges->items[i].from, edges->items[i].to), i};
    }
    sort_items(keys->items, keys->count);
    return true;
}

bool rocks_cancel_edges(varve_memory *memory, rocks_edges *edges, size_t start,
                        rocks_keys *scratch) {
    ROCKS_NEED(ROCKS_SIZE(memory, scratch, edges->count - start));
    for (uint32_t i = 0; i < scratch->count; i++) {
        rocks_edge edge = edges->items[start + i];
        uint32_t rising = edge.from < edge.to;
        scratch->items[i] = (sort_item){rocks_edge_key(edge.from, edge.to), i << 1 | rising};
    }
    sort_items(scratch->items, scratch->count);
    edges->count = start;
    for (size_t i = 0; i < scratch->count;) {
        uint32_t low = (uint32_t)(scratch->items[i].key >> 32);
        uint32_t high = (uint32_t)scratch->items[i].key;
        int surplus = 0;
        for (size_t end = sort_run_end(scratch->items, scratch->count, i); i < end; i++) {
            surplus += scratch->items[i].value & 1 ? 1 : -1;
        }
        rocks_edge edge = surplus > 0 ? (rocks_edge){low, high} : (rocks_edge){high, low};
        for (; surplus != 0 && low != high; surplus += surplus > 0 ? -1 : 1) {
            edges->items[edges->count++] = edge;
        }
    }
    return true;
}

/* `leaving` and `place` are all 0 between calls, so a small face of a large solid costs little. */
static bool prepare(varve_memory *memory, rocks_loops *loops, size_t count, size_t vertex_count) {
    if (loops->place.count < vertex_count) {
        ROCKS_NEED(VARVE_RESIZE(memory, &loops->leaving, vertex_count));
        ROCKS_NEED(VARVE_RESIZE(memory, &loops->place, vertex_count));
    }
    loops->vertices.count = loops->ends.count = 0;
    return VARVE_RESERVE(memory, &loops->vertices, count) &&
           VARVE_RESERVE(memory, &loops->ends, count) &&
           VARVE_RESERVE(memory, &loops->sibling, count) &&
           VARVE_RESERVE(memory, &loops->path, count);
}

/* Cycle decomposition: follows unused edges, and lifts a loop off the path whenever that meets
 * itself. */
static void walk(rocks_loops *loops, const rocks_edge *edges, uint32_t vertex) {
    uint32_t *path = loops->path.items;
    uint32_t *place = loops->place.items;
    uint32_t length = 0;
    while (loops->leaving.items[vertex]) {
        uint32_t edge = loops->leaving.items[vertex] - 1;
        loops->leaving.items[vertex] = loops->sibling.items[edge];
        path[length++] = vertex;
        place[vertex] = length;
        vertex = edges[edge].to;
        if (place[vertex]) {
            uint32_t start = place[vertex] - 1;
            for (uint32_t i = start; i < length; i++) {
                place[path[i]] = 0;
                loops->vertices.items[loops->vertices.count++] = path[i];
            }
            loops->ends.items[loops->ends.count++] = (uint32_t)loops->vertices.count;
            length = start;
        }
    }
}

bool rocks_trace_loops(varve_memory *memory, rocks_loops *loops, const rocks_edge *edges,
                       size_t count, size_t vertex_count) {
    ROCKS_NEED(prepare(memory, loops, count, vertex_count));
    for (uint32_t i = 0; i < count; i++) {
        loops->sibling.items[i] = loops->leaving.items[edges[i].from];
        loops->leaving.items[edges[i].from] = i + 1;
    }
    for (size_t i = 0; i < count && loops->vertices.count < count; i++) {
        walk(loops, edges, edges[i].from);
    }
    assert(loops->vertices.count == count); /* or the edges were not balanced */
    return true;
}

varve_vec3 rocks_face_normal(const varve_vec3 *vertices, const rocks_edge *edges, size_t count) {
    varve_vec3 normal = {0};
    for (size_t i = 0; i < count; i++) {
        varve_vec3 fan[3] = {vertices[edges[0].from], vertices[edges[i].from],
                             vertices[edges[i].to]};
        normal = varve_add(normal, rocks_normal(fan));
    }
    return normal;
}
