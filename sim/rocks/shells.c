/* Finds the parts of a mesh that would hold no rock by their winding numbers: those that have a
 * back for every face, and those that a mirror turned inside out. */
#include "rocks/mend.h"

/* Triangles that are joined across edges which only two of them share. */
typedef struct patch {
    uint64_t outline; /* a sum over its edges, in which an edge cancels its reverse */
    uint32_t count;
    varve_bounds bounds;
    double volume, area; /* six times and twice */
} patch;

typedef struct patches {
    rocks_mesh mesh;
    rocks_edges edges;
    rocks_keys keys; /* the edges, sorted */
    rocks_indices sets;
    patch *of; /* by the root of its set */
} patches;

static varve_vec3 normal_of(const rocks_mesh *mesh, uint32_t triangle) {
    varve_vec3 corners[3];
    rocks_corners(mesh, triangle, corners);
    return varve_normalize(rocks_normal(corners));
}

static uint32_t patch_of(patches *p, uint32_t triangle) {
    return union_find_root(p->sets.items, triangle);
}

static void measure_patches(patches *p) {
    for (uint32_t i = 0; i < p->mesh.triangle_count; i++) {
        uint32_t root = patch_of(p, i);
        patch *own = &p->of[root];
        *own = root == i ? (patch){.bounds = bounds_empty()} : *own;
        varve_vec3 c[3], apex = p->mesh.vertices[p->mesh.triangles[root].corner[0]];
        rocks_corners(&p->mesh, i, c);
        own->count++;
        own->bounds = varve_bounds_union(own->bounds, bounds_of_points(c, 3));
        own->volume += varve_dot(rocks_normal(c), varve_sub(c[0], apex));
        own->area += varve_length(rocks_normal(c));
        for (size_t k = 0; k < 3; k++) {
            own->outline += rocks_edge_term(p->edges.items[3 * (size_t)i + k]);
        }
    }
}

/* A face and its own back are not joined. */
static bool find_patches(varve_memory *memory, const rocks_draft *draft, patches *p) {
    size_t count = draft->triangles.count;
    *p = (patches){rocks_mesh_of(draft), .of = varve_alloc(memory, count, sizeof(patch))};
    ROCKS_NEED(p->of && rocks_add_outline(memory, &p->edges, draft->triangles.items, count) &&
               rocks_sort_edges(memory, &p->edges, &p->keys) &&
               rocks_identity(memory, &p->sets, count));
    for (size_t i = 0, end; i < p->keys.count; i = end) {
        end = sort_run_end(p->keys.items, p->keys.count, i);
        uint32_t a = p->keys.items[i].value / 3, b = p->keys.items[end - 1].value / 3;
        if (end == i + 2 && varve_dot(normal_of(&p->mesh, a), normal_of(&p->mesh, b)) > -0.999) {
            union_find_join(p->sets.items, a, b);
        }
    }
    measure_patches(p);
    return true;
}

/* A polygon and its back may have been cut along different diagonals, so it is patches that are
 * paired: by their outline, size and bounds. */
bool rocks_find_two_sided(varve_memory *memory, const rocks_draft *draft, uint8_t *sides) {
    patches p;
    rocks_keys order = {0};
    ROCKS_NEED(find_patches(memory, draft, &p));
    for (uint32_t i = 0; i < p.mesh.triangle_count; i++) {
        const patch *own = &p.of[i];
        if (patch_of(&p, i) == i && own->outline != 0) {
            uint64_t either = own->outline >> 63 ? -own->outline : own->outline;
            uint64_t key =
                varve_hash(&own->bounds, sizeof own->bounds, varve_mix(either, own->count));
            ROCKS_NEED(VARVE_PUSH(memory, &order, (sort_item){key, i}));
        }
    }
    sort_items(order.items, order.count);
    for (size_t i = 0, end; i < order.count; i = end) {
        end = sort_run_end(order.items, order.count, i);
        uint32_t front = order.items[i].value;
        if (end == i + 2 && p.of[front].outline == -p.of[order.items[i + 1].value].outline) {
            sides[front] = ROCKS_FRONT;
            sides[order.items[i + 1].value] = ROCKS_BACK;
        }
    }
    for (uint32_t i = 0; i < p.mesh.triangle_count; i++) {
        sides[i] = sides[patch_of(&p, i)];
    }
    return true;
}

/* Joins the patches that are not closed by themselves, which leaves closed shells. */
static void join_open_patches(patches *p) {
    for (size_t i = 0, end; i < p->keys.count; i = end) {
        end = sort_run_end(p->keys.items, p->keys.count, i);
        for (uint32_t first = ROCKS_NONE; i < end; i++) {
            uint32_t triangle = p->keys.items[i].value / 3;
            if (p->of[patch_of(p, triangle)].outline != 0) {
                first = first == ROCKS_NONE ? triangle : first;
                union_find_join(p->sets.items, first, triangle);
            }
        }
    }
    measure_patches(p);
}

/* Whether the shells that face outward hold the point just in front of a triangle. */
static bool faces_rock(patches *p, uint32_t triangle, double depth) {
    varve_vec3 c[3];
    rocks_corners(&p->mesh, triangle, c);
    varve_vec3 point = varve_advance(varve_lerp(varve_lerp(c[0], c[1], 0.47), c[2], 0.31),
                                     normal_of(&p->mesh, triangle), depth);
    varve_bounds line = {point, rocks_with(point, 0, INFINITY)};
    bvh_search search = bvh_search_box(p->mesh.tree, p->mesh.triangle_count, line);
    int winding = 0;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        double ahead = 0;
        rocks_corners(&p->mesh, i, c);
        int side = rocks_pierce(c, point, 0, &ahead);
        winding += ahead > 0 && p->of[patch_of(p, i)].volume > 0 ? side : 0;
    }
    return winding > 0;
}

/* A cavity lies wholly within rock. Some of an inward shell's triangles are tried for that. */
bool rocks_turn_mirrored(varve_memory *memory, rocks_draft *draft, double scale, size_t *turned) {
    enum { SAMPLES = 64 };
    patches p;
    ROCKS_NEED(find_patches(memory, draft, &p));
    join_open_patches(&p);
    uint32_t *met = varve_alloc(memory, p.mesh.triangle_count, sizeof *met);
    bool *mirrored = varve_alloc(memory, p.mesh.triangle_count, sizeof *mirrored);
    ROCKS_NEED(met && mirrored);
    for (uint32_t i = 0; i < p.mesh.triangle_count; i++) {
        uint32_t root = patch_of(&p, i);
        const patch *shell = &p.of[root];
        if (shell->volume < -10 * ROCKS_SPLINTER * scale * shell->area && !mirrored[root] &&
            met[root]++ % (1 + shell->count / SAMPLES) == 0) {
            ROCKS_NEED(p.mesh.tree || rocks_mesh_index(memory, &p.mesh));
            mirrored[root] = !faces_rock(&p, i, 4 * ROCKS_SPLINTER * scale);
            *turned += mirrored[root];
        }
    }
    for (uint32_t i = 0; i < p.mesh.triangle_count; i++) {
        if (mirrored[patch_of(&p, i)]) {
            rocks_turn_over(&draft->triangles.items[i]);
        }
    }
    return true;
}
