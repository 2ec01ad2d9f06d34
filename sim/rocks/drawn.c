/* The triangles that show a formation as it now is: whole, or shard by shard, and its debris. */
#include "rocks/views.h"

/* How much of its size a piece loses when its crack is fully open. */
#define WIDEST_CRACK 0.12

/* Cracks open with the damage, and most where the shard was first struck. */
double rocks_crack_of(const rocks_formation *f, size_t piece) {
    uint32_t shard = f->piece_shard[piece];
    double size = varve_length(bounds_extent(f->shards.lumps[shard].bounds));
    double distance = sqrt(rocks_distance2(f->pieces.lumps[piece].centre, f->struck[shard]));
    return varve_min(f->damage[shard] / f->def->health, 1) * varve_max(1 - distance / size, 0);
}

static void place(const rocks_cursor *at, varve_vec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        corners[k] = varve_sub(rocks_pose_point(&at->pose, corners[k]), at->f->origin);
    }
}

void rocks_drawn_triangle(rocks_cursor *at, size_t index, varve_vec3 corners[3]) {
    const rocks_formation *f = at->f;
    size_t triangle = index - f->first_shown[at->shard];
    if (rocks_shows_cracks(f, at->shard)) {
        const uint32_t *first = f->pieces.first_triangle;
        triangle += first[f->info[at->shard].first_piece];
        at->lump = rocks_range_of(first, f->pieces.count, triangle, at->lump);
        const rocks_lump *piece = &f->pieces.lumps[at->lump];
        rocks_corners(&piece->mesh, triangle - first[at->lump], corners);
        double shrink = WIDEST_CRACK * rocks_crack_of(f, at->lump);
        for (int k = 0; k < 3; k++) {
            corners[k] = varve_lerp(corners[k], piece->centre, shrink);
        }
    } else {
        rocks_corners(&f->shards.lumps[at->shard].mesh, triangle, corners);
    }
    if (f->status[at->shard] != ROCKS_LOOSE) {
        for (int k = 0; k < 3; k++) {
            corners[k] = varve_advance(corners[k], at->rocks->down, f->drop[at->shard]);
        }
        return;
    }
    if (at->posed != at->shard + 1) {
        at->pose = rocks_pose_of(at->rocks, f, (uint32_t)at->shard);
        at->posed = at->shard + 1;
    }
    place(at, corners);
}

static const rocks_lump *debris_lump(const rocks_formation *f, size_t index) {
    return &f->pieces.lumps[f->debris.items[index].piece];
}

size_t rocks_debris_triangles(const rocks_formation *f) {
    size_t count = 0;
    for (size_t i = 0; i < f->debris.count; i++) {
        count += debris_lump(f, i)->mesh.triangle_count;
    }
    return count;
}

void rocks_debris_triangle(rocks_cursor *at, size_t index, varve_vec3 corners[3]) {
    while (index >= at->passed + debris_lump(at->f, at->lump)->mesh.triangle_count) {
        at->passed += debris_lump(at->f, at->lump++)->mesh.triangle_count;
    }
    const rocks_lump *piece = debris_lump(at->f, at->lump);
    if (at->posed != at->lump + 1) {
        varve_body body = {.size = sizeof body};
        varve_body_get(at->rocks->context,
                       rocks_debris_id(at->f, at->f->debris.items[at->lump].piece), &body);
        at->pose = rocks_pose_of_body(&body, piece->centre);
        at->posed = at->lump + 1;
    }
    rocks_corners(&piece->mesh, index - at->passed, corners);
    place(at, corners);
}

/* Physics moves a body after the rocks' step, which learns of that only in the next frame. */
uint64_t rocks_shard_stamp(const rocks_state *rocks, const rocks_formation *f, uint32_t shard) {
    if (f->status[shard] != ROCKS_LOOSE) {
        return f->status[shard] == ROCKS_FALLING ? f->moved_stamp : f->shard_stamps[shard];
    }
    const rocks_group *group = &f->groups[f->group[shard]];
    varve_body body = {.size = sizeof body};
    if (varve_body_get(rocks->context, group->body, &body) &&
        body.moved_frame == rocks->context->frame) {
        return rocks->context->stamp;
    }
    return group->stamp > f->shard_stamps[shard] ? group->stamp : f->shard_stamps[shard];
}
