/* The count of hits in each cell of space. Only cells that were hit lately are kept.
 *
 * Drops read the counts as the last frame left them, and note their hits as marks. Marks add up in
 * integers, so threads and kernels may hand them in in any order. */
#ifndef VARVE_BLOOD_CELLS_H
#define VARVE_BLOOD_CELLS_H

#include "blood/plane.h"
#include "containers/hash_map.h"
#include "containers/sort.h"
#include "platform/threads.h"

#define BLOOD_NO_CELL ((uint32_t)HASH_MAP_ABSENT)

/* A cell with no more hits than this is not crowded, so a lone drop does not disturb itself. */
#define BLOOD_FEW_HITS 4.0

enum { BLOOD_HIT_WEIGHT = 1 << 16 };

typedef struct blood_mark {
    uint64_t key;
    uint32_t cell;   /* or BLOOD_NO_CELL */
    uint32_t weight; /* BLOOD_HIT_WEIGHT is one hit */
    uint16_t x, y;   /* within the cell */
    float speed;     /* into the surface; negative for a slide, which makes no splat */
} blood_mark;

/* One frame's marks in one cell. */
typedef struct blood_tally {
    uint64_t weight;
    uint64_t x, y;
    uint32_t splats;
    float speed;
} blood_tally;

typedef struct blood_crowd {
    double count;
    double stir; /* the chance that the last frame's splats disturb a drop which rests there */
} blood_crowd;

/* Cells in a row. There is room for `capacity` of them from the start, so a step never allocates.
 */
typedef struct blood_cell_list {
    uint64_t *keys;
    size_t count;
    hash_map index; /* from a key to its place in `keys` */
} blood_cell_list;

typedef struct blood_cells {
    varve_memory *memory;
    double size, per_metre;
    double keep; /* the share of a count that outlasts a frame */
    size_t capacity;

    blood_cell_list known;
    blood_crowd *crowds;
    blood_tally *tallies;

    /* Cells hit for the first time in this frame. */
    blood_cell_list arrivals;
    blood_tally *arrival_tallies;
    sort_item *arrival_order;
    uint64_t admission; /* the highest hash of a key that is let in */
    uint64_t splats;    /* handed in, let in or not */
    platform_mutex lock;

    blood_box stirred; /* holds every cell whose `stir` is not 0 */
    uint64_t stamp;
} blood_cells;

varve_status blood_cells_create(blood_cells *cells, varve_memory *memory, size_t capacity);
void blood_cells_destroy(blood_cells *cells);

/* Safe to call from tasks. */
void blood_cells_add(blood_cells *cells, const blood_mark *marks, size_t count);

/* Ends the frame: decays the counts, adds the marks to them and raises the splats. */
void blood_cells_settle(blood_cells *cells, varve_context *context, double plane_z);

void blood_cells_visit(blood_cells *cells, varve_visitor *visitor);
void blood_cells_rebuild(blood_cells *cells);

/* A coordinate in 65536ths of a cell, counted from the lowest cell that there can be. */
static inline uint64_t blood_cell_coordinate(const blood_cells *cells, double metres) {
    double place = varve_clamp(metres * cells->per_metre, -0x1p31, 0x1p31 - 1) * 0x1p16;
    int64_t whole = (int64_t)place;
    return (uint64_t)(whole - ((double)whole > place) + ((int64_t)1 << 47));
}

/* A mark with no weight yet. */
static inline blood_mark blood_mark_at(const blood_cells *cells, varve_vec2 point) {
    uint64_t x = blood_cell_coordinate(cells, point.x);
    uint64_t y = blood_cell_coordinate(cells, point.y);
    uint64_t key = (y >> 16) << 32 | x >> 16;
    uint32_t cell = (uint32_t)hash_map_find(&cells->known.index, key);
    return (blood_mark){key, cell, 0, (uint16_t)x, (uint16_t)y, -1};
}

/* The point that is a share of the way across and up a cell. */
static inline varve_vec2 blood_cell_point(const blood_cells *cells, uint64_t key, double across,
                                          double up) {
    return (varve_vec2){((double)(uint32_t)key - 0x1p31 + across) * cells->size,
                        ((double)(uint32_t)(key >> 32) - 0x1p31 + up) * cells->size};
}

#endif
