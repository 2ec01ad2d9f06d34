/* Packs a grid of voxels as runs of colours, merging cells if there are too many to draw. */
#include "no_memory.h"
#include "report/items.h"

#include <string.h>

/* A tile is as deep and as high as a trace's chunks, so that each is inflated once. */
enum {
    MOST_CELLS = 130 * 130 * 130,
    TILE = 32,
    TILE_WIDTH = 512,
    COLOURS = 255,
    LONGEST_RUN = 255
};
enum { OWN, OWN_TINTS, OTHER, OTHER_TINTS, SOURCES };

/* Axes are z, y and x. */
typedef struct grid {
    const item_job *job;
    const varve_view *sources[SOURCES]; /* all but the first may be NULL */
    uint8_t *raw[SOURCES];
    size_t sizes[SOURCES]; /* of an element */
    size_t step, sides[3];
    uint8_t *cells; /* 0, or 1 + an index in the palette */
    double palette[COLOURS];
    size_t colours, marked;
} grid;

static double value_of(const grid *self, int source, size_t index) {
    return varve_element_value(self->sources[source]->array->element,
                               self->raw[source] + index * self->sizes[source]);
}

static bool differs(const grid *self, int source, size_t index) {
    size_t size = self->sizes[source];
    return self->sources[source + OTHER] != NULL &&
           memcmp(self->raw[source] + index * size, self->raw[source + OTHER] + index * size,
                  size) != 0;
}

static uint8_t colour_of(grid *self, size_t index) {
    if (self->job->other != NULL) {
        bool marked = self->sources[OTHER]
                          ? differs(self, OWN, index) || differs(self, OWN_TINTS, index)
                          : value_of(self, OWN, index) != 0;
        self->marked += marked;
        return marked;
    }
    double value = fabs(value_of(self, OWN, index));
    if (value == 0) {
        return 0;
    }
    const varve_array *array = self->sources[OWN]->array;
    value = self->sources[OWN_TINTS]   ? fabs(value_of(self, OWN_TINTS, index))
            : array->palette_count > 0 ? ceil(value)
                                       : 1;
    int64_t tint = (int64_t)varve_clamp(value, 0, 1e9);
    size_t slot = (size_t)(tint % COLOURS);
    if (self->palette[slot] == 0) {
        self->palette[slot] = scene_colour(array, tint);
        self->colours = slot < self->colours ? self->colours : slot + 1;
    }
    return (uint8_t)(slot + 1);
}

/* A merged cell is solid if any of its cells is, so that a thin sheet stays whole. */
static varve_status read_tile(grid *self, const size_t low[3], varve_error *error) {
    size_t high[3], index = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        size_t end = low[axis] + (axis == 2 ? TILE_WIDTH : TILE),
               side = self->sources[OWN]->shape[axis];
        high[axis] = end < side ? end : side;
    }
    for (int i = 0; i < SOURCES; i++) {
        if (self->sources[i] != NULL) {
            VARVE_TRY(trace_view_read(self->sources[i], low, high, self->raw[i], error));
        }
    }
    for (size_t z = low[0]; z < high[0]; z++) {
        for (size_t y = low[1]; y < high[1]; y++) {
            uint8_t *row =
                self->cells + (z / self->step * self->sides[1] + y / self->step) * self->sides[2];
            for (size_t x = low[2]; x < high[2]; x++) {
                uint8_t colour = colour_of(self, index++);
                if (colour != 0) {
                    row[(uint32_t)x / (uint32_t)self->step] = colour;
                }
            }
        }
    }
    return VARVE_OK;
}

