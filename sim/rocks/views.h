/* What views.c and drawn.c share. */
#ifndef ROCKS_VIEWS_H
#define ROCKS_VIEWS_H

#include "rocks/rocks.h"

/* Where the last row was found, which is where the next is likely to be. Rows are read in order. */
typedef struct rocks_cursor {
    const rocks_state *rocks;
    const rocks_formation *f;
    size_t shard, lump;
    size_t passed; /* the debris's triangles before those of `lump` */
    size_t posed;  /* whose `pose` it is, + 1 */
    rocks_pose pose;
} rocks_cursor;

/* Of `count` ranges that begin at `firsts`, the one that holds an item. `guess` is tried first. */
size_t rocks_range_of(const uint32_t *firsts, size_t count, size_t item, size_t guess);

double rocks_crack_of(const rocks_formation *f, size_t piece);

/* Rows of `mesh`, of the cursor's shard, and of `debris_mesh`; both from the formation's origin. */
void rocks_drawn_triangle(rocks_cursor *at, size_t index, varve_vec3 corners[3]);
void rocks_debris_triangle(rocks_cursor *at, size_t index, varve_vec3 corners[3]);
size_t rocks_debris_triangles(const rocks_formation *f);

/* When a shard's triangles last changed. */
uint64_t rocks_shard_stamp(const rocks_state *rocks, const rocks_formation *f, uint32_t shard);

#endif
