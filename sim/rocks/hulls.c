/* Approximate convex decomposition. A shard's worst part is split again and again, until its hulls
 * hold little more than it does or it has as many as it may. The plane goes through the face that
 * lies deepest inside the part's hull: the face's own plane, or one square to an axis. */
#include "rocks/rocks.h"

#include "geometry/hull.h"

/* The share of a shard's volume that its hulls may add. */
#define CLOSE_ENOUGH 0.03

typedef struct part {
    rocks_solid solid;
    hull *hull;
    double excess; /* of the hull's volume over the solid's; 0 once it is not to be split */
} part;

/* One thread's scratch space. */
typedef struct splitter {
    const rocks_quarry *quarry;
    rocks_cutter *cutter;
    part parts[ROCKS_MOST_HULLS], tried[2], best[2];
    rocks_points points;
    rocks_keys keys;
    rocks_solid outline;
} splitter;

typedef struct job {
    splitter *splitters;
    rocks_lumps *hulls; /* of each shard */
} job;

static hull *hull_of(varve_memory *memory, const varve_vec3 *points, size_t count,
                     rocks_points *scratch) {
    if (!hull_is_flat(points, count, 1e-5)) {
        return hull_build(memory, points, count);
    }
    /* A flake is thickened, by a small tetrahedron about each point. */
    double e = 2e-3 * varve_length(bounds_extent(bounds_of_points(points, count))) + 2e-5;
    const varve_vec3 offsets[4] = {{e, e, e}, {e, -e, -e}, {-e, e, -e}, {-e, -e, e}};
    if (!ROCKS_SIZE(memory, scratch, 4 * count)) {
        return NULL;
    }
    for (size_t i = 0; i < 4 * count; i++) {
        scratch->items[i] = varve_add(points[i / 4], offsets[i % 4]);
    }
    return hull_build(memory, scratch->items, scratch->count);
}

static varve_vec3 face_normal(const rocks_solid *solid, size_t face, varve_vec3 *middle) {
    uint32_t start = face ? solid->faces.items[face - 1].end : 0,
             end = solid->faces.items[face].end;
    *middle = varve_v3(0, 0, 0);
    for (uint32_t i = start; i < end; i++) {
        *middle = varve_advance(*middle, solid->vertices.items[solid->edges.items[i].from],
                                1.0 / (end - start));
    }
    return rocks_face_normal(solid->vertices.items, solid->edges.items + start, end - start);
}

static bool wrap(splitter *s, part *p) {
    varve_free(p->hull);
    p->hull =
        hull_of(s->quarry->scratch, p->solid.vertices.items, p->solid.vertices.count, &s->points);
    ROCKS_NEED(p->hull);
    p->excess = p->hull->volume;
    for (size_t i = 0; i < p->solid.faces.count; i++) {
        varve_vec3 middle, normal = face_normal(&p->solid, i, &middle);
        p->excess -= varve_dot(normal, varve_sub(middle, p->hull->centre)) / 6;
    }
    return true;
}

/* A face's depth is how far its normal runs before it leaves the hull. */
static rocks_plane deepest_face(const part *p) {
    rocks_plane deepest = {0};
    double most = -INFINITY;
    for (size_t i = 0; i < p->solid.faces.count; i++) {
        varve_vec3 middle, area = face_normal(&p->solid, i, &middle),
                           normal = varve_normalize(area);
        double depth = varve_length(area) > 0 ? INFINITY : -INFINITY;
        for (size_t k = 0; k < p->hull->face_count && depth > most; k++) {
            double rate = varve_dot(p->hull->faces[k].normal, normal);
            depth = rate > 0 ? varve_min(depth, -hull_height(&p->hull->faces[k], middle) / rate)
                             : depth;
        }
        if (depth > most) {
            most = depth;
            deepest = (rocks_plane){.normal = normal, .point = middle};
        }
    }
    return deepest;
}

static void exchange(part *a, part *b) {
    part kept = *a;
    *a = *b;
    *b = kept;
}

/* Leaves the halves in s->tried, and their excess in *excess; infinity if the plane misses. */
static bool try_plane(splitter *s, const part *whole, varve_vec3 point, varve_vec3 normal,
                      double *excess) {
    rocks_cutter *c = s->cutter;
    *excess = INFINITY;
    for (int side = 0; side < 2; side++) {
        rocks_plane plane =
            rocks_plane_at(point, varve_scale(normal, side ? -1 : 1),
                           ROCKS_SPLINTER * s->quarry->formation->scale, ROCKS_EARLIER_CUT);
        const rocks_solid *half = &whole->solid;
        ROCKS_NEED(rocks_clip(c->memory, &c->clipper, &plane, &half, c->spares[0]));
        if (half == &whole->solid || half->vertices.count < 4) {
            return true;
        }
        rocks_solid kept = s->tried[side].solid;
        s->tried[side].solid = c->spares[0][0];
        c->spares[0][0] = kept;
        ROCKS_NEED(wrap(s, &s->tried[side]));
    }
    *excess = s->tried[0].excess + s->tried[1].excess;
    return true;
}

