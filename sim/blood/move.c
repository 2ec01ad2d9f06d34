/* The tuned move. On all threads, a kernel moves the drops that are clear of everything, and the
 * others fly leg by leg among the surfaces. Only the stepping thread may ask the 3D world, so drops
 * that come near it are put off, and then go in batches of rays. */
#include "blood/flight.h"
#include "platform/compiler.h"

#include <assert.h>

enum { BLOCKS_PER_TASK = 8 };

_Static_assert(BLOOD_MAX_HITS *BLOOD_BLOCK <= UINT16_MAX + 1, "a deferred drop takes 16 bits");

/* Flights go in batches, one leg and one phase at a time, so that they wait for memory together. */
struct blood_worker {
    size_t count;
    blood_flight flights[BLOOD_BATCH];
    blood_line moves[BLOOD_BATCH];
    blood_contact contacts[BLOOD_BATCH];
    uint16_t picked[BLOOD_BLOCK + BLOOD_SIFT_SLACK];
    blood_marks marks;

    uint64_t casts, hits;
    bool moved;
    char padding[CACHE_LINE]; /* against false sharing with the next worker */
};

struct blood_rays {
    varve_ray rays[BLOOD_BATCH];
    varve_hit hits[BLOOD_BATCH];
    uint16_t flights[BLOOD_BATCH]; /* whose they are */
};

varve_status blood_move_create(blood_state *blood) {
    varve_context *context = blood->context;
    blood->workers = varve_alloc(context->memory, context->workers, sizeof(blood_worker));
    blood->rays = varve_alloc(context->memory, 1, sizeof(blood_rays));
    if (!blood->workers || !blood->rays) {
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

static void cast_at_world(blood_state *blood, blood_worker *worker) {
    blood_rays *batch = blood->rays;
    size_t count = 0;
    for (size_t i = 0; i < worker->count; i++) {
        if (!blood_tiles_learn(&blood->tiles, blood->context, blood->params->plane_z,
                               worker->moves[i].from, worker->moves[i].to)) {
            batch->rays[count] = blood_world_ray(blood, &worker->flights[i]);
            batch->flights[count++] = (uint16_t)i;
        }
    }
    varve_cast(blood->context, VARVE_BLOCKS_MOTION, batch->rays, batch->hits, count);
    varve_count(blood->context, BLOOD_RAYS, count);
    for (size_t ray = 0; ray < count; ray++) {
        size_t i = batch->flights[ray];
        blood_world_contact(&worker->flights[i], &batch->hits[ray], &worker->contacts[i]);
    }
    if (blood->carriers.list.count > 0) {
        blood_cast_movers(&blood->carriers, blood->context, batch->rays, batch->hits, count);
        varve_count(blood->context, BLOOD_RAYS, count);
        for (size_t ray = 0; ray < count; ray++) {
            size_t i = batch->flights[ray];
            blood_mover_contact(blood, &worker->flights[i], &batch->hits[ray],
                                &worker->contacts[i]);
        }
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

/* The pool still has these drops as they were, so their flights can be flown again. */
static void defer_near_world(blood_state *blood, blood_worker *worker) {
    blood_pool *pool = &blood->pool;
    size_t kept = 0;
    for (size_t i = 0; i < worker->count; i++) {
        const blood_flight *flight = &worker->flights[i];
        blood_line move = blood_flight_line(flight);
        if (blood_clear_of_world(&blood->tiles, move.from, move.to)) {
            worker->flights[kept++] = *flight;
        } else {
            size_t block = flight->index / BLOOD_BLOCK;
            pool->deferred[block * BLOOD_BLOCK + pool->blocks[block].deferred++] =
                (uint16_t)(flight->index % BLOOD_BLOCK + flight->hits * BLOOD_BLOCK);
        }
    }
    worker->count = kept;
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
        follow_legs(blood, worker);
    }
}

static void fly_deferred(blood_state *blood, blood_worker *worker) {
    blood_pool *pool = &blood->pool;
    for (size_t block = 0; block < blood_block_count(pool); block++) {
        size_t first = block * BLOOD_BLOCK;
        for (size_t i = first; i < first + pool->blocks[block].deferred; i++) {
            make_room_near_world(blood, worker, 1);
            blood_flight *flight = &worker->flights[worker->count++];
            blood_flight_begin(blood, first + pool->deferred[i] % BLOOD_BLOCK, flight);
            flight->marked = pool->deferred[i] / BLOOD_BLOCK;
        }
        pool->blocks[block].deferred = 0;
    }
    make_room_near_world(blood, worker, BLOOD_BATCH);
    assert(worker->count == 0);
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
    fly_deferred(blood, &blood->workers[0]);
    varve_timer_stop(context, BLOOD_TIME_WORLD);

    for (uint32_t i = 0; i < context->workers; i++) {
        blood_worker *worker = &blood->workers[i];
        blood_marks_make_room(blood, &worker->marks, BLOOD_MARKS);
        varve_count(context, BLOOD_CASTS, worker->casts);
        varve_count(context, BLOOD_HITS, worker->hits);
        blood->pool.stamp = worker->moved ? context->stamp : blood->pool.stamp;
        worker->casts = worker->hits = 0;
        worker->moved = false;
    }
}
