/* Mends what artists and exporters leave in a mesh: unshared vertices, doubled and turned
 * triangles, cracks, and openings where the rock is hidden. */
#include "rocks/mend.h"

#include "geometry/bounds.h"

#include "containers/hash_map.h"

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
               !vec3_equal(welded.items[number], point)) {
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

/* Member 2 * i of the sets is triangle i as it is, and the next is the same turned over. Those that
 * agree across an edge are joined, and of each pair of sets the larger keeps its way. */
static bool orient(varve_memory *memory, rocks_draft *draft, size_t *turned) {
    rocks_triangles *triangles = &draft->triangles;
    rocks_edges edges = {0};
    rocks_keys keys = {0};
    rocks_indices sets = {0};
    double *areas = varve_alloc(memory, 2 * triangles->count, sizeof *areas);
    ROCKS_NEED(areas && rocks_add_outline(memory, &edges, triangles->items, triangles->count) &&
               rocks_sort_edges(memory, &edges, &keys) &&
               rocks_identity(memory, &sets, 2 * triangles->count));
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
            rocks_turn_over(&triangles->items[i]);
            ++*turned;
        }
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
           rocks_plug_openings(memory, &solid, scale, repairs) &&
           rocks_draft_of(memory, &solid, ROCKS_ON_PLANE * scale, draft);
}

static rocks_measures measure(const rocks_draft *draft) {
    rocks_mesh mesh = rocks_mesh_of(draft);
    return rocks_measure(&mesh);
}

/* Draws shut the narrowest cracks that will do. Those that are left too wide show as uneven
 * openings, or have each loose patch capped as a sliver of its own. If none will do, the first try
 * stands. */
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
        sound =
            made.uneven_edges == 0 && 2 * fabs(whole.volume) > ROCKS_SLIVER * scale * whole.area;
        if (sound || i == 0) {
            *draft = tried;
            *repairs = made;
        }
    }
    return true;
}

static bool append_triangle(varve_memory *memory, rocks_draft *to, const rocks_draft *from,
                            size_t triangle) {
    uint32_t first = (uint32_t)to->vertices.count;
    for (int k = 0; k < 3; k++) {
        varve_vec3 corner = from->vertices.items[from->triangles.items[triangle].corner[k]];
        ROCKS_NEED(VARVE_PUSH(memory, &to->vertices, corner));
    }
    return VARVE_PUSH(memory, &to->triangles, (rocks_triangle){{first, first + 1, first + 2}});
}

/* Whether one side of a two-sided part is a solid: closed, or if nothing else touches the part,
 * nearly so. Walls inside a rock and leaves outside it are neither. */
static bool make_solid(varve_memory *memory, rocks_draft *part, bool alone, bool *solid) {
    rocks_repairs repairs = {0};
    size_t open;
    ROCKS_NEED(weld_exactly(memory, part) && orient(memory, part, &repairs.turned) &&
               count_open(memory, &part->triangles, &open));
    double size =
        varve_length(bounds_extent(bounds_of_points(part->vertices.items, part->vertices.count)));
    double area = measure(part).area;
    ROCKS_NEED(open == 0 || !alone || close_mesh(memory, part, size, &repairs));
    rocks_measures whole = measure(part);
    *solid = (open == 0 || (alone && whole.area < 1.6 * area)) &&
             2 * fabs(whole.volume) > (open ? 0.05 : ROCKS_SPLINTER) * size * whole.area;
    for (size_t i = 0; whole.volume < 0 && i < part->triangles.count; i++) {
        rocks_turn_over(&part->triangles.items[i]);
    }
    return true;
}

/* Lists the two-sided triangles by the connected part that they are of, and marks the parts, by
 * their lowest vertex, that other triangles touch. */
