/* Adds and removes joints, and keeps each body's list of its own. */
#include "physics/rigid/joint_set.h"

#include "physics/physics.h"
#include "physics/rigid/body.h"

/* A body's anchor must be within this of it, or floats could not hold the joint. */
#define FARTHEST_ANCHOR 1000.0

/* The body of one side, or NULL for the world or one that is gone. */
static physics_mover *body_of(const physics_state *physics, const rigid_joint_def *def, int side) {
    varve_id id = side == 0 ? def->body : def->other;
    physics_mover *mover = id != 0 ? physics_find(physics, id) : NULL;
    return mover != NULL && mover->rigid != NULL ? mover : NULL;
}

static bool has_its_bodies(const physics_state *physics, const rigid_joint_def *def) {
    return body_of(physics, def, 0) != NULL && def->body != def->other &&
           (def->other == 0 || body_of(physics, def, 1) != NULL);
}

static varve_status index_joint(physics_state *physics, uint32_t index) {
    varve_memory *memory = physics->context->memory;
    const rigid_joint_def *def = &physics->joints.list.items[index].def;
    for (int side = 0; side < 2; side++) {
        physics_mover *mover = body_of(physics, def, side);
        if (mover != NULL && !VARVE_PUSH(memory, &mover->rigid->joints, index)) {
            return VARVE_NO_MEMORY;
        }
    }
    return hash_map_put(memory, &physics->joints.index_of_id, def->id, index) ? VARVE_OK
                                                                              : VARVE_NO_MEMORY;
}

static void wake_bodies(physics_state *physics, const rigid_joint_def *def) {
    for (int side = 0; side < 2; side++) {
        physics_mover *mover = body_of(physics, def, side);
        if (mover != NULL) {
            physics_wake(physics, mover);
            physics_show(physics, mover);
        }
    }
}

varve_status rigid_add_joint(physics_state *physics, const rigid_joint_def *def) {
    varve_context *context = physics->context;
    if (!has_its_bodies(physics, def)) {
        varve_id missing = body_of(physics, def, 0) == NULL ? def->body : def->other;
        return varve_refuse(context, NULL, "the joint %s needs %s, which is not there",
                            varve_name(context, def->id), varve_name(context, missing));
    }
    rigid_joint joint = {.def = *def};
    varve_vec3 axis = def->kind == RIGID_HINGE ? varve_normalize(def->axis) : varve_v3(0, 1, 0);
    for (int side = 0; side < 2; side++) {
        const physics_mover *mover = body_of(physics, def, side);
        rigid_pose pose = mover ? (rigid_pose){mover->shape.axes, mover->shape.centre}
                                : (rigid_pose){.axes = MATRIX_IDENTITY};
        joint.sides[side] = (rigid_joint_side){
            rigid_to_inner(&pose, side == 1 && def->kind == RIGID_ROPE ? def->to : def->position),
            varve_unrotate(&pose.axes, axis), varve_unrotate(&pose.axes, perpendicular_to(axis))};
        if (mover != NULL && varve_length(joint.sides[side].anchor) > FARTHEST_ANCHOR) {
            return varve_refuse(context, NULL, "the joint %s is more than %g m from %s",
                                varve_name(context, def->id), FARTHEST_ANCHOR,
                                varve_name(context, mover->id));
        }
    }
    if (def->kind == RIGID_ROPE && def->length < 0) {
        joint.def.length = varve_length(varve_sub(def->to, def->position));
    }
    if (!VARVE_PUSH(context->memory, &physics->joints.list, joint)) {
        return VARVE_NO_MEMORY;
    }
    wake_bodies(physics, def);
    varve_set_metric(context, def->id, PHYSICS_FORCE_METRIC, 0);
    varve_set_metric(context, def->id, PHYSICS_ANGLE_METRIC, 0);
    return index_joint(physics, (uint32_t)physics->joints.list.count - 1);
}

