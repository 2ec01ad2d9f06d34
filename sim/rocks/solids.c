/* Standing shards as solids: they block light and motion. A hit's `part` is the shard. */
#include "geometry/bounds.h"
#include "rocks/rocks.h"

#include "geometry/ray_box.h"

#include <string.h>

enum { RAYS_A_RUN = 16, SHARDS_A_RUN = 16 };

double rocks_slack(const rocks_formation *f, const varve_ray *ray) {
    return ROCKS_NOTHING * f->scale + 1e-15 * (varve_length(ray->from) + varve_length(f->origin));
}

bool rocks_cast_shard(const rocks_formation *f, uint32_t index, const varve_ray *ray, double slack,
                      double limit, varve_hit *hit) {
    const rocks_lump *shard = &f->shards.lumps[index];
    if (ray_box_enter(ray->from, ray->along, varve_bounds_grow(shard->bounds, slack), limit) < 0) {
        return false;
    }
    *hit = (varve_hit){.t = VARVE_MISS};
    bool met = rocks_mesh_cast(&shard->mesh, ray, slack, hit);
    if (hit->t == 0 || bounds_distance2(shard->bounds, (varve_bounds){ray->from, ray->from}) > 0) {
        return met;
    }
    /* Looking a little ahead lets a ray leave from the surface. */
    varve_vec3 ahead = varve_advance(ray->from, varve_normalize(ray->along), 4 * slack);
    if (rocks_contains(&shard->mesh, ahead) && hit->t * varve_length(ray->along) >= 4 * slack) {
        *hit = (varve_hit){0};
        return true;
    }
    return met;
}

/* The next few standing shards whose boxes a search's ray enters, nearest first. */
static size_t next_shards(const rocks_formation *f, bvh_search *search,
                          sort_item shards[SHARDS_A_RUN]) {
    size_t count = 0;
    for (uint32_t i; count < SHARDS_A_RUN && bvh_search_next(search, &i);) {
        if (f->status[i] == ROCKS_STANDING) {
            varve_bounds box = varve_bounds_grow(f->shards.lumps[i].bounds, search->margin);
            double t = ray_box_enter(search->ray->from, search->ray->along, box, search->limit);
            shards[count] = (sort_item){sort_key_of(t), i};
            count += t >= 0;
        }
    }
    sort_items(shards, count);
    return count;
}

/* A hit on a near shard spares the triangles of all those behind it. */
static varve_hit cast_formation(const rocks_formation *f, const varve_ray *ray, double limit) {
    varve_ray local = {varve_sub(ray->from, f->origin), ray->along};
    double slack = rocks_slack(f, ray);
    varve_hit best = {.t = VARVE_MISS};
    bvh_search search = bvh_search_ray(&f->tree, 0, &local, slack);
    search.limit = varve_min(limit, 1);
    sort_item shards[SHARDS_A_RUN];
    for (size_t count; (count = next_shards(f, &search, shards)) > 0;) {
        for (size_t k = 0; k < count; k++) {
            uint32_t i = shards[k].value;
            varve_hit hit;
            if (rocks_cast_shard(f, i, &local, slack, search.limit, &hit) &&
                (hit.t < best.t || (hit.t == best.t && i < best.part))) {
                best = (varve_hit){hit.t, hit.normal, f->def->id, i};
                search.limit = varve_min(search.limit, hit.t);
            }
        }
    }
    return best;
}

/* Replaces a hit with a nearer one. Of two formations that tie, the first by name is met. */
static bool cast_nearer(const rocks_state *rocks, const rocks_formation *f, const varve_ray *ray,
                        bool hit_is_rock, varve_hit *hit) {
    varve_hit own = cast_formation(f, ray, hit->t);
    if (own.t < hit->t ||
        (hit_is_rock && own.t == hit->t &&
         strcmp(varve_name(rocks->context, own.id), varve_name(rocks->context, hit->id)) < 0)) {
        *hit = own;
        return true;
    }
    return false;
}

rocks_formation *rocks_cast(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit) {
    rocks_formation *nearest = NULL;
    rocks_nearby nearby = {rocks, .ray = ray};
    for (rocks_formation *f; (f = rocks_next_nearby(&nearby));) {
        nearest = cast_nearer(rocks, f, ray, nearest != NULL, hit) ? f : nearest;
    }
    return nearest;
}

