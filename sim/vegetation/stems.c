/* The dynamic form: how a plant's bones move. A bone is a direction, so it cannot change its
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

/* How strongly an arched stem slides off a limb to its own side, against the limb's normal. */
#define PARTING 1.5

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

static varve_vec3 gust_at(const vegetation_state *vegetation, varve_vec3 root) {
    varve_wind wind = vegetation_wind_now(vegetation);
    return vegetation_gust(&wind, root);
}

varve_status vegetation_derive_plant(const vegetation_state *vegetation, vegetation_plant *plant) {
    const vegetation_stand *stand = &vegetation->stands.items[plant->stand];
    if (!VARVE_RESIZE(vegetation->context->memory, &plant->still, (size_t)stand->def.stems)) {
        return VARVE_NO_MEMORY;
    }
    plant->root = vegetation_root(stand, (size_t)plant->index);
    plant->yaw = vegetation_yaw(vegetation->context, stand, (size_t)plant->index);
    varve_plant form = {.stems = stand->def.stems, .arch = stand->def.arch, .yaw = plant->yaw};
    for (int32_t i = 0; i < stand->def.stems; i++) {
        plant->still.items[i] = vegetation_still_bones(&form, i);
    }
    return VARVE_OK;
}

/* A bone of a plant with no arch, or the stalk of a rigid one. */
static varve_vec3 deflected(varve_vec3 direction, varve_vec3 offset) {
    if (is_zero(offset)) {
        return direction;
    }
    varve_vec3 sum = varve_add(direction, offset);
    sum.y =
        varve_max(sum.y, VEGETATION_FLATTEST * varve_max(sqrt(sum.x * sum.x + sum.z * sum.z), 1));
    return varve_normalize(sum);
}

static varve_vec3 deflected_above(varve_vec3 direction, varve_vec3 offset, double floor) {
    varve_vec3 sum = varve_add(direction, offset);
    bool moved = !is_zero(offset) && varve_dot(sum, sum) > 1e-12;
    return vegetation_held_above(moved ? varve_normalize(sum) : direction, floor);
}

/* The upper bone is carried by the lower. */
static inline bones deflected_bones(bones blown, const vegetation_spring springs[2], bool arched) {
    varve_vec3 carried = varve_add(springs[0].offset, springs[1].offset);
    if (!arched) {
        return (bones){deflected(blown.lower, springs[0].offset), deflected(blown.upper, carried)};
    }
    varve_vec3 lower = deflected_above(blown.lower, springs[0].offset, VEGETATION_FLATTEST);
    return (bones){lower, deflected_above(blown.upper, carried, vegetation_droop_limit(lower))};
}

