/* Pieces of the scenarios that the physics tests share. */
#ifndef TESTS_PHYSICS_SCENE_H
#define TESTS_PHYSICS_SCENE_H

#include "support.h"

#include <varve/bodies.h>

#define GRAVITY 9.81
#define FLOOR "{'id': 'floor', 'size': [200, 1, 200], 'position': [0, -0.5, 0]}"

/* The run of a physics section with some other keys before it. */
#define SCENE(keys, ...) test_run(NULL, "{'frames': 100000, " keys "}", ##__VA_ARGS__)

/* The three numbers of a vector, for printf. */
#define VECTOR "[%.17g, %.17g, %.17g]"
#define PARTS(v) (v).x, (v).y, (v).z

static inline uint64_t collisions(const varve_run *run) {
    return test_event_total(run, "physics.collision");
}

/* A stream whose numbers are drawn in turn. */
typedef struct dice {
    uint64_t stream, drawn;
} dice;

static inline double roll(dice *random, double low, double high) {
    return varve_random_between(random->stream, random->drawn++, low, high);
}

static inline varve_vec3 roll_vector(dice *random, double low, double high) {
    double x = roll(random, low, high);
    double y = roll(random, low, high);
    return varve_v3(x, y, roll(random, low, high));
}

/* Adds a body or a solid of any kind and rotation, at most 0.6 m from its centre to its surface. */
static inline void add_any_shape(varve_run *run, dice *random, const char *command, int number,
                                 varve_vec3 position, const char *keys) {
    varve_vec3 size = roll_vector(random, 0.05, 0.6);
    varve_vec3 rotation = roll_vector(random, -180, 180);
    rotation = varve_scale(rotation, roll(random, 0, 1) < 0.5);
    test_command(run, command,
                 "{'id': 'n%d', 'shape': '%s', 'size': " VECTOR ", 'radius': %g, 'height': %g, "
                 "'position': " VECTOR ", 'rotation': " VECTOR " %s}",
                 number, varve_shape_names[number % 3], PARTS(size), size.x / 2, size.x + size.y,
                 PARTS(position), PARTS(rotation), keys);
}

/* A closed cube with walls 2 mm thick, whose inner faces are HALF from its centre. */
#define HALF 2.0

typedef struct room {
    varve_vec3 centre;
    varve_axes axes;
} room;

static inline room build_room(varve_run *run, varve_vec3 centre, varve_vec3 rotation) {
    room built = {centre, varve_rotation(rotation)};
    for (int wall = 0; wall < 6; wall++) {
        varve_vec3 axis = {wall / 2 == 0, wall / 2 == 1, wall / 2 == 2};
        varve_vec3 size = varve_advance(varve_v3(4.004, 4.004, 4.004), axis, -4.002);
        varve_vec3 position = varve_advance(centre, varve_rotate(&built.axes, axis),
                                            (wall % 2 ? 1 : -1) * (HALF + 0.001));
        test_command(run, "physics.add_solid",
                     "{'id': 'wall%d', 'size': " VECTOR ", 'position': " VECTOR
                     ", 'rotation': " VECTOR "}",
                     wall, PARTS(size), PARTS(position), PARTS(rotation));
    }
    return built;
}

static inline varve_context *context_of(const varve_run *run) {
    return varve_world_context(varve_run_world(run));
}

static inline varve_body body_of(varve_run *run, size_t index) {
    varve_body body = {.size = sizeof body};
    assert_true(varve_body_get(context_of(run), varve_mover_at(context_of(run), index)->id, &body));
    return body;
}

#endif
