/* The scenes on which rigid-body engines are compared, and what each engine's file provides. */
#ifndef TESTS_PEERS_RIGID_H
#define TESTS_PEERS_RIGID_H

#include <varve/maths.h>

#include <memory>
#include <vector>

enum class form { box, sphere, capsule, icosahedron };

/* A box is 1 m, a sphere 0.5 m in radius, and a capsule 0.3 m in radius and 1.2 m long. Every body
 * has 1 kg, a friction of 0.6 and no bounce, and none sleeps. */
constexpr double SPHERE_RADIUS = 0.5, CAPSULE_RADIUS = 0.3, CAPSULE_HEIGHT = 1.2, FRICTION = 0.6;

struct placed_body {
    form kind;
    varve_vec3 position;
};

struct fixed_box {
    varve_vec3 size, position;
};

struct scene {
    std::vector<fixed_box> solids;
    std::vector<placed_body> bodies;
};

/* Its corners are 0.6 m from its centre. */
std::vector<varve_vec3> icosahedron_corners();

struct engine {
    virtual ~engine() = default;
    virtual void step() = 0; /* by 1/60 s */
    virtual varve_vec3 position(size_t body) = 0;
};

std::unique_ptr<engine> make_bullet(const scene &given);
std::unique_ptr<engine> make_jolt(const scene &given);

#endif
