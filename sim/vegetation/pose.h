/* The static form of a plant: the directions of its bones in still air and in the wind. */
#ifndef VEGETATION_POSE_H
#define VEGETATION_POSE_H

#include <varve/plants.h>

/* The lowest y of a lower bone's direction, and of any bone of a plant with no arch. No wind leans
 * one so far, so none is ever opposite its rest. */
#define VEGETATION_FLATTEST 0.05

#define VEGETATION_UP ((varve_vec3){0, 1, 0})

/* The directions of a stem's two bones. */
typedef struct vegetation_bones {
    varve_vec3 lower, upper;
} vegetation_bones;

/* The level direction in which a stem leans. */
varve_vec3 vegetation_outward(double yaw, int32_t stem);

vegetation_bones vegetation_still_bones(const varve_plant *plant, int32_t stem);
varve_vec3 vegetation_gust(const varve_wind *wind, varve_vec3 root);

/* The shortest turn that takes up to `tilt`, applied to a direction. By Rodrigues' formula, with
 * k = up x tilt, that is v + k x v + k x (k x v) / (1 + up . tilt). */
static inline varve_vec3 vegetation_tilted(varve_vec3 direction, varve_vec3 tilt) {
    varve_vec3 axis = varve_cross(VEGETATION_UP, tilt);
    varve_vec3 swing = varve_cross(axis, direction);
    return varve_advance(varve_add(direction, swing), varve_cross(axis, swing), 1 / (1 + tilt.y));
}

static inline vegetation_bones vegetation_tilted_bones(vegetation_bones still, varve_vec3 tilt) {
    return (vegetation_bones){vegetation_tilted(still.lower, tilt),
                              vegetation_tilted(still.upper, tilt)};
}

/* The nearest unit direction whose y is at least `floor`. */
varve_vec3 vegetation_held_above(varve_vec3 direction, double floor);

/* The lowest y of an arched stem's upper bone, which may droop until its tip is nearly down. */
static inline double vegetation_droop_limit(varve_vec3 lower) {
    return varve_max(-0.8, VEGETATION_FLATTEST - lower.y);
}

vegetation_bones vegetation_blown_arch(vegetation_bones still, varve_vec3 gust);

/* A skinned stem in a gust. */
static inline vegetation_bones vegetation_blown_bones(vegetation_bones still, varve_vec3 gust,
                                                      bool arched) {
    return arched ? vegetation_blown_arch(still, gust)
                  : (vegetation_bones){varve_normalize(varve_advance(still.lower, gust, 0.7)),
                                       varve_normalize(varve_advance(still.upper, gust, 1.3))};
}

static inline varve_stem vegetation_stem_of(varve_vec3 root, vegetation_bones pose, double height) {
    varve_vec3 middle = varve_advance(root, pose.lower, height / 2);
    return (varve_stem){root, middle, varve_advance(middle, pose.upper, height / 2)};
}

#endif
