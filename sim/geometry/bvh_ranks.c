/* Keeps the sets that a build by median splits would pass through. */
#include "geometry/bvh_ranks.h"

#include "containers/sort.h"
#include "geometry/bounds.h"

#include <assert.h>

typedef struct bvh_set {
    struct bvh_set *halves[2]; /* NULL until they are needed */
    uint32_t count, capacity;
    uint32_t edits; /* since it was last asked about */
    int axis;       /* that parts its halves */
    uint32_t *sorted[3];
    uint32_t room[];
} bvh_set;

static double centre_along(const varve_bounds *boxes, uint32_t item, int axis) {
    return varve_component(bounds_centre(boxes[item]), axis);
}

static sort_item key_of(const varve_bounds *boxes, uint32_t item, int axis) {
    return (sort_item){sort_key_of(centre_along(boxes, item, axis)), item};
}

static int widest_axis(const bvh_set *set, const varve_bounds *boxes) {
    double spread[3];
    for (int axis = 0; axis < 3; axis++) {
        spread[axis] = centre_along(boxes, set->sorted[axis][set->count - 1], axis) -
                       centre_along(boxes, set->sorted[axis][0], axis);
    }
    return longest_axis(varve_v3(spread[0], spread[1], spread[2]));
}

static bool is_upper(const bvh_set *set, const varve_bounds *boxes, uint32_t item) {
    uint32_t median = set->sorted[set->axis][set->count / 2];
    return !sort_precedes(key_of(boxes, item, set->axis), key_of(boxes, median, set->axis));
}

static void drop(bvh_set **set) {
    if (*set != NULL) {
        drop(&(*set)->halves[0]);
        drop(&(*set)->halves[1]);
        varve_free(*set);
        *set = NULL;
    }
}

void bvh_ranks_free(bvh_ranks *ranks) {
    drop(&ranks->all);
}

/* ---- Asking ---------------------------------------------------------------------------------- */

static bvh_set *new_set(bvh_ranks *ranks, varve_memory *memory, uint32_t count) {
    size_t capacity = count + count / 2;
    bvh_set *set = varve_alloc(memory, 1, sizeof *set + 3 * capacity * sizeof *set->room);
    if (set != NULL) {
        set->count = count;
        set->capacity = (uint32_t)capacity;
        for (size_t axis = 0; axis < 3; axis++) {
            set->sorted[axis] = set->room + axis * capacity;
        }
        ranks->work += count;
    }
    return set;
}

static bvh_set *sort_all(bvh_ranks *ranks, varve_memory *memory, const varve_bounds *boxes,
                         uint32_t count) {
    sort_item *keys = varve_alloc(memory, count, sizeof *keys);
    bvh_set *set = keys != NULL ? new_set(ranks, memory, count) : NULL;
    if (set != NULL) {
        for (int axis = 0; axis < 3; axis++) {
            for (uint32_t i = 0; i < count; i++) {
                keys[i] = key_of(boxes, i, axis);
            }
            sort_items(keys, count);
            for (uint32_t i = 0; i < count; i++) {
                set->sorted[axis][i] = keys[i].value;
            }
        }
        set->axis = widest_axis(set, boxes);
    }
    varve_free(keys);
    return set;
}

static bvh_set *take_half(bvh_ranks *ranks, varve_memory *memory, const varve_bounds *boxes,
                          const bvh_set *whole, bool upper) {
    bvh_set *half = new_set(ranks, memory, (whole->count + upper) / 2);
    if (half != NULL) {
        for (int axis = 0; axis < 3; axis++) {
            uint32_t *next = half->sorted[axis];
            for (uint32_t i = 0; i < whole->count; i++) {
                if (is_upper(whole, boxes, whole->sorted[axis][i]) == upper) {
                    *next++ = whole->sorted[axis][i];
                }
            }
        }
        half->axis = widest_axis(half, boxes);
    }
    return half;
}

bool bvh_rank(bvh_ranks *ranks, varve_memory *memory, const varve_bounds *boxes, size_t count,
              uint32_t item, uint32_t *rank) {
    assert(item < count && (ranks->all == NULL || ranks->all->count == count));
    if (ranks->all == NULL) {
        ranks->all = sort_all(ranks, memory, boxes, (uint32_t)count);
    }
    *rank = 0;
    bvh_set *set = ranks->all;
    while (set != NULL && set->count > 1) {
        bool upper = is_upper(set, boxes, item);
        *rank += upper ? set->count / 2 : 0;
        set->edits = 0;
        if (set->halves[upper] == NULL) {
            set->halves[upper] = take_half(ranks, memory, boxes, set, upper);
        }
        set = set->halves[upper];
    }
    return set != NULL;
}

/* ---- Editing --------------------------------------------------------------------------------- */

/* Puts an item into the order along an axis, or takes it out. Returns how many come before it. */
static uint32_t edit_order(bvh_set *set, const varve_bounds *boxes, int axis, uint32_t item,
                           bool adding) {
    uint32_t *sorted = set->sorted[axis], at = 0;
    sort_item key = key_of(boxes, item, axis);
    for (uint32_t left = set->count; left > 0; left /= 2) {
        if (sort_precedes(key_of(boxes, sorted[at + left / 2], axis), key)) {
            at += left - left / 2;
        }
    }
    if (adding) {
        memmove(sorted + at + 1, sorted + at, (set->count - at) * sizeof *sorted);
        sorted[at] = item;
    } else {
        assert(at < set->count && sorted[at] == item);
        memmove(sorted + at, sorted + at + 1, (set->count - at - 1) * sizeof *sorted);
    }
    return at;
}

static void edit(bvh_ranks *ranks, bvh_set **place, const varve_bounds *boxes, uint32_t item,
                 bool adding) {
    bvh_set *set = *place;
    /* To keep a set that nobody asks about would soon cost more than to make it again. */
    if (set == NULL || ++set->edits > set->count / 4 || set->count == set->capacity) {
        drop(place);
        return;
    }
    uint32_t lower = set->count / 2, places[3];
    for (int axis = 0; axis < 3; axis++) {
        places[axis] = edit_order(set, boxes, axis, item, adding);
    }
    set->count = adding ? set->count + 1 : set->count - 1;
    ranks->work++;
    int axis = widest_axis(set, boxes);
    if (axis != set->axis) {
        set->axis = axis;
        drop(&set->halves[0]);
        drop(&set->halves[1]);
        return;
    }
    bool upper = places[axis] >= lower;
    edit(ranks, &set->halves[upper], boxes, item, adding);
    lower = upper ? lower : adding ? lower + 1 : lower - 1;
    if (lower != set->count / 2) {
        bool rises = lower > set->count / 2;
        uint32_t crossing = set->sorted[axis][lower - rises];
        edit(ranks, &set->halves[!rises], boxes, crossing, false);
        edit(ranks, &set->halves[rises], boxes, crossing, true);
    }
}

void bvh_ranks_insert(bvh_ranks *ranks, const varve_bounds *boxes, uint32_t item) {
    edit(ranks, &ranks->all, boxes, item, true);
}

void bvh_ranks_remove(bvh_ranks *ranks, const varve_bounds *boxes, uint32_t item) {
    edit(ranks, &ranks->all, boxes, item, false);
}
