/* A scene in Jolt, on one thread. */
#include "rigid.h"

#include <Jolt/Jolt.h> /* before any other of its headers */

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <cstdlib>

namespace {

using namespace JPH;

enum { FIXED, MOVING };

Vec3 vector_of(varve_vec3 v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

struct two_layers : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override {
        return 2;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(static_cast<uint8>(layer));
    }
};

struct jolt_engine : engine {
    TempAllocatorImpl scratch{64 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    two_layers layers;
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_pair;
    PhysicsSystem system;
    std::vector<BodyID> bodies;

    explicit jolt_engine(const scene &given) {
        system.Init(4096, 0, 32768, 16384, layers, any_tree, any_pair);
        Array<Vec3> corners;
        for (varve_vec3 corner : icosahedron_corners()) {
            corners.push_back(vector_of(corner));
        }
        ShapeRefC hull = ConvexHullShapeSettings(corners, cDefaultConvexRadius).Create().Get();
        const RefConst<Shape> shapes[] = {
            new BoxShape(vector_of({0.5, 0.5, 0.5})), new SphereShape(SPHERE_RADIUS),
            new CapsuleShape(static_cast<float>(CAPSULE_HEIGHT / 2 - CAPSULE_RADIUS),
                             static_cast<float>(CAPSULE_RADIUS)),
            hull};
        for (const placed_body &body : given.bodies) {
            add(shapes[static_cast<size_t>(body.kind)], body.position, true);
        }
        for (const fixed_box &box : given.solids) {
            add(new BoxShape(vector_of(varve_scale(box.size, 0.5))), box.position, false);
        }
        system.OptimizeBroadPhase();
    }

    void add(const Shape *shape, varve_vec3 position, bool moves) {
        BodyCreationSettings settings(shape, vector_of(position), Quat::sIdentity(),
                                      moves ? EMotionType::Dynamic : EMotionType::Static,
                                      moves ? MOVING : FIXED);
        settings.mFriction = static_cast<float>(FRICTION);
        settings.mAllowSleeping = false;
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = 1;
        bodies.push_back(system.GetBodyInterface().CreateAndAddBody(
            settings, moves ? EActivation::Activate : EActivation::DontActivate));
    }

    void step() override {
        if (system.Update(1.0F / 60, 1, &scratch, &jobs) != EPhysicsUpdateError::None) {
            std::abort();
        }
    }

    varve_vec3 position(size_t body) override {
        RVec3 at = system.GetBodyInterface().GetPosition(bodies[body]);
        return {at.GetX(), at.GetY(), at.GetZ()};
    }
};

} // namespace

std::unique_ptr<engine> make_jolt(const scene &given) {
    if (Factory::sInstance == nullptr) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory();
        RegisterTypes();
    }
    return std::make_unique<jolt_engine>(given);
}
