/* Finds a site's Voronoi cell by clipping with bisectors. Its near neighbours cut it first, nearest
 * first, which is all that most cells need. A corner that is left too far out for them to vouch for
 * then looks up its own nearest site, so the cost stays low however unevenly the sites are spread.
 */
#include "rocks/cut.h"

/* Sites this near, as a fraction of the formation's diagonal, are one. */
#define SAME_SITE 1e-9

enum {
    NEIGHBOURS = 64, /* how many the reach is tuned to take in */
    BANDS = 64,      /* of distance: enough of a sort, in two passes */
    VOUCHED = 16,    /* a mark on a vertex */
};

static bool repeats(const rocks_cloud *cloud, uint32_t site) {
    varve_vec3 point = cloud->sites.items[site];
    double radius = SAME_SITE * cloud->scale;
    varve_bounds box = varve_bounds_grow((varve_bounds){point, point}, radius);
    bvh_search search = bvh_search_box(&cloud->tree, 0, box);
    for (uint32_t other; bvh_search_next(&search, &other);) {
        if (other < site && rocks_distance2(cloud->sites.items[other], point) <= radius * radius) {
            return true;
        }
    }
    return false;
}

/* Marks the sites that repeat an earlier one. Sorting rules out nearly all without a search. */
static bool mark_repeats(varve_memory *memory, rocks_cloud *cloud) {
    const varve_vec3 *sites = cloud->sites.items;
    ROCKS_NEED(rocks_sort_points(memory, &cloud->sites, &cloud->order) &&
               rocks_identity(memory, &cloud->given_as, cloud->sites.count));
    const sort_item *order = cloud->order.items;
    for (size_t i = 1; i < cloud->sites.count; i++) {
        if (rocks_sweep_distance(sites[order[i].value], sites[order[i - 1].value]) >
            SAME_SITE * cloud->scale) {
            continue;
        }
        for (size_t k = i - 1; k <= i; k++) {
            if (repeats(cloud, order[k].value)) {
                cloud->given_as.items[order[k].value] = ROCKS_NONE;
            }
        }
    }
    return true;
}

bool rocks_cloud_prepare(varve_memory *memory, rocks_cloud *cloud, double scale) {
    rocks_points *sites = &cloud->sites;
    cloud->scale = scale;
    ROCKS_NEED(bvh_build(&cloud->tree, memory, ROCKS_TREE,
                         (bvh_source){.points = sites->items, .count = sites->count}) &&
               mark_repeats(memory, cloud));
    size_t count = 0;
    for (uint32_t i = 0; i < sites->count; i++) {
        if (cloud->given_as.items[i] != ROCKS_NONE) {
            cloud->given_as.items[count++] = i;
        }
    }
    cloud->given_as.count = count;
    if (count < sites->count) {
        for (size_t i = 0; i < count; i++) {
            sites->items[i] = sites->items[cloud->given_as.items[i]];
        }
        sites->count = count;
        ROCKS_NEED(bvh_build(&cloud->tree, memory, ROCKS_TREE,
                             (bvh_source){.points = sites->items, .count = count}));
    }
    ROCKS_NEED(ROCKS_SIZE(memory, &cloud->in_order, count));
    for (size_t i = 0; i < count; i++) {
        cloud->in_order.items[i] = sites->items[cloud->tree.items.items[i]];
    }
    return true;
}

static rocks_plane plane_between(const rocks_cloud *cloud, varve_vec3 site, rocks_neighbour other) {
    return rocks_plane_at(varve_scale(varve_add(site, other.point), 0.5),
                          varve_sub(other.point, site), ROCKS_ON_PLANE * cloud->scale,
                          (int32_t)other.site);
}

rocks_plane rocks_bisector(const rocks_cloud *cloud, uint32_t site, uint32_t other) {
    const varve_vec3 *sites = cloud->sites.items;
    return plane_between(cloud, sites[site], (rocks_neighbour){sites[other], other});
}

void rocks_neighbourhood_reset(rocks_neighbourhood *around, const rocks_cloud *cloud,
                               const bvh_node *node) {
    double diagonal = varve_length(bounds_extent(node->box));
    double share = cloud->sites.count <= NEIGHBOURS ? 1 : 1.5 / varve_cbrt(node->count);
    around->reach = diagonal * share + SAME_SITE * cloud->scale;
    around->asked = around->found = 0;
}

bool rocks_neighbourhood_gather(varve_memory *memory, rocks_neighbourhood *around,
                                const rocks_cloud *cloud, const bvh_node *leaf) {
    if (around->asked > 0 && cloud->sites.count > NEIGHBOURS) {
        double wanted = (double)(NEIGHBOURS * around->asked) / (double)around->found;
        around->reach *= varve_min(sqrt(sqrt(wanted)), 1.5);
    }
    around->asked = around->found = around->sites.count = 0;
    double reach2 = around->reach * around->reach;
    for (uint32_t n = 0; n < cloud->tree.nodes.count;) {
        const bvh_node *node = &cloud->tree.nodes.items[n++];
        if (bounds_distance2(node->box, leaf->box) > reach2) {
            n = node->after;
        } else if (bvh_is_leaf(node)) {
            ROCKS_NEED(VARVE_RESERVE(memory, &around->sites, around->sites.count + ROCKS_LEAF));
            size_t count = around->sites.count;
            for (uint32_t i = node->first; i < node->first + node->count; i++) {
                varve_vec3 point = cloud->in_order.items[i];
                around->sites.items[count] = (rocks_neighbour){point, cloud->tree.items.items[i]};
                count += bounds_distance2((varve_bounds){point, point}, leaf->box) <= reach2;
            }
            around->sites.count = count;
        }
    }
    return VARVE_RESERVE(memory, &around->unsorted, around->sites.count) &&
           VARVE_RESERVE(memory, &around->ranked, around->sites.count);
}

