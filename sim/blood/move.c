/* The tuned move. On all threads, a kernel moves the drops that are clear of everything, and the
 * others fly leg by leg among the surfaces. Drops that come near the 3D world are put off, and then
 * go in batches of rays: on all threads as far as the world can answer so, and the rest on one. */
#include "blood/flight.h"
#include "platform/compiler.h"

#include <assert.h>

enum { BLOCKS_PER_TASK = 8, DEFERRED_PER_TASK = 1000 };

/* Of the drops over unknown tiles, one in this many is left to the stepping thread. */
enum { DEFERRED_ONE_IN = 8 };

_Static_assert(BLOOD_MAX_HITS *BLOOD_BLOCK <= UINT16_MAX + 1, "a deferred drop takes 16 bits");

/* Flights go in batches, one leg and one phase at a time, so that they wait for memory together. */
struct blood_worker {
    size_t count;
    blood_flight flights[BLOOD_BATCH];
    blood_line moves[BLOOD_BATCH];
    blood_contact contacts[BLOOD_BATCH];
    uint16_t picked[BLOOD_BLOCK + BLOOD_SIFT_SLACK];
    blood_marks marks;

    bool alone; /* it is the stepping thread, outside any parallel loop */
    varve_ray rays[BLOOD_BATCH];
    varve_hit answers[BLOOD_BATCH];
    uint16_t askers[BLOOD_BATCH]; /* the flight of each */

    uint64_t casts, hits;
    bool moved;
    char padding[CACHE_LINE]; /* against false sharing with the next worker */
};

varve_status blood_move_create(blood_state *blood) {
    varve_context *context = blood->context;
    blood->workers = varve_alloc(context->memory, context->workers, sizeof(blood_worker));
    if (!blood->workers) {
        return VARVE_NO_MEMORY;
    }
    blood->tiles.carriers = &blood->carriers;
    return blood_tiles_create(&blood->tiles, context, blood->params->stride);
}

static void cast_at_surfaces(const blood_state *blood, blood_worker *worker) {
    for (size_t i = 0; i < worker->count; i++) {
        worker->moves[i] = blood_flight_line(&worker->flights[i]);
    }
    blood_cast_binned(&blood->surfaces, worker->moves, worker->contacts, worker->count);
    worker->casts += worker->count;
}

/* Lists the rays of the flights that are not over a clear tile, and returns how many. Only the
 * stepping thread can learn about a tile. The others leave it a few of the drops over tiles that
 * are not known, and cast rays for the rest. */
static size_t list_rays(blood_state *blood, blood_worker *worker) {
    blood_tiles *tiles = &blood->tiles;
    size_t count = 0;
    for (size_t i = 0; i < worker->count; i++) {
        blood_line move = worker->moves[i];
        blood_tile_state state = blood_tile_state_under(tiles, move.from, move.to);
        if (state == BLOOD_UNKNOWN && worker->alone) {
            state = blood_tiles_learn(tiles, blood->context, blood->params->plane_z,
                                      blood_tile_under(tiles, move.from, move.to));
        }
        size_t turn = worker->flights[i].index + (size_t)blood->context->frame;
        if (state == BLOOD_UNKNOWN && turn % DEFERRED_ONE_IN == 0) {
            worker->contacts[i].t = VARVE_UNANSWERED;
        } else if (state != BLOOD_CLEAR) {
            worker->rays[count] = blood_world_ray(blood, &worker->flights[i]);
            worker->askers[count++] = (uint16_t)i;
        }
    }
    return count;
}

static void ask_world(const blood_state *blood, blood_worker *worker, uint32_t mask, size_t count) {
    if (worker->alone) {
        varve_cast(blood->context, mask, worker->rays, worker->answers, count);
    } else {
        varve_try_cast(blood->context, mask, worker->rays, worker->answers, count);
    }
    varve_count(blood->context, BLOOD_RAYS, count);
}

/* A ray that is unanswered leaves its contact so. */
static void cast_at_world(blood_state *blood, blood_worker *worker) {
    size_t count = list_rays(blood, worker);
    ask_world(blood, worker, VARVE_BLOCKS_MOTION, count);
    for (size_t ray = 0; ray < count; ray++) {
        size_t i = worker->askers[ray];
        blood_world_contact(&worker->flights[i], &worker->answers[ray], &worker->contacts[i]);
    }
    if (blood->carriers.list.count == 0) {
        return;
    }
    ask_world(blood, worker, VARVE_BODIES, count);
    blood_cast_shown(&blood->carriers, worker->rays, worker->answers, count);
    for (size_t ray = 0; ray < count; ray++) {
        size_t i = worker->askers[ray];
        blood_mover_contact(blood, &worker->flights[i], &worker->answers[ray],
                            &worker->contacts[i]);
    }
}

