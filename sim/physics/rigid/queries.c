/* Rays, shapes and other movers against the pieces of one rigid body. */
#include "physics/rigid/pairs.h"

#include <assert.h>

bool rigid_cast_at_convex(const rigid_convex *shape, const rigid_pose *pose, varve_vec3 along,
                          const rigid_convex *fixed, const rigid_pose *fixed_pose, double touching,
                          double too_deep, rigid_cast_hit *hit) {
    rigid_pose relative = rigid_relative(pose, fixed_pose);
    varve_vec3 local = varve_unrotate(&pose->axes, along);
    rigid_separation found;
    double time;
    if (!rigid_advance(shape, fixed, &relative, local, touching, 0, &time, &found) ||
        time >= hit->time) {
        return false;
    }
    double closing = -varve_dot(local, found.normal);
    if (closing <= 1e-9 * varve_length(local) || found.distance < -too_deep) {
        return false;
    }
    varve_vec3 surface = varve_advance(found.point, found.normal, -shape->radius - found.distance);
    *hit = (rigid_cast_hit){time, found.distance + closing * time,
                            varve_rotate(&pose->axes, found.normal),
                            varve_advance(rigid_to_outer(pose, surface), along, time)};
    return true;
}

bool rigid_cast_at_body(const rigid_convex *shape, const rigid_pose *pose, varve_vec3 along,
                        const physics_mover *body, double touching, double too_deep,
                        rigid_cast_hit *hit) {
    bool met = false;
    rigid_near_pieces walk;
    rigid_find_pieces(&walk, body, physics_swept(rigid_convex_bounds(shape, pose), along));
    while (rigid_next_piece(&walk)) {
        met |= rigid_cast_at_convex(shape, pose, along, &walk.piece->shape, &walk.pose, touching,
                                    too_deep, hit);
    }
    return met;
}

bool rigid_meet(const varve_convex *shape, double slop, varve_vec3 along, const physics_mover *body,
                physics_hit *hit) {
    assert(shape->kind == VARVE_SPHERE || shape->kind == VARVE_CAPSULE);
    rigid_convex core = {NULL, shape->radius - slop, shape->half.y};
    rigid_pose pose = {shape->axes, varve_sub(shape->centre, body->rigid->centre)};
    rigid_cast_hit found = {.time = VARVE_MISS};
    if (!rigid_cast_at_body(&core, &pose, along, body, slop / 100, INFINITY, &found)) {
        return false;
    }
    hit->t = found.time;
    hit->distance = found.distance - slop;
    hit->normal = found.normal;
    hit->point = varve_add(found.point, body->rigid->centre);
    return true;
}

/* Whether a shape comes within a margin of a body as it moves by `along`. */
static bool shape_comes_near(const rigid_convex *shape, const rigid_pose *pose, varve_vec3 along,
                             const physics_mover *body, double margin) {
    rigid_near_pieces walk;
    rigid_find_pieces(&walk, body,
                      varve_bounds_grow(physics_swept(rigid_convex_bounds(shape, pose), along),
                                        varve_max(margin, 0)));
    while (rigid_next_piece(&walk)) {
        rigid_pose relative = rigid_relative(&walk.pose, pose);
        varve_vec3 back = varve_scale(varve_unrotate(&walk.pose.axes, along), -1);
        rigid_separation found;
        double time;
        if (rigid_advance(&walk.piece->shape, shape, &relative, back, body->slop, margin, &time,
                          &found)) {
            return true;
        }
    }
    return false;
}

static bool convex_is_near(const varve_convex *convex, const physics_mover *body, double margin) {
    hull_storage storage;
    rigid_convex shape;
    rigid_pose pose;
    return rigid_convex_of(convex, body->rigid->centre, &storage, &shape, &pose) &&
           shape_comes_near(&shape, &pose, varve_v3(0, 0, 0), body, margin);
}

/* The margin is less than that of contacts, so what wakes a sleeper is in its group from then on.
 */
bool rigid_comes_near(const varve_context *context, const physics_mover *mover,
                      const physics_mover *body) {
    if (mover->rigid == NULL) {
        return convex_is_near(&mover->shape, body, PHYSICS_TOUCHING * mover->slop);
    }
    /* Two still groups that are near, but have no contact, would wake each other in turns. */
    if (mover->rest_time > 0) {
        return false;
    }
    double margin =
        varve_min(mover->margin, body->margin) / 2 + mover->rigid->lookout - mover->margin;
    varve_vec3 flight = varve_scale(mover->velocity, context->dt);
    varve_vec3 offset = varve_sub(mover->rigid->centre, body->rigid->centre);
    varve_bounds box = bounds_shift(body->box, varve_scale(mover->rigid->centre, -1));
    rigid_near_pieces walk;
    rigid_find_pieces(&walk, mover,
                      varve_bounds_grow(physics_swept(box, varve_scale(flight, -1)), margin));
    while (rigid_next_piece(&walk)) {
        walk.pose.origin = varve_add(walk.pose.origin, offset);
        if (shape_comes_near(&walk.piece->shape, &walk.pose, flight, body, margin)) {
            return true;
        }
    }
    return false;
}

