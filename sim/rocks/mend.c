/* Mends what artists and exporters leave in a mesh: unshared vertices, doubled and turned
 * triangles, cracks, and openings where the rock is hidden. */
#include "rocks/mend.h"

#include "containers/hash_map.h"

/* All but the last are fractions of the mesh's diagonal. */
#define SLIVER 4e-3     /* the mean thickness below which a closed mesh is suspect */
#define SMALL_HOLE 0.15 /* the widest that is plugged whatever its shape */
#define FLAT 0.02       /* how far a flat opening may stray from its plane, for its width */

static bool same_point(varve_vec3 a, varve_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void drop_collapsed(rocks_triangles *triangles) {
    size_t count = 0;
    for (size_t i = 0; i < triangles->count; i++) {
        const uint32_t *corner = triangles->items[i].corner;
        if (corner[0] != corner[1] && corner[1] != corner[2] && corner[2] != corner[0]) {
            triangles->items[count++] = triangles->items[i];
        }
    }
    triangles->count = count;
}

/* Numbers the points in the order that triangles first use them, so that a mesh is cut alike
 * whether or not its file shares vertices. */
static bool weld_exactly(varve_memory *memory, rocks_draft *draft) {
    hash_map numbers = {0};
    rocks_points welded = {0};
    ROCKS_NEED(VARVE_RESERVE(memory, &welded, draft->vertices.count) &&
               hash_map_reserve(memory, &numbers, draft->vertices.count));
    for (size_t i = 0; i < 3 * draft->triangles.count; i++) {
        uint32_t *corner = &draft->triangles.items[i / 3].corner[i % 3];
        varve_vec3 point = draft->vertices.items[*corner];
        uint64_t key = varve_mix(sort_key_of(point.x), 0);
        key = varve_mix(varve_mix(key, sort_key_of(point.y)), sort_key_of(point.z));
        size_t number;
        while ((number = hash_map_find(&numbers, key)) != HASH_MAP_ABSENT &&
               !same_point(welded.items[number], point)) {
            key = hash_map_next_key(key);
        }
        if (number == HASH_MAP_ABSENT) {
            number = welded.count++;
            welded.items[number] = point;
            ROCKS_NEED(hash_map_put(memory, &numbers, key, number));
        }
        *corner = (uint32_t)number;
    }
    hash_map_free(&numbers);
    draft->vertices = welded;
    drop_collapsed(&draft->triangles);
    return true;
}

static bool count_open(varve_memory *memory, const rocks_triangles *triangles, size_t *count) {
    rocks_edges edges = {0};
    rocks_keys scratch = {0};
    ROCKS_NEED(rocks_add_outline(memory, &edges, triangles->items, triangles->count) &&
               rocks_cancel_edges(memory, &edges, 0, &scratch));
    *count = edges.count;
    varve_list_free(&edges);
    varve_list_free(&scratch);
    return true;
}

static bool solid_of_triangles(varve_memory *memory, const rocks_draft *draft, rocks_solid *solid) {
    *solid = (rocks_solid){.vertices = draft->vertices};
    for (size_t i = 0; i < draft->triangles.count; i++) {
        ROCKS_NEED(rocks_add_outline(memory, &solid->edges, &draft->triangles.items[i], 1) &&
                   rocks_end_face(memory, solid, ROCKS_SURFACE));
    }
    return true;
}

static bool weld_cracks(varve_memory *memory, rocks_draft *draft, rocks_gap gap) {
    rocks_solid solid;
    ROCKS_NEED(solid_of_triangles(memory, draft, &solid) && rocks_weld_gaps(memory, &solid, gap));
    for (size_t i = 0; i < solid.edges.count; i++) {
        draft->triangles.items[i / 3].corner[i % 3] = solid.edges.items[i].from;
    }
    drop_collapsed(&draft->triangles);
    return true;
}

/* The same for two triangles of the same corners, whichever way they face. */
static uint64_t triangle_key(rocks_triangle triangle) {
    return varve_mix(0, triangle.corner[0]) + varve_mix(0, triangle.corner[1]) +
           varve_mix(0, triangle.corner[2]);
}

static bool without_copies(varve_memory *memory, const rocks_triangles *triangles,
                           rocks_triangles *single) {
    rocks_keys keys = {0};
    bool *copy = varve_alloc(memory, triangles->count, sizeof *copy);
    ROCKS_NEED(copy && ROCKS_SIZE(memory, &keys, triangles->count));
    for (uint32_t i = 0; i < keys.count; i++) {
        keys.items[i] = (sort_item){triangle_key(triangles->items[i]), i};
    }
    sort_items(keys.items, keys.count);
    for (size_t i = 1; i < keys.count; i++) {
        copy[keys.items[i].value] = keys.items[i].key == keys.items[i - 1].key;
    }
    for (size_t i = 0; i < triangles->count; i++) {
        ROCKS_NEED(copy[i] || VARVE_PUSH(memory, single, triangles->items[i]));
    }
    return true;
}

/* Shells may rightly share triangles, so copies go only if that helps to close the mesh. */
static bool drop_copies(varve_memory *memory, rocks_triangles *triangles) {
    rocks_triangles single = {0};
    size_t before;
    size_t after;
    ROCKS_NEED(without_copies(memory, triangles, &single) &&
               count_open(memory, triangles, &before) && count_open(memory, &single, &after));
    if (after < before) {
        *triangles = single;
    }
    return true;
}

static void turn_over(rocks_triangle *triangle) {
    *triangle = (rocks_triangle){{triangle->corner[0], triangle->corner[2], triangle->corner[1]}};
}

/* Member 2 * i of the sets is triangle i as it is, and the next is the same turned over. Those that
 * agree across an edge are joined, and of each pair of sets the larger keeps its way. */
static bool orient(varve_memory *memory, rocks_draft *draft, size_t *turned) {
    rocks_triangles *triangles = &draft->triangles;
    rocks_edges edges = {0};
    rocks_keys keys = {0};
    rocks_indices sets = {0};
    double *areas = varve_alloc(memory, 2 * triangles->count, sizeof *areas);
    ROCKS_NEED(areas && rocks_add_outline(memory, &edges, triangles->items, triangles->count) &&
               ROCKS_SIZE(memory, &keys, edges.count) &&
               rocks_identity(memory, &sets, 2 * triangles->count));
    for (uint32_t i = 0; i < keys.count; i++) {
        keys.items[i] = (sort_item){rocks_edge_key(edges.items[i].from, edges.items[i].to), i};
    }
    sort_items(keys.items, keys.count);
    for (size_t i = 0, end; i < keys.count; i = end) {
        end = sort_run_end(keys.items, keys.count, i);
        if (end == i + 2) {
            uint32_t a = keys.items[i].value;
            uint32_t b = keys.items[i + 1].value;
            uint32_t clash = edges.items[a].from == edges.items[b].from;
            union_find_join(sets.items, a / 3 * 2, b / 3 * 2 + clash);
            union_find_join(sets.items, a / 3 * 2 + 1, b / 3 * 2 + 1 - clash);
        }
    }
    rocks_mesh mesh = rocks_mesh_of(draft);
    for (uint32_t i = 0; i < triangles->count; i++) {
        varve_vec3 corners[3];
        rocks_corners(&mesh, i, corners);
        areas[union_find_root(sets.items, 2 * i)] += varve_length(rocks_normal(corners));
    }
    for (uint32_t i = 0; i < triangles->count; i++) {
        uint32_t own = union_find_root(sets.items, 2 * i);
        uint32_t other = union_find_root(sets.items, 2 * i + 1);
        if (areas[other] > areas[own] || (areas[other] == areas[own] && other < own)) {
            turn_over(&triangles->items[i]);
            ++*turned;
        }
    }
    return true;
}

typedef struct opening {
    const uint32_t *vertices;
    size_t count;
    varve_vec3 middle, normal;
    double width;
    bool plugged;
} opening;

static opening opening_of(const rocks_loops *loops, size_t loop, const varve_vec3 *points) {
    uint32_t start = loop ? loops->ends.items[loop - 1] : 0;
    opening o = {.vertices = loops->vertices.items + start,
                 .count = loops->ends.items[loop] - start};
    varve_bounds box = bounds_empty();
    for (size_t i = 0, last = o.count - 1; i < o.count; last = i++) {
        varve_vec3 fan[3] = {points[o.vertices[0]], points[o.vertices[last]],
                             points[o.vertices[i]]};
        o.normal = varve_add(o.normal, rocks_normal(fan));
        o.middle = varve_advance(o.middle, fan[2], 1 / (double)o.count);
        box = bounds_include(box, fan[2]);
    }
    o.normal = varve_normalize(o.normal);
    o.width = varve_length(bounds_extent(box));
    return o;
}

static bool lies_in(const opening *o, const opening *plane, const varve_vec3 *points) {
    for (size_t i = 0; i < o->count; i++) {
        double height = varve_dot(varve_sub(points[o->vertices[i]], plane->middle), plane->normal);
        if (fabs(height) > FLAT * plane->width) {
            return false;
        }
    }
    return true;
}

/* Adds the reverse of a loop to the face that is being made. */
static bool plug(varve_memory *memory, rocks_solid *solid, const rocks_loops *loops, size_t loop) {
    uint32_t end = loops->ends.items[loop];
    for (uint32_t i = loop ? loops->ends.items[loop - 1] : 0, last = end - 1; i < end; last = i++) {
        rocks_edge edge = {loops->vertices.items[i], loops->vertices.items[last]};
        ROCKS_NEED(VARVE_PUSH(memory, &solid->edges, edge));
    }
    return true;
}

/* The open base of a ring has a second rim inside the first, running the other way. Both belong to
 * one face. */
static bool plug_islands(varve_memory *memory, rocks_solid *solid, const rocks_loops *loops,
                         opening *openings, const opening *outer) {
    for (size_t i = 0; i < loops->ends.count; i++) {
        opening *o = &openings[i];
        if (!o->plugged && varve_dot(o->normal, outer->normal) < -0.99 &&
            lies_in(o, outer, solid->vertices.items)) {
            ROCKS_NEED(plug(memory, solid, loops, i));
            o->plugged = true;
        }
    }
    return true;
}

static bool plug_openings(varve_memory *memory, rocks_solid *solid, double scale,
                          rocks_repairs *repairs) {
    enum { MOST_WITH_ISLANDS = 256 };
    const varve_vec3 *points = solid->vertices.items;
    rocks_edges open = {0};
    rocks_loops loops = {0};
    rocks_keys widest = {0};
    ROCKS_NEED(rocks_open_edges(memory, &solid->edges, &open) &&
               rocks_trace_loops(memory, &loops, open.items, open.count, solid->vertices.count));
    opening *openings = varve_alloc(memory, loops.ends.count, sizeof *openings);
    ROCKS_NEED(openings && ROCKS_SIZE(memory, &widest, loops.ends.count));
    for (uint32_t i = 0; i < widest.count; i++) {
        openings[i] = opening_of(&loops, i, points);
        widest.items[i] = (sort_item){sort_key_of(-openings[i].width), i};
    }
    sort_items(widest.items, widest.count);
    for (size_t i = 0; i < widest.count; i++) {
        opening *o = &openings[widest.items[i].value];
        if (o->plugged) {
            continue;
        }
        bool flat = lies_in(o, o, points);
        if (!flat && o->width > SMALL_HOLE * scale) {
            repairs->left_open += o->count;
            repairs->left_open_at = points[o->vertices[0]];
            continue;
        }
        o->plugged = true;
        ROCKS_NEED(plug(memory, solid, &loops, widest.items[i].value));
        if (flat && i < MOST_WITH_ISLANDS) {
            ROCKS_NEED(plug_islands(memory, solid, &loops, openings, o));
        }
        ROCKS_NEED(rocks_end_face(memory, solid, ROCKS_SURFACE));
    }
    return true;
}

static bool close_within(varve_memory *memory, rocks_draft *draft, double scale, double crack,
                         rocks_repairs *repairs) {
    rocks_gap gap = {crack * scale, true};
    size_t open;
    ROCKS_NEED(weld_cracks(memory, draft, gap) && drop_copies(memory, &draft->triangles) &&
               orient(memory, draft, &repairs->turned) &&
               count_open(memory, &draft->triangles, &open));
    if (open == 0) {
        return true;
    }
    rocks_solid solid;
    return solid_of_triangles(memory, draft, &solid) && rocks_stitch_gaps(memory, &solid, gap) &&
           plug_openings(memory, &solid, scale, repairs) &&
           rocks_draft_of(memory, &solid, ROCKS_ON_PLANE * scale, draft);
}

static rocks_measures measure(const rocks_draft *draft) {
    rocks_mesh mesh = rocks_mesh_of(draft);
    return rocks_measure(&mesh);
}

/* Draws shut the narrowest cracks that will do. Those that are left too wide keep the mesh open, or
 * have each loose patch capped as a sliver of its own. If none will do, the first try stands. */
static bool close_mesh(varve_memory *memory, rocks_draft *draft, double scale,
                       rocks_repairs *repairs) {
    static const double cracks[] = {1e-3, 5e-3, 2e-2};
    const rocks_draft given = *draft;
    const rocks_repairs before = *repairs;
    bool sound = false;
    for (size_t i = 0; i < VARVE_COUNT(cracks) && !sound; i++) {
        rocks_draft tried = {.vertices = given.vertices};
        rocks_repairs made = before;
        for (size_t k = 0; k < given.triangles.count; k++) {
            ROCKS_NEED(VARVE_PUSH(memory, &tried.triangles, given.triangles.items[k]));
        }
        ROCKS_NEED(close_within(memory, &tried, scale, cracks[i], &made));
        rocks_measures whole = measure(&tried);
        sound = made.left_open == 0 && 2 * fabs(whole.volume) > SLIVER * scale * whole.area;
        if (sound || i == 0) {
            *draft = tried;
            *repairs = made;
        }
    }
    return true;
}

bool rocks_mend(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs) {
    *repairs = (rocks_repairs){0};
    ROCKS_NEED(weld_exactly(memory, draft) &&
               count_open(memory, &draft->triangles, &repairs->open_edges));
    rocks_measures whole = measure(draft);
    if (repairs->open_edges == 0 && fabs(whole.volume) <= ROCKS_NOTHING * scale * whole.area) {
        /* Two-sided: each triangle has a copy that faces the other way. */
        rocks_triangles single = {0};
        ROCKS_NEED(without_copies(memory, &draft->triangles, &single));
        draft->triangles = single;
        ROCKS_NEED(close_mesh(memory, draft, scale, repairs));
    } else if (repairs->open_edges > 0) {
        ROCKS_NEED(close_mesh(memory, draft, scale, repairs));
    }
    repairs->inside_out = measure(draft).volume < 0;
    for (size_t i = 0; repairs->inside_out && i < draft->triangles.count; i++) {
        turn_over(&draft->triangles.items[i]);
    }
    return true;
}
