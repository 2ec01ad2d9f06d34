/* Rays through the blocks, by 3D DDA (Amanatides and Woo, 1987), skipping empty chunks. A ray
 * crosses one plane at a time, x before y before z at a tie. Unlike theirs, each crossing's t is
 * (plane - from) / along, never a running sum, so a skip lands exactly where single steps would. */
#include "terrain/query.h"

#define NEVER HUGE_VAL

/* ---- Walking -------------------------------------------------------------------------------- */

typedef struct dda {
    double from[3], along[3];
    int32_t cell[3], step[3];
    int32_t low[3], high[3]; /* the first and last blocks that may be solid */
    double t;
    int axis;       /* of the last crossing */
    bool read_only; /* it may not bring a chunk into the cache */
} dda;

/* When the ray leaves a cell along an axis. */
static inline double exit_time(const dda *at, int axis, int32_t cell) {
    return at->step[axis] == 0
               ? NEVER
               : ((double)(cell + (at->step[axis] > 0)) - at->from[axis]) / at->along[axis];
}

static inline int earliest(const double *times) {
    int axis = times[1] < times[0] ? 1 : 0;
    return times[2] < times[axis] ? 2 : axis;
}

static inline varve_ivec3 cell_of(const dda *at) {
    return ivec3(at->cell[0], at->cell[1], at->cell[2]);
}

static bool has_left(const dda *at, int axis, int32_t cell) {
    double t = exit_time(at, axis, cell);
    return t < at->t || (t == at->t && axis < at->axis);
}

/* Goes on to just after the ray leaves `cell` along `axis`, at `t`. */
static void skip_to(dda *at, int axis, int32_t cell, double t) {
    at->t = t;
    at->axis = axis;
    at->cell[axis] = cell + at->step[axis];
    for (int other = 0; other < 3; other++) {
        int32_t step = at->step[other], start = at->cell[other];
        if (other == axis || step == 0) {
            continue;
        }
        int32_t end = step > 0 ? at->high[other] + 1 : at->low[other] - 1;
        int32_t guess = terrain_clamp(terrain_floor(at->from[other] + at->along[other] * t),
                                      terrain_min(start, end), terrain_max(start, end));
        while (guess != start && !has_left(at, other, guess - step)) {
            guess -= step;
        }
        while (guess != end && has_left(at, other, guess)) {
            guess += step;
        }
        at->cell[other] = guess;
    }
}

/* Skips to the blocks that may be solid. False if the ray does not get there. */
static bool enter_bounds(dda *at, double limit) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t way = (at->cell[axis] < at->low[axis]) - (at->cell[axis] > at->high[axis]);
        if (way == 0) {
            continue;
        }
        double t = exit_time(at, axis, at->cell[axis]);
        if (way != at->step[axis] || t > limit) {
            return false;
        }
        skip_to(at, axis, at->cell[axis], t);
        axis = -1;
    }
    return true;
}

typedef enum progress { STRUCK, ENDED, LEFT_CHUNK, NOT_AT_HAND } progress;

static progress cross_air(dda *at, double limit) {
    int32_t last[3];
    double times[3];
    for (int axis = 0; axis < 3; axis++) {
        last[axis] = at->step[axis] > 0 ? terrain_min(at->cell[axis] | 31, at->high[axis])
                                        : terrain_max(at->cell[axis] & ~31, at->low[axis]);
        times[axis] = exit_time(at, axis, last[axis]);
    }
    int axis = earliest(times);
    if (times[axis] > limit) {
        return ENDED;
    }
    skip_to(at, axis, last[axis], times[axis]);
    return LEFT_CHUNK;
}

static progress cross_blocks(dda *at, const uint32_t *solid, double limit) {
    double times[3];
    for (int axis = 0; axis < 3; axis++) {
        times[axis] = exit_time(at, axis, at->cell[axis]);
    }
    while ((solid[terrain_column_of(at->cell[0], at->cell[2])] >> (at->cell[1] & 31) & 1) == 0) {
        int axis = at->axis = earliest(times);
        at->t = times[axis];
        if (at->t > limit) {
            return ENDED;
        }
        int32_t before = at->cell[axis];
        at->cell[axis] += at->step[axis];
        if ((before ^ at->cell[axis]) >> 5 != 0) {
            return LEFT_CHUNK;
        }
        times[axis] = exit_time(at, axis, at->cell[axis]);
    }
    return STRUCK;
}