typedef struct overlap_query {
    const physics_mover *body;
    double depth;
} overlap_query;

static bool stop_if_deep(void *user, const varve_part *part) {
    const overlap_query *query = user;
    return !convex_is_near(&part->shape, query->body, -query->depth);
}

bool rigid_overlaps(varve_context *context, uint32_t mask, const physics_mover *body,
                    double depth) {
    return !varve_gather(context, mask, body->box, stop_if_deep, &(overlap_query){body, depth});
}

varve_convex rigid_piece_shape(const physics_mover *body, const rigid_piece *piece) {
    rigid_pose whole = rigid_pose_of(body), pose = rigid_piece_pose(&whole, piece);
    varve_convex shape = {.kind = piece->shape.half_length > 0 ? VARVE_CAPSULE : VARVE_SPHERE,
                          .centre = pose.origin,
                          .half = {0, piece->shape.half_length, 0},
                          .radius = piece->shape.radius,
                          .axes = pose.axes};
    if (piece->is_box) {
        shape.kind = VARVE_BOX;
        shape.half = piece->shape.hull->vertices[7];
    }
    return shape;
}

void rigid_cast(const physics_mover *body, const varve_ray *ray, varve_hit *hit) {
    const rigid_collider *collider = body->rigid->collider;
    rigid_pose pose = rigid_pose_of(body);
    varve_ray local = {rigid_to_inner(&pose, ray->from), varve_unrotate(&pose.axes, ray->along)};
    bvh_search search = bvh_search_ray(collider->tree, collider->piece_count, &local, 1e-7);
    uint32_t item;
    while (bvh_search_next(&search, &item)) {
        const rigid_piece *piece = &collider->pieces[item];
        varve_hit found = {.id = body->id, .part = item};
        bool met;
        if (piece->shape.hull == NULL) {
            varve_convex round = rigid_piece_shape(body, piece);
            met = varve_convex_cast(&round, ray->from, ray->along, &found.t, &found.normal);
        } else {
            met =
                hull_cast(piece->shape.hull, rigid_to_inner(&piece->pose, local.from),
                          varve_unrotate(&piece->pose.axes, local.along), &found.t, &found.normal);
            found.normal = varve_rotate(&pose.axes, varve_rotate(&piece->pose.axes, found.normal));
        }
        if (met && found.t < hit->t) {
            *hit = found;
        }
    }
}

static bool gather_hull(const hull *shape, const rigid_pose *pose, varve_part part,
                        varve_part_sink *sink, void *user) {
    part.shape = (varve_convex){.kind = VARVE_SPHERE,
                                .centre = rigid_to_outer(pose, shape->centre),
                                .radius = shape->inner_radius,
                                .axes = MATRIX_IDENTITY};
    bool going = sink(user, &part);
    for (uint32_t i = 0; going && i < shape->face_count; i++) {
        const uint8_t *corners = shape->corners + shape->faces[i].first;
        for (uint32_t j = 2; going && j < shape->faces[i].count; j++) {
            part.shape =
                (varve_convex){.kind = VARVE_TRIANGLE,
                               .corners = {rigid_to_outer(pose, shape->vertices[corners[0]]),
                                           rigid_to_outer(pose, shape->vertices[corners[j - 1]]),
                                           rigid_to_outer(pose, shape->vertices[corners[j]])}};
            going = sink(user, &part);
        }
    }
    return going;
}

bool rigid_gather(const physics_mover *body, varve_bounds box, varve_part_sink *sink, void *user) {
    varve_bounds shared = {varve_highest(box.low, body->box.low),
                           varve_lowest(box.high, body->box.high)};
    rigid_near_pieces walk;
    rigid_find_pieces(
        &walk, body,
        varve_bounds_grow(bounds_shift(shared, varve_scale(body->rigid->centre, -1)), 1e-7));
    bool going = true;
    while (going && rigid_next_piece(&walk)) {
        const rigid_piece *piece = walk.piece;
        varve_part part = {.id = body->id, .part = (uint64_t)(piece - walk.collider->pieces)};
        if (piece->shape.hull == NULL || piece->is_box) {
            part.shape = rigid_piece_shape(body, piece);
            going = sink(user, &part);
        } else {
            walk.pose.origin = varve_add(walk.pose.origin, body->rigid->centre);
            going = gather_hull(piece->shape.hull, &walk.pose, part, sink, user);
        }
    }
    return going;
}
