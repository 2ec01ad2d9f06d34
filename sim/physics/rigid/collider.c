/* Builds colliders, and shares them. */
#include "physics/rigid/collider.h"

#include <assert.h>

enum { MOST_WITHOUT_TREE = 8 };

typedef struct rigid_shared_hull {
    const hull *hull;
    hull_storage box;
    uint64_t key;
    size_t uses, holds; /* the second are among the first */
} rigid_shared_hull;

varve_bounds rigid_convex_bounds(const rigid_convex *shape, const rigid_pose *pose) {
    if (shape->hull == NULL) {
        varve_vec3 half = varve_scale(pose->axes.y, shape->half_length);
        return varve_bounds_grow(
            varve_bounds_between(varve_sub(pose->origin, half), varve_add(pose->origin, half)),
            shape->radius);
    }
    varve_bounds box = bounds_empty();
    for (uint32_t i = 0; i < shape->hull->vertex_count; i++) {
        box = bounds_include(box, varve_rotate(&pose->axes, shape->hull->vertices[i]));
    }
    return bounds_shift(box, pose->origin);
}

bool rigid_convex_of(const varve_convex *from, varve_vec3 origin, hull_storage *storage,
                     rigid_convex *shape, rigid_pose *pose) {
    if (from->kind == VARVE_TRIANGLE) {
        varve_vec3 corners[] = {varve_sub(from->corners[0], origin),
                                varve_sub(from->corners[1], origin),
                                varve_sub(from->corners[2], origin)};
        *shape = (rigid_convex){.hull = hull_of_triangle(storage, corners)};
        *pose = (rigid_pose){.axes = MATRIX_IDENTITY};
        return shape->hull != NULL;
    }
    *shape = from->kind == VARVE_BOX ? (rigid_convex){.hull = hull_of_box(storage, from->half)}
                                     : (rigid_convex){NULL, from->radius, from->half.y};
    *pose = (rigid_pose){from->axes, varve_sub(from->centre, origin)};
    return true;
}

/* ---- Hulls ----------------------------------------------------------------------------------- */

/* Of all but its position and rotation. A mesh is known by its name. */
static uint64_t key_of_form(const physics_part_def *part) {
    const varve_shape *shape = &part->shape;
    const double measures[] = {shape->kind,   shape->size.x, shape->size.y, shape->size.z,
                               shape->radius, shape->height, part->scale};
    uint64_t key =
        varve_hash(measures, sizeof measures, part->mesh ? varve_id_of(part->mesh->name) : 0);
    return part->points.count == 0
               ? key
               : varve_hash(part->points.items, part->points.count * sizeof(varve_vec3), key);
}

static const hull *build_hull(varve_memory *memory, const physics_part_def *part) {
    size_t count;
    const varve_vec3 *points = physics_points_of(part, &count);
    varve_vec3 *scaled = varve_alloc(memory, count, sizeof *scaled);
    for (size_t i = 0; scaled != NULL && i < count; i++) {
        scaled[i] = varve_scale(points[i], part->scale);
    }
    const hull *built = scaled != NULL ? hull_build(memory, scaled, count) : NULL;
    varve_free(scaled);
    return built;
}

static const hull *build_box(hull_storage *storage, varve_vec3 size) {
    hull_of_box(storage, varve_scale(size, 0.5));
    double volume = storage->hull.volume = size.x * size.y * size.z;
    varve_vec3 moment = varve_scale(varve_mul(size, size), volume / 12);
    storage->hull.second_moment =
        (varve_axes){{moment.x, 0, 0}, {0, moment.y, 0}, {0, 0, moment.z}};
    return &storage->hull;
}

static rigid_shared_hull *take_hull(rigid_colliders *set, varve_memory *memory,
                                    const physics_part_def *part) {
    uint64_t key = key_of_form(part);
    rigid_shared_hull *shared = hash_map_find_pointer(&set->hulls, key);
    if (shared == NULL) {
        shared = varve_alloc(memory, 1, sizeof *shared);
        if (shared == NULL) {
            return NULL;
        }
        shared->key = key;
        shared->hull = physics_is_hull(part) ? build_hull(memory, part)
                                             : build_box(&shared->box, part->shape.size);
        if (shared->hull == NULL || !hash_map_put_pointer(memory, &set->hulls, key, shared)) {
            return NULL;
        }
    }
    shared->uses++;
    return shared;
}

