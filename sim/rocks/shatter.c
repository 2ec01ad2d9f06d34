/* Cuts stone by the cells of a cloud. A cell is always worked out alone first. For convex stone
 * that is the lump; otherwise it names the few planes that the solid has to be cut by. */
#include "rocks/cut.h"

typedef struct job {
    rocks_cutter *cutter;
    const rocks_stock *stock;
    const rocks_cloud *cloud;
    uint32_t first; /* the first site's place in the tree */
    double nothing;
} job;

static bool keep_cell(const job *j, uint32_t site) {
    rocks_cutter *c = j->cutter;
    rocks_solid *solid = &c->spares[0][0];
    ROCKS_NEED(rocks_cell_to_solid(c->memory, &c->cell, solid));
    if (!rocks_cell_pinched(&c->cell, j->nothing)) {
        return rocks_convex_to_lump(c->memory, solid, site, j->nothing, &c->batch);
    }
    size_t before = c->batch.lumps.count;
    ROCKS_NEED(
        rocks_solid_to_lumps(c->memory, &c->separator, solid, site, j->nothing, true, &c->batch));
    if (c->batch.lumps.count > before) {
        c->batch.lumps.items[before].whole_cell = true;
    }
    return true;
}

static bool note_cell(const job *j) {
    rocks_cutter *c = j->cutter;
    size_t start = c->walls.count;
    varve_bounds box = bounds_empty();
    for (size_t v = 0; v < c->cell.vertices.count; v++) {
        const rocks_cell_vertex *vertex = &c->cell.vertices.items[v];
        box = bounds_include(box, vertex->point);
        for (int k = 0; k < 3; k++) {
            int32_t tag = vertex->tag[k];
            if (tag >= 0 && !c->seen.items[tag]) {
                ROCKS_NEED(VARVE_PUSH(c->memory, &c->walls, (uint32_t)tag));
                c->seen.items[tag] = true;
            }
        }
    }
    for (size_t i = start; i < c->walls.count; i++) {
        c->seen.items[c->walls.items[i]] = false;
    }
    return VARVE_PUSH(c->memory, &c->cell_bounds, box) &&
           VARVE_PUSH(c->memory, &c->wall_ends, (uint32_t)c->walls.count);
}

static bool find_cells(const job *j, uint32_t index) {
    rocks_cutter *c = j->cutter;
    const bvh_node *nodes = j->cloud->tree.nodes.items;
    rocks_neighbourhood_reset(&c->around, j->cloud, &nodes[index]);
    for (uint32_t at = index; at != nodes[index].after; at = nodes[at].after) {
        while (!bvh_is_leaf(&nodes[at])) {
            at = nodes[at].child;
        }
        const bvh_node *leaf = &nodes[at];
        ROCKS_NEED(rocks_neighbourhood_gather(c->memory, &c->around, j->cloud, leaf));
        for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
            uint32_t site = j->cloud->tree.items.items[i];
            varve_vec3 point = j->cloud->in_order.items[i];
            ROCKS_NEED(rocks_cell_start(c->memory, &c->cell, j->stock->cell, point) &&
                       rocks_voronoi(c->memory, &c->around, j->cloud, site, &c->cell));
            ROCKS_NEED(j->stock->solid ? note_cell(j) : keep_cell(j, site));
        }
    }
    return true;
}

/* Cuts away what no cell of a run can reach, so that a cell's cost does not grow with the whole
 * mesh. The margin keeps these cuts out of every lump. */
static bool narrow(const job *j, uint32_t first, uint32_t count, const rocks_solid **solid,
                   rocks_solid spares[2]) {
    enum { SMALL_ENOUGH = 400 };
    rocks_cutter *c = j->cutter;
    if ((*solid)->edges.count <= SMALL_ENOUGH) {
        return true;
    }
    varve_bounds box = bounds_empty();
    for (uint32_t i = first; i < first + count; i++) {
        box = varve_bounds_union(box, c->cell_bounds.items[i - j->first]);
    }
    if (box.low.x > box.high.x) {
        return true;
    }
    box = varve_bounds_grow(box, 1e-3 * varve_length(bounds_extent(box)) + 1e3 * j->nothing);
    for (int side = 0; side < 6; side++) {
        varve_vec3 normal = rocks_with(varve_v3(0, 0, 0), side / 2, side % 2 ? 1 : -1);
        rocks_plane plane = rocks_plane_at(side % 2 ? box.high : box.low, normal,
                                           ROCKS_ON_PLANE * j->cloud->scale, ROCKS_SURFACE);
        ROCKS_NEED(rocks_clip(c->memory, &c->clipper, &plane, solid, spares));
    }
    return true;
}

static bool cut_site(const job *j, uint32_t place, const rocks_solid *solid, int depth) {
    rocks_cutter *c = j->cutter;
    uint32_t site = j->cloud->tree.items.items[place];
    uint32_t cell = place - j->first;
    if (c->cell_bounds.items[cell].low.x > c->cell_bounds.items[cell].high.x) {
        return true;
    }
    for (uint32_t i = cell ? c->wall_ends.items[cell - 1] : 0; i < c->wall_ends.items[cell]; i++) {
        rocks_plane plane = rocks_bisector(j->cloud, site, c->walls.items[i]);
        ROCKS_NEED(rocks_clip(c->memory, &c->clipper, &plane, &solid, c->spares[depth]));
    }
    return rocks_solid_to_lumps(c->memory, &c->separator, solid, site, j->nothing,
                                j->stock->together, &c->batch);
}

static bool cut_node(const job *j, uint32_t index, const rocks_solid *solid, int depth) {
    const bvh_node *nodes = j->cloud->tree.nodes.items;
    const bvh_node *node = &nodes[index];
    assert(depth + 1 < ROCKS_DEPTH);
    ROCKS_NEED(narrow(j, node->first, node->count, &solid, j->cutter->spares[depth]));
    if (!bvh_is_leaf(node)) {
        return cut_node(j, node->child, solid, depth + 1) &&
               cut_node(j, nodes[node->child].after, solid, depth + 1);
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        ROCKS_NEED(cut_site(j, i, solid, depth + 1));
    }
    return true;
}

bool rocks_shatter(rocks_cutter *cutter, const rocks_stock *stock, const rocks_cloud *cloud,
                   uint32_t node) {
    job j = {cutter, stock, cloud, cloud->tree.nodes.items[node].first,
             ROCKS_NOTHING * cloud->scale};
    cutter->cell_bounds.count = cutter->walls.count = cutter->wall_ends.count = 0;
    if (!stock->solid) {
        return find_cells(&j, node);
    }
    if (cutter->seen.count < cloud->sites.count) {
        ROCKS_NEED(VARVE_RESIZE(cutter->memory, &cutter->seen, cloud->sites.count));
    }
    return find_cells(&j, node) && cut_node(&j, node, stock->solid, 0);
}
