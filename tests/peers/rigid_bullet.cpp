/* A scene in Bullet. */
#include "rigid.h"

#include <btBulletDynamicsCommon.h>

namespace {

btVector3 vector_of(varve_vec3 v) {
    return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

struct bullet_engine : engine {
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broad_phase, &solver, &configuration};

    explicit bullet_engine(const scene &given) {
        world.setGravity(vector_of({0, -9.81, 0}));
        /* A hull's margin lies outside its corners, so they are drawn in by as much. */
        auto hull = std::make_unique<btConvexHullShape>();
        for (varve_vec3 corner : icosahedron_corners()) {
            hull->addPoint(vector_of(varve_scale(corner, 1 - hull->getMargin() / 0.477)));
        }
        shapes.push_back(std::make_unique<btBoxShape>(vector_of({0.5, 0.5, 0.5})));
        shapes.push_back(std::make_unique<btSphereShape>(SPHERE_RADIUS));
        shapes.push_back(
            std::make_unique<btCapsuleShape>(CAPSULE_RADIUS, CAPSULE_HEIGHT - 2 * CAPSULE_RADIUS));
        shapes.push_back(std::move(hull));
        for (const placed_body &body : given.bodies) {
            add(shapes[static_cast<size_t>(body.kind)].get(), body.position, 1);
        }
        for (const fixed_box &box : given.solids) {
            shapes.push_back(std::make_unique<btBoxShape>(vector_of(varve_scale(box.size, 0.5))));
            add(shapes.back().get(), box.position, 0);
        }
    }

    void add(btCollisionShape *shape, varve_vec3 position, btScalar mass) {
        btVector3 inertia(0, 0, 0);
        shape->calculateLocalInertia(mass, inertia);
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape, inertia);
        info.m_startWorldTransform.setOrigin(vector_of(position));
        info.m_friction = static_cast<btScalar>(sqrt(FRICTION)); /* it multiplies the two */
        bodies.push_back(std::make_unique<btRigidBody>(info));
        if (mass > 0) {
            bodies.back()->setActivationState(DISABLE_DEACTIVATION);
        }
        world.addRigidBody(bodies.back().get());
    }

    void step() override {
        world.stepSimulation(btScalar{1} / 60, 0);
    }

    varve_vec3 position(size_t body) override {
        const btVector3 &at = bodies[body]->getCenterOfMassPosition();
        return {at.x(), at.y(), at.z()};
    }
};

} // namespace

std::unique_ptr<engine> make_bullet(const scene &given) {
    return std::make_unique<bullet_engine>(given);
}