static bool split(splitter *s, part *whole, size_t *count) {
    rocks_plane face = deepest_face(whole);
    double least = INFINITY;
    for (int choice = 0; choice < 4; choice++) {
        double excess;
        varve_vec3 normal = choice ? rocks_with(varve_v3(0, 0, 0), choice - 1, 1) : face.normal;
        ROCKS_NEED(try_plane(s, whole, face.point, normal, &excess));
        if (excess < least) {
            least = excess;
            exchange(&s->tried[0], &s->best[0]);
            exchange(&s->tried[1], &s->best[1]);
        }
    }
    whole->excess = 0;
    if (least < INFINITY) {
        exchange(whole, &s->best[0]);
        exchange(&s->parts[(*count)++], &s->best[1]);
    }
    return true;
}

static bool keep_hull(splitter *s, const hull *shape, uint32_t shard) {
    varve_memory *memory = s->quarry->scratch;
    rocks_solid *solid = &s->outline;
    rocks_solid_clear(solid);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        ROCKS_NEED(VARVE_PUSH(memory, &solid->vertices, shape->vertices[i]));
    }
    for (const hull_face *face = shape->faces; face < shape->faces + shape->face_count; face++) {
        const uint8_t *corners = shape->corners + face->first;
        for (size_t i = 0; i < face->count; i++) {
            ROCKS_NEED(VARVE_PUSH(memory, &solid->edges,
                                  (rocks_edge){corners[i], corners[(i + 1) % face->count]}));
        }
        ROCKS_NEED(rocks_end_face(memory, solid, ROCKS_SURFACE));
    }
    return rocks_convex_to_lump(memory, solid, shard, 0, &s->cutter->batch);
}

static bool decompose(splitter *s, uint32_t index, rocks_lumps *hulls) {
    const rocks_quarry *q = s->quarry;
    const rocks_lump *shard = &q->formation->shards.lumps[index];
    ROCKS_NEED(rocks_solid_of_lump(q->scratch, shard, &s->parts[0].solid, &s->keys) &&
               wrap(s, &s->parts[0]));
    size_t count = 1;
    while (count < rocks_most_hulls(q->formation->def) && !shard->whole_cell) {
        part *worst = s->parts;
        double excess = 0;
        for (part *p = s->parts; p < s->parts + count; p++) {
            excess += p->excess;
            worst = p->excess > worst->excess ? p : worst;
        }
        if (excess <= CLOSE_ENOUGH * shard->volume) {
            break;
        }
        ROCKS_NEED(split(s, worst, &count));
    }
    rocks_batch_clear(&s->cutter->batch);
    for (size_t i = 0; i < count; i++) {
        ROCKS_NEED(keep_hull(s, s->parts[i].hull, index));
    }
    return rocks_batch_keep(&s->cutter->batch, q->formation->memory, q->scratch, hulls);
}

static void decompose_task(void *user, size_t index, uint32_t worker) {
    const job *j = user;
    decompose(&j->splitters[worker], (uint32_t)index, &j->hulls[index]);
}

static bool decompose_all(rocks_quarry *q) {
    rocks_formation *f = q->formation;
    job j = {varve_alloc(q->scratch, q->context->workers, sizeof(splitter)),
             varve_alloc(q->scratch, f->shards.count, sizeof(rocks_lumps))};
    ROCKS_NEED(j.splitters && j.hulls);
    for (size_t i = 0; i < q->context->workers; i++) {
        j.splitters[i].quarry = q;
        j.splitters[i].cutter = q->cutters[i];
    }
    ROCKS_NEED(rocks_parallel(q, "fitting hulls", f->shards.count, decompose_task, &j));
    for (size_t i = 0; i < f->shards.count; i++) {
        f->info[i + 1].first_hull = f->info[i].first_hull + (uint32_t)j.hulls[i].count;
    }
    f->hulls.lumps =
        varve_alloc(f->memory, f->info[f->shards.count].first_hull, sizeof(rocks_lump));
    ROCKS_NEED(f->hulls.lumps);
    for (size_t i = 0; i < f->shards.count; i++) {
        for (size_t k = 0; k < j.hulls[i].count; k++) {
            f->hulls.lumps[f->hulls.count++] = j.hulls[i].items[k];
        }
    }
    return rocks_number_lumps(f->memory, &f->hulls);
}

varve_status rocks_fit_hulls(rocks_quarry *quarry) {
    return rocks_most_hulls(quarry->formation->def) == 0 || decompose_all(quarry) ? VARVE_OK
                                                                                  : VARVE_NO_MEMORY;
}
