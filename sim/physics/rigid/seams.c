/* Contacts with solids, which come as many convex parts. Where two parts meet, a body that has sunk
 * in a little would catch on the side of the next: a ghost collision. No marks could cover the
 * seams between solids of different kinds, so these are told by geometry alone. */
#include "geometry/convex.h"
#include "physics/rigid/manifolds.h"

/* A part's neighbour reaches farther in the direction of a buried face, and has the true contact.
 */
static bool leaves_by_buried_face(const varve_part *part, varve_vec3 normal) {
    if (part->buried == 0 || part->shape.kind != VARVE_BOX) {
        return false;
    }
    varve_vec3 local = varve_unrotate(&part->shape.axes, normal);
    for (int axis = 0; axis < 3; axis++) {
        double along = varve_component(local, axis);
        if (fabs(along) > 0.1 && (part->buried >> (2 * axis + (along > 0)) & 1) != 0) {
            return true;
        }
    }
    return false;
}

static bool is_triangle(const rigid_solid_patch *found) {
    return found->obstacle->part.shape.kind == VARVE_TRIANGLE;
}

/* The cosine of the angle between a direction and the nearer of a triangle's two normals. */
static double squareness(const rigid_solid_patch *triangle, varve_vec3 direction) {
    varve_vec3 face = convex_face(triangle->obstacle->part.shape.corners);
    return fabs(varve_dot(varve_normalize(face), direction));
}

/* Deepest first, but a triangle's edges last: seen from where a body starts its frame, an edge that
 * it will land beyond can seem nearer than the face that it will land on. */
static uint64_t precedence_of(const rigid_solid_patch *found) {
    bool by_edge = is_triangle(found) && squareness(found, found->patch.normal) < 1 - 1e-12;
    return (uint64_t)by_edge << 63 | sort_key_of(found->depth) >> 1;
}

/* Finds the patch of a piece that is taken to be `lift` from where it is. */
static bool find_patch(const rigid_scratch *scratch, const rigid_piece *piece,
                       const rigid_pose *pose, varve_vec3 lift, rigid_solid_patch *found) {
    const physics_mover *mover = scratch->stepped->mover;
    const varve_part *part = &found->obstacle->part;
    hull_storage storage;
    rigid_convex shape;
    rigid_pose place;
    double margin = mover->rigid->lookout;
    if (found->obstacle->solver_body != rigid_fixed_body(scratch->solver)) {
        margin += varve_min(mover->rigid->platform_travel, piece->outer_radius) / 4;
    }
    if (!rigid_convex_of(&part->shape, varve_add(mover->rigid->centre, lift), &storage, &shape,
                         &place) ||
        !rigid_collide(&piece->shape, &shape, rigid_relative(pose, &place),
                       varve_unrotate(&pose->axes, found->along), rigid_tolerance(mover), margin,
                       &found->patch)) {
        return false;
    }
    found->depth = rigid_place_patch(&found->patch, pose);
    double lifted = varve_dot(lift, found->patch.normal);
    found->depth -= lifted;
    for (uint32_t i = 0; i < found->patch.count; i++) {
        found->patch.points[i].separation -= lifted;
    }
    found->offset = physics_extent(&part->shape, found->patch.normal);
    return true;
}

static const physics_platform *platform_of(const rigid_solver *solver,
                                           const rigid_obstacle *obstacle) {
    uint32_t after_fixed = obstacle->solver_body - rigid_fixed_body(solver);
    return after_fixed == 0 ? NULL : &solver->physics->platforms.moving.items[after_fixed - 1];
}

/* Lists the obstacles near a box in their own order, so that the tree changes no result. */
static size_t find_candidates(rigid_scratch *scratch, varve_bounds box) {
    varve_memory *memory = scratch->solver->physics->context->memory;
    bvh_search search = bvh_search_box(&scratch->obstacle_tree, scratch->obstacle_boxes.count, box);
    scratch->candidates.count = 0;
    for (uint32_t item; bvh_search_next(&search, &item);) {
        if (!VARVE_PUSH(memory, &scratch->candidates, (sort_item){.value = item})) {
            return 0;
        }
    }
    sort_items(scratch->candidates.items, scratch->candidates.count);
    return scratch->candidates.count;
}

