/* The poses of a plant, and how its bones move. A bone is a direction, so it cannot change its
 * length. It is kept as an offset from the static form's, so the two forms share the wind. */
#include "vegetation/vegetation.h"

enum { PUSH_PASSES = 3 };

/* The springs' natural frequency in radians a second, and their share of critical damping. */
#define NATURAL_FREQUENCY 14.0
#define DAMPING_RATIO 0.6

/* A plant is at rest once no joint can swing farther than this from the static form, in metres. */
#define REST 4e-4

/* Shares of a stem's length. Its foot is left out of collisions: it cannot get out of the way. */
#define THICKNESS 0.01
#define FOOT 0.1

/* The lowest y of a bone's direction. No wind leans one so far, so none is ever opposite its rest.
 */
#define FLATTEST 0.05

#define GOLDEN_ANGLE 137.50776405003785
#define GUST_LENGTH 12.0

static const varve_vec3 up = {0, 1, 0};

typedef vegetation_bones bones;

size_t vegetation_spring_count(const vegetation_def *def) {
    return def->kind == VEGETATION_RIGID ? 1 : 2 * (size_t)def->stems;
}

static bool is_zero(varve_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static double squared_distance(varve_vec3 a, varve_vec3 b) {
    return varve_dot(varve_sub(a, b), varve_sub(a, b));
}

/* Gusts travel downwind as a wave. */
static varve_vec3 gust_at(const vegetation_state *vegetation, varve_vec3 root) {
    const vegetation_wind *wind = &vegetation->wind;
    varve_vec3 way = varve_normalize(wind->direction);
    way.y = 0;
    double turns = vegetation->context->time * wind->frequency - varve_dot(root, way) / GUST_LENGTH;
    return varve_scale(way, wind->strength *
                                (0.6 + 0.4 * varve_sin_degrees(360 * (turns - floor(turns)))));
}

/* Stems lie on Vogel's sunflower spiral. The outermost leans 5 degrees in its lower bone and 9 in
 * its upper. */
static bones still_bones(const vegetation_def *def, double yaw, int32_t stem) {
    double turn = yaw + GOLDEN_ANGLE * stem;
    double share = sqrt((stem + 1.0) / def->stems);
    varve_vec3 out = {share * varve_cos_degrees(turn), 0, -share * varve_sin_degrees(turn)};
    return (bones){varve_normalize(varve_advance(up, out, 0.09)),
                   varve_normalize(varve_advance(up, out, 0.16))};
}

varve_status vegetation_derive_plant(const vegetation_state *vegetation, vegetation_plant *plant) {
    const vegetation_stand *stand = &vegetation->stands.items[plant->stand];
    if (!VARVE_RESIZE(vegetation->context->memory, &plant->still, (size_t)stand->def.stems)) {
        return VARVE_NO_MEMORY;
    }
    plant->root = vegetation_root(stand, (size_t)plant->index);
    double yaw = vegetation_yaw(vegetation->context, stand, (size_t)plant->index);
    for (int32_t i = 0; i < stand->def.stems; i++) {
        plant->still.items[i] = still_bones(&stand->def, yaw, i);
    }
    return VARVE_OK;
}

static bones blown_bones(bones still, varve_vec3 gust) {
    return (bones){varve_normalize(varve_advance(still.lower, gust, 0.7)),
                   varve_normalize(varve_advance(still.upper, gust, 1.3))};
}

/* The shortest turn that takes `up` to `tilt`, applied to a direction. By Rodrigues' formula, with
 * k = up x tilt, that is v + k x v + k x (k x v) / (1 + up . tilt). */
static varve_vec3 tilted(varve_vec3 direction, varve_vec3 tilt) {
    varve_vec3 axis = varve_cross(up, tilt);
    varve_vec3 swing = varve_cross(axis, direction);
    return varve_advance(varve_add(direction, swing), varve_cross(axis, swing), 1 / (1 + tilt.y));
}

static bones tilted_bones(bones still, varve_vec3 tilt) {
    return (bones){tilted(still.lower, tilt), tilted(still.upper, tilt)};
}

static varve_vec3 deflected(varve_vec3 direction, varve_vec3 offset) {
    if (is_zero(offset)) {
        return direction;
    }
    varve_vec3 sum = varve_add(direction, offset);
    sum.y = varve_max(sum.y, FLATTEST * varve_max(sqrt(sum.x * sum.x + sum.z * sum.z), 1));
    return varve_normalize(sum);
}

/* The upper bone is carried by the lower. */
static bones deflected_bones(bones blown, const vegetation_spring springs[2]) {
    return (bones){deflected(blown.lower, springs[0].offset),
                   deflected(blown.upper, varve_add(springs[0].offset, springs[1].offset))};
}

static vegetation_stem stem_of(varve_vec3 root, bones pose, double height) {
    varve_vec3 middle = varve_advance(root, pose.lower, height / 2);
    return (vegetation_stem){root, middle, varve_advance(middle, pose.upper, height / 2)};
}

/* Writes the dynamic form, and returns how far its farthest joint is from the static form's. */
double vegetation_pose(const vegetation_state *vegetation, const vegetation_plant *plant,
                       vegetation_stem *stems) {
    const vegetation_def *def = vegetation_def_of(vegetation, plant);
    const vegetation_spring *springs = plant->springs.items;
    bool rigid = def->kind == VEGETATION_RIGID;
    varve_vec3 gust = gust_at(vegetation, plant->root);
    varve_vec3 tilt = varve_normalize(varve_add(up, gust));
    double farthest = 0;
    for (int32_t i = 0; i < def->stems; i++) {
        bones still = plant->still.items[i];
        bones blown = rigid ? tilted_bones(still, tilt) : blown_bones(still, gust);
        bones bent = rigid ? tilted_bones(still, deflected(tilt, springs[0].offset))
                           : deflected_bones(blown, &springs[2 * i]);
        vegetation_stem fixed = stem_of(plant->root, blown, def->height);
        stems[i] = stem_of(plant->root, bent, def->height);
        farthest = varve_max(farthest, squared_distance(stems[i].middle, fixed.middle));
        farthest = varve_max(farthest, squared_distance(stems[i].tip, fixed.tip));
    }
    return sqrt(farthest);
}

/* A damped spring's energy only falls, so it bounds every later swing. */
bool vegetation_at_rest(const vegetation_state *vegetation, const vegetation_plant *plant) {
    double limit = REST / (1.5 * varve_max(vegetation_def_of(vegetation, plant)->height, 1));
    for (size_t i = 0; i < plant->springs.count; i++) {
        const vegetation_spring *spring = &plant->springs.items[i];
        if (varve_dot(spring->offset, spring->offset) +
                varve_dot(spring->rate, spring->rate) / (NATURAL_FREQUENCY * NATURAL_FREQUENCY) >
            limit * limit) {
            return false;
        }
    }
    return true;
}

/* The underdamped harmonic oscillator, x'' + 2 zeta omega x' + omega^2 x = 0, is solved in closed
 * form over a frame, so no tick rate makes it unstable. */
vegetation_swing vegetation_swing_over(double dt) {
    double decay = DAMPING_RATIO * NATURAL_FREQUENCY;
    double damped_frequency = NATURAL_FREQUENCY * sqrt(1 - DAMPING_RATIO * DAMPING_RATIO);
    double fade = varve_exp(-decay * dt);
    double even = fade * varve_cos(damped_frequency * dt),
           odd = fade * varve_sin(damped_frequency * dt) / damped_frequency;
    return (vegetation_swing){even + decay * odd, odd, -NATURAL_FREQUENCY * NATURAL_FREQUENCY * odd,
                              even - decay * odd};
}

static void relax(vegetation_plant *plant, vegetation_swing swing) {
    for (size_t i = 0; i < plant->springs.count; i++) {
        vegetation_spring was = plant->springs.items[i];
        vegetation_spring now = {varve_advance(varve_scale(was.offset, swing.offset_kept), was.rate,
                                               swing.offset_per_rate),
                                 varve_advance(varve_scale(was.rate, swing.rate_kept), was.offset,
                                               swing.rate_per_offset)};
        /* Left to itself it would fade into subnormal numbers, which are slow. */
        bool spent = varve_dot(now.offset, now.offset) + varve_dot(now.rate, now.rate) < 1e-24;
        plant->springs.items[i] = spent ? (vegetation_spring){0} : now;
    }
}

/* The limbs that are near enough to a plant to touch it. */
typedef struct nearby {
    const varve_convex *limbs[128];
    varve_bounds boxes[128];
    size_t count;
} nearby;

static void find_limbs(const vegetation_plant *plant, double height, nearby *within) {
    varve_bounds reach =
        varve_bounds_grow((varve_bounds){plant->root, plant->root}, height * (1 + THICKNESS));
    within->count = 0;
    for (size_t i = 0; i < plant->inside.count; i++) {
        const varve_mover *actor = plant->inside.items[i];
        for (size_t j = 0; j < actor->limb_count && within->count < VARVE_COUNT(within->limbs);
             j++) {
            within->limbs[within->count] = &actor->limbs[j];
            within->boxes[within->count] = varve_convex_bounds(&actor->limbs[j]);
            within->count += varve_bounds_touch(within->boxes[within->count], reach);
        }
    }
}

/* A stretch of stem that turns about a pivot. */
typedef struct lever {
    varve_vec3 pivot, direction;
    double from, to; /* along the direction */
    double thickness;
} lever;

/* The change of direction that takes a lever out of the limb that it is deepest in. */
static varve_vec3 push_on(const lever *arm, const nearby *within) {
    varve_vec3 start = varve_advance(arm->pivot, arm->direction, arm->from);
    varve_vec3 end = varve_advance(arm->pivot, arm->direction, arm->to);
    varve_bounds box = varve_bounds_grow(varve_bounds_between(start, end), arm->thickness);
    varve_gap deepest = {0};
    for (size_t i = 0; i < within->count; i++) {
        if (varve_bounds_touch(box, within->boxes[i])) {
            varve_convex bone = {.kind = VARVE_CAPSULE,
                                 .centre = varve_lerp(start, end, 0.5),
                                 .half.y = (arm->to - arm->from) / 2,
                                 .radius = arm->thickness,
                                 .axes = {tilted(varve_v3(1, 0, 0), arm->direction), arm->direction,
                                          tilted(varve_v3(0, 0, 1), arm->direction)}};
            varve_gap gap = varve_convex_gap(&bone, within->limbs[i]);
            deepest = gap.distance < deepest.distance ? gap : deepest;
        }
    }
    double leverage = varve_clamp(varve_dot(varve_sub(deepest.point, arm->pivot), arm->direction),
                                  arm->to / 3, arm->to);
    return varve_scale(deepest.normal, varve_min(-deepest.distance / leverage, 0.5));
}

/* A push moves a bone and stops it springing back, but gives it no speed: nothing is flung, not
 * even by a teleport. `direction` is where the wind and the bone below would have it. */
static void give_way(vegetation_spring *spring, varve_vec3 direction, varve_vec3 carried,
                     varve_vec3 pushed) {
    varve_vec3 offset = varve_sub(varve_sub(pushed, direction), carried);
    varve_vec3 way = varve_normalize(varve_sub(offset, spring->offset));
    spring->offset = offset;
    spring->rate = varve_advance(spring->rate, way, varve_max(-varve_dot(spring->rate, way), 0));
}

/* Turns a lever out of the limbs, by position projection. False if none touched it. */
static bool turn_aside(lever *arm, const nearby *within) {
    int pass = 0;
    for (; pass < PUSH_PASSES; pass++) {
        varve_vec3 push = push_on(arm, within);
        if (is_zero(push)) {
            break;
        }
        arm->direction = deflected(arm->direction, push);
    }
    return pass > 0;
}

static void push_skinned(const vegetation_def *def, vegetation_plant *plant, varve_vec3 gust,
                         const nearby *within) {
    double length = def->height / 2;
    for (int32_t i = 0; i < def->stems; i++) {
        vegetation_spring *springs = &plant->springs.items[2 * i];
        bones blown = blown_bones(plant->still.items[i], gust);
        lever lower = {plant->root, deflected(blown.lower, springs[0].offset), FOOT * def->height,
                       length, THICKNESS * def->height};
        if (turn_aside(&lower, within)) {
            give_way(&springs[0], blown.lower, varve_v3(0, 0, 0), lower.direction);
        }
        lever upper = {varve_advance(plant->root, lower.direction, length),
                       deflected_bones(blown, springs).upper, lower.from, length, lower.thickness};
        if (turn_aside(&upper, within)) {
            give_way(&springs[1], blown.upper, springs[0].offset, upper.direction);
        }
    }
}

/* To the limbs a rigid plant is one stalk, as thick as its stems are spread half way up. */
static void push_rigid(const vegetation_def *def, vegetation_plant *plant, varve_vec3 gust,
                       const nearby *within) {
    varve_vec3 tilt = varve_normalize(varve_add(up, gust));
    double thickness = (0.045 + THICKNESS) * def->height;
    lever stalk = {plant->root, deflected(tilt, plant->springs.items[0].offset),
                   2 * FOOT * def->height, def->height - thickness, thickness};
    if (turn_aside(&stalk, within)) {
        give_way(&plant->springs.items[0], tilt, varve_v3(0, 0, 0), stalk.direction);
    }
}

/* Moves a dynamic plant on by a frame. */
void vegetation_bend(const vegetation_state *vegetation, vegetation_plant *plant) {
    const vegetation_def *def = vegetation_def_of(vegetation, plant);
    relax(plant, vegetation->swing);
    nearby within;
    find_limbs(plant, def->height, &within);
    if (within.count == 0) {
        return;
    }
    varve_vec3 gust = gust_at(vegetation, plant->root);
    if (def->kind == VEGETATION_RIGID) {
        push_rigid(def, plant, gust, &within);
    } else {
        push_skinned(def, plant, gust, &within);
    }
}