static void release_hull(rigid_colliders *set, rigid_shared_hull *shared) {
    if (shared != NULL && --shared->uses == 0) {
        hash_map_remove(&set->hulls, shared->key);
        varve_free(shared->hull == &shared->box.hull ? NULL : shared->hull);
        varve_free(shared);
    }
}

bool rigid_hold_hull(rigid_colliders *set, varve_memory *memory, const physics_part_def *part,
                     bool hold) {
    rigid_shared_hull *shared =
        hold ? take_hull(set, memory, part) : hash_map_find_pointer(&set->hulls, key_of_form(part));
    if (shared != NULL && hold) {
        shared->holds++;
    } else if (shared != NULL && shared->holds > 0) {
        shared->holds--;
        release_hull(set, shared);
    }
    return shared != NULL || !hold;
}

/* ---- Mass ------------------------------------------------------------------------------------ */

/* Returns a piece's volume, and sets the integral of r r' over it, about its centre. A capsule is a
 * cylinder and two half spheres, whose own centres lie 3 r / 8 beyond its ends. */
static double measure(const rigid_convex *shape, varve_axes *moment) {
    if (shape->hull != NULL) {
        *moment = shape->hull->second_moment;
        return shape->hull->volume;
    }
    double r = shape->radius, h = shape->half_length;
    double cylinder = 2 * VARVE_PI * r * r * h, ball = 4 * VARVE_PI * r * r * r / 3;
    double across = (cylinder / 4 + ball / 5) * r * r;
    double along = cylinder * h * h / 3 + ball * (r * r / 5 + h * h + 3 * r * h / 4);
    *moment = (varve_axes){{across, 0, 0}, {0, along, 0}, {0, 0, across}};
    return cylinder + ball;
}

/* By the parallel axis theorem. With the second moment M, the inertia is trace(M) 1 - M. */
static void weigh(rigid_collider *collider) {
    double total = 0;
    varve_axes sum = {0}, moment;
    for (uint32_t i = 0; i < collider->piece_count; i++) {
        double volume = measure(&collider->pieces[i].shape, &moment);
        total += volume;
        collider->centre = varve_lerp(collider->centre, collider->pieces[i].centre, volume / total);
    }
    for (uint32_t i = 0; i < collider->piece_count; i++) {
        rigid_piece *piece = &collider->pieces[i];
        piece->centre = varve_sub(piece->centre, collider->centre);
        piece->pose.origin = varve_sub(piece->pose.origin, collider->centre);
        double volume = measure(&piece->shape, &moment);
        varve_axes turned = matrix_turn_tensor(&piece->pose.axes, &moment);
        varve_axes offset = matrix_outer(piece->centre);
        sum = matrix_add(&sum, &turned, 1 / total);
        sum = matrix_add(&sum, &offset, volume / total);
    }
    double trace = sum.x.x + sum.y.y + sum.z.z;
    varve_axes identity = MATRIX_IDENTITY, uneven = matrix_add(&sum, &identity, -trace / 3);
    collider->isotropic =
        varve_length(uneven.x) + varve_length(uneven.y) + varve_length(uneven.z) < 1e-5 * trace;
    collider->inertia = matrix_scale(&identity, collider->isotropic ? 2 * trace / 3 : trace);
    collider->inertia = matrix_add(&collider->inertia, &sum, collider->isotropic ? 0 : -1);
    collider->inverse_inertia = matrix_inverse(&collider->inertia);
}

/* ---- Colliders ------------------------------------------------------------------------------- */

/* How far a piece's core gets from a point. */
static double farthest_from(const rigid_piece *piece, varve_vec3 point) {
    varve_vec3 local = rigid_to_inner(&piece->pose, point);
    const hull *shape = piece->shape.hull;
    if (shape == NULL) {
        return varve_length(varve_v3(local.x, fabs(local.y) + piece->shape.half_length, local.z));
    }
    double farthest = 0;
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        farthest = varve_max(varve_length(varve_sub(shape->vertices[i], local)), farthest);
    }
    return farthest;
}

