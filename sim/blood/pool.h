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
    varve_id *carriers; /* the mover that it rides on, or 0; NULL without `hits_movers` */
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

varve_status blood_pool_create(blood_pool *pool, varve_memory *memory, size_t capacity,
                               bool riders);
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

static inline uint32_t blood_tag_in_air(uint32_t tag) {
    return tag & ((1U << BLOOD_NORMAL_SHIFT) - 1) & ~(uint32_t)BLOOD_SLIDING;
}

static inline uint32_t blood_tag_on_surface(uint32_t tag, varve_vec2 normal) {
    uint32_t x = (uint32_t)(normal.x * 127 + 127.5);
    uint32_t y = (uint32_t)(normal.y * 127 + 127.5);
    return blood_tag_in_air(tag) | BLOOD_SLIDING | (y << 8 | x) << BLOOD_NORMAL_SHIFT;
}

static inline varve_vec2 blood_tag_normal(uint32_t tag) {
    int32_t x = (int32_t)(tag >> BLOOD_NORMAL_SHIFT & 0xff) - 127;
    int32_t y = (int32_t)(tag >> BLOOD_NORMAL_SHIFT >> 8) - 127;
    return blood_scale((varve_vec2){x, y}, 1.0 / 127);
}

static inline bool blood_is_due(uint32_t tag, uint32_t turn) {
    return (tag & (BLOOD_TURN | BLOOD_RESTING)) == turn;
}

#endif
