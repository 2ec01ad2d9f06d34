/* The poses of plants, for a host that draws them. These are pure functions, for any thread. */
#ifndef VARVE_PLANTS_H
#define VARVE_PLANTS_H

#include <varve/maths.h>

enum { VARVE_MAX_STEMS = 64 };

/* One plant, from the vegetation's arrays `plants`, `yaw` and `form`. Set `size`. */
typedef struct varve_plant {
    uint32_t size;
    bool rigid;
    int32_t stems;
    double height;
    double arch; /* degrees; negative for a plant that has no such key */
    double yaw;  /* degrees */
    varve_vec3 root;
} varve_plant;

/* The vegetation's array `wind`. Frozen, as are the next two. */
typedef struct varve_wind {
    varve_vec3 direction;
    double strength, frequency;
    double time; /* seconds */
} varve_wind;

/* A row of the array `joints`. */
typedef struct varve_stem {
    varve_vec3 root, middle, tip;
} varve_stem;

/* From a bone's space to the world's: origin + varve_rotate(&axes, point). y runs along the bone, x
 * across its frond, and z out of the frond's underside. */
typedef struct varve_bone {
    varve_vec3 origin;
    varve_axes axes;
} varve_bone;

/* Writes the static form's stems: bit for bit the `joints` that the plant has if it is awake and
 * untouched. `wind` may be NULL for still air. False if the plant is not one that Varve could make.
 */
VARVE_API bool varve_plant_pose(const varve_plant *plant, const varve_wind *wind,
                                varve_stem *stems);

/* Writes two bones for each stem of a pose of either form, the lower first. Those of the pose in
 * still air are the bind pose. A bone takes the shortest turn from there, so it never twists. */
VARVE_API bool varve_plant_bones(const varve_plant *plant, const varve_stem *stems,
                                 varve_bone *bones);

#endif
