/* Shards with no path to an anchor detach in groups. Those become rubble, or else fall without
 * turning and burst where they land. */
#include "rocks/rocks.h"

/* A falling shape is this much smaller, so that it slides past what it was cut from. */
#define CLEARANCE 1e-5

void rocks_unsettle(rocks_state *rocks, rocks_formation *f) {
    f->unsettled = true;
    f->stress.phase = f->def->strength > 0 ? ROCKS_UNSOLVED : ROCKS_SOLVED;
    rocks_touch(rocks, f);
}

void rocks_unseat(rocks_state *rocks, rocks_formation *f, uint32_t shard, uint8_t status) {
    assert(f->status[shard] == ROCKS_STANDING && status != ROCKS_STANDING);
    f->status[shard] = status;
    f->shard_stamps[shard] = rocks->context->stamp;
    rocks_touch(rocks, f);
    rocks_announce(rocks, f, bounds_shift(f->shards.lumps[shard].bounds, f->origin), false);
}

/* Breadth-first search: reaches every shard of one status that is linked to the queue's first
 * `count`, and returns how many the queue then holds. Links beyond the `most`th shard break. */
static size_t flood(rocks_formation *f, size_t count, size_t most) {
    for (size_t at = 0; at < count; at++) {
        const rocks_shard *info = &f->info[f->queue[at]];
        for (uint32_t i = info->first_neighbour; i < info[1].first_neighbour; i++) {
            rocks_adjacency next = f->neighbours[i];
            if (f->reached[next.shard] || f->broken[next.link] ||
                f->status[next.shard] != f->status[f->queue[0]]) {
                continue;
            }
            if (count == most) {
                f->broken[next.link] = true;
            } else {
                f->reached[next.shard] = true;
                f->queue[count++] = next.shard;
            }
        }
    }
    return count;
}

size_t rocks_flood_from(rocks_formation *f, uint32_t first) {
    f->reached[first] = true;
    f->queue[0] = first;
    bool too_many = f->def->rubble && f->hulls.count > VARVE_MOST_PIECES;
    return flood(f, 1, too_many ? VARVE_MOST_PIECES / rocks_most_hulls(f->def) : SIZE_MAX);
}

static varve_rocks_fall row_of(const rocks_state *rocks, const rocks_formation *f, uint32_t shard) {
    varve_vec3 centre =
        varve_add(f->shards.lumps[shard].centre, rocks_shard_origin(rocks, f, shard));
    return (varve_rocks_fall){(int32_t)shard, (int32_t)f->group[shard], centre, f->speed[shard]};
}

/* A fracture between irregular shards is so jagged that a rigid group would hang on in it, where
 * real rock is crushed. So those along it come away one by one. `reached` has what is still held.
 */
static void crush_along_fractures(rocks_formation *f) {
    for (uint32_t shard = 0; shard < f->shards.count; shard++) {
        const rocks_adjacency *first = f->neighbours + f->info[shard].first_neighbour;
        const rocks_adjacency *end = f->neighbours + f->info[shard + 1].first_neighbour;
        bool torn = false;
        for (const rocks_adjacency *next = first; !f->reached[shard] && next < end; next++) {
            torn |= f->reached[next->shard] && f->status[next->shard] == ROCKS_STANDING;
        }
        for (const rocks_adjacency *next = first; torn && !f->info[shard].box && next < end;
             next++) {
            f->broken[next->link] = true;
        }
    }
}

varve_status rocks_detach_unsupported(rocks_state *rocks, rocks_formation *f,
                                      rocks_indices *leaders) {
    size_t anchors = 0;
    for (uint32_t i = 0; i < f->shards.count; i++) {
        f->reached[i] = f->status[i] != ROCKS_STANDING || f->anchored[i];
        if (f->status[i] == ROCKS_STANDING && f->anchored[i]) {
            f->queue[anchors++] = i;
        }
    }
    varve_count(rocks->context, ROCKS_COUNT_SEARCHED, flood(f, anchors, SIZE_MAX));
    if (f->def->rubble && f->def->strength > 0) {
        crush_along_fractures(f);
    }
    for (uint32_t first = 0; first < f->shards.count; first++) {
        if (f->reached[first]) {
            continue;
        }
        rocks_pose pose = rocks_pose_of(rocks, f, first);
        size_t count = rocks_flood_from(f, first);
        for (size_t i = 0; i < count; i++) {
            rocks_unseat(rocks, f, f->queue[i], f->def->rubble ? ROCKS_LOOSE : ROCKS_FALLING);
            f->group[f->queue[i]] = first;
            varve_rocks_fall row = row_of(rocks, f, f->queue[i]);
            varve_emit(rocks->context, ROCKS_DETACHED, f->def->id, &row);
        }
        VARVE_TRY(f->def->rubble ? rocks_make_group(rocks, f, count, &pose) : VARVE_OK);
        if (leaders && !VARVE_PUSH(rocks->context->memory, leaders, first)) {
            return VARVE_NO_MEMORY;
        }
    }
    f->unsettled = false;
    return VARVE_OK;
}