/* Takes every flight to its contact and past it, and keeps those that have another leg. */
static void follow_legs(blood_state *blood, blood_worker *worker) {
    uint16_t hitting[BLOOD_BATCH];
    size_t hits = 0;
    for (size_t i = 0; i < worker->count; i++) {
        hitting[hits] = (uint16_t)i;
        hits += blood_flight_travel(blood, &worker->flights[i], &worker->contacts[i]);
    }
    blood_marks_make_room(blood, &worker->marks, hits);
    worker->count = 0;
    for (size_t hit = 0; hit < hits; hit++) {
        blood_flight *flight = &worker->flights[hitting[hit]];
        worker->hits += flight->hits >= flight->marked;
        if (blood_flight_react(blood, flight, &worker->contacts[hitting[hit]], &worker->marks)) {
            worker->flights[worker->count++] = *flight;
        }
    }
}

/* The pool still has the drop as it was, so its flight can be flown again. */
static void defer(blood_pool *pool, const blood_flight *flight) {
    size_t block = flight->index / BLOOD_BLOCK;
    uint32_t marked = flight->hits > flight->marked ? flight->hits : flight->marked;
    pool->deferred[block * BLOOD_BLOCK + pool->blocks[block].deferred++] =
        (uint16_t)(flight->index % BLOOD_BLOCK + marked * BLOOD_BLOCK);
}

static void defer_near_world(blood_state *blood, blood_worker *worker) {
    size_t kept = 0;
    for (size_t i = 0; i < worker->count; i++) {
        const blood_flight *flight = &worker->flights[i];
        blood_line move = blood_flight_line(flight);
        if (blood_clear_of_world(&blood->tiles, move.from, move.to)) {
            worker->flights[kept++] = *flight;
        } else {
            defer(&blood->pool, flight);
        }
    }
    worker->count = kept;
}

static void defer_unanswered(blood_state *blood, blood_worker *worker) {
    for (size_t i = worker->count; i-- > 0;) {
        if (UNLIKELY(worker->contacts[i].t == VARVE_UNANSWERED)) {
            defer(&blood->pool, &worker->flights[i]);
            worker->casts--; /* it counts when it is answered */
            worker->flights[i] = worker->flights[--worker->count];
            worker->contacts[i] = worker->contacts[worker->count];
        }
    }
}

static void fly_picked(blood_state *blood, blood_worker *worker, size_t first, size_t picked) {
    for (size_t next = 0; next < picked || worker->count > 0;) {
        while (next < picked && worker->count < BLOOD_BATCH) {
            size_t index = first + worker->picked[next++];
            blood_flight_begin(blood, index, &worker->flights[worker->count++]);
        }
        if (blood->tiles.needed) {
            defer_near_world(blood, worker);
        }
        cast_at_surfaces(blood, worker);
        follow_legs(blood, worker);
    }
}

static blood_sift sift_of(const blood_state *blood, size_t block) {
    const blood_pool *pool = &blood->pool;
    size_t first = block * BLOOD_BLOCK;
    return (blood_sift){
        .x = pool->x + first,
        .y = pool->y + first,
        .vx = pool->vx + first,
        .vy = pool->vy + first,
        .born = pool->born + first,
        .tags = pool->tags + first,
        .count = blood_block_size(pool, block),
        .gravity = blood->frame.gravity,
        .dt = blood->context->dt,
        .frame = blood->context->frame,
        .stride = blood->params->stride,
        .turn = blood->frame.turn,
        .grid = blood->surfaces.grid,
        .tiles = blood->tiles,
    };
}

static bool boxes_touch(const blood_box *a, const blood_box *b) {
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y &&
           b->low.y <= a->high.y;
}

static bool may_wake(const blood_state *blood, const blood_block *block) {
    bool touched = blood->params->spill > 0 && boxes_touch(&block->bounds, &blood->cells.stirred);
    for (size_t i = 0; i < blood->frame.change_count; i++) {
        touched |= boxes_touch(&block->bounds, &blood->frame.changes[i]);
    }
    return block->stale || (block->resting > 0 && touched);
}

