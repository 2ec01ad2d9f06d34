/* The static form, which the simulation and hosts share, and the bones that skin either form. */
#include "vegetation/pose.h"

#include "platform/processor.h"

#define GOLDEN_ANGLE 137.50776405003785
#define GUST_LENGTH 12.0

/* The share of an arch that the lower bone leans by. At 120 degrees the tip still clears the
 * ground. */
#define LOWER_ARCH 0.4

/* Gusts travel downwind as a wave. */
varve_vec3 vegetation_gust(const varve_wind *wind, varve_vec3 root) {
    varve_vec3 way = varve_normalize(wind->direction);
    way.y = 0;
    double turns = wind->time * wind->frequency - varve_dot(root, way) / GUST_LENGTH;
    return varve_scale(way, wind->strength *
                                (0.6 + 0.4 * varve_sin_degrees(360 * (turns - floor(turns)))));
}

varve_vec3 vegetation_outward(double yaw, int32_t stem) {
    double turn = yaw + GOLDEN_ANGLE * stem;
    return varve_v3(varve_cos_degrees(turn), 0, -varve_sin_degrees(turn));
}

static varve_vec3 leaning(varve_vec3 outward, double degrees) {
    return varve_advance(varve_v3(0, varve_cos_degrees(degrees), 0), outward,
                         varve_sin_degrees(degrees));
}

/* Stems lie on Vogel's sunflower spiral. With no arch, the outermost leans 5 degrees in its lower
 * bone and 9 in its upper. */
vegetation_bones vegetation_still_bones(const varve_plant *plant, int32_t stem) {
    varve_vec3 outward = vegetation_outward(plant->yaw, stem);
    double share = sqrt((stem + 1.0) / plant->stems);
    if (plant->arch >= 0) {
        return (vegetation_bones){leaning(outward, LOWER_ARCH * plant->arch * share),
                                  leaning(outward, plant->arch * share)};
    }
    varve_vec3 out = varve_scale(outward, share);
    return (vegetation_bones){varve_normalize(varve_advance(VEGETATION_UP, out, 0.09)),
                              varve_normalize(varve_advance(VEGETATION_UP, out, 0.16))};
}

varve_vec3 vegetation_held_above(varve_vec3 direction, double floor) {
    if (direction.y >= floor) {
        return direction;
    }
    varve_vec3 level = varve_normalize(varve_v3(direction.x, 0, direction.z));
    level.x = level.x == 0 && level.z == 0 ? 1 : level.x;
    return varve_advance(varve_v3(0, floor, 0), level, sqrt(1 - floor * floor));
}

/* The wind turns these bones. Added to a drooping one, a gust could leave it pointing straight
 * down. */
vegetation_bones vegetation_blown_arch(vegetation_bones still, varve_vec3 gust) {
    varve_vec3 lower =
        vegetation_tilted(still.lower, varve_normalize(varve_advance(VEGETATION_UP, gust, 0.7)));
    varve_vec3 upper =
        vegetation_tilted(still.upper, varve_normalize(varve_advance(VEGETATION_UP, gust, 1.3)));
    lower = vegetation_held_above(lower, VEGETATION_FLATTEST);
    return (vegetation_bones){lower, vegetation_held_above(upper, vegetation_droop_limit(lower))};
}

/* ---- For hosts ------------------------------------------------------------------------------ */

static bool is_possible(const varve_plant *plant) {
    return plant->size >= sizeof *plant && plant->stems >= 1 && plant->stems <= VARVE_MAX_STEMS &&
           plant->height > 0 && plant->height <= 100 && plant->arch <= 120 &&
           fabs(plant->yaw) <= 1e4;
}

bool varve_plant_pose(const varve_plant *plant, const varve_wind *wind, varve_stem *stems) {
    if (!is_possible(plant)) {
        return false;
    }
    uint64_t mode = platform_float_enter();
    varve_vec3 gust = wind != NULL ? vegetation_gust(wind, plant->root) : varve_v3(0, 0, 0);
    varve_vec3 tilt = varve_normalize(varve_add(VEGETATION_UP, gust));
    for (int32_t i = 0; i < plant->stems; i++) {
        vegetation_bones still = vegetation_still_bones(plant, i);
        vegetation_bones blown = plant->rigid
                                     ? vegetation_tilted_bones(still, tilt)
                                     : vegetation_blown_bones(still, gust, plant->arch >= 0);
        stems[i] = vegetation_stem_of(plant->root, blown, plant->height);
    }
    platform_float_leave(mode);
    return true;
}

/* Parallel transport: the shortest turn that takes the y axis to `along`. For a half turn, which
 * has no shortest way, that is about x. */
static varve_axes transported(varve_axes axes, varve_vec3 along) {
    double closeness = 1 + varve_dot(axes.y, along);
    varve_vec3 across = axes.x;
    if (closeness > 1e-9) {
        across =
            varve_advance(across, varve_add(axes.y, along), -varve_dot(across, along) / closeness);
    }
    across = varve_normalize(varve_advance(across, along, -varve_dot(across, along)));
    return (varve_axes){across, along, varve_cross(across, along)};
}

bool varve_plant_bones(const varve_plant *plant, const varve_stem *stems, varve_bone *bones) {
    if (!is_possible(plant)) {
        return false;
    }
    uint64_t mode = platform_float_enter();
    for (int32_t i = 0; i < plant->stems; i++) {
        varve_vec3 outward = vegetation_outward(plant->yaw, i);
        varve_axes upright = {varve_cross(VEGETATION_UP, outward), VEGETATION_UP, outward};
        varve_axes rest = transported(upright, vegetation_still_bones(plant, i).lower);
        varve_axes lower =
            transported(rest, varve_normalize(varve_sub(stems[i].middle, stems[i].root)));
        varve_axes upper =
            transported(lower, varve_normalize(varve_sub(stems[i].tip, stems[i].middle)));
        bones[2 * i] = (varve_bone){stems[i].root, lower};
        bones[2 * i + 1] = (varve_bone){stems[i].middle, upper};
    }
    platform_float_leave(mode);
    return true;
}
