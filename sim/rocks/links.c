/* Finds which shards share a face, and how much of one. Two facets on one plane need not match:
 * either may be partly bare surface, or face several parts of the other cell. */
#include "rocks/rocks.h"

/* The least area that links two shards, as a fraction of the squared diagonal. */
#define LEAST_AREA 1e-9

/* An edge seen along the facet's main axis, from left to right. */
typedef struct segment {
    double x0, y0, x1, y1;
    double sign;
} segment;

typedef VARVE_LIST(segment) segments;

typedef struct linker {
    rocks_quarry *quarry;
    rocks_formation *f;
    rocks_edges edges;
    rocks_keys keys;
    segments own, other;
} linker;

bool rocks_facet_outline(varve_memory *memory, const rocks_lump *lump, size_t facet,
                         rocks_edges *edges, rocks_keys *scratch) {
    uint32_t start = rocks_facet_start(lump, facet);
    uint32_t count = lump->facets[facet].end - start;
    size_t first = edges->count;
    return rocks_add_outline(memory, edges, lump->mesh.triangles + start, count) &&
           (count == 1 || rocks_cancel_edges(memory, edges, first, scratch));
}

static bool flatten(linker *l, const rocks_lump *lump, size_t facet, varve_vec3 origin, int axis,
                    segments *flat) {
    l->edges.count = flat->count = 0;
    ROCKS_NEED(rocks_facet_outline(l->quarry->scratch, lump, facet, &l->edges, &l->keys));
    for (size_t i = 0; i < l->edges.count; i++) {
        rocks_edge edge = l->edges.items[i];
        varve_vec3 a = rocks_permute(varve_sub(lump->mesh.vertices[edge.from], origin), axis);
        varve_vec3 b = rocks_permute(varve_sub(lump->mesh.vertices[edge.to], origin), axis);
        segment s =
            a.x < b.x ? (segment){a.x, a.y, b.x, b.y, 1} : (segment){b.x, b.y, a.x, a.y, -1};
        ROCKS_NEED(a.x == b.x || VARVE_PUSH(l->quarry->scratch, flat, s));
    }
    return true;
}

static double height_at(const segment *s, double x) {
    return s->y0 + (s->y1 - s->y0) * ((x - s->x0) / (s->x1 - s->x0));
}

/* The integral of the lower of two segments, where both are. */
static double area_under_both(const segment *a, const segment *b) {
    double left = varve_max(a->x0, b->x0);
    double right = varve_min(a->x1, b->x1);
    if (left >= right) {
        return 0;
    }
    double a0 = height_at(a, left);
    double a1 = height_at(a, right);
    double above0 = a0 - height_at(b, left);
    double above1 = a1 - height_at(b, right);
    double high = varve_max(varve_max(above0, above1), 0);
    double low = varve_min(above0, above1);
    double excess = low >= 0 ? low + high : high * high / (high - low);
    return (right - left) * (a0 + a1 - excess) / 2;
}

/* By the trapezoid formula a polygon is a signed sum of the areas under its edges, so the area that
 * two share is the sum, over pairs of edges a and b, of sign(a) sign(b) * integral of min(a, b). */
static bool shared_area(linker *l, const rocks_lump *a, size_t facet_a, const rocks_lump *b,
                        size_t facet_b, double *area) {
    const varve_vec3 *sites = l->quarry->cloud.sites.items;
    varve_vec3 normal = varve_normalize(varve_sub(sites[b->site], sites[a->site]));
    int axis = longest_axis(normal);
    ROCKS_NEED(flatten(l, a, facet_a, a->centre, axis, &l->own) &&
               flatten(l, b, facet_b, a->centre, axis, &l->other));
    double sum = 0;
    for (size_t i = 0; i < l->own.count; i++) {
        for (size_t k = 0; k < l->other.count; k++) {
            const segment *s = &l->own.items[i];
            const segment *t = &l->other.items[k];
            sum += s->sign * t->sign * area_under_both(s, t);
        }
    }
    *area = fabs(sum / varve_component(normal, axis));
    return true;
}

