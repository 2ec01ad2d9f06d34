/* Convex cells as half-edge meshes. Every vertex has exactly three edges, so a cut needs no search
 * and no special case: where more faces meet, several vertices lie at one point. */
#include "rocks/cut.h"

static uint32_t *twin_of(rocks_cell_vertex *vertices, uint32_t edge) {
    return &vertices[edge >> 2].twin[edge & 3];
}

/* The next edge of the same vertex. An edge's successor round its face is rotate(its twin). */
static uint32_t rotate(uint32_t edge) {
    return (edge & ~3U) | ((0x09U >> (2 * (edge & 3))) & 3);
}

/* Which axis edge k of a box's corner runs along. Mirroring a corner reverses the order. */
static uint32_t box_axis(uint32_t corner, uint32_t k) {
    bool mirrored = (corner ^ corner >> 1 ^ corner >> 2) & 1;
    return mirrored ? 2 - k : k;
}

bool rocks_cell_of_box(varve_memory *memory, rocks_cell *cell, varve_bounds box) {
    ROCKS_NEED(ROCKS_SIZE(memory, &cell->vertices, 8));
    for (uint32_t v = 0; v < 8; v++) {
        rocks_cell_vertex vertex = {.point = {v & 1 ? box.high.x : box.low.x,
                                              v & 2 ? box.high.y : box.low.y,
                                              v & 4 ? box.high.z : box.low.z}};
        for (uint32_t k = 0; k < 3; k++) {
            vertex.twin[k] = 4 * (v ^ 1U << box_axis(v, k)) + 2 - k;
            vertex.tag[k] = ROCKS_SURFACE;
        }
        cell->vertices.items[v] = vertex;
    }
    return true;
}

static void find_reach(rocks_cell *cell) {
    double reach2 = 0;
    for (size_t v = 0; v < cell->vertices.count; v++) {
        reach2 = varve_max(reach2, cell->vertices.items[v].reach2);
    }
    cell->reach2 = reach2;
}

bool rocks_cell_start(varve_memory *memory, rocks_cell *cell, const rocks_cell *from,
                      varve_vec3 site) {
    ROCKS_NEED(ROCKS_SIZE(memory, &cell->vertices, from->vertices.count));
    for (size_t v = 0; v < from->vertices.count; v++) {
        cell->vertices.items[v] = from->vertices.items[v];
        cell->vertices.items[v].reach2 = rocks_distance2(from->vertices.items[v].point, site);
    }
    cell->site = site;
    find_reach(cell);
    return true;
}

/* Puts a vertex on each edge that the plane crosses. Its edge 0 runs to the kept end; its edge 1
 * remembers, for now, the edge that it replaces. */
static void split_edges(rocks_cell *cell, const rocks_plane *plane) {
    rocks_cell_vertex *vertices = cell->vertices.items;
    const double *heights = cell->heights.items;
    uint32_t *crossed = cell->beyond.items + cell->beyond.count;
    size_t crossed_count = 0;
    for (size_t i = 0; i < cell->beyond.count; i++) {
        uint32_t out = cell->beyond.items[i];
        for (uint32_t k = 0; k < 3; k++) {
            crossed[crossed_count] = 4 * out + k;
            crossed_count += heights[vertices[out].twin[k] >> 2] <= plane->tolerance;
        }
    }
    int axis = rocks_plane_axis(plane);
    for (size_t i = 0; i < crossed_count; i++) {
        uint32_t edge = crossed[i];
        uint32_t back = *twin_of(vertices, edge);
        const rocks_cell_vertex *out = &vertices[edge >> 2];
        const rocks_cell_vertex *in = &vertices[back >> 2];
        varve_vec3 point = in->point;
        if (heights[back >> 2] < -plane->tolerance) {
            point = rocks_crossing(plane, axis, point, heights[back >> 2], out->point,
                                   heights[edge >> 2]);
        }
        uint32_t made = (uint32_t)cell->vertices.count++;
        vertices[made] = (rocks_cell_vertex){point,
                                             rocks_distance2(point, cell->site),
                                             {back, edge, 0},
                                             {out->tag[edge & 3], in->tag[back & 3], plane->tag},
                                             0};
        *twin_of(vertices, back) = *twin_of(vertices, edge) = 4 * made;
    }
}

