/* Rays of the rest of the world against a chunk's voxels, by 3D DDA (Amanatides and Woo, 1987).
 * They go from voxel to voxel across faces, as light does, and cross an empty block in one step. */
#include "geometry/ray_box.h"
#include "sediment/derived/derived.h"

/* A start this near to a face, in voxels, is on it: it is likely to be an earlier hit. */
#define ON_FACE 1e-8

typedef struct dda {
    double from[3], along[3]; /* in the grid */
    double inverse[3];
    int32_t count[3], cell[3];
    double t; /* at which the ray entered the cell */
    int axis; /* across which it did, or -1 if it started there */
} dda;

static void aim(dda *ray, int axis, double from, double along, int32_t count) {
    ray->from[axis] = fabs(from - rint(from)) < ON_FACE ? rint(from) : from;
    ray->along[axis] = fabs(along) > 1e-200 ? along : 0;
    ray->inverse[axis] = ray->along[axis] != 0 ? 1 / along : 0;
    ray->count[axis] = count;
}

/* The cell that the ray is heading into along an axis, from `low` up to but excluding `high`. */
static int32_t cell_within(const dda *ray, int axis, int32_t low, int32_t high) {
    double at = varve_clamp(ray->from[axis] + ray->along[axis] * ray->t, low, high);
    int32_t cell = (int32_t)at - (ray->along[axis] < 0 && at == (int32_t)at);
    return cell < low ? low : cell < high ? cell : high - 1;
}

/* Moves to the first cell of the chunk, if there is one by `limit`. */
static bool enter(dda *ray, double limit) {
    ray_box_span span =
        ray_box_clip(varve_v3(ray->from[0], ray->from[1], ray->from[2]),
                     varve_v3(ray->along[0], ray->along[1], ray->along[2]),
                     (varve_bounds){.high = varve_v3(ray->count[0], ray->count[1], ray->count[2])});
    if (span.enter > limit) {
        return false;
    }
    ray->t = span.enter > 0 ? span.enter : 0;
    ray->axis = span.enter > 0 ? span.axis : -1;
    /* The way out is rounded as the steps will round it, which is not as the span is. */
    double leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        if (ray->along[axis] != 0) {
            int32_t plane = ray->along[axis] > 0 ? ray->count[axis] : 0;
            leave = varve_min(leave, (plane - ray->from[axis]) * ray->inverse[axis]);
        }
        ray->cell[axis] = cell_within(ray, axis, 0, ray->count[axis]);
    }
    return ray->t < leave && ray->t <= limit;
}

/* Moves to the cell after the aligned cube of `side` voxels that the ray is in. */
static void step(dda *ray, int32_t side) {
    double soonest = INFINITY;
    int across = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t plane = (ray->cell[axis] & -side) + (ray->along[axis] > 0 ? side : 0);
        double t = (plane - ray->from[axis]) * ray->inverse[axis];
        if (ray->along[axis] != 0 && t < soonest) {
            soonest = t;
            across = axis;
        }
    }
    ray->t = varve_max(ray->t, soonest);
    ray->axis = across;
    for (int axis = 0; axis < 3; axis++) {
        int32_t cell = ray->cell[axis], low = cell & -side;
        if (axis == across) {
            ray->cell[axis] = ray->along[axis] > 0 ? low + side : low - 1;
        } else if (side > 1 && ray->along[axis] != 0 && soonest <= 1) {
            ray->cell[axis] = ray->along[axis] > 0 ? cell_within(ray, axis, cell, low + side)
                                                   : cell_within(ray, axis, low, cell + 1);
        }
    }
}

static bool filled_beside(const sediment_chunk *chunk, const dda *ray, int axis, int32_t way) {
    return sediment_filled(chunk, ray->cell[0] + (axis == 0) * way,
                           ray->cell[1] + (axis == 1) * way, ray->cell[2] + (axis == 2) * way);
}

/* A ray that starts on the surface of a filled cell hits the face that it points into, and misses
 * if it runs along one. */
static bool meet_at_start(const sediment_chunk *chunk, dda *ray) {
    for (int axis = 0; axis < 3; axis++) {
        double within = ray->from[axis] - ray->cell[axis];
        if ((within == 0 || within == 1) &&
            !filled_beside(chunk, ray, axis, within == 0 ? -1 : 1)) {
            if (ray->along[axis] == 0) {
                return false;
            }
            ray->axis = axis;
        }
    }
    return true;
}

/* A web's column stops short of the top of its voxel. */
static bool meet_column(const sediment_chunk *web, dda *ray) {
    double top = sediment_column_height(web, ray->cell[0], ray->cell[2]);
    double above = ray->from[1] + ray->along[1] * ray->t - top;
    if (above < -ON_FACE) {
        return true;
    }
    dda next = *ray;
    step(&next, 1);
    double t = ray->along[1] < 0 ? (top - ray->from[1]) / ray->along[1] : INFINITY;
    if (ray->along[1] >= 0 || (t > next.t && next.axis != 1)) {
        return false;
    }
    ray->t = varve_max(t, ray->t);
    ray->axis = 1;
    return true;
}

/* Walks to the first filled voxel. */
static bool advance(const sediment_chunk *chunk, dda *ray, double limit) {
    bool grazing = false; /* along the surface that it started on */
    while (ray->t <= limit && sediment_inside(chunk, ray->cell[0], ray->cell[1], ray->cell[2])) {
        const int32_t *at = ray->cell;
        if (chunk->block_filled[sediment_block_of(chunk, at[0], at[1], at[2])] == 0) {
            step(ray, VARVE_BLOCK);
            continue;
        }
        if (sediment_filled(chunk, at[0], at[1], at[2]) &&
            (!chunk->web || meet_column(chunk, ray))) {
            grazing = (ray->axis < 0 || grazing) && !meet_at_start(chunk, ray);
            if (!grazing) {
                return ray->t <= limit;
            }
        }
        step(ray, 1);
    }
    return false;
}

void sediment_cast_ray(const sediment_chunk *chunk, const varve_ray *ray, varve_hit *hit) {
    varve_vec3 from = sediment_to_grid(chunk, ray->from);
    varve_vec3 along = varve_unrotate(&chunk->axes, ray->along);
    dda path;
    aim(&path, 0, from.x, along.x / chunk->spacing.x, chunk->count.x);
    aim(&path, 1, from.y, along.y / chunk->spacing.y, chunk->count.y);
    aim(&path, 2, from.z, along.z / chunk->spacing.z, chunk->count.z);
    double limit = varve_min(hit->t, 1);
    if (!enter(&path, limit) || !advance(chunk, &path, limit) || !(path.t < hit->t)) {
        return;
    }
    varve_vec3 normal = {0, 0, 0};
    if (path.axis >= 0) {
        varve_vec3 axis = path.axis == 0   ? chunk->axes.x
                          : path.axis == 1 ? chunk->axes.y
                                           : chunk->axes.z;
        normal = varve_advance(normal, axis, path.along[path.axis] > 0 ? -1 : 1);
    }
    *hit = (varve_hit){fabs(path.t), normal, chunk->def.id,
                       sediment_voxel_at(path.cell[0], path.cell[1], path.cell[2])};
}
