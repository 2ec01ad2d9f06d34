/* Fits resources inside shards. A box is inside if its centre is and no triangle enters it, and
 * both are settled for a whole row of the lattice at once: the part of a triangle that lies in the
 * row's path rules out one run of its points. */
#include "rocks/rocks.h"

#include <string.h>

#define MOST_POINTS 5e8 /* tried in a formation, counting each kind */
#define MOST_POINTS_A_SHARD 4e7
#define MOST_SPAWNS 5e6

typedef VARVE_LIST(rocks_spawn) spawn_list;

/* It has a point at the middle of the shard's bounds. */
typedef struct lattice {
    varve_vec3 middle;
    double spacing;
    int32_t count[3];
} lattice;

typedef struct placed {
    int32_t at[3];
    uint32_t kind;
} placed;

/* One thread's scratch space, and the shard that it is at. */
typedef struct fitter {
    const rocks_quarry *quarry;
    const rocks_lump *shard;
    lattice grid;
    VARVE_LIST(int32_t) taken; /* [z][y][x]: not 0 where a box would overlap one that is kept */
    VARVE_LIST(int32_t) row;   /* steps in the count of triangles in the way, and in the winding */
    VARVE_LIST(placed) kept;
} fitter;

typedef struct job {
    rocks_quarry *quarry;
    fitter **fitters;
    spawn_list *spawns; /* of each shard */
} job;

static double points_across(double extent, double spacing) {
    return 2 * floor(extent / 2 / spacing) + 1;
}

static double coordinate(const lattice *grid, int axis, int32_t index) {
    int32_t steps = index - grid->count[axis] / 2;
    return varve_component(grid->middle, axis) + steps * grid->spacing;
}

/* How many points of a row lie before x. */
static int32_t points_before(const lattice *grid, double x) {
    return (int32_t)varve_clamp(ceil((x - coordinate(grid, 0, 0)) / grid->spacing), 0,
                                grid->count[0]);
}

static int32_t *taken_at(const fitter *f, int32_t x, int32_t y, int32_t z) {
    return &f->taken.items[((ptrdiff_t)z * f->grid.count[1] + y) * f->grid.count[0] + x];
}

static varve_vec3 size_of(const rocks_quarry *q, uint32_t kind) {
    return q->params->resources.items[kind].size;
}

/* The points, from `low` up to but excluding `high`, at which a box would overlap a kept one. Boxes
 * that only touch do not overlap. */
static void shadow_of(const fitter *f, placed box, uint32_t kind, int32_t low[3], int32_t high[3]) {
    varve_vec3 both = varve_add(size_of(f->quarry, box.kind), size_of(f->quarry, kind));
    for (int axis = 0; axis < 3; axis++) {
        double steps = ceil(varve_component(both, axis) / 2 / f->grid.spacing * (1 - 1e-12));
        low[axis] = (int32_t)varve_max(box.at[axis] - steps + 1, 0);
        high[axis] = (int32_t)varve_min(box.at[axis] + steps, f->grid.count[axis]);
    }
}

/* A difference array: marks the corners of each shadow and takes prefix sums along the axes, which
 * costs the same however large the shadows are. */
static void shade_earlier_kinds(fitter *f, uint32_t kind) {
    const int32_t *count = f->grid.count;
    memset(f->taken.items, 0, f->taken.count * sizeof(int32_t));
    for (size_t i = 0; i < f->kept.count; i++) {
        int32_t ends[2][3];
        shadow_of(f, f->kept.items[i], kind, ends[0], ends[1]);
        for (int corner = 0; corner < 8; corner++) {
            int32_t x = ends[corner & 1][0];
            int32_t y = ends[corner >> 1 & 1][1];
            int32_t z = ends[corner >> 2][2];
            if (x < count[0] && y < count[1] && z < count[2]) {
                *taken_at(f, x, y, z) += (corner ^ corner >> 1 ^ corner >> 2) & 1 ? -1 : 1;
            }
        }
    }
    size_t stride = 1;
    for (int axis = 0; axis < 3 && f->kept.count > 0; stride *= (size_t)count[axis++]) {
        size_t block = stride * (size_t)count[axis];
        for (size_t start = 0; start < f->taken.count; start += block) {
            for (size_t i = start + stride; i < start + block; i++) {
                f->taken.items[i] += f->taken.items[i - stride];
            }
        }
    }
}

