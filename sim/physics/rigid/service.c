/* The bodies that other subsystems own: <varve/bodies.h>. */
#include "physics/commands.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

static bool is_within(varve_vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

static bool is_between(double value, double low, double high) {
    return value >= low && value <= high;
}

static bool is_valid(const varve_body_def *def) {
    const varve_axes *m = &def->axes;
    bool zeros = is_within(m->x, 0) && is_within(m->y, 0) && is_within(m->z, 0);
    bool turn = is_between(varve_length(m->x), 0.999, 1.001) &&
                is_between(varve_length(m->y), 0.999, 1.001) &&
                is_between(varve_length(m->z), 0.999, 1.001) &&
                varve_dot(varve_cross(m->x, m->y), m->z) > 0.99;
    return def->id != 0 && def->pieces != NULL && def->piece_count <= VARVE_MOST_PIECES &&
           (zeros || turn) && is_within(def->position, VARVE_WORLD_EXTENT) &&
           is_within(def->velocity, PHYSICS_TOP_SPEED) &&
           is_within(def->angular_velocity, RIGID_TOP_SPIN / 2) &&
           is_between(def->mass, 1e-6, 1e9) && is_between(def->bounce, 0, 1) &&
           is_between(def->friction, 0, 10) && is_between(def->rolling_friction, 0, 1);
}

/* The part borrows the piece's points. False if a number is out of range. */
static bool part_of(const varve_piece *piece, physics_part_def *part) {
    const varve_shape *shape = &piece->shape;
    *part = (physics_part_def){.shape = {.position = shape->position, .rotation = shape->rotation},
                               .scale = 1};
    bool valid =
        is_within(shape->position, PHYSICS_FARTHEST_PART) && is_within(shape->rotation, 1e4);
    if (piece->points != NULL) {
        part->points.items = (varve_vec3 *)piece->points;
        part->points.count = piece->point_count;
        for (size_t i = 0; i < piece->point_count; i++) {
            valid &= is_within(piece->points[i], PHYSICS_FARTHEST_PART);
        }
        return valid && piece->point_count <= PHYSICS_MOST_POINTS;
    }
    part->shape.kind = shape->kind;
    part->shape.size = shape->kind == VARVE_BOX ? shape->size : varve_v3(0, 0, 0);
    part->shape.radius = shape->kind != VARVE_BOX ? shape->radius : 0;
    part->shape.height = shape->kind == VARVE_CAPSULE ? shape->height : 0;
    return valid && shape->kind >= VARVE_BOX && shape->kind <= VARVE_CAPSULE &&
           is_within(part->shape.size, PHYSICS_LONGEST) &&
           is_between(2 * part->shape.radius, 0, PHYSICS_LONGEST) &&
           (shape->kind != VARVE_CAPSULE ||
            is_between(shape->height, 2 * shape->radius, PHYSICS_LONGEST));
}

static bool is_too_thin(const varve_piece *piece, const physics_part_def *part) {
    if (piece->points != NULL) {
        return hull_is_flat(piece->points, piece->point_count, PHYSICS_THINNEST);
    }
    varve_convex shape = varve_convex_of(&part->shape);
    return 2 * physics_inner_radius(&shape) < PHYSICS_THINNEST;
}

static varve_status list_parts(const varve_body_def *def, physics_body_def *body) {
    for (size_t i = 0; i < def->piece_count; i++) {
        physics_part_def *part = &body->parts.items[body->parts.count];
        if (!part_of(&def->pieces[i], part)) {
            return VARVE_BAD_INPUT;
        }
        body->parts.count += !is_too_thin(&def->pieces[i], part);
    }
    return body->parts.count > 0 ? VARVE_OK : VARVE_BAD_INPUT;
}

static varve_status add_owned(physics_state *physics, varve_id owner, const varve_body_def *def,
                              const physics_body_def *keys) {
    physics_mover *mover = physics_append_body(physics, keys, def->name != 0 ? def->name : owner);
    if (mover == NULL) {
        return VARVE_NO_MEMORY;
    }
    mover->body->owner = owner;
    mover->body->debris = def->debris;
    mover->body->ignores_debris = def->ignores_debris;
    mover->body->hidden = def->hidden;
    mover->rigid->angular_velocity = def->angular_velocity;
    if (varve_length(def->axes.x) > 0) {
        mover->rigid->orientation = quaternion_of_axes(&def->axes);
    }
    VARVE_TRY(physics_derive_mover(physics, mover));
    varve_vec3 to_centre = varve_sub(mover->rigid->centre, mover->shape.centre);
    mover->velocity = physics_limit_speed(
        varve_add(def->velocity, varve_cross(def->angular_velocity, to_centre)));
    physics_refit(physics, mover);
    physics_show(physics, mover);
    return VARVE_OK;
}

static varve_status add(void *self, varve_id owner, const varve_body_def *def) {
    physics_state *physics = self;
    if (!is_valid(def) || physics->movers.count >= PHYSICS_MOST_BODIES ||
        physics_find(physics, def->id) != NULL) {
        return VARVE_BAD_INPUT;
    }
    physics_body_def keys;
    varve_record_init(&physics_body_table, &keys);
    keys.id = def->id;
    keys.form.shape.position = def->position;
    keys.mass = def->mass;
    keys.bounce = def->bounce;
    keys.friction = def->friction;
    keys.rolling_friction = def->rolling_friction;
    keys.blocks_light = def->blocks_light;
    if (!VARVE_RESERVE(physics->context->memory, &keys.parts, def->piece_count)) {
        return VARVE_NO_MEMORY;
    }
    varve_status status = list_parts(def, &keys);
    status = status == VARVE_OK ? add_owned(physics, owner, def, &keys) : status;
    varve_list_free(&keys.parts);
    return status;
}

static physics_mover *find_body(const physics_state *physics, varve_id id) {
    physics_mover *mover = physics_find(physics, id);
    return mover != NULL && mover->rigid != NULL ? mover : NULL;
}

static varve_status remove_owned(void *self, varve_id owner, varve_id id) {
    physics_mover *mover = find_body(self, id);
    if (mover == NULL || mover->body->owner != owner) {
        return VARVE_BAD_INPUT;
    }
    VARVE_TRY(physics_disturb_around(self, mover));
    physics_remove_mover(self, mover);
    return VARVE_OK;
}

static bool get(const void *self, varve_id id, varve_body *out) {
    const physics_mover *mover = find_body(self, id);
    if (mover != NULL) {
        const rigid_body *body = mover->rigid;
        *out = (varve_body){sizeof *out,
                            mover->shape.centre,
                            mover->shape.axes,
                            rigid_velocity_at(mover, mover->shape.centre),
                            body->angular_velocity,
                            body->centre,
                            body->impact,
                            body->moved_frame,
                            mover->status == PHYSICS_AWAKE};
    }
    return mover != NULL;
}

static bool push(void *self, varve_id id, varve_vec3 impulse, varve_vec3 point) {
    physics_mover *mover = find_body(self, id);
    if (mover != NULL && mover->status != PHYSICS_HELD && mover->status != PHYSICS_STUCK &&
        is_within(impulse, 1e30) && is_within(point, 2 * VARVE_WORLD_EXTENT)) {
        rigid_apply_impulse(mover, impulse, point);
        physics_wake(self, mover);
        physics_refit(self, mover);
        physics_show(self, mover);
    }
    return mover != NULL;
}

static varve_status hold_pieces(void *self, const varve_piece *pieces, size_t count, bool hold) {
    physics_state *physics = self;
    for (size_t i = 0; i < count; i++) {
        physics_part_def part;
        if (pieces[i].points != NULL && part_of(&pieces[i], &part) &&
            !is_too_thin(&pieces[i], &part) &&
            !rigid_hold_hull(&physics->colliders, physics->context->memory, &part, hold)) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}

static bool offer(const physics_mover *mover, varve_id owner, varve_body_sink *sink, void *user) {
    return mover->body == NULL || mover->body->owner != owner || sink(user, mover->id);
}

static bool each_awake(const void *self, varve_id owner, varve_body_sink *sink, void *user) {
    const physics_state *physics = self;
    PHYSICS_EACH(item, physics, PHYSICS_TO_STEP) {
        if (!offer(&physics->movers.items[item], owner, sink, user)) {
            return false;
        }
    }
    return true;
}

static bool each_near(void *self, varve_id owner, const varve_ray *ray, double radius,
                      varve_body_sink *sink, void *user) {
    physics_state *physics = self;
    physics_index_movers(physics);
    bvh_search search = bvh_search_ray(&physics->mover_tree, 0, ray, radius);
    for (uint32_t item; bvh_search_next(&search, &item);) {
        if (!offer(&physics->movers.items[item], owner, sink, user)) {
            return false;
        }
    }
    return true;
}

static bool available(const void *params) {
    return ((const physics_params *)params)->solver == PHYSICS_RIGID;
}

const varve_body_service rigid_service = {sizeof rigid_service, available,  add,
                                          remove_owned,         get,        push,
                                          hold_pieces,          each_awake, each_near};
