/* Finds the first cell in which two sets of arrays differ, be they of worlds or of traces. */
#ifndef HARNESS_CELLS_H
#define HARNESS_CELLS_H

#include <varve/varve.h>

typedef VARVE_LIST(varve_view) view_list;

/* Replaces the list's contents with a world's views. False if memory has run out. */
bool cells_gather(varve_memory *memory, const varve_world *world, view_list *views);

typedef struct cell_value {
    bool present; /* if not, that side lacks the array or has a smaller one */
    double number;
    char text[40]; /* exact, even for 64-bit integers */
} cell_value;

typedef struct cell_difference {
    bool found;
    char subsystem[64], owner[256], array[64], part[48];
    bool derived;
    /* "origin", "spacing" or "rotation" if the cells agree and that does not; `index` is then the
     * axis. Otherwise NULL. */
    const char *placement;
    uint32_t rank;
    size_t index[VARVE_MAX_RANK];
    bool grid; /* the index is z, y, x, and `position` is the cell's centre in the world */
    varve_vec3 position;
    size_t count, total; /* the array's cells that differ, and all of them */
    cell_value a, b;
} cell_difference;

/* Authoritative arrays come first, those that both sides have before the rest, and then by name.
 * Bits are compared, not values. With `common_only`, an array that one side lacks is no difference.
 * Sorts both lists. */
varve_status cells_compare(view_list *a, view_list *b, bool common_only, cell_difference *first,
                           varve_error *error);

/* Where it is, as in "slab.fill[3][4][5]". Returns `text`. */
enum { CELL_NAME_SIZE = 512 };
const char *cells_name(const cell_difference *difference, char text[CELL_NAME_SIZE]);

#endif
