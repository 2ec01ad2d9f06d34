/* Sediment as a solid of the world. Rays meet the voxels; what moves meets the colliders; and the
 * voxels, merged into boxes where they fill one exactly, are what holds. */
#include "geometry/bounds.h"
#include "sediment/derived/derived.h"
#include "sediment/search.h"

enum { RAYS_A_TASK = 1024, RAYS_A_RUN = 16, MOST_TESTS_OF_A_RUN = 64, NEAR_ENOUGH_LEVEL = 2 };

typedef struct cast_job {
    sediment_state *state;
    const varve_ray *rays;
    varve_hit *hits;
    size_t count;
} cast_job;

typedef struct gathering {
    const sediment_chunk *chunk;
    ibox box;
    varve_part_sink *sink;
    void *user;
} gathering;

static bool is_there(const sediment_chunk *chunk) {
    return chunk->derived && chunk->filled_count > 0;
}

/* The voxels that may touch some bounds. */
static bool find_box(const sediment_chunk *chunk, varve_bounds bounds, ibox *box) {
    varve_bounds own = varve_bounds_grow(chunk->bounds, SEDIMENT_TREE_MARGIN);
    if (!is_there(chunk) || !varve_bounds_touch(own, bounds)) {
        return false;
    }
    /* Cut to the chunk first, since the bounds may be infinite. */
    *box = sediment_box_near(chunk, (varve_bounds){varve_highest(own.low, bounds.low),
                                                   varve_lowest(own.high, bounds.high)});
    return !ibox_empty(*box);
}

/* One box around a few consecutive rays rules out most chunks for all of them, unless they are
 * scattered: then each searches alone. Returns how many boxes were tested. */
static uint32_t cast_run(const cast_job *job, size_t first, size_t end) {
    varve_bounds all = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (size_t i = first; i < end; i++) {
        all = varve_bounds_union(bounds_of_ray(&job->rays[i]), all);
    }
    sediment_found found;
    uint32_t tests = sediment_find_chunks(
        job->state, all, end - first > 1 ? MOST_TESTS_OF_A_RUN : UINT32_MAX, &found);
    if (tests > MOST_TESTS_OF_A_RUN && end - first > 1) {
        for (size_t i = first; i < end; i++) {
            tests += cast_run(job, i, i + 1);
        }
        return tests;
    }
    for (const sediment_chunk *chunk; (chunk = sediment_take_chunk(job->state, &found));) {
        varve_bounds bounds = varve_bounds_grow(chunk->bounds, SEDIMENT_TREE_MARGIN);
        for (size_t i = first; i < end && is_there(chunk); i++) {
            if (varve_bounds_touch(bounds, bounds_of_ray(&job->rays[i]))) {
                sediment_cast_ray(chunk, &job->rays[i], &job->hits[i]);
            }
        }
    }
    return tests;
}

static void cast_alone(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                       size_t count) {
    (void)mask;
    cast_job job = {self, rays, hits, count};
    uint64_t tests = 0;
    for (size_t i = 0; i < count; i += RAYS_A_RUN) {
        tests += cast_run(&job, i, count - i < RAYS_A_RUN ? count : i + RAYS_A_RUN);
    }
    varve_count(job.state->context, SEDIMENT_COUNTER_BOX_TESTS, tests);
}

static void cast_some(void *user, size_t index, uint32_t worker) {
    (void)worker;
    const cast_job *job = user;
    size_t first = index * RAYS_A_TASK, left = job->count - first;
    cast_alone(job->state, 0, job->rays + first, job->hits + first,
               left < RAYS_A_TASK ? left : RAYS_A_TASK);
}

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    (void)mask;
    sediment_state *state = self;
    cast_job job = {state, rays, hits, count};
    varve_parallel(state->context, (count + RAYS_A_TASK - 1) / RAYS_A_TASK, cast_some, &job);
}

static bool give_voxels(const gathering *job, ibox box) {
    const sediment_chunk *chunk = job->chunk;
    varve_part part = {.shape = sediment_box_shape(chunk, box),
                       .id = chunk->def.id,
                       .part = sediment_voxel_at(box.low.x, box.low.y, box.low.z)};
    if (chunk->web) {
        double cut = part.shape.half.y * (1 - sediment_column_height(chunk, box.low.x, box.low.z));
        part.shape.half.y -= cut;
        part.shape.centre = varve_advance(part.shape.centre, chunk->axes.y, -cut);
    }
    return job->sink(job->user, &part);
}

static bool gather_node(const gathering *job, const sediment_node *node, int level) {
    ibox box = sediment_node_box(node);
    if (!ibox_overlaps(box, job->box)) {
        return true;
    }
    /* A web's columns differ in height, so they come singly. */
    if (node->filled == (job->chunk->web ? 1 : ibox_volume(box))) {
        return give_voxels(job, box);
    }
    sediment_node children[8];
    int count = sediment_octree_children(job->chunk, node, level, children);
    for (int i = 0; i < count; i++) {
        if (!gather_node(job, &children[i], level - 1)) {
            return false;
        }
    }
    return true;
}

static bool gather(void *self, uint32_t mask, varve_bounds bounds, varve_part_sink *sink,
                   void *user) {
    const sediment_state *state = self;
    sediment_found found;
    sediment_search_chunks(state, bounds, &found);
    for (sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
        gathering job = {.chunk = chunk, .sink = sink, .user = user};
        if (!find_box(chunk, bounds, &job.box)) {
            continue;
        }
        sediment_node root = sediment_octree_root(chunk);
        if (mask == VARVE_BLOCKS_MOTION ? !sediment_colliders_gather(chunk, job.box, sink, user)
                                        : !gather_node(&job, &root, chunk->derived->octree.root)) {
            return false;
        }
    }
    return true;
}

static bool node_near(const sediment_chunk *chunk, const sediment_node *node, int level, ibox box) {
    ibox own = sediment_node_box(node);
    uint32_t shared = (uint32_t)ibox_volume(ibox_intersection(own, box));
    /* If the box has more of the node than is empty, some of what it has is filled. */
    if (shared == 0 || shared > ibox_volume(own) - node->filled || level <= NEAR_ENOUGH_LEVEL) {
        return shared > 0;
    }
    sediment_node children[8];
    int count = sediment_octree_children(chunk, node, level, children);
    for (int i = 0; i < count; i++) {
        if (node_near(chunk, &children[i], level - 1, box)) {
            return true;
        }
    }
    return false;
}

static bool any_near(void *self, uint32_t mask, varve_bounds bounds) {
    const sediment_state *state = self;
    sediment_found found;
    sediment_search_chunks(state, bounds, &found);
    for (const sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
        ibox box;
        if (!find_box(chunk, bounds, &box)) {
            continue;
        }
        sediment_node root = sediment_octree_root(chunk);
        if (mask == VARVE_BLOCKS_MOTION
                ? sediment_colliders_near(chunk, box)
                : node_near(chunk, &root, chunk->derived->octree.root, box)) {
            return true;
        }
    }
    return false;
}

const varve_solids sediment_solids = {
    .size = sizeof(varve_solids),
    .mask = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION | VARVE_HOLDS,
    .cast = cast,
    .gather = gather,
    .near = any_near,
    .try_cast = cast_alone,
};
