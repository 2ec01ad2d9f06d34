/* Compares arrays through their views, a slab at a time, so that size is no obstacle. */
#include "check/cells.h"

#include "no_memory.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 16 << 20 };

typedef struct gathering {
    varve_memory *memory;
    view_list *views;
} gathering;

static bool keep_view(void *user, const varve_view *view) {
    gathering *into = user;
    return VARVE_PUSH(into->memory, into->views, *view);
}

bool cells_gather(varve_memory *memory, const varve_world *world, view_list *views) {
    views->count = 0;
    return varve_world_views(world, keep_view, &(gathering){memory, views});
}

/* ---- One array ------------------------------------------------------------------------------ */

static varve_status unreadable(const varve_view *view, varve_error *error) {
    return varve_error_set(error, VARVE_BAD_INPUT, "cannot read the array %s.%s", view->owner,
                           view->array->name);
}

static varve_status read_cell(const varve_view *view, const cell_difference *at, cell_value *value,
                              varve_error *error) {
    *value = (cell_value){.text = "nothing"};
    bool inside = view && view->rank == at->rank;
    size_t high[VARVE_MAX_RANK] = {0};
    for (uint32_t axis = 0; inside && axis < at->rank; axis++) {
        high[axis] = at->index[axis] + 1;
        inside = high[axis] <= view->shape[axis];
    }
    uint64_t bits = 0;
    if (!inside) {
        return VARVE_OK;
    }
    if (!varve_view_read(view, at->index, high, &bits)) {
        return unreadable(view, error);
    }
    value->present = true;
    value->number = varve_element_value(view->array->element, &bits);
    if (view->array->element == VARVE_U64) {
        snprintf(value->text, sizeof value->text, "%" PRIu64, bits);
    } else if (view->array->element == VARVE_I64) {
        snprintf(value->text, sizeof value->text, "%" PRId64, (int64_t)bits);
    } else {
        text_from_number(value->number, value->text);
    }
    return VARVE_OK;
}

/* Counts the unequal cells of two packed slabs, the first of which is cell `base` of `shape`. */
static void count_unequal(const uint8_t *a, const uint8_t *b, size_t cells, size_t size,
                          size_t base, const size_t shape[], cell_difference *found) {
    if (memcmp(a, b, cells * size) == 0) {
        return;
    }
    for (size_t i = 0; i < cells; i++) {
        if (memcmp(a + i * size, b + i * size, size) != 0 && found->count++ == 0) {
            size_t rest = base + i;
            for (uint32_t axis = found->rank; axis-- > 0; rest /= shape[axis]) {
                found->index[axis] = rest % shape[axis];
            }
        }
    }
}

/* Compares the cells below `shape`, of which there is at least one. */
static varve_status compare_region(const varve_view *a, const varve_view *b, const size_t shape[],
                                   size_t cells, cell_difference *found, varve_error *error) {
    size_t size = varve_element_size(a->array->element), row = cells / shape[0];
    size_t rows = SLAB_BYTES / (row * size) + 1;
    rows = rows < shape[0] ? rows : shape[0];
    uint8_t *slab_a = malloc(rows * row * size), *slab_b = malloc(rows * row * size);
    varve_status status = slab_a && slab_b ? VARVE_OK : no_memory(error);
    size_t low[VARVE_MAX_RANK] = {0}, high[VARVE_MAX_RANK] = {0, shape[1], shape[2]};
    for (; status == VARVE_OK && low[0] < shape[0]; low[0] = high[0]) {
        high[0] = low[0] + rows < shape[0] ? low[0] + rows : shape[0];
        if (varve_view_read(a, low, high, slab_a) && varve_view_read(b, low, high, slab_b)) {
            count_unequal(slab_a, slab_b, (high[0] - low[0]) * row, size, low[0] * row, shape,
                          found);
        } else {
            status = unreadable(a, error);
        }
    }
    free(slab_a);
    free(slab_b);
    return status;
}

static varve_status compare_cells(const varve_view *a, const varve_view *b, cell_difference *found,
                                  varve_error *error) {
    size_t cells_a = a ? varve_view_elements(a) : 0, cells_b = b ? varve_view_elements(b) : 0;
    if (!a || !b || a->rank != b->rank || a->array->element != b->array->element) {
        found->count = found->total = cells_a > cells_b ? cells_a : cells_b;
        return VARVE_OK;
    }
    size_t shape[VARVE_MAX_RANK] = {1, 1, 1}, common = 1;
    for (uint32_t axis = 0; axis < a->rank; axis++) {
        shape[axis] = a->shape[axis] < b->shape[axis] ? a->shape[axis] : b->shape[axis];
        common *= shape[axis];
    }
    if (common > 0) {
        VARVE_TRY(compare_region(a, b, shape, common, found, error));
    }
    for (uint32_t axis = a->rank; found->count == 0 && common > 0 && axis-- > 0;) {
        if (a->shape[axis] != b->shape[axis]) {
            found->index[axis] = shape[axis];
            break;
        }
    }
    found->total = cells_a + cells_b - common;
    found->count += found->total - common;
    return VARVE_OK;
}

