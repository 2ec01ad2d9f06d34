/* Turns the triangles of a closed surface into the solid that is cut. Edge k of triangle i, and the
 * corner at which it starts, are both called 3 * i + k. */
#include "rocks/mend.h"

typedef struct joiner {
    varve_memory *memory;
    rocks_mesh mesh;
    rocks_edges edges;
    uint32_t *twin;
    bool *doubled;         /* other pairs of edges run between the same two vertices */
    rocks_indices corners; /* sets: those round one vertex of the solid */
    uint32_t *vertex_of;   /* for each set, and then for the middle of each doubled edge, + 1 */
    uint32_t *face_of;     /* for each triangle, + 1 */
    const rocks_tagging *tagging;
    rocks_solid *solid;
} joiner;

static uint32_t next_edge(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static void pair(joiner *j, uint32_t a, uint32_t b) {
    j->twin[a] = b;
    j->twin[b] = a;
    union_find_join(j->corners.items, a, next_edge(b));
    union_find_join(j->corners.items, b, next_edge(a));
}

static bool rises(const joiner *j, uint32_t edge) {
    return j->edges.items[edge].from < j->edges.items[edge].to;
}

/* Where more than two triangles meet, each is paired with the next one round the edge on the side
 * of its rock. Going round twice lets a wedge span the place where the angles begin. */
static void pair_wedges(joiner *j, sort_item *fins, size_t count, uint32_t *waiting) {
    const varve_vec3 *points = j->mesh.vertices;
    varve_vec3 base = points[fins[0].key >> 32];
    varve_vec3 spine = varve_normalize(varve_sub(points[(uint32_t)fins[0].key], base));
    varve_vec3 aside = rocks_with(varve_v3(0, 0, 0), (longest_axis(spine) + 1) % 3, 1);
    varve_vec3 x = varve_cross(spine, aside);
    varve_vec3 y = varve_cross(spine, x);
    for (size_t i = 0; i < count; i++) {
        varve_vec3 tip = varve_sub(points[j->edges.items[next_edge(fins[i].value)].to], base);
        fins[i].key = sort_key_of(varve_atan2(varve_dot(tip, y), varve_dot(tip, x)));
        j->twin[fins[i].value] = ROCKS_NONE;
    }
    sort_items(fins, count);
    size_t depth = 0;
    bool first = true;
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t edge = fins[i % count].value;
        if (!rises(j, edge) && i < count) {
            waiting[depth++] = edge;
        } else if (rises(j, edge) && j->twin[edge] == ROCKS_NONE && depth > 0) {
            pair(j, edge, waiting[--depth]);
            j->doubled[edge] = j->doubled[j->twin[edge]] = !first;
            first = false;
        }
    }
}

static bool pair_edges(joiner *j) {
    rocks_keys keys = {0};
    rocks_indices waiting = {0};
    ROCKS_NEED(rocks_sort_edges(j->memory, &j->edges, &keys));
    for (size_t i = 0, end; i < keys.count; i = end) {
        end = sort_run_end(keys.items, keys.count, i);
        if (end == i + 2) {
            pair(j, keys.items[i].value, keys.items[i + 1].value);
        } else {
            ROCKS_NEED(VARVE_RESERVE(j->memory, &waiting, end - i));
            pair_wedges(j, keys.items + i, end - i, waiting.items);
        }
    }
    return true;
}

static uint32_t vertex_at(joiner *j, size_t slot, varve_vec3 point) {
    rocks_points *vertices = &j->solid->vertices;
    if (!j->vertex_of[slot]) {
        vertices->items[vertices->count++] = point;
        j->vertex_of[slot] = (uint32_t)vertices->count;
    }
    return j->vertex_of[slot] - 1;
}