static bool group_two_sided(varve_memory *memory, const rocks_draft *draft, const uint8_t *sides,
                            rocks_keys *order, bool *touched) {
    rocks_indices sets = {0};
    ROCKS_NEED(rocks_identity(memory, &sets, draft->vertices.count));
    const rocks_triangle *triangles = draft->triangles.items;
    for (size_t i = 0; i < 3 * draft->triangles.count; i++) {
        if (sides[i / 3]) {
            union_find_join(sets.items, triangles[i / 3].corner[0], triangles[i / 3].corner[i % 3]);
        }
    }
    for (uint32_t i = 0; i < 3 * draft->triangles.count; i++) {
        uint32_t root = union_find_root(sets.items, triangles[i / 3].corner[i % 3]);
        touched[root] |= !sides[i / 3];
        ROCKS_NEED(!sides[i / 3] || i % 3 || VARVE_PUSH(memory, order, (sort_item){root, i / 3}));
    }
    sort_items(order->items, order->count);
    return true;
}

/* Gives each solid part that has a back for every face one side, which faces outward. */
static bool drop_backs(varve_memory *memory, rocks_draft *draft) {
    enum { REPLACED = ROCKS_BACK + 1 };
    uint8_t *sides = varve_alloc(memory, draft->triangles.count, 1);
    bool *touched = varve_alloc(memory, draft->vertices.count, sizeof *touched);
    varve_memory *scratch = varve_memory_child(memory);
    rocks_keys order = {0};
    ROCKS_NEED(sides && touched && scratch && rocks_find_two_sided(scratch, draft, sides) &&
               group_two_sided(memory, draft, sides, &order, touched));
    varve_memory_destroy(scratch);
    rocks_draft whole = {0};
    for (size_t i = 0, end; i < order.count; i = end) {
        end = sort_run_end(order.items, order.count, i);
        rocks_draft part = {0};
        bool solid = false;
        ROCKS_NEED(scratch = varve_memory_child(memory));
        for (size_t k = i; k < end; k++) {
            uint32_t triangle = order.items[k].value;
            ROCKS_NEED(sides[triangle] == ROCKS_BACK ||
                       append_triangle(scratch, &part, draft, triangle));
        }
        ROCKS_NEED(make_solid(scratch, &part, !touched[order.items[i].key], &solid));
        for (size_t k = 0; solid && k < part.triangles.count; k++) {
            ROCKS_NEED(append_triangle(memory, &whole, &part, k));
        }
        for (size_t k = i; solid && k < end; k++) {
            sides[order.items[k].value] = REPLACED;
        }
        varve_memory_destroy(scratch);
    }
    if (whole.triangles.count == 0) {
        return true;
    }
    for (size_t i = 0; i < draft->triangles.count; i++) {
        ROCKS_NEED(sides[i] == REPLACED || append_triangle(memory, &whole, draft, i));
    }
    *draft = whole;
    return weld_exactly(memory, draft);
}

bool rocks_mend(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs) {
    *repairs = (rocks_repairs){0};
    ROCKS_NEED(weld_exactly(memory, draft) &&
               count_open(memory, &draft->triangles, &repairs->open_edges));
    rocks_measures whole = measure(draft);
    rocks_triangles single = {0};
    if (repairs->open_edges == 0 && fabs(whole.volume) <= ROCKS_NOTHING * scale * whole.area) {
        ROCKS_NEED(without_copies(memory, &draft->triangles, &single));
    }
    if (single.count > 0 && 2 * single.count <= draft->triangles.count) {
        draft->triangles = single; /* every triangle had a copy that faced the other way */
        ROCKS_NEED(close_mesh(memory, draft, scale, repairs));
    } else {
        ROCKS_NEED(drop_backs(memory, draft) &&
                   (repairs->open_edges == 0 || close_mesh(memory, draft, scale, repairs)));
    }
    repairs->inside_out = measure(draft).volume < 0;
    for (size_t i = 0; repairs->inside_out && i < draft->triangles.count; i++) {
        rocks_turn_over(&draft->triangles.items[i]);
    }
    varve_memory *scratch = varve_memory_child(memory);
    ROCKS_NEED(scratch && rocks_turn_mirrored(scratch, draft, scale, &repairs->mirrored));
    varve_memory_destroy(scratch);
    return true;
}
