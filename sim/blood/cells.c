/* Adds up a frame's marks, and keeps the counts. */
#include "blood/blood.h"

#include <assert.h>

/* Every so many frames, cells whose count has fallen below FADED are forgotten. */
enum { SWEEP_FRAMES = 32 };
#define FADED 0.25

static void index_key(const blood_cells *cells, blood_cell_list *list, size_t place) {
    bool had_room = hash_map_put(cells->memory, &list->index, list->keys[place], place);
    assert(had_room);
    (void)had_room;
}

/* With room for twice as many, so that most searches end at the first slot. */
static void reindex(const blood_cells *cells, blood_cell_list *list) {
    hash_map_restart(&list->index, 2 * list->count);
    for (size_t place = 0; place < list->count; place++) {
        index_key(cells, list, place);
    }
}

static size_t add_key(const blood_cells *cells, blood_cell_list *list, uint64_t key) {
    assert(list->count < cells->capacity);
    size_t place = list->count++;
    list->keys[place] = key;
    if (4 * list->count > list->index.capacity && list->index.capacity < list->index.allocated) {
        reindex(cells, list);
    } else {
        index_key(cells, list, place);
    }
    return place;
}

static bool create_list(const blood_cells *cells, blood_cell_list *list) {
    list->keys = varve_alloc(cells->memory, cells->capacity, sizeof(uint64_t));
    if (!list->keys || !hash_map_reserve(cells->memory, &list->index, cells->capacity)) {
        return false;
    }
    reindex(cells, list);
    return true;
}

varve_status blood_cells_create(blood_cells *cells, varve_memory *memory, size_t capacity) {
    platform_mutex_init(&cells->lock);
    cells->memory = memory;
    cells->capacity = capacity;
    cells->admission = UINT64_MAX;
    cells->stirred = blood_no_box();
    cells->crowds = varve_alloc(memory, capacity, sizeof(blood_crowd));
    cells->tallies = varve_alloc(memory, capacity, sizeof(blood_tally));
    cells->arrival_tallies = varve_alloc(memory, capacity, sizeof(blood_tally));
    cells->arrival_order = varve_alloc(memory, capacity, sizeof(sort_item));
    if (!cells->crowds || !cells->arrival_order || !cells->tallies || !cells->arrival_tallies ||
        !create_list(cells, &cells->known) || !create_list(cells, &cells->arrivals)) {
        return VARVE_NO_MEMORY;
    }
    return VARVE_OK;
}

void blood_cells_destroy(blood_cells *cells) {
    platform_mutex_destroy(&cells->lock);
}

static bool is_admitted(const blood_cells *cells, uint64_t key) {
    return varve_mix(0, key) <= cells->admission;
}

/* When more new cells are hit than there is room for, first come would depend on the threads.
 * Adaptive sampling (Flajolet 1990) halves the range of hashes until the rest fit, which picks the
 * same cells in any order. */
static void halve_admission(blood_cells *cells) {
    cells->admission /= 2;
    size_t kept = 0;
    for (size_t i = 0; i < cells->arrivals.count; i++) {
        uint64_t key = cells->arrivals.keys[i];
        if (is_admitted(cells, key)) {
            cells->arrivals.keys[kept] = key;
            cells->arrival_tallies[kept++] = cells->arrival_tallies[i];
        }
    }
    cells->arrivals.count = kept;
    reindex(cells, &cells->arrivals);
}

/* NULL if there is no room for the cell. */
static blood_tally *arrival_tally(blood_cells *cells, uint64_t key) {
    size_t number = hash_map_find(&cells->arrivals.index, key);
    if (number != HASH_MAP_ABSENT) {
        return &cells->arrival_tallies[number];
    }
    size_t room = cells->capacity - cells->known.count;
    while (room > 0 && is_admitted(cells, key)) {
        if (cells->arrivals.count < room) {
            blood_tally *tally = &cells->arrival_tallies[add_key(cells, &cells->arrivals, key)];
            *tally = (blood_tally){0};
            return tally;
        }
        halve_admission(cells);
    }
    return NULL;
}