static inline bool is_at_hand(const terrain_blocks *blocks, varve_ivec3 block) {
    return terrain_has_entry(blocks, block) && !terrain_entry_for(blocks, block)->open;
}

static progress walk_on(terrain_blocks *blocks, dda *at, double limit) {
    progress made = LEFT_CHUNK;
    while (made == LEFT_CHUNK && enter_bounds(at, limit)) {
        if (at->read_only && !is_at_hand(blocks, cell_of(at))) {
            return NOT_AT_HAND;
        }
        const terrain_entry *entry = terrain_entry_at(blocks, cell_of(at));
        made = !terrain_entry_uniform(entry) ? cross_blocks(at, entry->columns->solid, limit)
               : entry->type                 ? STRUCK
                                             : cross_air(at, limit);
    }
    return made == LEFT_CHUNK ? ENDED : made;
}

static progress cast_down(terrain_blocks *blocks, dda *at, double limit) {
    int32_t lowest = terrain_floor(at->from[1] + at->along[1] * limit) - 1;
    int32_t y = terrain_highest_solid(blocks, at->cell[0], at->cell[2], at->cell[1], lowest);
    if (y >= 0 && y != at->cell[1]) {
        at->t = exit_time(at, 1, y + 1);
        at->axis = 1;
        at->cell[1] = y;
    }
    return y >= 0 && at->t <= limit ? STRUCK : ENDED;
}

/* A ray that starts in a solid block still has a normal if it starts on a face open to the air. */
static int entry_axis(terrain_blocks *blocks, dda at) {
    terrain_accessor accessor = {.blocks = blocks};
    for (int axis = 0; axis < 3; axis++) {
        at.cell[axis] -= at.step[axis];
        if (exit_time(&at, axis, at.cell[axis]) == 0 &&
            terrain_read(&accessor, cell_of(&at)) == TERRAIN_AIR) {
            return axis;
        }
        at.cell[axis] += at.step[axis];
    }
    return -1;
}

static NO_INLINE progress cast_far(terrain_blocks *blocks, const varve_ray *ray, double limit,
                                   bool read_only, terrain_hit *hit) {
    int32_t ceiling = terrain_ceiling(blocks);
    if (ray->from.y > ceiling && ray->from.y + ray->along.y > ceiling + 1) {
        return ENDED;
    }
    const ibox *face = &blocks->face;
    dda at = {.from = {ray->from.x, ray->from.y, ray->from.z},
              .along = {ray->along.x, ray->along.y, ray->along.z},
              .low = {face->low.x, 0, face->low.z},
              .high = {face->high.x - 1, ceiling - 1, face->high.z - 1},
              .axis = -1,
              .read_only = read_only};
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(at.from[axis] + at.along[axis])) {
            return ENDED;
        }
        at.step[axis] = (at.along[axis] > 0) - (at.along[axis] < 0);
        /* From a plane, the ray is at once in the block that it is heading for. */
        int32_t cell = terrain_floor(at.from[axis]);
        cell -= at.step[axis] < 0 && cell == at.from[axis];
        at.cell[axis] = terrain_clamp(cell, at.low[axis] - 1, at.high[axis] + 1);
    }
    /* Within a chunk that is at hand, a short drop is quicker walked. */
    bool downward = at.step[0] == 0 && at.step[1] < 0 && at.step[2] == 0 &&
                    (at.along[1] < -TERRAIN_ROOF || !terrain_has_entry(blocks, cell_of(&at)));
    progress made =
        downward && !read_only ? cast_down(blocks, &at, limit) : walk_on(blocks, &at, limit);
    if (made != STRUCK) {
        return made;
    }
    if (at.axis < 0 && read_only) {
        return NOT_AT_HAND;
    }
    int axis = at.axis >= 0 ? at.axis : entry_axis(blocks, at);
    *hit = (terrain_hit){.t = at.t,
                         .block = cell_of(&at),
                         .normal = {axis == 0 ? -at.step[0] : 0, axis == 1 ? -at.step[1] : 0,
                                    axis == 2 ? -at.step[2] : 0}};
    return STRUCK;
}