/* A doubled edge gets a vertex of its own half-way, which tells it from its fellows. */
static bool add_edge(joiner *j, uint32_t edge) {
    rocks_solid *solid = j->solid;
    ROCKS_NEED(VARVE_RESERVE(j->memory, &solid->vertices, solid->vertices.count + 3));
    varve_vec3 a = j->mesh.vertices[j->edges.items[edge].from];
    varve_vec3 b = j->mesh.vertices[j->edges.items[edge].to];
    uint32_t from = vertex_at(j, union_find_root(j->corners.items, edge), a);
    uint32_t to = vertex_at(j, union_find_root(j->corners.items, next_edge(edge)), b);
    if (j->doubled[edge]) {
        size_t slot = j->edges.count + (edge < j->twin[edge] ? edge : j->twin[edge]);
        uint32_t middle = vertex_at(j, slot, varve_scale(varve_add(a, b), 0.5));
        ROCKS_NEED(VARVE_PUSH(j->memory, &solid->edges, (rocks_edge){from, middle}));
        from = middle;
    }
    return VARVE_PUSH(j->memory, &solid->edges, (rocks_edge){from, to});
}

/* Whether a triangle may join the face of a plane and its tag. */
static bool lies_in(const joiner *j, uint32_t triangle, const rocks_plane *plane) {
    varve_vec3 corners[3];
    rocks_corners(&j->mesh, triangle, corners);
    for (int k = 0; k < 3; k++) {
        if (fabs(rocks_height(plane, corners[k])) > plane->tolerance) {
            return false;
        }
    }
    return varve_dot(rocks_normal(corners), plane->normal) > 0 &&
           (!j->tagging ||
            j->tagging->alike(j->tagging->user, plane->tag, j->tagging->tags[triangle], corners));
}

static bool grow_face(joiner *j, uint32_t seed, double tolerance, rocks_indices *members) {
    varve_vec3 corners[3];
    rocks_corners(&j->mesh, seed, corners);
    int32_t tag = j->tagging ? j->tagging->tags[seed] : ROCKS_SURFACE;
    rocks_plane plane = rocks_plane_at(corners[0], rocks_normal(corners), tolerance, tag);
    members->count = 0;
    members->items[members->count++] = seed;
    j->face_of[seed] = seed + 1;
    for (size_t i = 0; i < 3 * members->count; i++) {
        uint32_t edge = 3 * members->items[i / 3] + (uint32_t)(i % 3);
        assert(j->twin[edge] != ROCKS_NONE); /* or the surface was not closed */
        uint32_t beyond = j->twin[edge] / 3;
        if (!j->face_of[beyond] && lies_in(j, beyond, &plane)) {
            j->face_of[beyond] = seed + 1;
            members->items[members->count++] = beyond;
        }
        if (j->face_of[beyond] != seed + 1) {
            ROCKS_NEED(add_edge(j, edge));
        }
    }
    return rocks_end_face(j->memory, j->solid, tag);
}

bool rocks_solid_of(varve_memory *memory, const rocks_draft *draft, double scale,
                    const rocks_tagging *tagging, rocks_solid *solid) {
    size_t count = draft->triangles.count;
    joiner j = {.memory = memory, .mesh = rocks_mesh_of(draft), .tagging = tagging, .solid = solid};
    j.twin = varve_alloc(memory, 3 * count, sizeof *j.twin);
    j.doubled = varve_alloc(memory, 3 * count, sizeof *j.doubled);
    j.vertex_of = varve_alloc(memory, 6 * count, sizeof *j.vertex_of);
    j.face_of = varve_alloc(memory, count, sizeof *j.face_of);
    rocks_indices members = {0};
    ROCKS_NEED(j.twin && j.doubled && j.vertex_of && j.face_of &&
               VARVE_RESERVE(memory, &members, count) &&
               rocks_add_outline(memory, &j.edges, draft->triangles.items, count) &&
               rocks_identity(memory, &j.corners, 3 * count) && pair_edges(&j));
    *solid = (rocks_solid){0};
    for (uint32_t i = 0; i < count; i++) {
        ROCKS_NEED(j.face_of[i] || grow_face(&j, i, ROCKS_ON_PLANE * scale / 4, &members));
    }
    return true;
}