static void bound(rigid_collider *collider) {
    collider->box = bounds_empty();
    collider->thickest = collider->pieces;
    for (uint32_t i = 0; i < collider->piece_count; i++) {
        rigid_piece *piece = &collider->pieces[i];
        double core = farthest_from(piece, varve_v3(0, 0, 0));
        piece->centred &= varve_length(piece->pose.origin) == 0;
        piece->outer_radius = farthest_from(piece, piece->centre) + piece->shape.radius;
        piece->box = rigid_convex_bounds(&piece->shape, &piece->pose);
        collider->box = varve_bounds_union(collider->box, piece->box);
        collider->turn_radius = varve_max(collider->turn_radius, core);
        collider->outer_radius = varve_max(collider->outer_radius, core + piece->shape.radius);
        collider->thickest =
            piece->inner_radius > collider->thickest->inner_radius ? piece : collider->thickest;
    }
    collider->turn_reach = collider->piece_count == 1
                               ? collider->outer_radius - collider->pieces->inner_radius
                               : 2 * collider->turn_radius;
}

static bool make_piece(rigid_colliders *set, varve_memory *memory, const physics_part_def *part,
                       rigid_piece *piece) {
    piece->pose = (rigid_pose){varve_rotation(part->shape.rotation), part->shape.position};
    piece->centred = varve_length(part->shape.rotation) == 0;
    piece->is_box = !physics_is_hull(part) && part->shape.kind == VARVE_BOX;
    if (!physics_is_hull(part) && !piece->is_box) {
        varve_convex round = varve_convex_of(&part->shape);
        piece->shape = (rigid_convex){NULL, round.radius, round.half.y};
        piece->centre = piece->pose.origin;
        piece->inner_radius = round.radius;
        return true;
    }
    piece->shared = take_hull(set, memory, part);
    if (piece->shared == NULL) {
        return false;
    }
    piece->shape.hull = piece->shared->hull;
    piece->centre = rigid_to_outer(&piece->pose, piece->shape.hull->centre);
    piece->inner_radius = piece->shape.hull->inner_radius;
    return true;
}

static bool plant_tree(rigid_collider *collider, varve_memory *memory) {
    varve_bounds *boxes = varve_alloc(memory, collider->piece_count, sizeof *boxes);
    for (uint32_t i = 0; boxes != NULL && i < collider->piece_count; i++) {
        boxes[i] = collider->pieces[i].box;
    }
    bool built =
        boxes != NULL && bvh_build(&collider->own_tree, memory, (bvh_rule){.leaf_size = 2},
                                   (bvh_source){.boxes = boxes, .count = collider->piece_count});
    varve_free(boxes);
    collider->tree = &collider->own_tree;
    return built;
}

static rigid_collider *build(rigid_colliders *set, varve_memory *memory,
                             const physics_part_def *parts, size_t count) {
    rigid_collider *collider =
        varve_alloc(memory, 1, sizeof *collider + count * sizeof(rigid_piece));
    if (collider == NULL) {
        return NULL;
    }
    collider->pieces = (rigid_piece *)(collider + 1);
    collider->piece_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        if (!make_piece(set, memory, &parts[i], &collider->pieces[i])) {
            return NULL;
        }
    }
    weigh(collider);
    bound(collider);
    return count <= MOST_WITHOUT_TREE || plant_tree(collider, memory) ? collider : NULL;
}

rigid_collider *rigid_take_collider(rigid_colliders *set, varve_memory *memory,
                                    const physics_body_def *def) {
    physics_part_def whole = def->form;
    whole.shape.position = whole.shape.rotation = varve_v3(0, 0, 0);
    const physics_part_def *parts = def->parts.count > 0 ? def->parts.items : &whole;
    size_t count = def->parts.count > 0 ? def->parts.count : 1;
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        const varve_vec3 place[] = {parts[i].shape.position, parts[i].shape.rotation};
        key = varve_hash(place, sizeof place, varve_mix(key, key_of_form(&parts[i])));
    }
    rigid_collider *collider = hash_map_find_pointer(&set->colliders, key);
    if (collider == NULL) {
        collider = build(set, memory, parts, count);
        if (collider == NULL || !hash_map_put_pointer(memory, &set->colliders, key, collider)) {
            return NULL;
        }
        collider->key = key;
    }
    collider->uses++;
    return collider;
}

void rigid_release_collider(rigid_colliders *set, rigid_collider *collider) {
    if (collider == NULL || --collider->uses > 0) {
        return;
    }
    for (uint32_t i = 0; i < collider->piece_count; i++) {
        release_hull(set, collider->pieces[i].shared);
    }
    hash_map_remove(&set->colliders, collider->key);
    bvh_free(&collider->own_tree);
    varve_free(collider);
}