static void move_block(blood_state *blood, blood_worker *worker, size_t number) {
    blood_pool *pool = &blood->pool;
    blood_block *block = &pool->blocks[number];
    size_t first = number * BLOOD_BLOCK;
    size_t size = blood_block_size(pool, number);
    if (may_wake(blood, block)) {
        blood_wake(blood, first, size);
    } else if (block->resting == size) {
        return;
    }
    const blood_kernel *kernel = blood_kernel_for(blood->context->kernel);
    blood_sift sift = sift_of(blood, number);
    fly_picked(blood, worker, first, kernel->sift(&sift, worker->picked));
    block->stale = true;
    if (block->deferred == 0) {
        blood_measure_block(pool, number, kernel); /* while it is in the cache */
    }
    worker->moved = true;
}

static void move_blocks(void *user, size_t task, uint32_t worker) {
    blood_state *blood = user;
    size_t count = blood_block_count(&blood->pool);
    for (size_t n = task * BLOCKS_PER_TASK; n < (task + 1) * BLOCKS_PER_TASK && n < count; n++) {
        move_block(blood, &blood->workers[worker], n);
    }
}

static void make_room_near_world(blood_state *blood, blood_worker *worker, size_t wanted) {
    while (worker->count + wanted > BLOOD_BATCH) {
        cast_at_surfaces(blood, worker);
        cast_at_world(blood, worker);
        defer_unanswered(blood, worker);
        follow_legs(blood, worker);
    }
}

static void fly_deferred(blood_state *blood, blood_worker *worker, size_t from, size_t to) {
    blood_pool *pool = &blood->pool;
    for (size_t block = from; block < to; block++) {
        size_t first = block * BLOOD_BLOCK, end = first + pool->blocks[block].deferred;
        /* Those that are put off again take the places of those that have been read. */
        pool->blocks[block].deferred = 0;
        for (size_t i = first; i < end; i++) {
            make_room_near_world(blood, worker, 1);
            blood_flight *flight = &worker->flights[worker->count++];
            blood_flight_begin(blood, first + pool->deferred[i] % BLOOD_BLOCK, flight);
            flight->marked = pool->deferred[i] / BLOOD_BLOCK;
        }
    }
    make_room_near_world(blood, worker, BLOOD_BATCH);
    assert(worker->count == 0);
}

typedef struct deferred_loop {
    blood_state *blood;
    size_t blocks, tasks;
} deferred_loop;

static void fly_share(void *user, size_t task, uint32_t worker) {
    const deferred_loop *loop = user;
    fly_deferred(loop->blood, &loop->blood->workers[worker], loop->blocks * task / loop->tasks,
                 loop->blocks * (task + 1) / loop->tasks);
}

static void fly_near_world(blood_state *blood, size_t blocks) {
    size_t deferred = 0;
    for (size_t block = 0; block < blocks; block++) {
        deferred += blood->pool.blocks[block].deferred;
    }
    deferred_loop loop = {blood, blocks, deferred / DEFERRED_PER_TASK};
    uint32_t mask = VARVE_BLOCKS_MOTION | (blood->carriers.list.count > 0 ? VARVE_BODIES : 0);
    if (loop.tasks > 1 && varve_try_cast(blood->context, mask, NULL, NULL, 0)) {
        varve_parallel(blood->context, loop.tasks, fly_share, &loop);
    }
    blood->workers->alone = true;
    fly_deferred(blood, blood->workers, 0, blocks);
    blood->workers->alone = false;
}

void blood_move(blood_state *blood) {
    varve_context *context = blood->context;
    size_t blocks = blood_block_count(&blood->pool);
    if (blocks == 0) {
        return;
    }
    varve_timer_start(context, BLOOD_TIME_MOVE);
    blood_tiles_look(&blood->tiles, context, blood->params->plane_z);
    varve_parallel(context, (blocks + BLOCKS_PER_TASK - 1) / BLOCKS_PER_TASK, move_blocks, blood);
    varve_timer_stop(context, BLOOD_TIME_MOVE);

    varve_timer_start(context, BLOOD_TIME_WORLD);
    fly_near_world(blood, blocks);
    varve_timer_stop(context, BLOOD_TIME_WORLD);

    for (uint32_t i = 0; i < context->workers; i++) {
        blood_worker *worker = &blood->workers[i];
        blood_marks_make_room(blood, &worker->marks, BLOOD_MARKS);
        varve_count(context, BLOOD_CASTS, worker->casts);
        blood->surfaces.chained_casts += blood->surfaces.grid.bin_chains ? worker->casts : 0;
        varve_count(context, BLOOD_HITS, worker->hits);
        blood->pool.stamp = worker->moved ? context->stamp : blood->pool.stamp;
        worker->casts = worker->hits = 0;
        worker->moved = false;
    }
}
