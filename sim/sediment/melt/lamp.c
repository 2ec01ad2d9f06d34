/* Brings a light into a chunk's frame, and tells which boxes of voxels it reaches. */
#include "sediment/melt/lamp.h"

#include "sediment/fill.h"
#include "sediment/search.h"

/* A centre at exactly the range, or on the cone, is lit whichever way its decimals were rounded. */
#define ALLOWANCE 1e-12

static bool melts(const sediment_light_def *def) {
    return def->on && def->melts && def->rate != 0;
}

static varve_bounds bounds_of(const sediment_light *light) {
    return varve_bounds_grow((varve_bounds){light->position, light->position}, light->def.range);
}

bool sediment_lamp_of(const varve_context *context, const sediment_light *light,
                      const sediment_chunk *chunk, sediment_lamp *lamp) {
    const sediment_light_def *def = &light->def;
    if (!melts(def) || !varve_bounds_touch(bounds_of(light), chunk->bounds)) {
        return false;
    }
    varve_vec3 grid = sediment_to_grid(chunk, light->position);
    varve_vec3 size = varve_v3(chunk->count.x, chunk->count.y, chunk->count.z);
    varve_vec3 nearest = varve_highest(varve_lowest(grid, size), varve_v3(0, 0, 0));
    /* This also bounds the fixed-point numbers, so that their products fit in 64 bits. */
    if (varve_length(varve_mul(varve_sub(grid, nearest), chunk->spacing)) > def->range) {
        return false;
    }
    varve_vec3 fixed = {rint(grid.x * SEDIMENT_UNIT), rint(grid.y * SEDIMENT_UNIT),
                        rint(grid.z * SEDIMENT_UNIT)};
    *lamp = (sediment_lamp){
        .at = {(int64_t)fixed.x, (int64_t)fixed.y, (int64_t)fixed.z},
        .grid = varve_scale(fixed, 1.0 / SEDIMENT_UNIT),
        .range = def->range * (1 + ALLOWANCE),
        .spot = def->kind == SEDIMENT_SPOT,
        .loss = sediment_fill_per_frame(context, def->rate),
        .world = light->position,
        .light = def->id,
    };
    if (lamp->spot) {
        lamp->aim = varve_unrotate(&chunk->axes, varve_normalize(light->direction));
        lamp->cosine = varve_cos_degrees(def->angle / 2) - ALLOWANCE;
        lamp->sine = varve_sin_degrees(def->angle / 2);
    }
    return sediment_reach_of(lamp, chunk, (ibox){.high = chunk->count}) != SEDIMENT_NONE;
}

varve_status sediment_find_lamps(const sediment_state *state, size_t *count) {
    for (size_t i = 0; i < state->chunks.count; i++) {
        state->chunks.items[i]->lamps.count = 0;
    }
    for (size_t i = 0; i < state->lights.count; i++) {
        const sediment_light *light = &state->lights.items[i];
        if (!melts(&light->def)) {
            continue;
        }
        sediment_found found;
        sediment_search_chunks(state, bounds_of(light), &found);
        for (sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
            sediment_lamp lamp;
            if (!sediment_lamp_of(state->context, light, chunk, &lamp)) {
                continue;
            }
            if (!VARVE_PUSH(chunk->memory, &chunk->lamps, lamp)) {
                return VARVE_NO_MEMORY;
            }
            ++*count;
        }
    }
    return VARVE_OK;
}

/* The signed distance from the cone, across cos(a) - along sin(a), of a point at an offset from the
 * lamp. It is negative within. */
static double beyond_cone(const sediment_lamp *lamp, varve_vec3 offset, double distance) {
    double along = varve_dot(offset, lamp->aim);
    double across = varve_length(varve_cross(offset, lamp->aim));
    if (along * lamp->cosine + across * lamp->sine < 0) {
        return along < 0 ? distance : -distance; /* the apex is the nearest of its surface */
    }
    return across * lamp->cosine - along * lamp->sine;
}

sediment_reach sediment_reach_of(const sediment_lamp *lamp, const sediment_chunk *chunk, ibox box) {
    varve_bounds centres = ibox_centres(box);
    varve_vec3 low = varve_mul(varve_sub(centres.low, lamp->grid), chunk->spacing);
    varve_vec3 high = varve_mul(varve_sub(centres.high, lamp->grid), chunk->spacing);
    varve_vec3 nearest = varve_highest(low, varve_lowest(high, varve_v3(0, 0, 0)));
    varve_vec3 farthest = varve_highest(varve_scale(low, -1), high);
    /* Rounding is monotonic, so these two agree with sediment_reaches exactly. */
    if (varve_dot(nearest, nearest) > lamp->range * lamp->range) {
        return SEDIMENT_NONE;
    }
    bool all = varve_dot(farthest, farthest) <= lamp->range * lamp->range;
    if (lamp->spot) {
        varve_vec3 middle = varve_lerp(low, high, 0.5);
        double distance = varve_length(middle);
        double radius = varve_length(varve_sub(high, middle));
        double margin = radius + 1e-5 * (radius + distance);
        double beyond = beyond_cone(lamp, middle, distance);
        if (beyond > margin) {
            return SEDIMENT_NONE;
        }
        all = all && beyond < -margin;
    }
    return all ? SEDIMENT_ALL : SEDIMENT_SOME;
}
