/* Boxes of cells on an integer grid. A box is half-open: it has the cells from `low` up to but not
 * including `high`. So its size is high - low, neighbours share a number, and zeros are empty. */
#ifndef GEOMETRY_IBOX_H
#define GEOMETRY_IBOX_H

#include <varve/maths.h>

/* ---- Cells ---------------------------------------------------------------------------------- */

static inline varve_ivec3 ivec3(int32_t x, int32_t y, int32_t z) {
    return (varve_ivec3){x, y, z};
}

static inline varve_ivec3 ivec3_add(varve_ivec3 a, varve_ivec3 b) {
    return ivec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline varve_ivec3 ivec3_sub(varve_ivec3 a, varve_ivec3 b) {
    return ivec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline varve_ivec3 ivec3_offset(varve_ivec3 a, int32_t by) {
    return ivec3(a.x + by, a.y + by, a.z + by);
}

static inline varve_ivec3 ivec3_min(varve_ivec3 a, varve_ivec3 b) {
    return ivec3(a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z);
}

static inline varve_ivec3 ivec3_max(varve_ivec3 a, varve_ivec3 b) {
    return ivec3(a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z);
}

static inline bool ivec3_equal(varve_ivec3 a, varve_ivec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A cell's low corner. */
static inline varve_vec3 ivec3_point(varve_ivec3 at) {
    return varve_v3(at.x, at.y, at.z);
}

/* ---- Making boxes --------------------------------------------------------------------------- */

typedef struct ibox {
    varve_ivec3 low, high;
} ibox;

static inline ibox ibox_cube(varve_ivec3 low, int32_t side) {
    return (ibox){low, ivec3_offset(low, side)};
}

static inline ibox ibox_cell(varve_ivec3 at) {
    return ibox_cube(at, 1);
}

/* Scenarios and files give a box by its first and last cells. These two convert. */
static inline ibox ibox_inclusive(varve_ivec3 first, varve_ivec3 last) {
    return (ibox){first, ivec3_offset(last, 1)};
}

static inline varve_ivec3 ibox_last(ibox box) {
    return ivec3_offset(box.high, -1);
}

/* The smallest box that has both cells. */
static inline ibox ibox_between(varve_ivec3 a, varve_ivec3 b) {
    return ibox_inclusive(ivec3_min(a, b), ivec3_max(a, b));
}

static inline ibox ibox_grow(ibox box, int32_t margin) {
    return (ibox){ivec3_offset(box.low, -margin), ivec3_offset(box.high, margin)};
}

/* The cells within `radius` of one along every axis. */
static inline ibox ibox_around(varve_ivec3 centre, int32_t radius) {
    return ibox_grow(ibox_cell(centre), radius);
}

static inline ibox ibox_move(ibox box, varve_ivec3 by) {
    return (ibox){ivec3_add(box.low, by), ivec3_add(box.high, by)};
}

static inline ibox ibox_intersection(ibox a, ibox b) {
    return (ibox){ivec3_max(a.low, b.low), ivec3_min(a.high, b.high)};
}

/* The smallest box around two, neither of which is empty. */
static inline ibox ibox_union(ibox a, ibox b) {
    return (ibox){ivec3_min(a.low, b.low), ivec3_max(a.high, b.high)};
}

/* ---- Questions ------------------------------------------------------------------------------ */

static inline bool ibox_empty(ibox box) {
    return box.low.x >= box.high.x || box.low.y >= box.high.y || box.low.z >= box.high.z;
}

static inline bool ibox_contains(ibox box, varve_ivec3 at) {
    return at.x >= box.low.x && at.x < box.high.x && at.y >= box.low.y && at.y < box.high.y &&
           at.z >= box.low.z && at.z < box.high.z;
}

/* `inner` must not be empty. */
static inline bool ibox_covers(ibox outer, ibox inner) {
    return inner.low.x >= outer.low.x && inner.high.x <= outer.high.x &&
           inner.low.y >= outer.low.y && inner.high.y <= outer.high.y &&
           inner.low.z >= outer.low.z && inner.high.z <= outer.high.z;
}

static inline bool ibox_overlaps(ibox a, ibox b) {
    return !ibox_empty(ibox_intersection(a, b));
}

static inline varve_ivec3 ibox_size(ibox box) {
    return ivec3_sub(box.high, box.low);
}

static inline uint64_t ibox_volume(ibox box) {
    varve_ivec3 size = ibox_size(box);
    return ibox_empty(box) ? 0 : (uint64_t)size.x * (uint64_t)size.y * (uint64_t)size.z;
}

/* The space that the cells fill, and what their centres span, with cells one unit wide. */
static inline varve_bounds ibox_bounds(ibox box) {
    return (varve_bounds){ivec3_point(box.low), ivec3_point(box.high)};
}

static inline varve_bounds ibox_centres(ibox box) {
    return (varve_bounds){{box.low.x + 0.5, box.low.y + 0.5, box.low.z + 0.5},
                          {box.high.x - 0.5, box.high.y - 0.5, box.high.z - 0.5}};
}

/* ---- Faces and halves ----------------------------------------------------------------------- */

/* Faces are numbered 2 * axis for the low one, and the next for the high one. */
static inline int32_t *ibox_face(ibox *box, int face) {
    varve_ivec3 *corner = face % 2 ? &box->high : &box->low;
    return face < 2 ? &corner->x : face < 4 ? &corner->y : &corner->z;
}

/* The layer of cells that lies against a face, outside the box. */
static inline ibox ibox_beyond(ibox box, int face) {
    *ibox_face(&box, face ^ 1) = *ibox_face(&box, face);
    *ibox_face(&box, face) += face % 2 ? 1 : -1;
    return box;
}

/* Cuts a box across its longest side: z at a tie, and then y. */
static inline void ibox_halve(ibox box, ibox halves[2]) {
    varve_ivec3 size = ibox_size(box);
    halves[0] = halves[1] = box;
    if (size.z >= size.y && size.z >= size.x) {
        halves[0].high.z = halves[1].low.z = box.low.z + size.z / 2;
    } else if (size.y >= size.x) {
        halves[0].high.y = halves[1].low.y = box.low.y + size.y / 2;
    } else {
        halves[0].high.x = halves[1].low.x = box.low.x + size.x / 2;
    }
}

/* ---- Visiting ------------------------------------------------------------------------------- */

/* Runs a statement for each cell `at` of a box, layer by layer: x fastest, then z, then y. */
#define IBOX_EACH(at, box)                                                                         \
    for (varve_ivec3 at = (box).low; ibox_contains(box, at); (at) = ibox_next(box, at))

static inline varve_ivec3 ibox_next(ibox box, varve_ivec3 at) {
    if (at.x + 1 < box.high.x) {
        return ivec3(at.x + 1, at.y, at.z);
    }
    return at.z + 1 < box.high.z ? ivec3(box.low.x, at.y, at.z + 1)
                                 : ivec3(box.low.x, at.y + 1, box.low.z);
}

/* How many cells come before `at` in IBOX_EACH. */
static inline size_t ibox_index(ibox box, varve_ivec3 at) {
    varve_ivec3 size = ibox_size(box), offset = ivec3_sub(at, box.low);
    return ((size_t)offset.y * (size_t)size.z + (size_t)offset.z) * (size_t)size.x +
           (size_t)offset.x;
}

#endif