static void find_patches(rigid_scratch *scratch, const rigid_piece *piece, const rigid_pose *pose) {
    const rigid_solver *solver = scratch->solver;
    varve_memory *memory = solver->physics->context->memory;
    rigid_stepped *stepped = scratch->stepped;
    const rigid_body *body = stepped->mover->rigid;
    varve_bounds box = body->collider->piece_count == 1
                           ? stepped->mover->box
                           : bounds_shift(rigid_convex_bounds(&piece->shape, pose), body->centre);
    box = varve_bounds_grow(physics_swept(box, stepped->flight),
                            body->lookout + body->platform_travel);
    scratch->patches.count = scratch->order.count = 0;
    size_t count = scratch->has_tree ? find_candidates(scratch, box) : scratch->obstacles.count;
    for (size_t i = 0; i < count; i++) {
        size_t part = scratch->has_tree ? scratch->candidates.items[i].value : i;
        rigid_solid_patch found;
        found.obstacle = &scratch->obstacles.items[part];
        found.along = stepped->flight;
        if (bounds_apart(&box, &found.obstacle->box)) {
            continue;
        }
        const physics_platform *platform = platform_of(solver, found.obstacle);
        if (platform != NULL) {
            found.along = varve_sub(found.along, physics_platform_shift(platform, body->centre));
        }
        if (find_patch(scratch, piece, pose, varve_v3(0, 0, 0), &found)) {
            stepped->depth = varve_min(stepped->depth, found.depth);
            sort_item item = {precedence_of(&found), (uint32_t)scratch->patches.count};
            if (!leaves_by_buried_face(&found.obstacle->part, found.patch.normal) &&
                (!VARVE_PUSH(memory, &scratch->patches, found) ||
                 !VARVE_PUSH(memory, &scratch->order, item))) {
                return;
            }
        }
    }
    sort_items(scratch->order.items, scratch->order.count);
}

/* A piece that is wholly in front of one part's plane cannot reach a part that is wholly behind. */
static bool is_hidden_by(const physics_mover *mover, const rigid_piece *piece,
                         const rigid_pose *pose, const rigid_solid_patch *back,
                         const rigid_solid_patch *front) {
    varve_vec3 normal = front->patch.normal;
    double tolerance = rigid_tolerance(mover);
    if (back->obstacle->solver_body != front->obstacle->solver_body ||
        physics_extent(&back->obstacle->part.shape, normal) > front->offset + tolerance / 8) {
        return false;
    }
    double lowest =
        varve_dot(varve_add(mover->rigid->centre, pose->origin), normal) -
        rigid_extent(&piece->shape, varve_scale(varve_unrotate(&pose->axes, normal), -1));
    return lowest >= front->offset + varve_min(front->depth, 0) - 2 * tolerance;
}

/* A triangle that lies in the plane of another part is more of the same floor. It bears whatever
 * is over it, along its own normal. */
static bool find_flush_patch(const rigid_scratch *scratch, const rigid_piece *piece,
                             const rigid_pose *pose, const rigid_solid_patch *front,
                             rigid_solid_patch *found) {
    const physics_mover *mover = scratch->stepped->mover;
    hull_storage storage;
    rigid_convex shape;
    rigid_pose place;
    found->patch.normal = varve_unrotate(&pose->axes, front->patch.normal);
    found->patch.time = front->patch.time;
    if (!rigid_convex_of(&found->obstacle->part.shape, mover->rigid->centre, &storage, &shape,
                         &place) ||
        !rigid_collide_with_face(&piece->shape, shape.hull, rigid_relative(pose, &place),
                                 varve_unrotate(&pose->axes, found->along), rigid_tolerance(mover),
                                 mover->rigid->lookout, &found->patch)) {
        return false;
    }
    found->depth = rigid_place_patch(&found->patch, pose);
    return true;
}

