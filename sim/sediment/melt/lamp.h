/* A lamp is a light as one chunk sees it. What is lit is defined here, for every kernel. */
#ifndef SEDIMENT_MELT_LAMP_H
#define SEDIMENT_MELT_LAMP_H

#include "sediment/rows.h"
#include "sediment/sediment.h"

/* Fixed-point units to a voxel, and to half of one. */
enum { SEDIMENT_UNIT = 64, SEDIMENT_HALF_UNIT = 32 };

/* False if the light melts nothing, or cannot reach the chunk. */
bool sediment_lamp_of(const varve_context *context, const sediment_light *light,
                      const sediment_chunk *chunk, sediment_lamp *lamp);

/* Sets every chunk's `lamps`, and counts them all. */
varve_status sediment_find_lamps(const sediment_state *state, size_t *count);

/* How many of a box's voxels a lamp reaches. SOME is also the answer when it is hard to tell. */
typedef enum sediment_reach { SEDIMENT_NONE, SEDIMENT_SOME, SEDIMENT_ALL } sediment_reach;
sediment_reach sediment_reach_of(const sediment_lamp *lamp, const sediment_chunk *chunk, ibox box);

/* Whether a voxel's centre is in range and in the cone. */
static inline bool sediment_reaches(const sediment_lamp *lamp, const sediment_chunk *chunk,
                                    varve_ivec3 at) {
    varve_vec3 centre = varve_v3(at.x + 0.5, at.y + 0.5, at.z + 0.5);
    varve_vec3 offset = varve_mul(varve_sub(centre, lamp->grid), chunk->spacing);
    double squared = varve_dot(offset, offset);
    return squared <= lamp->range * lamp->range &&
           (!lamp->spot || varve_dot(offset, lamp->aim) >= lamp->cosine * sqrt(squared));
}

/* Of a voxel's two faces on an axis, the one that has the lamp strictly beyond its plane: 1 for the
 * high one, -1 for the low one, 0 for neither. */
static inline int32_t sediment_facing(const sediment_lamp *lamp, int axis, int32_t coordinate) {
    int64_t beyond = lamp->at[axis] - (int64_t)coordinate * SEDIMENT_UNIT;
    return beyond > SEDIMENT_UNIT ? 1 : beyond < 0 ? -1 : 0;
}

/* Whether the ray from the centre of such a face gets to the lamp, or out of the chunk, without
 * meeting a filled voxel. It is Amanatides and Woo's traversal, in integers. */
static inline bool sediment_ray_is_clear(const sediment_lamp *lamp, const sediment_chunk *chunk,
                                         varve_ivec3 from, int axis, int32_t facing) {
    int32_t cell[3] = {from.x, from.y, from.z};
    cell[axis] += facing;
    if (sediment_filled(chunk, cell[0], cell[1], cell[2])) {
        return false;
    }
    /* The ray crosses the next plane of an axis when it has gone plane / length of its way. */
    int64_t plane[3], length[3];
    int32_t step[3];
    for (int a = 0; a < 3; a++) {
        int64_t start = (int64_t)cell[a] * SEDIMENT_UNIT + SEDIMENT_HALF_UNIT;
        int64_t along = lamp->at[a] - start + (a == axis ? facing * SEDIMENT_HALF_UNIT : 0);
        plane[a] = a == axis ? SEDIMENT_UNIT : SEDIMENT_HALF_UNIT;
        length[a] = along < 0 ? -along : along;
        step[a] = along < 0 ? -1 : 1;
    }
    while (sediment_inside(chunk, cell[0], cell[1], cell[2])) {
        if (sediment_filled(chunk, cell[0], cell[1], cell[2])) {
            return false;
        }
        if (plane[0] >= length[0] && plane[1] >= length[1] && plane[2] >= length[2]) {
            break;
        }
        if (plane[0] * length[1] <= plane[1] * length[0] &&
            plane[0] * length[2] <= plane[2] * length[0]) {
            cell[0] += step[0];
            plane[0] += SEDIMENT_UNIT;
        } else if (plane[1] * length[2] <= plane[2] * length[1]) {
            cell[1] += step[1];
            plane[1] += SEDIMENT_UNIT;
        } else {
            cell[2] += step[2];
            plane[2] += SEDIMENT_UNIT;
        }
    }
    return true;
}

#endif