/* How much of a facet lies against a shard of the cell beyond it. */
static bool area_against(linker *l, const rocks_lump *lump, size_t facet, const rocks_lump *other,
                         double *area) {
    *area = other->whole_cell ? lump->facets[facet].area : 0;
    if (other->whole_cell ||
        bounds_distance2(lump->bounds, other->bounds) > LEAST_AREA * l->f->scale * l->f->scale) {
        return true;
    }
    for (size_t i = 0; i < other->facet_count; i++) {
        double shared = other->facets[i].area;
        if (other->facets[i].tag == (int32_t)lump->site) {
            ROCKS_NEED(lump->whole_cell || shared_area(l, lump, facet, other, i, &shared));
            *area += shared;
        }
    }
    return true;
}

/* A link is gathered from the lower shard's facets, of which there may be several. */
static bool add_area(linker *l, size_t first_link, uint32_t shard, uint32_t other, double area) {
    rocks_formation *f = l->f;
    for (size_t i = first_link; !f->shards.lumps[shard].whole_cell && i < f->links.count; i++) {
        if (f->links.items[i].shards[1] == other) {
            f->links.items[i].area += area;
            return true;
        }
    }
    return VARVE_PUSH(l->quarry->formation->memory, &f->links, (rocks_link){{shard, other}, area});
}

static bool link_shard(linker *l, uint32_t shard) {
    rocks_formation *f = l->f;
    const rocks_lump *lump = &f->shards.lumps[shard];
    const uint32_t *first_shard = l->quarry->first_shard;
    size_t first_link = f->links.count;
    for (size_t i = 0; i < lump->facet_count; i++) {
        rocks_facet facet = lump->facets[i];
        uint32_t *cover = &f->cover[f->info[shard].first_facet + i];
        *cover = ROCKS_NONE;
        if (facet.tag < 0) {
            continue;
        }
        for (uint32_t other = first_shard[facet.tag]; other < first_shard[facet.tag + 1]; other++) {
            double area;
            ROCKS_NEED(area_against(l, lump, i, &f->shards.lumps[other], &area));
            *cover = area >= facet.area * (1 - 1e-9) ? other : *cover;
            ROCKS_NEED(other < shard || add_area(l, first_link, shard, other, area));
        }
    }
    size_t count = first_link;
    for (size_t i = first_link; i < f->links.count; i++) {
        f->links.items[count] = f->links.items[i];
        count += f->links.items[i].area > LEAST_AREA * f->scale * f->scale;
    }
    f->links.count = count;
    return true;
}

/* Adjacency lists in one array (compressed sparse rows), by a counting sort of the links' ends. */
static bool list_neighbours(rocks_quarry *q) {
    rocks_formation *f = q->formation;
    uint32_t *next = varve_alloc(q->scratch, f->shards.count, sizeof *next);
    f->neighbours = varve_alloc(q->formation->memory, 2 * f->links.count, sizeof *f->neighbours);
    ROCKS_NEED(next && f->neighbours);
    for (size_t i = 0; i < 2 * f->links.count; i++) {
        next[f->links.items[i / 2].shards[i % 2]]++;
    }
    for (size_t i = 0; i < f->shards.count; i++) {
        f->info[i + 1].first_neighbour = f->info[i].first_neighbour + next[i];
        next[i] = f->info[i].first_neighbour;
    }
    for (size_t i = 0; i < 2 * f->links.count; i++) {
        const uint32_t *shards = f->links.items[i / 2].shards;
        f->neighbours[next[shards[i % 2]]++] =
            (rocks_adjacency){shards[1 - i % 2], (uint32_t)(i / 2)};
    }
    return true;
}

varve_status rocks_link_shards(rocks_quarry *quarry) {
    rocks_formation *f = quarry->formation;
    linker l = {.quarry = quarry, .f = f};
    size_t facets = f->info[f->shards.count].first_facet;
    f->cover = varve_alloc(quarry->formation->memory, facets, sizeof *f->cover);
    bool linked = f->cover && VARVE_RESERVE(quarry->formation->memory, &f->links, facets / 2);
    for (uint32_t i = 0; linked && i < f->shards.count; i++) {
        linked = link_shard(&l, i);
    }
    linked =
        linked && list_neighbours(quarry) && (f->def->strength == 0 || rocks_make_springs(quarry));
    return linked ? VARVE_OK : VARVE_NO_MEMORY;
}
