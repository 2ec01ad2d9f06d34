/* The one pool of drops: an array for each field, with the living packed at the front. */
#ifndef VARVE_BLOOD_POOL_H
#define VARVE_BLOOD_POOL_H

#include "blood/plane.h"

/* A drop's tag. The two bytes above these bits hold the normal of the surface that it lies on. */
enum {
    BLOOD_TURN = 0xff,       /* it moves in the frames whose number leaves this, over `stride` */
    BLOOD_SLIDING = 1 << 8,  /* it is in touch with a surface */
    BLOOD_RESTING = 1 << 9,  /* it does not move until something wakes it */
    BLOOD_TOUCHED = 1 << 10, /* it has hit something before */
    BLOOD_JOSTLED = 1 << 11, /* when it next slides, the crowd gives it a push */
    BLOOD_NORMAL_SHIFT = 16,
};

/* Drops are worked on in blocks, which fit in the first-level cache. */
enum { BLOOD_BLOCK = 1024 };

/* What is known of a block's drops without looking at them. */
typedef struct blood_block {
    blood_box bounds;
    uint32_t resting;
    uint32_t deferred; /* how many wait for a cast against the world */
    int32_t oldest;    /* no drop was born before this */
    bool stale;        /* `bounds` and `resting` are out of date */
} blood_block;

typedef struct blood_pool {
    double *x, *y, *vx, *vy;
    int32_t *born; /* the frame before the first in which it could move */
    uint32_t *tags;
    size_t alive, capacity;
    uint64_t emitted, expired, dropped;

    blood_block *blocks;
    uint16_t *deferred; /* for each block: places within it, plus BLOOD_BLOCK for each hit so far */
    uint64_t stamp;
} blood_pool;

/* Drops that leave one point together. */
typedef struct blood_spray {
    varve_vec2 origin, velocity;
    double spread;
    uint64_t count;
    uint64_t stream, first; /* the drops take the stream's numbers from `first` on */
} blood_spray;

varve_status blood_pool_create(blood_pool *pool, varve_memory *memory, size_t capacity);
void blood_pool_add(blood_pool *pool, varve_context *context, const blood_spray *spray,
                    uint32_t stride);
void blood_pool_expire(blood_pool *pool, int64_t born_before);
void blood_pool_visit(blood_pool *pool, varve_visitor *visitor);
void blood_pool_forget_blocks(blood_pool *pool);

static inline size_t blood_block_count(const blood_pool *pool) {
    return (pool->alive + BLOOD_BLOCK - 1) / BLOOD_BLOCK;
}

static inline size_t blood_block_size(const blood_pool *pool, size_t block) {
    size_t left = pool->alive - block * BLOOD_BLOCK;
    return left < BLOOD_BLOCK ? left : BLOOD_BLOCK;
}

static inline bool blood_is_due(uint32_t tag, uint32_t turn) {
    return (tag & (BLOOD_TURN | BLOOD_RESTING)) == turn;
}

#endif