/* One group's move in one frame. */
typedef struct fall {
    const rocks_state *rocks;
    const rocks_formation *f;
    varve_vec3 origin, along;
    double t; /* where it first meets something */
} fall;

static void sweep(fall *move, varve_convex shape) {
    varve_hit hit;
    varve_sweep(move->rocks->context, VARVE_BLOCKS_MOTION, &shape, &move->along, &hit, 1);
    varve_count(move->rocks->context, ROCKS_COUNT_SWEEPS, 1);
    move->t = varve_min(move->t, hit.t);
}

/* Only triangles that face the way of the fall can meet anything. */
static void sweep_facet(fall *move, const rocks_lump *shard, size_t facet) {
    for (uint32_t i = rocks_facet_start(shard, facet); i < shard->facets[facet].end; i++) {
        varve_vec3 corners[3];
        rocks_corners(&shard->mesh, i, corners);
        if (varve_dot(varve_normalize(rocks_normal(corners)), move->rocks->down) < CLEARANCE) {
            continue;
        }
        varve_vec3 middle =
            varve_lerp(varve_lerp(corners[0], corners[1], 0.5), corners[2], 1.0 / 3);
        for (int k = 0; k < 3; k++) {
            corners[k] = varve_add(varve_lerp(corners[k], middle, CLEARANCE), move->origin);
        }
        sweep(move, rocks_triangle_shape(corners));
    }
}

static bool passes_near(const fall *move, varve_bounds local) {
    varve_bounds box = bounds_shift(local, move->origin);
    return varve_near(move->rocks->context, VARVE_BLOCKS_MOTION,
                      varve_bounds_union(box, bounds_shift(box, move->along)));
}

static void sweep_shard(fall *move, uint32_t index) {
    const rocks_formation *f = move->f;
    const rocks_lump *shard = &f->shards.lumps[index];
    if (f->info[index].box) {
        varve_convex shape = varve_convex_box(bounds_shift(shard->bounds, move->origin));
        shape.half = varve_scale(shape.half, 1 - CLEARANCE);
        sweep(move, shape);
        return;
    }
    for (size_t i = 0; i < shard->facet_count; i++) {
        uint32_t cover = f->cover[f->info[index].first_facet + i];
        if (cover == ROCKS_NONE || f->status[cover] != ROCKS_FALLING ||
            f->group[cover] != f->group[index]) {
            sweep_facet(move, shard, i);
        }
    }
}

/* Most of a fall is through empty air, which one look at the whole group shows. */
static void sweep_shards(fall *move, const sort_item *members, size_t count) {
    const rocks_lump *shards = move->f->shards.lumps;
    varve_bounds whole = bounds_empty();
    for (size_t i = 0; i < count; i++) {
        whole = varve_bounds_union(whole, shards[members[i].value].bounds);
    }
    bool any_near = passes_near(move, whole);
    for (size_t i = 0; any_near && i < count && move->t > 0; i++) {
        if (passes_near(move, shards[members[i].value].bounds)) {
            sweep_shard(move, members[i].value);
        }
    }
}

static varve_status fall_together(rocks_state *rocks, rocks_formation *f, const sort_item *members,
                                  size_t count) {
    varve_context *context = rocks->context;
    uint32_t leader = members[0].value;
    /* Semi-implicit Euler: v += g dt, and then x += v dt. */
    double speed = f->speed[leader] + varve_length(context->gravity) * context->dt;
    double distance = varve_min(speed * context->dt, ROCKS_BOTTOMLESS);
    fall move = {rocks, f, rocks_shard_origin(rocks, f, leader), varve_scale(rocks->down, distance),
                 VARVE_MISS};
    sweep_shards(&move, members, count);
    bool landed = move.t <= 1;
    double drop = f->drop[leader] + distance * varve_min(move.t, 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t shard = members[i].value;
        f->speed[shard] = speed;
        f->drop[shard] = drop;
        if (landed || drop >= ROCKS_BOTTOMLESS) {
            f->status[shard] = ROCKS_GONE;
            f->shard_stamps[shard] = context->stamp;
            rocks_touch(rocks, f);
        }
        if (landed) {
            varve_rocks_fall row = row_of(rocks, f, shard);
            varve_emit(context, ROCKS_LANDED, f->def->id, &row);
            rocks_pose pose = rocks_pose_of(rocks, f, shard);
            VARVE_TRY(rocks_burst(rocks, f, shard, &pose, NULL));
        }
    }
    f->moved_stamp = context->stamp;
    return VARVE_OK;
}

varve_status rocks_fall(rocks_state *rocks, rocks_formation *f) {
    for (size_t i = 0, end; i < f->falling_count && varve_length(rocks->down) > 0; i = end) {
        end = sort_run_end(f->falling, f->falling_count, i);
        VARVE_TRY(fall_together(rocks, f, f->falling + i, end - i));
    }
    return VARVE_OK;
}