/* Judges a patch by the deeper ones that were accepted, which are the first `fronts` of `order`.
 * One that is not hidden is found again as if the piece had not sunk, so that it meets the face of
 * a ramp and not the edge at its foot. `*is_new` is whether no deeper one has its normal. */
static bool accept(const rigid_scratch *scratch, const rigid_piece *piece, const rigid_pose *pose,
                   size_t fronts, rigid_solid_patch *found, bool *is_new) {
    const physics_mover *mover = scratch->stepped->mover;
    *is_new = false;
    for (size_t i = 0; i < fronts; i++) {
        const rigid_solid_patch *front = &scratch->patches.items[scratch->order.items[i].value];
        bool hidden = is_hidden_by(mover, piece, pose, found, front);
        if (hidden && is_triangle(found)) {
            return squareness(found, front->patch.normal) > RIGID_SAME_NORMAL &&
                   find_flush_patch(scratch, piece, pose, front, found);
        }
        if (varve_dot(front->patch.normal, found->patch.normal) > RIGID_SAME_NORMAL) {
            /* It bears its share of the load, but its edge must not tilt the normal. */
            found->patch.normal = hidden ? front->patch.normal : found->patch.normal;
            return true;
        }
        if (hidden) {
            return false;
        }
    }
    *is_new = true;
    const rigid_solid_patch *deepest = &scratch->patches.items[scratch->order.items[0].value];
    double lift = rigid_tolerance(mover) / 4 - deepest->depth;
    return fronts == 0 || lift <= 0 || lift > mover->margin ||
           find_patch(scratch, piece, pose, varve_scale(deepest->patch.normal, lift), found);
}

static void collide_piece(rigid_scratch *scratch, const rigid_piece *piece) {
    enum { MOST_FRONTS = 16 };
    const physics_mover *mover = scratch->stepped->mover;
    rigid_pose pose = rigid_piece_pose(&(rigid_pose){.axes = mover->shape.axes}, piece);
    find_patches(scratch, piece, &pose);
    size_t fronts = 0;
    for (size_t i = 0; i < scratch->order.count; i++) {
        rigid_solid_patch *found = &scratch->patches.items[scratch->order.items[i].value];
        bool is_new;
        if (!accept(scratch, piece, &pose, fronts, found, &is_new)) {
            continue;
        }
        if (is_new && fronts < MOST_FRONTS) {
            scratch->order.items[fronts++] = scratch->order.items[i];
        }
        rigid_partner partner = {found->obstacle->part.id, &scratch->solver->physics->fixed,
                                 .solver_body = found->obstacle->solver_body,
                                 .time = found->patch.time};
        const physics_platform *platform = platform_of(scratch->solver, found->obstacle);
        if (platform != NULL) {
            partner.offset = varve_advance(varve_sub(mover->rigid->centre, platform->origin),
                                           found->along, found->patch.time);
        }
        rigid_draft_patch(scratch, &partner, &found->patch, found->depth);
    }
}

static bool index_obstacles(rigid_scratch *scratch) {
    static const bvh_rule rule = {.leaf_size = 8, .sampled = true};
    size_t count = scratch->obstacles.count;
    varve_memory *memory = scratch->solver->physics->context->memory;
    if (!VARVE_RESIZE(memory, &scratch->obstacle_boxes, count) ||
        !bvh_reserve(&scratch->obstacle_tree, memory, rule, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        scratch->obstacle_boxes.items[i] = scratch->obstacles.items[i].box;
    }
    bvh_rebuild(&scratch->obstacle_tree, rule,
                (bvh_source){.boxes = scratch->obstacle_boxes.items, .count = count});
    return true;
}

void rigid_collide_with_solids(rigid_scratch *scratch) {
    enum { MANY = 48 };
    const rigid_collider *collider = scratch->stepped->mover->rigid->collider;
    scratch->has_tree =
        collider->piece_count > MANY && scratch->obstacles.count > MANY && index_obstacles(scratch);
    for (uint32_t i = 0; i < collider->piece_count && scratch->obstacles.count > 0; i++) {
        collide_piece(scratch, &collider->pieces[i]);
    }
}