static void shade_later_points(fitter *f, placed box) {
    int32_t low[3];
    int32_t high[3];
    shadow_of(f, box, box.kind, low, high);
    for (int32_t z = box.at[2]; z < high[2]; z++) {
        for (int32_t y = low[1]; y < high[1]; y++) {
            for (int32_t x = low[0]; x < high[0]; x++) {
                *taken_at(f, x, y, z) = 1;
            }
        }
    }
}

/* The bounds of the part of a triangle that lies in a row's path. */
static varve_bounds part_in_path(const varve_vec3 corners[3], varve_bounds path) {
    enum { MOST_CORNERS = 3 << 4 }; /* though only rounding could make more than 7 */
    varve_vec3 polygons[2][MOST_CORNERS];
    double heights[MOST_CORNERS];
    size_t count = 3;
    memcpy(polygons[0], corners, 3 * sizeof *corners);
    for (int side = 0; side < 4; side++) {
        for (size_t i = 0; i < count; i++) {
            varve_vec3 past = side % 2 ? varve_sub(polygons[side % 2][i], path.high)
                                       : varve_sub(path.low, polygons[side % 2][i]);
            heights[i] = side < 2 ? past.y : past.z;
        }
        count = rocks_clip_polygon(polygons[side % 2], heights, count, polygons[1 - side % 2]);
    }
    return bounds_of_points(polygons[0], count);
}

static void survey_row(fitter *f, varve_vec3 centre, varve_vec3 half) {
    const rocks_mesh *mesh = &f->shard->mesh;
    int32_t *in_way = f->row.items;
    int32_t *winding = in_way + f->grid.count[0] + 1;
    memset(in_way, 0, f->row.count * sizeof *in_way);
    varve_bounds path = {rocks_with(varve_sub(centre, half), 0, -INFINITY),
                         rocks_with(varve_add(centre, half), 0, INFINITY)};
    bvh_search search = bvh_search_box(mesh->tree, mesh->triangle_count, path);
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 corners[3];
        rocks_corners(mesh, i, corners);
        if (!varve_bounds_touch(path, bounds_of_points(corners, 3))) {
            continue;
        }
        varve_bounds part = part_in_path(corners, path);
        if (part.low.x <= part.high.x) {
            in_way[points_before(&f->grid, part.low.x - half.x)]++;
            in_way[points_before(&f->grid, part.high.x + half.x)]--;
            double ahead = 0;
            int side = rocks_pierce(corners, centre, 0, &ahead);
            winding[points_before(&f->grid, centre.x + ahead)] -= side;
        }
    }
}

static bool fill_row(fitter *f, uint32_t kind, int32_t y, int32_t z) {
    /* A hair smaller than the resource, so that one which fits exactly is kept. */
    double hair = ROCKS_NOTHING * f->quarry->formation->scale;
    varve_vec3 half = varve_advance(varve_v3(-hair, -hair, -hair), size_of(f->quarry, kind), 0.5);
    varve_vec3 centre = {f->grid.middle.x, coordinate(&f->grid, 1, y), coordinate(&f->grid, 2, z)};
    varve_vec3 room = varve_lowest(varve_sub(centre, f->shard->bounds.low),
                                   varve_sub(f->shard->bounds.high, centre));
    if (room.x < half.x || room.y < half.y || room.z < half.z) {
        return true;
    }
    survey_row(f, centre, half);
    int32_t in_way = 0;
    int32_t winding = 0;
    for (int32_t x = 0; x < f->grid.count[0]; x++) {
        in_way += f->row.items[x];
        winding += f->row.items[f->grid.count[0] + 1 + x];
        if (in_way == 0 && winding > 0 && !*taken_at(f, x, y, z)) {
            placed box = {{x, y, z}, kind};
            ROCKS_NEED(VARVE_PUSH(f->quarry->scratch, &f->kept, box));
            shade_later_points(f, box);
        }
    }
    return true;
}