bool terrain_cast(terrain_blocks *blocks, const varve_ray *ray, double limit, terrain_hit *hit) {
    return cast_far(blocks, ray, limit, false, hit) == STRUCK;
}

/* ---- Rays that stay in one chunk ------------------------------------------------------------ */

/* Nearly all of a drop's or a foot's rays do. They take the same steps, with nothing to skip. */
typedef struct axis_walk {
    int32_t cell, step;
    double next; /* when it leaves the cell */
} axis_walk;

static ALWAYS_INLINE axis_walk start_along(double from, double along) {
    int32_t whole = (int32_t)from;
    if (along < 0) {
        int32_t cell = whole - (whole >= from);
        return (axis_walk){cell, -1, (cell - from) / along};
    }
    int32_t cell = whole - (whole > from);
    return along > 0 ? (axis_walk){cell, 1, (cell + 1 - from) / along}
                     : (axis_walk){cell, 0, NEVER};
}

/* False if that leaves the chunk. */
static ALWAYS_INLINE bool step_along(axis_walk *at, double from, double along) {
    int32_t before = at->cell;
    at->cell += at->step;
    at->next = (at->cell + (at->step > 0) - from) / along;
    return (before ^ at->cell) >> 5 == 0;
}

/* LEFT_CHUNK stands for any ray that needs the general way. */
static ALWAYS_INLINE progress cast_near(const terrain_blocks *blocks, const varve_ray *ray,
                                        double limit, terrain_hit *hit) {
    varve_vec3 from = ray->from, along = ray->along;
    if (!(fabs(from.x) + fabs(from.y) + fabs(from.z) < 0x1p24 &&
          fabs(along.x) + fabs(along.y) + fabs(along.z) < TERRAIN_SIDE)) {
        return LEFT_CHUNK;
    }
    axis_walk x = start_along(from.x, along.x), y = start_along(from.y, along.y),
              z = start_along(from.z, along.z);
    const terrain_entry *entry = terrain_entry_for(blocks, ivec3(x.cell, y.cell, z.cell));
    if (!terrain_entry_holds(entry, ivec3(x.cell, y.cell, z.cell)) || entry->open) {
        return LEFT_CHUNK;
    }
    const uint32_t *solid = entry->columns->solid;
    bool within = (solid[terrain_column_of(x.cell, z.cell)] >> (y.cell & 31) & 1) == 0;
    while (within) {
        double t = varve_min(varve_min(x.next, y.next), z.next);
        if (t > limit) {
            return ENDED;
        }
        if (x.next == t) {
            *hit = (terrain_hit){.t = x.next, .normal.x = -x.step};
            within = step_along(&x, from.x, along.x);
        } else if (y.next == t) {
            *hit = (terrain_hit){.t = y.next, .normal.y = -y.step};
            within = step_along(&y, from.y, along.y);
        } else {
            *hit = (terrain_hit){.t = z.next, .normal.z = -z.step};
            within = step_along(&z, from.z, along.z);
        }
        if (within && solid[terrain_column_of(x.cell, z.cell)] >> (y.cell & 31) & 1) {
            hit->block = ivec3(x.cell, y.cell, z.cell);
            return STRUCK;
        }
    }
    return LEFT_CHUNK;
}

static inline void keep_nearer(varve_hit *hit, const terrain_hit *found, varve_id id) {
    if (found->t < hit->t) {
        *hit = (varve_hit){found->t, ivec3_point(found->normal), id,
                           terrain_block_number(found->block)};
    }
}

void terrain_cast_all(terrain_blocks *blocks, varve_id id, const varve_ray *rays, varve_hit *hits,
                      size_t count, bool read_only) {
    for (size_t i = 0; i < count; i++) {
        double limit = varve_min(hits[i].t, 1);
        terrain_hit found, found_far;
        progress made = cast_near(blocks, &rays[i], limit, &found);
        if (made == STRUCK) {
            keep_nearer(&hits[i], &found, id);
        } else if (made == LEFT_CHUNK) {
            made = cast_far(blocks, &rays[i], limit, read_only, &found_far);
            if (made == STRUCK) {
                keep_nearer(&hits[i], &found_far, id);
            } else if (made == NOT_AT_HAND) {
                hits[i].t = VARVE_UNANSWERED;
            }
        }
    }
}
