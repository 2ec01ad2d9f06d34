/* Rays through the blocks, by 3D DDA (Amanatides and Woo, 1987), skipping empty chunks. A ray
 * crosses one plane at a time, x before y before z at a tie. Unlike theirs, each crossing's t is
 * (plane - from) / along, never a running sum, so a skip lands exactly where single steps would. */
#include "platform/bits.h"
#include "terrain/query.h"

#define NEVER HUGE_VAL

static int32_t top_over(ibox box, int32_t x, int32_t z) {
    return ibox_contains(box, ivec3(x, box.high.y - 1, z)) ? box.high.y - 1 : -1;
}

/* The highest solid block of a column from `high` down to `low`, or -1. Where nothing is edited it
 * needs only the column's height, so scattered rays do not churn the cache. */
static int32_t highest_solid(terrain_blocks *blocks, int32_t x, int32_t z, int32_t high,
                             int32_t low) {
    if (!ibox_contains(blocks->face, ivec3(x, 0, z))) {
        return -1;
    }
    int32_t height = terrain_height_after(&blocks->generator, &blocks->square, x, z);
    int32_t added =
        terrain_max(top_over(blocks->edits.built, x, z), top_over(blocks->models.bounds, x, z));
    int32_t y = terrain_min(high, terrain_max(height - 1, added));
    for (; y >= terrain_max(low, 0); y = (y & ~31) - 1) {
        varve_ivec3 chunk = terrain_chunk_of(ivec3(x, y, z));
        if (!terrain_has_entry(blocks, ivec3(x, y, z)) && terrain_pristine(blocks, chunk)) {
            if (height <= (y & ~31)) {
                continue;
            }
            if (y >= height - TERRAIN_ROOF) {
                y = terrain_min(y, height - 1);
                break;
            }
        }
        uint32_t bits = terrain_look_up(blocks, chunk)->columns->solid[terrain_column_of(x, z)] &
                        terrain_bits(0, y & 31);
        if (bits != 0) {
            y = (y & ~31) + bits_highest32(bits);
            break;
        }
    }
    return y >= low ? terrain_max(y, -1) : -1;
}

int32_t terrain_surface(terrain_blocks *blocks, int32_t x, int32_t z) {
    return highest_solid(blocks, x, z, TERRAIN_MAX_HEIGHT, 0) + 1;
}

/* ---- Walking -------------------------------------------------------------------------------- */

typedef struct dda {
    double from[3], along[3];
    int32_t cell[3], step[3];
    int32_t low[3], high[3]; /* the first and last blocks that may be solid */
    double t;
    int axis; /* of the last crossing */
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

typedef enum progress { STRUCK, ENDED, LEFT_CHUNK } progress;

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

static bool walk_on(terrain_blocks *blocks, dda *at, double limit) {
    progress made = LEFT_CHUNK;
    while (made == LEFT_CHUNK && enter_bounds(at, limit)) {
        const terrain_entry *entry = terrain_entry_at(blocks, cell_of(at));
        made = !terrain_entry_uniform(entry) ? cross_blocks(at, entry->columns->solid, limit)
               : entry->type                 ? STRUCK
                                             : cross_air(at, limit);
    }
    return made == STRUCK;
}

static bool cast_down(terrain_blocks *blocks, dda *at, double limit) {
    int32_t lowest = terrain_floor(at->from[1] + at->along[1] * limit) - 1;
    int32_t y = highest_solid(blocks, at->cell[0], at->cell[2], at->cell[1], lowest);
    if (y >= 0 && y != at->cell[1]) {
        at->t = exit_time(at, 1, y + 1);
        at->axis = 1;
        at->cell[1] = y;
    }
    return y >= 0 && at->t <= limit;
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

/* The blocks that a short ray may meet along an axis, with a margin for rounding. */
static inline bool find_reach(double from, double along, int32_t *low, int32_t *high) {
    double margin = along == 0 ? 0 : 1e-6, to = from + along;
    if (!(fabs(along) < TERRAIN_SIDE && fabs(from) < TERRAIN_MAX_WIDTH)) {
        return false;
    }
    double least = varve_min(from, to) - margin, most = varve_max(from, to) + margin;
    *low = (int32_t)least - ((int32_t)least > least);
    *high = (int32_t)most - ((int32_t)most > most);
    return true;
}

/* Most short rays stay in the air of a few columns of one chunk. */
static bool is_plainly_clear(const terrain_blocks *blocks, const varve_ray *ray) {
    varve_ivec3 low, high;
    if (!find_reach(ray->from.x, ray->along.x, &low.x, &high.x) ||
        !find_reach(ray->from.y, ray->along.y, &low.y, &high.y) ||
        !find_reach(ray->from.z, ray->along.z, &low.z, &high.z)) {
        return false;
    }
    const terrain_entry *entry = terrain_entry_for(blocks, low);
    if (((high.x - low.x) | (high.z - low.z)) > 1 || !terrain_entry_holds(entry, low) ||
        !terrain_entry_holds(entry, high) || entry->open) {
        return false;
    }
    const uint32_t *solid = entry->columns->solid;
    uint32_t bits =
        solid[terrain_column_of(low.x, low.z)] | solid[terrain_column_of(high.x, low.z)] |
        solid[terrain_column_of(low.x, high.z)] | solid[terrain_column_of(high.x, high.z)];
    return (bits & terrain_bits(low.y & 31, high.y & 31)) == 0;
}

bool terrain_cast(terrain_blocks *blocks, const varve_ray *ray, double limit, terrain_hit *hit) {
    if (is_plainly_clear(blocks, ray)) {
        return false;
    }
    int32_t ceiling = terrain_ceiling(blocks);
    if (ray->from.y > ceiling && ray->from.y + ray->along.y > ceiling + 1) {
        return false;
    }
    const ibox *face = &blocks->face;
    dda at = {.from = {ray->from.x, ray->from.y, ray->from.z},
              .along = {ray->along.x, ray->along.y, ray->along.z},
              .low = {face->low.x, 0, face->low.z},
              .high = {face->high.x - 1, ceiling - 1, face->high.z - 1},
              .axis = -1};
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(at.from[axis] + at.along[axis])) {
            return false;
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
    if (!(downward ? cast_down(blocks, &at, limit) : walk_on(blocks, &at, limit))) {
        return false;
    }
    int axis = at.axis >= 0 ? at.axis : entry_axis(blocks, at);
    *hit = (terrain_hit){.t = at.t,
                         .block = cell_of(&at),
                         .normal = {axis == 0 ? -at.step[0] : 0, axis == 1 ? -at.step[1] : 0,
                                    axis == 2 ? -at.step[2] : 0}};
    return true;
}
