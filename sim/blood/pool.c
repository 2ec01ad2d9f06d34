/* Births and deaths in the pool. */
#include "blood/pool.h"

#include <assert.h>

/* Drops born together take turns in runs this long, so that a frame skips whole cache lines. */
enum { TURN_RUN = 64 };
enum { BIRTHS_PER_TASK = 16384 };

varve_status blood_pool_create(blood_pool *pool, varve_memory *memory, size_t capacity,
                               bool riders) {
    size_t blocks = (capacity + BLOOD_BLOCK - 1) / BLOOD_BLOCK;
    /* One allocation lets a strided view pair the arrays up. The gap keeps them out of each
     * other's cache sets. */
    size_t pitch = blocks * BLOOD_BLOCK + 72;
    pool->capacity = capacity;
    pool->x = varve_alloc(memory, 4 * pitch, sizeof(double));
    pool->born = varve_alloc(memory, capacity, sizeof(int32_t));
    pool->tags = varve_alloc(memory, capacity, sizeof(uint32_t));
    pool->deferred = varve_alloc(memory, capacity, sizeof(uint16_t));
    pool->blocks = varve_alloc(memory, blocks, sizeof(blood_block));
    pool->carriers = riders ? varve_alloc(memory, capacity, sizeof(varve_id)) : NULL;
    if ((riders && !pool->carriers) || !pool->x || !pool->born || !pool->tags || !pool->deferred ||
        !pool->blocks) {
        return VARVE_NO_MEMORY;
    }
    pool->y = pool->x + pitch;
    pool->vx = pool->y + pitch;
    pool->vy = pool->vx + pitch;
    return VARVE_OK;
}

/* Rejection sampling, uniform over the disc. Each try succeeds with a chance of pi / 4. */
static varve_vec2 random_in_disc(uint64_t stream) {
    for (uint64_t attempt = 0; attempt < 64; attempt++) {
        double x = varve_random_between(stream, 2 * attempt, -1, 1);
        double y = varve_random_between(stream, 2 * attempt + 1, -1, 1);
        if (x * x + y * y <= 1) {
            return (varve_vec2){x, y};
        }
    }
    return (varve_vec2){0, 0};
}

typedef struct births {
    blood_pool *pool;
    const blood_spray *spray;
    size_t count;
    int32_t born;
    uint32_t stride;
} births;

static void give_birth(void *user, size_t task, uint32_t worker) {
    (void)worker;
    const births *job = user;
    const blood_spray *spray = job->spray;
    blood_pool *pool = job->pool;
    size_t first = task * BIRTHS_PER_TASK;
    size_t end = first + BIRTHS_PER_TASK < job->count ? first + BIRTHS_PER_TASK : job->count;
    for (size_t n = first; n < end; n++) {
        varve_vec2 scatter = random_in_disc(varve_mix(spray->stream, spray->first + n));
        varve_vec2 velocity = blood_advance(spray->velocity, scatter, spray->spread);
        size_t i = pool->alive + n;
        pool->x[i] = spray->origin.x;
        pool->y[i] = spray->origin.y;
        pool->vx[i] = velocity.x;
        pool->vy[i] = velocity.y;
        pool->born[i] = job->born;
        pool->tags[i] = (uint32_t)((pool->emitted - pool->dropped + n) / TURN_RUN % job->stride);
        if (pool->carriers) {
            pool->carriers[i] = 0;
        }
    }
}

void blood_pool_add(blood_pool *pool, varve_context *context, const blood_spray *spray,
                    uint32_t stride) {
    assert(pool->alive <= pool->capacity && stride >= 1 && stride <= BLOOD_TURN + 1);
    size_t room = pool->capacity - pool->alive;
    births job = {
        .pool = pool,
        .spray = spray,
        .count = spray->count < room ? (size_t)spray->count : room,
        .born = context->frame > 0 ? context->frame - 1 : 0,
        .stride = stride,
    };
    if (job.count > 0) {
        varve_parallel(context, (job.count + BIRTHS_PER_TASK - 1) / BIRTHS_PER_TASK, give_birth,
                       &job);
        size_t first_block = pool->alive / BLOOD_BLOCK;
        pool->alive += job.count;
        for (size_t block = first_block; block < blood_block_count(pool); block++) {
            pool->blocks[block].stale = true;
        }
        pool->stamp = context->stamp;
    }
    pool->emitted += spray->count;
    pool->dropped += spray->count - job.count;
}

static void swap_remove(blood_pool *pool, size_t i) {
    size_t last = --pool->alive;
    pool->x[i] = pool->x[last];
    pool->y[i] = pool->y[last];
    pool->vx[i] = pool->vx[last];
    pool->vy[i] = pool->vy[last];
    pool->born[i] = pool->born[last];
    pool->tags[i] = pool->tags[last];
    if (pool->carriers) {
        pool->carriers[i] = pool->carriers[last];
    }
    pool->blocks[i / BLOOD_BLOCK].stale = true;
    pool->blocks[last / BLOOD_BLOCK].stale = true;
    pool->expired++;
}

void blood_pool_expire(blood_pool *pool, int64_t born_before) {
    for (size_t block = 0; block < blood_block_count(pool); block++) {
        if (pool->blocks[block].oldest >= born_before) {
            continue;
        }
        int32_t oldest = INT32_MAX;
        size_t i = block * BLOOD_BLOCK;
        while (i < (block + 1) * BLOOD_BLOCK && i < pool->alive) {
            if (pool->born[i] < born_before) {
                swap_remove(pool, i);
            } else {
                oldest = pool->born[i] < oldest ? pool->born[i] : oldest;
                i++;
            }
        }
        /* Drops that come later are younger than any here, so the bound holds for them too. */
        pool->blocks[block].oldest = oldest < INT32_MAX ? oldest : 0;
    }
}

void blood_pool_visit(blood_pool *pool, varve_visitor *visitor) {
    if (!varve_visit_count(visitor, "alive", &pool->alive, pool->capacity)) {
        return;
    }
    varve_visit_values(visitor, "x", VARVE_F64, pool->x, pool->alive);
    varve_visit_values(visitor, "y", VARVE_F64, pool->y, pool->alive);
    varve_visit_values(visitor, "vx", VARVE_F64, pool->vx, pool->alive);
    varve_visit_values(visitor, "vy", VARVE_F64, pool->vy, pool->alive);
    varve_visit_values(visitor, "born", VARVE_I32, pool->born, pool->alive);
    varve_visit_values(visitor, "tags", VARVE_U32, pool->tags, pool->alive);
    if (pool->carriers) {
        varve_visit_values(visitor, "rides_on", VARVE_U64, pool->carriers, pool->alive);
    }
    varve_visit_values(visitor, "emitted", VARVE_U64, &pool->emitted, 1);
    varve_visit_values(visitor, "expired", VARVE_U64, &pool->expired, 1);
    varve_visit_values(visitor, "dropped", VARVE_U64, &pool->dropped, 1);
}

void blood_pool_forget_blocks(blood_pool *pool) {
    for (size_t block = 0; block * BLOOD_BLOCK < pool->capacity; block++) {
        pool->blocks[block] = (blood_block){.stale = true};
    }
}