/* Follows each face through the part that is cut away, to the new vertex where it comes back. */
static void close_faces(rocks_cell *cell, uint32_t first_made) {
    rocks_cell_vertex *vertices = cell->vertices.items;
    for (uint32_t made = first_made; made < cell->vertices.count; made++) {
        uint32_t edge = vertices[made].twin[1];
        do {
            edge = *twin_of(vertices, rotate(edge));
        } while (edge < 4 * first_made);
        vertices[made].twin[1] = edge + 2;
        vertices[edge >> 2].twin[2] = 4 * made + 1;
    }
}

static void drop_beyond(rocks_cell *cell) {
    rocks_cell_vertex *vertices = cell->vertices.items;
    for (size_t i = cell->beyond.count; i-- > 0;) {
        uint32_t gap = cell->beyond.items[i];
        size_t last = --cell->vertices.count;
        if (gap != last) {
            vertices[gap] = vertices[last];
            for (uint32_t k = 0; k < 3; k++) {
                uint32_t twin = vertices[last].twin[k];
                vertices[gap].twin[k] = twin;
                *twin_of(vertices, twin) = 4 * gap + k;
            }
        }
    }
}

bool rocks_cell_clip(varve_memory *memory, rocks_cell *cell, const rocks_plane *plane) {
    uint32_t count = (uint32_t)cell->vertices.count;
    ROCKS_NEED(VARVE_RESERVE(memory, &cell->heights, count) &&
               VARVE_RESERVE(memory, &cell->beyond, 4 * (size_t)count));
    const rocks_cell_vertex *vertices = cell->vertices.items;
    const rocks_plane held = *plane;
    double *heights = cell->heights.items;
    uint32_t *beyond = cell->beyond.items;
    size_t beyond_count = 0;
    for (uint32_t v = 0; v < count; v++) {
        heights[v] = rocks_height(&held, vertices[v].point);
        beyond[beyond_count] = v;
        beyond_count += heights[v] > held.tolerance;
    }
    if (beyond_count == 0) {
        return true;
    }
    cell->beyond.count = beyond_count;
    ROCKS_NEED(VARVE_RESERVE(memory, &cell->vertices, count + 3 * beyond_count));
    split_edges(cell, plane);
    close_faces(cell, count);
    drop_beyond(cell);
    assert(cell->vertices.count % 2 == 0); /* 3 V = 2 E */
    find_reach(cell);
    return true;
}

bool rocks_cell_pinched(const rocks_cell *cell, double length) {
    const rocks_cell_vertex *vertices = cell->vertices.items;
    bool pinched = false;
    for (size_t v = 0; v < cell->vertices.count; v++) {
        for (int k = 0; k < 3; k++) {
            varve_vec3 other = vertices[vertices[v].twin[k] >> 2].point;
            pinched |= rocks_distance2(vertices[v].point, other) <= length * length;
        }
    }
    return pinched;
}

/* Lists each edge's two ends, face by face, in a solid that has room for them. */
static void list_faces(rocks_cell *cell, rocks_solid *solid) {
    rocks_cell_vertex *vertices = cell->vertices.items;
    for (uint32_t start = 0; start < 4 * cell->vertices.count; start++) {
        if ((vertices[start >> 2].marks | 8) >> (start & 3) & 1) {
            continue;
        }
        uint32_t edge = start;
        do {
            uint32_t twin = *twin_of(vertices, edge);
            vertices[edge >> 2].marks |= 1U << (edge & 3);
            solid->edges.items[solid->edges.count++] = (rocks_edge){edge >> 2, twin >> 2};
            edge = rotate(twin);
        } while (edge != start);
        solid->faces.items[solid->faces.count++] =
            (rocks_face){(uint32_t)solid->edges.count, vertices[start >> 2].tag[start & 3]};
    }
}

bool rocks_cell_to_solid(varve_memory *memory, rocks_cell *cell, rocks_solid *solid) {
    size_t count = cell->vertices.count;
    rocks_solid_clear(solid);
    ROCKS_NEED(ROCKS_SIZE(memory, &solid->vertices, count) &&
               VARVE_RESERVE(memory, &solid->edges, 3 * count) &&
               VARVE_RESERVE(memory, &solid->faces, 3 * count));
    for (size_t v = 0; v < count; v++) {
        solid->vertices.items[v] = cell->vertices.items[v].point;
        cell->vertices.items[v].marks = 0;
    }
    list_faces(cell, solid);
    return true;
}