/* Rays that come together tend to lie together, so a run of them often misses every rock as one. */
static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    const rocks_state *rocks = self;
    (void)mask;
    for (size_t first = 0, end; first < count; first = end) {
        end = count - first < RAYS_A_RUN ? count : first + RAYS_A_RUN;
        varve_bounds all = bounds_empty();
        for (size_t i = first; i < end; i++) {
            all = varve_bounds_union(bounds_of_ray(&rays[i]), all);
        }
        bool any = bvh_next(&rocks->tree, &all, &(uint32_t){0}) != BVH_NONE;
        for (size_t i = first; any && i < end; i++) {
            rocks_cast(rocks, &rays[i], &hits[i]);
        }
    }
}

varve_convex rocks_triangle_shape(const varve_vec3 corners[3]) {
    return (varve_convex){.kind = VARVE_TRIANGLE, .corners = {corners[0], corners[1], corners[2]}};
}

static bool is_hidden(const rocks_formation *f, uint32_t shard, size_t facet) {
    uint32_t cover = f->cover[f->info[shard].first_facet + facet];
    return cover != ROCKS_NONE && f->status[cover] == ROCKS_STANDING;
}

static uint32_t buried_sides(const rocks_formation *f, uint32_t index) {
    const rocks_lump *shard = &f->shards.lumps[index];
    uint32_t bare = 0;
    for (size_t i = 0; i < shard->facet_count; i++) {
        varve_vec3 corners[3];
        rocks_corners(&shard->mesh, rocks_facet_start(shard, i), corners);
        varve_vec3 normal = rocks_normal(corners);
        int axis = longest_axis(normal);
        bare |= (uint32_t)!is_hidden(f, index, i)
                << (2 * axis + (varve_component(normal, axis) > 0));
    }
    return ~bare & 63;
}

static bool gather_shard(const rocks_formation *f, uint32_t index, varve_bounds box,
                         varve_part_sink *sink, void *user) {
    const rocks_lump *shard = &f->shards.lumps[index];
    varve_part part = {.id = f->def->id, .part = index};
    if (f->info[index].box) {
        part.shape = varve_convex_box(bounds_shift(shard->bounds, f->origin));
        part.buried = buried_sides(f, index);
        return sink(user, &part);
    }
    bvh_search search = bvh_search_box(shard->mesh.tree, shard->mesh.triangle_count, box);
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 corners[3];
        rocks_corners(&shard->mesh, i, corners);
        if (!varve_bounds_touch(box, bounds_of_points(corners, 3)) ||
            is_hidden(f, index, rocks_facet_of(shard, i))) {
            continue;
        }
        for (int k = 0; k < 3; k++) {
            corners[k] = varve_add(corners[k], f->origin);
        }
        part.shape = rocks_triangle_shape(corners);
        if (!sink(user, &part)) {
            return false;
        }
    }
    return true;
}

/* With no sink, stops at the first shard whose bounds touch the box. */
bool rocks_gather_from(const rocks_formation *f, varve_bounds box, varve_part_sink *sink,
                       void *user) {
    /* The margin covers the rounding in moving the box. */
    varve_bounds local = varve_bounds_grow(bounds_shift(box, varve_scale(f->origin, -1)), 1e-8);
    bvh_search search = bvh_search_box(&f->tree, 0, local);
    for (uint32_t i; bvh_search_next(&search, &i);) {
        if (f->status[i] == ROCKS_STANDING &&
            varve_bounds_touch(local, f->shards.lumps[i].bounds) &&
            (!sink || !gather_shard(f, i, local, sink, user))) {
            return false;
        }
    }
    return true;
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    (void)mask;
    rocks_nearby nearby = {self, .box = box};
    for (const rocks_formation *f; (f = rocks_next_nearby(&nearby));) {
        if (!rocks_gather_from(f, box, sink, user)) {
            return false;
        }
    }
    return true;
}

static bool is_near(void *self, uint32_t mask, varve_bounds box) {
    return !gather(self, mask, box, NULL, NULL);
}

const varve_solids rocks_solids = {.size = sizeof(varve_solids),
                                   .mask = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION,
                                   .cast = cast,
                                   .gather = gather,
                                   .near = is_near,
                                   .try_cast = cast};