/* Orders the sites within reach, roughly, by a counting sort into bands of squared distance. */
static void rank_neighbours(rocks_neighbourhood *around, varve_vec3 site) {
    double reach2 = around->reach * around->reach;
    rocks_ranked *unsorted = around->unsorted.items;
    size_t count = 0;
    for (uint32_t i = 0; i < around->sites.count; i++) {
        double distance2 = rocks_distance2(around->sites.items[i].point, site);
        unsorted[count].distance2 = distance2;
        unsorted[count].neighbour = i;
        count += distance2 <= reach2;
    }
    uint32_t starts[BANDS + 2] = {0};
    double bands_a_unit = BANDS / reach2;
    for (size_t i = 0; i < count; i++) {
        unsorted[i].band = (uint32_t)(unsorted[i].distance2 * bands_a_unit);
        starts[unsorted[i].band + 1]++;
    }
    for (int band = 0; band < BANDS; band++) {
        starts[band + 1] += starts[band];
    }
    for (size_t i = 0; i < count; i++) {
        around->ranked.items[starts[unsorted[i].band]++] = unsorted[i];
    }
    around->ranked.count = count;
    around->asked++;
    around->found += count;
}

typedef struct nearest_search {
    const rocks_cloud *cloud;
    varve_vec3 site, corner;
    double distance2;
    rocks_neighbour best;
} nearest_search;

/* Nearest-neighbour search by branch and bound, the nearer child first. */
static void find_nearest(nearest_search *s, uint32_t index) {
    const bvh_node *nodes = s->cloud->tree.nodes.items;
    const bvh_node *node = &nodes[index];
    if (!bvh_is_leaf(node)) {
        varve_bounds corner = {s->corner, s->corner};
        uint32_t children[2] = {node->child, nodes[node->child].after};
        double gaps[2] = {bounds_distance2(nodes[children[0]].box, corner),
                          bounds_distance2(nodes[children[1]].box, corner)};
        for (int i = 0, k = gaps[1] < gaps[0]; i < 2; i++, k ^= 1) {
            if (gaps[k] < s->distance2) {
                find_nearest(s, children[k]);
            }
        }
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        rocks_neighbour other = {s->cloud->in_order.items[i], s->cloud->tree.items.items[i]};
        double distance2 = rocks_distance2(other.point, s->corner);
        if (distance2 < s->distance2) {
            /* Only a plane that is sure to cut the corner off counts, so the search ends. */
            rocks_plane plane = plane_between(s->cloud, s->site, other);
            if (rocks_height(&plane, s->corner) > 2 * plane.tolerance) {
                s->distance2 = distance2;
                s->best = other;
            }
        }
    }
}

/* Only a site within twice a corner's distance can cut it off (the security radius). A corner for
 * which that passes the neighbourhood's reach asks the tree instead. */
static bool check_far_corners(varve_memory *memory, rocks_neighbourhood *around,
                              const rocks_cloud *cloud, rocks_cell *cell) {
    double vouched2 = around->reach * around->reach / 4;
    for (size_t v = 0; v < cell->vertices.count && cell->reach2 > vouched2;) {
        rocks_cell_vertex *vertex = &cell->vertices.items[v++];
        if (vertex->reach2 <= vouched2 || vertex->marks & VOUCHED) {
            continue;
        }
        vertex->marks |= VOUCHED;
        /* The margin lets in sites that rounding in the distances would hide. */
        nearest_search search = {cloud, cell->site, vertex->point, vertex->reach2 * (1 + 1e-14),
                                 .best.site = ROCKS_NONE};
        find_nearest(&search, 0);
        if (search.best.site != ROCKS_NONE) {
            rocks_plane plane = plane_between(cloud, cell->site, search.best);
            ROCKS_NEED(rocks_cell_clip(memory, cell, &plane));
            around->planes++;
            v = 0;
        }
    }
    return true;
}

bool rocks_voronoi(varve_memory *memory, rocks_neighbourhood *around, const rocks_cloud *cloud,
                   uint32_t site, rocks_cell *cell) {
    rank_neighbours(around, cell->site);
    for (size_t i = 0; i < around->ranked.count; i++) {
        rocks_ranked ranked = around->ranked.items[i];
        rocks_neighbour other = around->sites.items[ranked.neighbour];
        if (ranked.distance2 < 4 * cell->reach2 && other.site != site) {
            rocks_plane plane = plane_between(cloud, cell->site, other);
            ROCKS_NEED(rocks_cell_clip(memory, cell, &plane));
            around->planes++;
        }
    }
    return around->ranked.count == cloud->sites.count ||
           check_far_corners(memory, around, cloud, cell);
}
