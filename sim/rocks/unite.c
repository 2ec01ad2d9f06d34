/* Makes one surface of shells that overlap, touch or cross themselves.
 *
 * Each triangle is split wherever another meets it, and a fragment is kept if there is rock behind
 * it and none in front. The fragments are then sealed together. Whatever rounding leaves open is a
 * set of loops, and zipping those closes the surface in every case. */
#include "rocks/mend.h"

#include <string.h>

/* As fractions of the squared diagonal: plugs that do no harm, and plugs too large to trust. */
#define SMALL_PLUG 1e-7
#define LARGE_PLUG 1e-4

/* Enough for any sound mesh, and a bound on the time that the others take. */
enum { WORK_A_TRIANGLE = 2000, WORK_AT_LEAST = 500000000 };
enum { MOST_CORNERS = 8000000 }; /* of fragments */

typedef struct fragment {
    uint32_t first, count;
} fragment;

typedef struct uniter {
    varve_memory *memory;
    rocks_mesh mesh;
    double tolerance;
    double seam; /* wide enough to close the hairlines between faces that were once flush */
    int64_t work_left;
    bool changed;
    double lost;
    rocks_solid result;

    /* The triangle at hand. */
    uint32_t index;
    varve_vec3 corners[3];
    varve_vec3 normal; /* of length 1 */
    VARVE_LIST(fragment) fragments;
    rocks_points points;
    VARVE_LIST(double) heights;
} uniter;

static double snap(const uniter *u, double height) {
    return fabs(height) <= u->tolerance ? 0 : height;
}

/* Where a convex polygon's outline has a height of 0. Returns how many places it found, up to 2. */
static size_t find_level(const varve_vec3 *corners, const double *heights, size_t count,
                         varve_vec3 found[2]) {
    size_t found_count = 0;
    for (size_t i = 0, last = count - 1; i < count && found_count < 2; last = i++) {
        if (heights[i] == 0) {
            found[found_count++] = corners[i];
        } else if (heights[i] * heights[last] < 0) {
            double t = heights[i] / (heights[i] - heights[last]);
            found[found_count++] = varve_lerp(corners[i], corners[last], t);
        }
    }
    return found_count;
}

static bool split_fragment(uniter *u, size_t index, varve_vec3 from, varve_vec3 along,
                           double length) {
    fragment whole = u->fragments.items[index];
    ROCKS_NEED(VARVE_RESERVE(u->memory, &u->heights, whole.count) &&
               VARVE_RESERVE(u->memory, &u->points, u->points.count + 4 * (size_t)whole.count));
    const varve_vec3 *corners = u->points.items + whole.first;
    double *heights = u->heights.items;
    varve_vec3 across = varve_cross(u->normal, along);
    int sides = 0;
    for (size_t i = 0; i < whole.count; i++) {
        heights[i] = snap(u, varve_dot(varve_sub(corners[i], from), across));
        sides |= (heights[i] > 0) | (heights[i] < 0) << 1;
    }
    varve_vec3 chord[2];
    if (sides != 3 || find_level(corners, heights, whole.count, chord) < 2) {
        return true;
    }
    double a = varve_dot(varve_sub(chord[0], from), along);
    double b = varve_dot(varve_sub(chord[1], from), along);
    if (varve_max(a, b) <= u->tolerance || varve_min(a, b) >= length - u->tolerance) {
        return true;
    }
    fragment halves[2];
    for (int k = 0; k < 2; k++) {
        size_t count =
            rocks_clip_polygon(corners, heights, whole.count, u->points.items + u->points.count);
        halves[k] = (fragment){(uint32_t)u->points.count, (uint32_t)count};
        u->points.count += count;
        for (size_t i = 0; i < whole.count; i++) {
            heights[i] = -heights[i];
        }
    }
    u->fragments.items[index] = halves[0];
    return VARVE_PUSH(u->memory, &u->fragments, halves[1]);
}

/* Splits the fragments that a segment in their plane passes through. */
static bool split_along(uniter *u, varve_vec3 from, varve_vec3 to) {
    double length = sqrt(rocks_distance2(from, to));
    if (length <= 4 * u->tolerance) {
        return true;
    }
    varve_vec3 along = varve_scale(varve_sub(to, from), 1 / length);
    u->work_left -= (int64_t)u->fragments.count;
    for (size_t i = u->fragments.count; i-- > 0;) {
        ROCKS_NEED(split_fragment(u, i, from, along, length));
    }
    return true;
}

static bool split_by(uniter *u, const varve_vec3 other[3]) {
    double heights[3];
    for (int k = 0; k < 3; k++) {
        heights[k] = snap(u, varve_dot(varve_sub(other[k], u->corners[0]), u->normal));
    }
    if (heights[0] == 0 && heights[1] == 0 && heights[2] == 0) {
        return split_along(u, other[0], other[1]) && split_along(u, other[1], other[2]) &&
               split_along(u, other[2], other[0]);
    }
    varve_vec3 ends[2];
    return find_level(other, heights, 3, ends) < 2 || split_along(u, ends[0], ends[1]);
}