/* Writes the dynamic form, and returns how far its farthest joint is from the static form's. */
double vegetation_pose(const vegetation_state *vegetation, const vegetation_plant *plant,
                       varve_stem *stems) {
    const vegetation_def *def = vegetation_def_of(vegetation, plant);
    const vegetation_spring *springs = plant->springs.items;
    bool rigid = def->kind == VEGETATION_RIGID, arched = vegetation_is_arched(def);
    varve_vec3 gust = gust_at(vegetation, plant->root);
    varve_vec3 tilt = varve_normalize(varve_add(VEGETATION_UP, gust));
    double farthest = 0;
    for (int32_t i = 0; i < def->stems; i++) {
        bones still = plant->still.items[i];
        bones blown = rigid ? vegetation_tilted_bones(still, tilt)
                            : vegetation_blown_bones(still, gust, arched);
        bones bent = rigid ? vegetation_tilted_bones(still, deflected(tilt, springs[0].offset))
                           : deflected_bones(blown, &springs[2 * i], arched);
        varve_stem fixed = vegetation_stem_of(plant->root, blown, def->height);
        stems[i] = vegetation_stem_of(plant->root, bent, def->height);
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
    const varve_mover *owners[128];
    size_t count;
} nearby;

static void find_limbs(const vegetation_plant *plant, double height, nearby *within) {
    varve_bounds reach =
        varve_bounds_grow((varve_bounds){plant->root, plant->root}, height * (1 + THICKNESS));
    within->count = 0;
    for (size_t i = 0; i < plant->inside.count; i++) {
        const varve_mover *actor = plant->inside.items[i];
        /* A body is its own one limb. */
        const varve_convex *limbs = actor->actor ? actor->limbs : &actor->shape;
        size_t count = actor->actor ? actor->limb_count : 1;
        for (size_t j = 0; j < count && within->count < VARVE_COUNT(within->limbs); j++) {
            within->limbs[within->count] = &limbs[j];
            within->owners[within->count] = actor;
            within->boxes[within->count] = varve_convex_bounds(&limbs[j]);
            within->count += varve_bounds_touch(within->boxes[within->count], reach);
        }
    }
}

/* A stretch of stem that turns about a pivot. */
typedef struct lever {
    varve_vec3 pivot, direction;
    double from, to; /* along the direction */
    double thickness;
    bool arched;
    varve_vec3 outward; /* the level way that an arched stem leans at rest */
    double floor;       /* the lowest y of its direction */
} lever;

/* Along the limb's normal alone, every stem would be herded ahead of a walker into one rod. So an
 * arched one leaves toward the side of the walker's path that it grows on, as a bow wave parts. */
static varve_vec3 way_out(const lever *arm, varve_vec3 normal, const varve_mover *mover) {
    varve_vec3 side = varve_normalize(varve_cross(VEGETATION_UP, mover->velocity));
    varve_vec3 home = varve_advance(arm->pivot, arm->outward, arm->to / 2);
    side = varve_scale(side, varve_dot(side, varve_sub(home, mover->shape.centre)) < 0 ? -1 : 1);
    varve_vec3 wish = varve_add(side, arm->outward);
    varve_vec3 slide = varve_advance(wish, normal, -varve_dot(wish, normal));
    return varve_advance(normal, slide, PARTING / varve_max(varve_length(slide), 1));
}

/* The change of direction that takes a lever out of the limb that it is deepest in. */
static varve_vec3 push_on(const lever *arm, const nearby *within) {
    varve_vec3 start = varve_advance(arm->pivot, arm->direction, arm->from);
    varve_vec3 end = varve_advance(arm->pivot, arm->direction, arm->to);
    varve_bounds box = varve_bounds_grow(varve_bounds_between(start, end), arm->thickness);
    varve_gap deepest = {0};
    const varve_mover *mover = NULL;
    for (size_t i = 0; i < within->count; i++) {
        if (varve_bounds_touch(box, within->boxes[i])) {
            varve_convex bone = {.kind = VARVE_CAPSULE,
                                 .centre = varve_lerp(start, end, 0.5),
                                 .half.y = (arm->to - arm->from) / 2,
                                 .radius = arm->thickness,
                                 .axes = {vegetation_tilted(varve_v3(1, 0, 0), arm->direction),
                                          arm->direction,
                                          vegetation_tilted(varve_v3(0, 0, 1), arm->direction)}};
            varve_gap gap = varve_convex_gap(&bone, within->limbs[i]);
            if (gap.distance < deepest.distance) {
                deepest = gap;
                mover = within->owners[i];
            }
        }
    }
    if (mover == NULL) {
        return varve_v3(0, 0, 0);
    }
    double leverage = varve_clamp(varve_dot(varve_sub(deepest.point, arm->pivot), arm->direction),
                                  arm->to / 3, arm->to);
    varve_vec3 way = arm->arched ? way_out(arm, deepest.normal, mover) : deepest.normal;
    return varve_scale(way, varve_min(-deepest.distance / leverage, 0.5));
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
        arm->direction = arm->arched ? deflected_above(arm->direction, push, arm->floor)
                                     : deflected(arm->direction, push);
    }
    return pass > 0;
}

static void push_skinned(const vegetation_def *def, vegetation_plant *plant, varve_vec3 gust,
                         const nearby *within) {
    lever arm = {.from = FOOT * def->height,
                 .to = def->height / 2,
                 .thickness = THICKNESS * def->height,
                 .arched = vegetation_is_arched(def)};
    for (int32_t i = 0; i < def->stems; i++) {
        vegetation_spring *springs = &plant->springs.items[2 * i];
        bones blown = vegetation_blown_bones(plant->still.items[i], gust, arm.arched);
        bones bent = deflected_bones(blown, springs, arm.arched);
        arm.outward = arm.arched ? vegetation_outward(plant->yaw, i) : arm.outward;
        arm.pivot = plant->root;
        arm.direction = bent.lower;
        arm.floor = VEGETATION_FLATTEST;
        if (turn_aside(&arm, within)) {
            give_way(&springs[0], blown.lower, varve_v3(0, 0, 0), arm.direction);
            bent = deflected_bones(blown, springs, arm.arched);
        }
        arm.pivot = varve_advance(plant->root, arm.direction, arm.to);
        arm.floor = vegetation_droop_limit(arm.direction);
        arm.direction = bent.upper;
        if (turn_aside(&arm, within)) {
            give_way(&springs[1], blown.upper, springs[0].offset, arm.direction);
        }
    }
}

/* To the limbs a rigid plant is one stalk, as thick as stems with no arch are spread half way up.
 */
static void push_rigid(const vegetation_def *def, vegetation_plant *plant, varve_vec3 gust,
                       const nearby *within) {
    varve_vec3 tilt = varve_normalize(varve_add(VEGETATION_UP, gust));
    double thickness = (0.045 + THICKNESS) * def->height;
    lever stalk = {.pivot = plant->root,
                   .direction = deflected(tilt, plant->springs.items[0].offset),
                   .from = 2 * FOOT * def->height,
                   .to = def->height - thickness,
                   .thickness = thickness};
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
