/* Measures each link's face for stress.c: its centroid, its inertia and its corners. */
#include "rocks/rocks.h"

static double area_facing(const rocks_lump *lump, const rocks_lump *other) {
    double area = 0;
    for (size_t i = 0; i < lump->facet_count; i++) {
        area += lump->facets[i].tag == (int32_t)other->site ? lump->facets[i].area : 0;
    }
    return area;
}

/* Integrals over a face, about a point near it. */
typedef struct moments {
    double area;
    varve_vec3 first;
    varve_axes second;
} moments;

static void add_outer(varve_axes *sum, varve_vec3 v, double weight) {
    sum->x = varve_advance(sum->x, v, weight * v.x);
    sum->y = varve_advance(sum->y, v, weight * v.y);
    sum->z = varve_advance(sum->z, v, weight * v.z);
}

/* Over a triangle, the integral of r r' is A (a a' + b b' + c c' + s s') / 12, with s = a + b + c.
 */
static void add_triangle(moments *m, const varve_vec3 c[3]) {
    double area = varve_length(rocks_normal(c)) / 2;
    varve_vec3 sum = varve_add(varve_add(c[0], c[1]), c[2]);
    m->area += area;
    m->first = varve_advance(m->first, sum, area / 3);
    add_outer(&m->second, sum, area / 12);
    for (int k = 0; k < 3; k++) {
        add_outer(&m->second, c[k], area / 12);
    }
}

/* Also lists the face's corners, from the lump's centre. */
static bool measure_face(rocks_formation *f, const rocks_lump *lump, uint32_t site, moments *m,
                         rocks_edges *edges, rocks_keys *scratch, varve_memory *memory) {
    edges->count = 0;
    for (size_t facet = 0; facet < lump->facet_count; facet++) {
        if (lump->facets[facet].tag != (int32_t)site) {
            continue;
        }
        ROCKS_NEED(rocks_facet_outline(memory, lump, facet, edges, scratch));
        for (uint32_t i = rocks_facet_start(lump, facet); i < lump->facets[facet].end; i++) {
            varve_vec3 c[3];
            rocks_corners(&lump->mesh, i, c);
            for (int k = 0; k < 3; k++) {
                c[k] = varve_sub(c[k], lump->centre);
            }
            add_triangle(m, c);
        }
    }
    for (size_t i = 0; i < edges->count; i++) {
        varve_vec3 corner = varve_sub(lump->mesh.vertices[edges->items[i].from], lump->centre);
        ROCKS_NEED(VARVE_PUSH(f->memory, &f->stress.corners, corner));
    }
    return true;
}

/* Where two shards' faces do not match, the smaller one gives the link its shape. */
static bool make_spring(const rocks_quarry *q, size_t index, rocks_edges *edges,
                        rocks_keys *scratch) {
    rocks_formation *f = q->formation;
    const rocks_link *link = &f->links.items[index];
    const rocks_lump *ends[2] = {&f->shards.lumps[link->shards[0]],
                                 &f->shards.lumps[link->shards[1]]};
    double areas[2] = {area_facing(ends[0], ends[1]), area_facing(ends[1], ends[0])};
    int own = areas[1] > 0 && areas[1] < areas[0];
    moments m = {0};
    ROCKS_NEED(measure_face(f, ends[own], ends[!own]->site, &m, edges, scratch, q->scratch));
    assert(m.area > 0);
    varve_vec3 centroid = varve_scale(m.first, 1 / m.area);
    add_outer(&m.second, centroid, -m.area); /* the parallel-axis theorem */

    rocks_spring *spring = &f->stress.springs[index];
    spring[1].first_corner = (uint32_t)f->stress.corners.count;
    for (size_t i = spring->first_corner; i < spring[1].first_corner; i++) {
        f->stress.corners.items[i] = varve_sub(f->stress.corners.items[i], centroid);
    }
    const varve_vec3 *sites = q->cloud.sites.items;
    varve_vec3 between = varve_sub(ends[!own]->centre, ends[own]->centre);
    spring->arms[own] = centroid;
    spring->arms[!own] = varve_sub(centroid, between);
    spring->normal = varve_normalize(varve_sub(sites[ends[1]->site], sites[ends[0]->site]));
    double thickness = varve_max(fabs(varve_dot(between, spring->normal)), 0.02 * sqrt(link->area));
    spring->stiffness = link->area / thickness;
    double trace = m.second.x.x + m.second.y.y + m.second.z.z, factor = spring->stiffness / m.area;
    spring->bending =
        (varve_axes){varve_scale(varve_sub(varve_v3(trace, 0, 0), m.second.x), factor),
                     varve_scale(varve_sub(varve_v3(0, trace, 0), m.second.y), factor),
                     varve_scale(varve_sub(varve_v3(0, 0, trace), m.second.z), factor)};
    return true;
}

bool rocks_make_springs(const rocks_quarry *q) {
    rocks_formation *f = q->formation;
    rocks_stress *s = &f->stress;
    size_t shards = f->shards.count, links = f->links.count;
    *s = (rocks_stress){.springs = varve_alloc(f->memory, links + 1, sizeof *s->springs),
                        .phase = ROCKS_UNSOLVED,
                        .of_link = varve_alloc(f->memory, links, sizeof *s->of_link),
                        .x = varve_alloc(f->memory, shards, sizeof *s->x),
                        .r = varve_alloc(f->memory, shards, sizeof *s->r),
                        .p = varve_alloc(f->memory, shards, sizeof *s->p),
                        .bearing = varve_alloc(f->memory, links, sizeof *s->bearing),
                        .inverses = varve_alloc(f->memory, shards, sizeof *s->inverses),
                        .degrees = varve_alloc(f->memory, shards, sizeof *s->degrees),
                        .product = varve_alloc(f->memory, shards, sizeof *s->product)};
    ROCKS_NEED(!varve_memory_failed(f->memory));
    rocks_edges edges = {0};
    rocks_keys scratch = {0};
    for (size_t i = 0; i < links; i++) {
        ROCKS_NEED(make_spring(q, i, &edges, &scratch));
    }
    return true;
}