static void compare_vectors(const char *name, varve_vec3 a, varve_vec3 b, cell_difference *found) {
    for (int axis = 0; axis < 3 && !found->found; axis++) {
        cell_value values[2] = {{true, varve_component(a, axis), ""},
                                {true, varve_component(b, axis), ""}};
        if (values[0].number != values[1].number) {
            found->found = true;
            found->placement = name;
            found->rank = 1;
            found->index[0] = (size_t)axis;
            found->count = found->total;
            found->a = values[0];
            found->b = values[1];
            text_from_number(found->a.number, found->a.text);
            text_from_number(found->b.number, found->b.text);
        }
    }
}

/* Either view may be NULL. */
static varve_status compare_views(const varve_view *a, const varve_view *b, cell_difference *found,
                                  varve_error *error) {
    const varve_view *view = a ? a : b;
    *found = (cell_difference){.derived = view->array->derived, .rank = view->rank};
    snprintf(found->subsystem, sizeof found->subsystem, "%s", view->subsystem);
    snprintf(found->owner, sizeof found->owner, "%s", view->owner);
    snprintf(found->array, sizeof found->array, "%s", view->array->name);
    snprintf(found->part, sizeof found->part, "%s", view->part);
    VARVE_TRY(compare_cells(a, b, found, error));
    if (found->count == 0) {
        if (a && b && found->total > 0) {
            compare_vectors("origin", a->origin, b->origin, found);
            compare_vectors("spacing", a->spacing, b->spacing, found);
            compare_vectors("rotation", a->rotation, b->rotation, found);
        }
        return VARVE_OK;
    }
    found->found = true;
    varve_role role = view->array->role;
    found->grid = view->rank == 3 && (role == VARVE_GRID || role == VARVE_VOXELS);
    found->position = varve_view_place(view, varve_v3((double)found->index[2] + 0.5,
                                                      (double)found->index[1] + 0.5,
                                                      (double)found->index[0] + 0.5));
    VARVE_TRY(read_cell(a, found, &found->a, error));
    return read_cell(b, found, &found->b, error);
}

/* ---- Sets of arrays ------------------------------------------------------------------------- */

static int by_name(const void *left, const void *right) {
    const varve_view *a = left, *b = right;
    int order = strcmp(a->owner, b->owner);
    order = order ? order : strcmp(a->array->name, b->array->name);
    return order ? order : strcmp(a->part, b->part);
}

static const varve_view *twin_of(const varve_view *view, const view_list *list) {
    return list->count ? bsearch(view, list->items, list->count, sizeof *view, by_name) : NULL;
}

/* One pass over the arrays that are `derived` or not, and `paired` with a twin or not. */
static varve_status compare_sort(const view_list *a, const view_list *b, bool derived, bool paired,
                                 cell_difference *first, varve_error *error) {
    for (size_t i = 0; i < a->count && !first->found; i++) {
        const varve_view *view = &a->items[i], *twin = twin_of(view, b);
        if (view->array->derived == derived && (twin != NULL) == paired) {
            VARVE_TRY(compare_views(view, twin, first, error));
        }
    }
    for (size_t i = 0; i < b->count && !first->found && !paired; i++) {
        const varve_view *view = &b->items[i];
        if (view->array->derived == derived && !twin_of(view, a)) {
            VARVE_TRY(compare_views(NULL, view, first, error));
        }
    }
    return VARVE_OK;
}

varve_status cells_compare(view_list *a, view_list *b, bool common_only, cell_difference *first,
                           varve_error *error) {
    *first = (cell_difference){0};
    view_list *lists[] = {a, b};
    for (size_t i = 0; i < VARVE_COUNT(lists); i++) {
        if (lists[i]->count > 0) {
            qsort(lists[i]->items, lists[i]->count, sizeof(varve_view), by_name);
        }
    }
    for (int derived = 0; derived < 2; derived++) {
        VARVE_TRY(compare_sort(a, b, derived, true, first, error));
        if (!common_only) {
            VARVE_TRY(compare_sort(a, b, derived, false, first, error));
        }
    }
    return VARVE_OK;
}

const char *cells_name(const cell_difference *difference, char text[CELL_NAME_SIZE]) {
    int length =
        snprintf(text, CELL_NAME_SIZE, "%s.%s%s%s%s%s", difference->owner, difference->array,
                 difference->part[0] ? "/" : "", difference->part, difference->placement ? " " : "",
                 difference->placement ? difference->placement : "");
    for (uint32_t axis = 0; axis < difference->rank; axis++) {
        length += snprintf(text + length, (size_t)(CELL_NAME_SIZE - length), "[%zu]",
                           difference->index[axis]);
    }
    return text;
}