void blood_cells_add(blood_cells *cells, const blood_mark *marks, size_t count) {
    platform_mutex_lock(&cells->lock);
    uint64_t splats = 0;
    for (const blood_mark *mark = marks; mark < marks + count; mark++) {
        blood_tally *tally = mark->cell != BLOOD_NO_CELL ? &cells->tallies[mark->cell]
                                                         : arrival_tally(cells, mark->key);
        uint32_t splat = mark->speed >= 0;
        splats += splat;
        if (tally) {
            tally->weight += mark->weight;
            tally->splats += splat;
            tally->x += splat * mark->x;
            tally->y += splat * mark->y;
            tally->speed = mark->speed > tally->speed ? mark->speed : tally->speed;
        }
    }
    cells->splats += splats;
    platform_mutex_unlock(&cells->lock);
}

/* New cells join in the order of their keys, whichever was hit first. */
static void take_in_arrivals(blood_cells *cells) {
    sort_item *sorted = cells->arrival_order;
    size_t count = cells->arrivals.count;
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = (sort_item){cells->arrivals.keys[i], i};
    }
    sort_items(sorted, count);
    for (size_t i = 0; i < count; i++) {
        size_t cell = add_key(cells, &cells->known, sorted[i].key);
        cells->crowds[cell] = (blood_crowd){0};
        cells->tallies[cell] = cells->arrival_tallies[sorted[i].value];
    }
    cells->arrivals.count = 0;
    reindex(cells, &cells->arrivals);
    cells->admission = UINT64_MAX;
}

static void forget_faded(blood_cells *cells) {
    size_t kept = 0;
    for (size_t cell = 0; cell < cells->known.count; cell++) {
        if (cells->crowds[cell].count >= FADED) {
            cells->known.keys[kept] = cells->known.keys[cell];
            cells->crowds[kept++] = cells->crowds[cell];
        }
    }
    if (kept < cells->known.count) {
        cells->known.count = kept;
        reindex(cells, &cells->known);
    }
}

/* With a cell to spare all round, against rounding. */
static void note_stirred(blood_cells *cells, size_t cell) {
    uint64_t key = cells->known.keys[cell];
    blood_box box = {blood_cell_point(cells, key, -1, -1), blood_cell_point(cells, key, 2, 2)};
    cells->stirred = blood_box_union(cells->stirred, box);
}

static void raise_splat(const blood_cells *cells, varve_context *context, size_t cell, double z) {
    const blood_tally *tally = &cells->tallies[cell];
    double share = 0x1p-16 / tally->splats;
    varve_vec2 mean = blood_cell_point(cells, cells->known.keys[cell], (double)tally->x * share,
                                       (double)tally->y * share);
    varve_blood_splat splat = {{mean.x, mean.y, z}, tally->splats, tally->speed};
    varve_emit(context, BLOOD_SPLAT, 0, &splat);
}

void blood_cells_settle(blood_cells *cells, varve_context *context, double plane_z) {
    take_in_arrivals(cells);
    cells->stirred = blood_no_box();
    for (size_t cell = 0; cell < cells->known.count; cell++) {
        blood_tally *tally = &cells->tallies[cell];
        blood_crowd *crowd = &cells->crowds[cell];
        /* Exponential decay: keep = 2 ^ (-dt / half-life). */
        crowd->count = crowd->count * cells->keep + (double)tally->weight / BLOOD_HIT_WEIGHT;
        crowd->stir = 0;
        if (tally->splats > 0) {
            raise_splat(cells, context, cell, plane_z);
            cells->splats -= tally->splats;
            if (crowd->count > BLOOD_FEW_HITS) {
                crowd->stir = tally->splats / crowd->count;
                note_stirred(cells, cell);
            }
        }
        *tally = (blood_tally){0};
    }
    varve_count(context, BLOOD_LOST_HITS, cells->splats);
    cells->splats = 0;
    if (cells->known.count > 0) {
        cells->stamp = context->stamp;
    }
    if (context->frame % SWEEP_FRAMES == 0) {
        forget_faded(cells);
    }
}

void blood_cells_visit(blood_cells *cells, varve_visitor *visitor) {
    if (varve_visit_count(visitor, "cells", &cells->known.count, cells->capacity)) {
        varve_visit_values(visitor, "cell_keys", VARVE_U64, cells->known.keys, cells->known.count);
        varve_visit_values(visitor, "crowds", VARVE_F64, cells->crowds, 2 * cells->known.count);
    }
}

void blood_cells_rebuild(blood_cells *cells) {
    reindex(cells, &cells->known);
    cells->stirred = blood_no_box();
    for (size_t cell = 0; cell < cells->known.count; cell++) {
        if (cells->crowds[cell].stir > 0) {
            note_stirred(cells, cell);
        }
    }
}