static bool fill_shard(fitter *f, uint32_t index, spawn_list *spawns) {
    const rocks_quarry *q = f->quarry;
    const rocks_formation_def *def = q->formation->def;
    f->shard = &q->formation->shards.lumps[index];
    f->grid = (lattice){bounds_centre(f->shard->bounds), def->spawn_spacing, {0}};
    f->kept.count = 0;
    size_t points = 1;
    for (int axis = 0; axis < 3; axis++) {
        double extent = varve_component(bounds_extent(f->shard->bounds), axis);
        f->grid.count[axis] = (int32_t)points_across(extent, def->spawn_spacing);
        points *= (size_t)f->grid.count[axis];
    }
    ROCKS_NEED(ROCKS_SIZE(q->scratch, &f->taken, points) &&
               ROCKS_SIZE(q->scratch, &f->row, 2 * (size_t)f->grid.count[0] + 2));
    for (size_t i = 0; i < def->spawns.count; i++) {
        uint32_t kind = rocks_kind_of(q->params, def->spawns.items[i]);
        shade_earlier_kinds(f, kind);
        for (int32_t row = 0; row < f->grid.count[1] * f->grid.count[2]; row++) {
            ROCKS_NEED(fill_row(f, kind, row % f->grid.count[1], row / f->grid.count[1]));
        }
    }
    ROCKS_NEED(ROCKS_SIZE(q->scratch, spawns, f->kept.count));
    for (size_t i = 0; i < f->kept.count; i++) {
        placed box = f->kept.items[i];
        varve_vec3 centre = {coordinate(&f->grid, 0, box.at[0]), coordinate(&f->grid, 1, box.at[1]),
                             coordinate(&f->grid, 2, box.at[2])};
        varve_vec3 half = varve_scale(size_of(q, box.kind), 0.5);
        varve_bounds local = {varve_sub(centre, half), varve_add(centre, half)};
        spawns->items[i] =
            (rocks_spawn){bounds_shift(local, q->formation->origin), box.kind, index};
    }
    return true;
}

static void fill_task(void *user, size_t index, uint32_t worker) {
    const job *j = user;
    fill_shard(j->fitters[worker], (uint32_t)index, &j->spawns[index]);
}

static varve_status check_limits(const rocks_quarry *q) {
    const rocks_formation *f = q->formation;
    const rocks_formation_def *def = f->def;
    double total = 0;
    double largest = 0;
    for (size_t i = 0; i < f->shards.count; i++) {
        varve_vec3 extent = bounds_extent(f->shards.lumps[i].bounds);
        double points = points_across(extent.x, def->spawn_spacing) *
                        points_across(extent.y, def->spawn_spacing) *
                        points_across(extent.z, def->spawn_spacing);
        total += points;
        largest = varve_max(largest, points);
    }
    double tried = total * (double)def->spawns.count;
    if (tried > MOST_POINTS || largest > MOST_POINTS_A_SHARD) {
        return varve_refuse(q->context, &def->spawn_spacing,
                            "this spawn_spacing means trying %.3g points, %.3g of them in one "
                            "shard; the limits are %g and %g",
                            tried, largest, MOST_POINTS, MOST_POINTS_A_SHARD);
    }
    for (size_t i = 0; i < def->spawns.count; i++) {
        varve_vec3 size = size_of(q, rocks_kind_of(q->params, def->spawns.items[i]));
        double room = varve_min(total, f->volume / (size.x * size.y * size.z));
        if (room > MOST_SPAWNS) {
            return varve_refuse(q->context, &def->spawns.items[i],
                                "up to %.3g of these would fit; the limit is %g, so make them "
                                "larger or spawn_spacing wider",
                                room, MOST_SPAWNS);
        }
    }
    return VARVE_OK;
}

static bool fill_all(rocks_quarry *q) {
    rocks_formation *f = q->formation;
    job j = {q, varve_alloc(q->scratch, q->context->workers, sizeof(fitter *)),
             varve_alloc(q->scratch, f->shards.count, sizeof(spawn_list))};
    ROCKS_NEED(j.fitters && j.spawns);
    for (size_t i = 0; i < q->context->workers; i++) {
        j.fitters[i] = varve_alloc(q->scratch, 1, sizeof(fitter));
        ROCKS_NEED(j.fitters[i]);
        j.fitters[i]->quarry = q;
    }
    ROCKS_NEED(rocks_parallel(q, "fitting resources", f->shards.count, fill_task, &j));
    for (size_t i = 0; i < f->shards.count; i++) {
        f->info[i + 1].first_spawn = f->info[i].first_spawn + (uint32_t)j.spawns[i].count;
    }
    ROCKS_NEED(
        VARVE_RESERVE(q->formation->memory, &f->spawns, f->info[f->shards.count].first_spawn));
    for (size_t i = 0; i < f->shards.count; i++) {
        for (size_t k = 0; k < j.spawns[i].count; k++) {
            f->spawns.items[f->spawns.count++] = j.spawns[i].items[k];
        }
    }
    return true;
}

varve_status rocks_find_spawns(rocks_quarry *quarry) {
    if (quarry->formation->def->spawns.count == 0) {
        return VARVE_OK;
    }
    VARVE_TRY(check_limits(quarry));
    return fill_all(quarry) ? VARVE_OK : VARVE_NO_MEMORY;
}