varve_status rigid_apply_add_joint(void *state, const varve_call *call) {
    physics_state *physics = state;
    if (physics->joints.list.count >= RIGID_MOST_JOINTS) {
        return varve_refuse(physics->context, NULL, "the world already has %d joints",
                            RIGID_MOST_JOINTS);
    }
    return rigid_add_joint(physics, call->args);
}

varve_status rigid_derive_joints(physics_state *physics) {
    hash_map_clear(&physics->joints.index_of_id);
    for (size_t i = 0; i < physics->movers.count; i++) {
        if (physics->movers.items[i].rigid != NULL) {
            physics->movers.items[i].rigid->joints.count = 0;
        }
    }
    for (uint32_t i = 0; i < physics->joints.list.count; i++) {
        const rigid_joint_def *def = &physics->joints.list.items[i].def;
        if (!has_its_bodies(physics, def) ||
            hash_map_find(&physics->joints.index_of_id, def->id) != HASH_MAP_ABSENT) {
            return varve_fail(physics->context, VARVE_BROKEN, "joint %u is impossible", i);
        }
        VARVE_TRY(index_joint(physics, i));
    }
    return VARVE_OK;
}

/* Takes a joint out of its bodies' lists, or gives it another number there. They stay in order. */
static void renumber(physics_state *physics, uint32_t index, uint32_t number) {
    for (int side = 0; side < 2; side++) {
        physics_mover *mover = body_of(physics, &physics->joints.list.items[index].def, side);
        if (mover == NULL) {
            continue;
        }
        uint32_t *joints = mover->rigid->joints.items;
        size_t at = 0, last = mover->rigid->joints.count - 1;
        while (joints[at] != index) {
            at++;
        }
        for (; number == PHYSICS_NONE && at < last; at++) {
            joints[at] = joints[at + 1];
        }
        for (; at > 0 && joints[at - 1] > number; at--) {
            joints[at] = joints[at - 1];
        }
        joints[at] = number;
        mover->rigid->joints.count -= number == PHYSICS_NONE;
    }
}

bool rigid_remove_joint(physics_state *physics, varve_id id) {
    rigid_joint_set *set = &physics->joints;
    size_t index = hash_map_find(&set->index_of_id, id), last = set->list.count - 1;
    if (index == HASH_MAP_ABSENT) {
        return false;
    }
    varve_set_metric(physics->context, id, PHYSICS_FORCE_METRIC, 0);
    wake_bodies(physics, &set->list.items[index].def);
    renumber(physics, (uint32_t)index, PHYSICS_NONE);
    hash_map_remove(&set->index_of_id, id);
    if (index != last) {
        renumber(physics, (uint32_t)last, (uint32_t)index);
        set->list.items[index] = set->list.items[last];
        hash_map_probe(&set->index_of_id, set->list.items[index].def.id)->value = index + 1;
    }
    set->list.count--;
    return true;
}

void rigid_remove_joints_of(physics_state *physics, const physics_mover *mover) {
    const rigid_body *body = mover->rigid;
    while (body != NULL && body->joints.count > 0) {
        rigid_remove_joint(
            physics, physics->joints.list.items[body->joints.items[body->joints.count - 1]].def.id);
    }
}

physics_mover *rigid_partner_of(const physics_state *physics, const physics_mover *mover,
                                size_t joint) {
    const rigid_joint_def *def = &physics->joints.list.items[mover->rigid->joints.items[joint]].def;
    return body_of(physics, def, def->body == mover->id);
}

bool rigid_joint_bars_contact(const physics_state *physics, const physics_mover *mover,
                              const physics_mover *other) {
    for (size_t i = 0; i < mover->rigid->joints.count; i++) {
        const rigid_joint_def *def = &physics->joints.list.items[mover->rigid->joints.items[i]].def;
        if ((def->body == other->id || def->other == other->id) && def->kind != RIGID_ROPE &&
            !def->collide) {
            return true;
        }
    }
    return false;
}