static bool are_alike(const varve_view *a, const varve_view *b) {
    return a != NULL && b != NULL && a->array->element == b->array->element && a->rank == b->rank &&
           memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static void find_sources(grid *self) {
    const item_source *own = &self->job->own, *other = self->job->other;
    self->sources[OWN] = own->view;
    self->sources[OWN_TINTS] = scene_tints(own->state, own->view);
    if (other != NULL && are_alike(own->view, other->view)) {
        const varve_view *tints = scene_tints(other->state, other->view);
        self->sources[OTHER] = other->view;
        self->sources[OTHER_TINTS] = are_alike(self->sources[OWN_TINTS], tints) ? tints : NULL;
    }
}

static varve_status read_grid(grid *self, varve_error *error) {
    const size_t *shape = self->job->own.view->shape;
    double cells = INFINITY;
    while (cells > MOST_CELLS) {
        self->step++;
        cells = 1;
        for (size_t axis = 0; axis < 3; axis++) {
            self->sides[axis] = (shape[axis] + self->step - 1) / self->step;
            cells *= (double)self->sides[axis];
        }
    }
    self->cells = varve_alloc(self->job->scratch, (size_t)cells, 1);
    for (int i = 0; i < SOURCES; i++) {
        self->sizes[i] =
            self->sources[i] ? varve_element_size(self->sources[i]->array->element) : 0;
        self->raw[i] = varve_alloc(self->job->scratch,
                                   (shape[2] < TILE_WIDTH ? shape[2] : TILE_WIDTH) * TILE * TILE,
                                   self->sizes[i]);
    }
    if (varve_memory_failed(self->job->scratch)) {
        return no_memory(error);
    }
    size_t low[3];
    for (low[0] = 0; low[0] < shape[0]; low[0] += TILE) {
        for (low[1] = 0; low[1] < shape[1]; low[1] += TILE) {
            for (low[2] = 0; low[2] < shape[2]; low[2] += TILE_WIDTH) {
                VARVE_TRY(read_tile(self, low, error));
            }
        }
    }
    return VARVE_OK;
}

/* Run-length encoding: pairs of a colour and a length. */
static void pack_runs(const grid *self) {
    const item_job *job = self->job;
    size_t count = self->sides[0] * self->sides[1] * self->sides[2];
    VARVE_LIST(uint8_t) runs = {0};
    for (size_t at = 0, end = 0; at < count; at = end) {
        while (end < count && end - at < LONGEST_RUN && self->cells[end] == self->cells[at]) {
            end++;
        }
        job->made->weight += self->cells[at] != 0;
        (void)(VARVE_PUSH(job->scratch, &runs, self->cells[at]) &&
               VARVE_PUSH(job->scratch, &runs, (uint8_t)(end - at)));
    }
    page_pack_bytes(job->pack, job->out, "bytes", runs.items,
                    job->made->weight > 0 ? runs.count : 0);
}

varve_status item_pack_voxels(const item_job *job, varve_error *error) {
    const varve_view *view = job->own.view;
    grid self = {.job = job};
    find_sources(&self);
    VARVE_TRY(read_grid(&self, error));
    pack_runs(&self);
    const varve_vec3 far = {(double)view->shape[2], (double)view->shape[1], (double)view->shape[0]};
    scene_placement place = scene_placement_of(view);
    for (int i = 0; i < 8; i++) {
        varve_vec3 corner =
            scene_place(&place, varve_v3(i & 1 ? far.x : 0, i & 2 ? far.y : 0, i & 4 ? far.z : 0));
        job->made->box = varve_bounds_union(job->made->box, (varve_bounds){corner, corner});
    }
    job->made->step = self.step;
    job->made->read = varve_view_elements(view);
    varve_set_text(job->out, "kind", "voxels");
    varve_set_number(job->out, "step", (double)self.step);
    varve_set_number(job->out, "count", (double)self.marked);
    varve_set_vector(job->out, "sides", far.x, far.y, far.z);
    varve_set_numbers(job->out, "palette", self.palette, self.colours);
    varve_set_vector(job->out, "origin", place.origin.x, place.origin.y, place.origin.z);
    const varve_vec3 axes[] = {place.axes.x, place.axes.y, place.axes.z};
    for (size_t i = 0; i < 3; i++) {
        varve_set_vector(job->out, "axes[]", axes[i].x, axes[i].y, axes[i].z);
    }
    return VARVE_OK;
}