static bool split_triangle(uniter *u) {
    u->fragments.count = 0;
    ROCKS_NEED(ROCKS_SIZE(u->memory, &u->points, 3) &&
               VARVE_PUSH(u->memory, &u->fragments, (fragment){0, 3}));
    for (int k = 0; k < 3; k++) {
        u->points.items[k] = u->corners[k];
    }
    varve_bounds box = varve_bounds_grow(bounds_of_points(u->corners, 3), u->tolerance);
    bvh_search search = bvh_search_box(u->mesh.tree, u->mesh.triangle_count, box);
    for (uint32_t i; u->work_left > 0 && bvh_search_next(&search, &i);) {
        varve_vec3 other[3];
        rocks_corners(&u->mesh, i, other);
        u->work_left--;
        if (i != u->index && varve_bounds_touch(box, bounds_of_points(other, 3))) {
            ROCKS_NEED(split_by(u, other));
        }
    }
    return true;
}

/* Uneven weights keep the point off the lines that symmetric meshes are full of. */
static varve_vec3 point_within(const uniter *u, fragment f) {
    const varve_vec3 *corners = u->points.items + f.first;
    varve_vec3 sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < f.count; i++) {
        double weight = 1 + varve_random_unit(u->index, i);
        sum = varve_advance(sum, varve_sub(corners[i], corners[0]), weight);
        total += weight;
    }
    return varve_advance(corners[0], sum, 1 / total);
}

static double area_of(const uniter *u, fragment f) {
    const varve_vec3 *corners = u->points.items + f.first;
    double area = 0;
    for (uint32_t i = 2; i < f.count; i++) {
        area += varve_length(rocks_normal((varve_vec3[]){corners[0], corners[i - 1], corners[i]}));
    }
    return area / 2;
}

/* Of triangles that lie on one another and face the same way, the first one counts. */
static bool is_outermost(uniter *u, fragment f) {
    varve_vec3 point = point_within(u, f);
    int axis = longest_axis(u->normal);
    int way = varve_component(u->normal, axis) > 0 ? 1 : -1;
    double flush = 2 * u->tolerance;
    varve_bounds line =
        varve_bounds_between(rocks_with(point, axis, varve_component(point, axis) - way * flush),
                             rocks_with(point, axis, way > 0 ? INFINITY : -INFINITY));
    bvh_search search = bvh_search_box(u->mesh.tree, u->mesh.triangle_count, line);
    int in_front = 0;
    int step = 1;
    for (uint32_t i; bvh_search_next(&search, &i); u->work_left--) {
        varve_vec3 other[3];
        double ahead = 0;
        rocks_corners(&u->mesh, i, other);
        int side = i == u->index ? 0 : way * rocks_pierce(other, point, axis, &ahead);
        if (way * ahead > flush) {
            in_front += side;
        } else if (way * ahead >= -flush) {
            step += side;
            if (side > 0 && i < u->index) {
                return false;
            }
        }
    }
    if (in_front <= 0 && in_front + step <= 0) {
        u->lost += area_of(u, f) / (step == 0 ? 2 : 1); /* a fin has two sides */
    }
    return in_front <= 0 && in_front + step > 0;
}

static bool add_fragment(uniter *u, fragment f) {
    rocks_solid *result = &u->result;
    uint32_t first = (uint32_t)result->vertices.count;
    for (uint32_t i = 0; i < f.count; i++) {
        rocks_edge edge = {first + i, first + (i + 1) % f.count};
        ROCKS_NEED(VARVE_PUSH(u->memory, &result->vertices, u->points.items[f.first + i]) &&
                   VARVE_PUSH(u->memory, &result->edges, edge));
    }
    return true;
}

static bool add_triangle(uniter *u) {
    rocks_corners(&u->mesh, u->index, u->corners);
    varve_vec3 normal = rocks_normal(u->corners);
    double length = varve_length(bounds_extent(bounds_of_points(u->corners, 3)));
    if (varve_length(normal) <= 4 * u->tolerance * length) {
        u->changed = true; /* it is a line, and its neighbours are stitched together instead */
        return true;
    }
    u->normal = varve_normalize(normal);
    ROCKS_NEED(split_triangle(u));
    size_t kept = 0;
    for (size_t i = 0; i < u->fragments.count && u->work_left > 0; i++) {
        u->fragments.items[kept] = u->fragments.items[i];
        kept += is_outermost(u, u->fragments.items[i]);
    }
    if (kept == u->fragments.count) {
        ROCKS_NEED(rocks_add_outline(u->memory, &u->result.edges, &u->mesh.triangles[u->index], 1));
    } else {
        u->changed = true;
        for (size_t i = 0; i < kept; i++) {
            ROCKS_NEED(add_fragment(u, u->fragments.items[i]));
        }
    }
    return rocks_end_face(u->memory, &u->result, ROCKS_SURFACE);
}

