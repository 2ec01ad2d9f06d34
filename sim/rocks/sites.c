/* The point clouds whose cells become shards and pieces. */
#include "rocks/rocks.h"

/* In diagonals from the rock. Beyond this, rounding would blur the cuts. */
#define FARTHEST_SITE 1000

static varve_vec3 point_in_box(varve_bounds box, uint64_t stream) {
    varve_vec3 unit = {varve_random_unit(stream, 0), varve_random_unit(stream, 1),
                       varve_random_unit(stream, 2)};
    return varve_add(box.low, varve_mul(unit, bounds_extent(box)));
}

/* For stone too thin for chance to land in: somewhere between a point of the surface and the far
 * side. A line that slips past leaves the point on the surface. */
static varve_vec3 point_under_surface(const rocks_mesh *mesh, uint64_t stream) {
    varve_vec3 corners[3];
    uint32_t chosen = (uint32_t)(varve_random(stream, 0) % mesh->triangle_count);
    rocks_corners(mesh, chosen, corners);
    varve_vec3 point = varve_lerp(corners[0], corners[1], varve_random_unit(stream, 1));
    point = varve_lerp(corners[2], point, sqrt(varve_random_unit(stream, 2)));
    varve_vec3 normal = rocks_normal(corners);
    int axis = longest_axis(normal);
    int inward = varve_component(normal, axis) > 0 ? -1 : 1;
    varve_vec3 beyond = rocks_with(point, axis, inward > 0 ? INFINITY : -INFINITY);
    bvh_search search =
        bvh_search_box(mesh->tree, mesh->triangle_count, varve_bounds_between(point, beyond));
    double depth = 0;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        double ahead = 0;
        rocks_corners(mesh, i, corners);
        if (rocks_pierce(corners, point, axis, &ahead) == inward && inward * ahead > 0) {
            depth = depth > 0 ? varve_min(depth, inward * ahead) : inward * ahead;
        }
    }
    depth *= varve_random_between(stream, 3, 0.1, 0.9);
    return rocks_with(point, axis, varve_component(point, axis) + inward * depth);
}

/* Rejection sampling. `mesh` is NULL for stone that fills its bounds. */
bool rocks_scatter(varve_memory *memory, const rocks_mesh *mesh, varve_bounds bounds,
                   uint64_t stream, size_t count, rocks_points *sites) {
    enum { TRIES = 200 };
    ROCKS_NEED(ROCKS_SIZE(memory, sites, count));
    for (size_t i = 0; i < count; i++) {
        uint64_t own = varve_mix(stream, i);
        uint64_t tried = 0;
        do {
            sites->items[i] = point_in_box(bounds, varve_mix(own, tried));
        } while (mesh && !rocks_contains(mesh, sites->items[i]) && ++tried < TRIES);
        if (tried == TRIES) {
            sites->items[i] = point_under_surface(mesh, varve_mix(own, tried));
        }
    }
    return true;
}

static double row_position(const rocks_formation *f, uint64_t stream, int axis, int32_t row,
                           int32_t rows) {
    double chance = varve_random_unit(varve_mix(stream, (uint64_t)axis), (uint64_t)row);
    double share = (row + 0.5 + f->def->jitter * (chance - 0.5)) / rows;
    return varve_component(varve_lerp(f->bounds.low, f->bounds.high, share), axis);
}

static bool place_rows(rocks_quarry *q, uint64_t stream) {
    const rocks_formation *f = q->formation;
    varve_ivec3 grid = f->def->grid;
    ROCKS_NEED(ROCKS_SIZE(q->scratch, &q->cloud.sites, (size_t)(grid.x * grid.y * grid.z)));
    for (int32_t i = 0; i < grid.x * grid.y * grid.z; i++) {
        q->cloud.sites.items[i] = varve_v3(row_position(f, stream, 0, i % grid.x, grid.x),
                                           row_position(f, stream, 1, i / grid.x % grid.y, grid.y),
                                           row_position(f, stream, 2, i / grid.x / grid.y, grid.z));
    }
    return true;
}

varve_status rocks_place_sites(rocks_quarry *quarry) {
    const rocks_formation *f = quarry->formation;
    const rocks_formation_def *def = f->def;
    rocks_points *sites = &quarry->cloud.sites;
    uint64_t stream = varve_stream(quarry->context, def->id, "sites");
    for (size_t i = 0; i < def->sites.count; i++) {
        varve_vec3 site = rocks_place(f, def->sites.items[i]);
        if (varve_length(site) > FARTHEST_SITE * f->scale) {
            return varve_refuse(quarry->context, &def->sites.items[i],
                                "this site is over %d times the rock's size away from it; sites "
                                "are in the mesh's coordinates",
                                FARTHEST_SITE);
        }
        if (!VARVE_PUSH(quarry->scratch, sites, site)) {
            return VARVE_NO_MEMORY;
        }
    }
    if (def->pattern != ROCKS_SQUARE && def->grid.x > 0) {
        varve_warn(quarry->context, "%s: its grid is not used, since its pattern is not \"square\"",
                   varve_name(quarry->context, def->id));
    }
    bool placed = sites->count > 0;
    if (!placed && def->pattern == ROCKS_SQUARE) {
        placed = place_rows(quarry, stream);
    } else if (!placed) {
        const rocks_mesh *mesh = rocks_fills_bounds(f->volume, f->bounds) ? NULL : &quarry->mesh;
        placed =
            rocks_scatter(quarry->scratch, mesh, f->bounds, stream, (size_t)def->shards, sites);
    }
    return placed && rocks_cloud_prepare(quarry->scratch, &quarry->cloud, f->scale)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}