static double ear_area(const varve_vec3 *points, const uint32_t *loop, size_t count, size_t tip) {
    varve_vec3 ear[3] = {points[loop[(tip + count - 1) % count]], points[loop[tip]],
                         points[loop[(tip + 1) % count]]};
    return varve_length(rocks_normal(ear)) / 2;
}

/* What is left open is a hairline that may wind over several faces. Taking the smallest triangle
 * each time zips it shut, where a plug would span the bends. */
static bool zip(varve_memory *memory, rocks_solid *solid, uint32_t *loop, size_t count,
                double *plugged) {
    enum { LOOK_AHEAD = 256 };
    const varve_vec3 *points = solid->vertices.items;
    for (; count >= 3; count--) {
        size_t tip = count - 1;
        for (size_t i = count > LOOK_AHEAD ? count - LOOK_AHEAD : 0; i < count; i++) {
            tip = ear_area(points, loop, count, i) < ear_area(points, loop, count, tip) ? i : tip;
        }
        rocks_triangle ear = {
            {loop[(tip + 1) % count], loop[tip], loop[(tip + count - 1) % count]}};
        *plugged += ear_area(points, loop, count, tip);
        ROCKS_NEED(rocks_add_outline(memory, &solid->edges, &ear, 1) &&
                   rocks_end_face(memory, solid, ROCKS_SURFACE));
        memmove(loop + tip, loop + tip + 1, (count - tip - 1) * sizeof *loop);
    }
    return true;
}

/* Adds up the area that had to be plugged, which is a measure of how well it went. */
static bool seal(varve_memory *memory, rocks_draft *draft, rocks_solid *solid, double width,
                 double *plugged) {
    rocks_gap gap = {width, false};
    rocks_edges open = {0};
    rocks_loops loops = {0};
    ROCKS_NEED(rocks_weld_gaps(memory, solid, gap) && rocks_stitch_gaps(memory, solid, gap) &&
               rocks_open_edges(memory, &solid->edges, &open) &&
               rocks_trace_loops(memory, &loops, open.items, open.count, solid->vertices.count));
    for (uint32_t i = 0, start = 0; i < loops.ends.count; start = loops.ends.items[i++]) {
        ROCKS_NEED(
            zip(memory, solid, loops.vertices.items + start, loops.ends.items[i] - start, plugged));
    }
    return rocks_draft_of(memory, solid, width, draft);
}

/* Leaves *draft alone if nothing has to change, and sets *plugged to infinity if it gives up. */
static bool try_uniting(uniter u, rocks_draft *draft, double *plugged, double *lost) {
    u.work_left = WORK_AT_LEAST + WORK_A_TRIANGLE * (int64_t)u.mesh.triangle_count;
    ROCKS_NEED(ROCKS_SIZE(u.memory, &u.result.vertices, u.mesh.vertex_count));
    for (size_t i = 0; i < u.mesh.vertex_count; i++) {
        u.result.vertices.items[i] = u.mesh.vertices[i];
    }
    for (*plugged = 0; u.index < u.mesh.triangle_count; u.index++) {
        ROCKS_NEED(add_triangle(&u));
        if (u.work_left <= 0 || u.result.vertices.count - u.mesh.vertex_count > MOST_CORNERS) {
            *plugged = INFINITY;
            return true;
        }
    }
    *lost = u.lost;
    return !u.changed || seal(u.memory, draft, &u.result, u.seam, plugged);
}

/* Faces that are about one tolerance apart can be taken for flush at one place and not at the next,
 * which shows as a large plug. Another tolerance puts them clearly on one side. */
bool rocks_unite(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs) {
    static const double tolerances[] = {ROCKS_ON_PLANE, 1e-10, 1e-14, 1e-9};
    const rocks_draft given = *draft;
    uniter u = {.memory = memory, .mesh = rocks_mesh_of(&given), .seam = ROCKS_SPLINTER * scale};
    ROCKS_NEED(rocks_mesh_index(memory, &u.mesh));
    double least = INFINITY;
    for (size_t i = 0; i < VARVE_COUNT(tolerances) && least > SMALL_PLUG * scale * scale; i++) {
        rocks_draft united = given;
        double plugged;
        u.tolerance = tolerances[i] * scale;
        ROCKS_NEED(try_uniting(u, &united, &plugged, &repairs->lost));
        if (plugged == INFINITY) {
            break;
        }
        if (plugged < least) {
            least = plugged;
            *draft = united;
        }
    }
    repairs->tangled = least > LARGE_PLUG * scale * scale;
    return true;
}
