/* Makes lumps of what a cell leaves of a solid: one for each separate part, with its cavities. */
#include "rocks/cut.h"

#include <string.h>

/* Sorts the vertices into sets that are at one point. Says whether any has more than one. */
static bool find_places(varve_memory *memory, rocks_separator *p, const rocks_points *vertices,
                        double nothing, bool *shared) {
    const varve_vec3 *points = vertices->items;
    ROCKS_NEED(rocks_identity(memory, &p->places, vertices->count) &&
               rocks_sort_points(memory, vertices, &p->order));
    const sort_item *order = p->order.items;
    *shared = false;
    for (size_t i = 1; i < vertices->count; i++) {
        varve_vec3 point = points[order[i].value];
        for (size_t k = i;
             k-- > 0 && rocks_sweep_distance(point, points[order[k].value]) <= nothing;) {
            if (rocks_distance2(point, points[order[k].value]) <= nothing * nothing) {
                union_find_join(p->places.items, order[i].value, order[k].value);
                *shared = true;
                break;
            }
        }
    }
    return true;
}

/* Vertices that the cuts left at one point become one, but only within a loop of a face, so that
 * parts which merely touch stay apart. */
static bool join_in_loops(varve_memory *memory, rocks_separator *p, const rocks_solid *solid) {
    rocks_loops *loops = &p->triangulator.loops;
    ROCKS_NEED(VARVE_RESERVE(memory, &p->renamed, solid->vertices.count));
    uint32_t *last_at = p->renamed.items;
    for (uint32_t f = 0, start = 0; f < solid->faces.count; start = solid->faces.items[f++].end) {
        ROCKS_NEED(rocks_trace_loops(memory, loops, solid->edges.items + start,
                                     solid->faces.items[f].end - start, solid->vertices.count));
        const uint32_t *vertices = loops->vertices.items;
        for (uint32_t n = 0, first = 0; n < loops->ends.count; first = loops->ends.items[n++]) {
            for (uint32_t i = first; i < loops->ends.items[n]; i++) {
                last_at[union_find_root(p->places.items, vertices[i])] = vertices[i];
            }
            for (uint32_t i = first; i < loops->ends.items[n]; i++) {
                union_find_join(p->sets.items, vertices[i],
                                last_at[union_find_root(p->places.items, vertices[i])]);
            }
        }
    }
    return true;
}

static bool weld(varve_memory *memory, rocks_separator *p, const rocks_solid **source,
                 double nothing) {
    const rocks_solid *solid = *source;
    bool shared;
    ROCKS_NEED(rocks_identity(memory, &p->sets, solid->vertices.count) &&
               find_places(memory, p, &solid->vertices, nothing, &shared));
    if (!shared) {
        return true;
    }
    ROCKS_NEED(join_in_loops(memory, p, solid));
    *source = &p->welded;
    rocks_solid_clear(&p->welded);
    p->welded.vertices = solid->vertices; /* borrowed */
    ROCKS_NEED(VARVE_RESERVE(memory, &p->welded.edges, solid->edges.count));
    for (uint32_t f = 0, i = 0; f < solid->faces.count; f++) {
        for (; i < solid->faces.items[f].end; i++) {
            rocks_edge edge = {union_find_root(p->sets.items, solid->edges.items[i].from),
                               union_find_root(p->sets.items, solid->edges.items[i].to)};
            p->welded.edges.items[p->welded.edges.count] = edge;
            p->welded.edges.count += edge.from != edge.to;
        }
        ROCKS_NEED(rocks_end_face(memory, &p->welded, solid->faces.items[f].tag));
    }
    return true;
}

static uint32_t part_of(rocks_separator *p, const rocks_triangle *triangle) {
    return p->part_of.items[union_find_root(p->sets.items, triangle->corner[0])];
}

static bool find_parts(varve_memory *memory, rocks_separator *p, const rocks_mesh *mesh) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corner = mesh->triangles[i].corner;
        union_find_join(p->sets.items, corner[0], corner[1]);
        union_find_join(p->sets.items, corner[0], corner[2]);
    }
    ROCKS_NEED(ROCKS_SIZE(memory, &p->part_of, mesh->vertex_count));
    memset(p->part_of.items, 0xff, mesh->vertex_count * sizeof(uint32_t));
    p->parts.count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t root = union_find_root(p->sets.items, mesh->triangles[i].corner[0]);
        if (p->part_of.items[root] == ROCKS_NONE) {
            p->part_of.items[root] = (uint32_t)p->parts.count;
            ROCKS_NEED(VARVE_PUSH(memory, &p->parts, (rocks_part){.bounds = bounds_empty()}));
        }
        rocks_part *part = &p->parts.items[p->part_of.items[root]];
        varve_vec3 c[3];
        rocks_corners(mesh, i, c);
        varve_vec3 normal = rocks_normal(c);
        double area = varve_length(normal) / 2;
        part->volume += varve_dot(normal, varve_sub(c[0], mesh->vertices[root])) / 6;
        part->area += area;
        part->bounds = varve_bounds_union(part->bounds, bounds_of_points(c, 3));
        if (area > part->largest) {
            part->largest = area;
            part->point = varve_lerp(varve_lerp(c[0], c[1], 0.5), c[2], 1.0 / 3);
        }
    }
    return true;
}

/* The smallest part around a cavity, or failing that the largest of all. */
static uint32_t part_around(rocks_separator *p, const rocks_mesh *mesh, const rocks_part *cavity) {
    int *windings = p->windings.items;
    memset(windings, 0, p->parts.count * sizeof *windings);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        varve_vec3 corners[3];
        double ahead = 0;
        rocks_corners(mesh, i, corners);
        int side = rocks_pierce(corners, cavity->point, 0, &ahead);
        windings[part_of(p, &mesh->triangles[i])] += ahead > 0 ? side : 0;
    }
    uint32_t best = ROCKS_NONE;
    double best_score = -INFINITY;
    for (uint32_t i = 0; i < p->parts.count; i++) {
        double volume = p->parts.items[i].volume;
        double score = windings[i] > 0 ? 1 / volume : -1 / volume;
        if (p->parts.items[i].owner == i && score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return best;
}

/* Whether a part's volume is more than rounding, and more than a skin of this thickness. */
static bool is_thicker(const rocks_part *part, double thickness) {
    double size = varve_length(bounds_extent(part->bounds));
    return fabs(part->volume) > 1e-14 * size * size * size + thickness * part->area / 2;
}

/* A file's rounding leaves splinters where shells were flush. They stay with the largest part,
 * since they would be no use as shards. */
static bool choose_owners(varve_memory *memory, rocks_separator *p, const rocks_mesh *mesh,
                          double nothing, bool together) {
    const double splinter = nothing * (ROCKS_SPLINTER / ROCKS_NOTHING);
    rocks_part *parts = p->parts.items;
    ROCKS_NEED(VARVE_RESERVE(memory, &p->windings, p->parts.count));
    uint32_t largest = ROCKS_NONE;
    for (uint32_t i = 0; i < p->parts.count; i++) {
        if (is_thicker(&parts[i], nothing) &&
            parts[i].volume > (largest == ROCKS_NONE ? 0 : parts[largest].volume)) {
            largest = i;
        }
    }
    bool several = false;
    for (uint32_t i = 0; i < p->parts.count; i++) {
        bool separate = !together && parts[i].volume > 0 && is_thicker(&parts[i], splinter);
        parts[i].owner = separate ? i : is_thicker(&parts[i], nothing) ? largest : ROCKS_NONE;
        several |= separate && i != largest;
    }
    for (size_t i = 0; several && i < p->parts.count; i++) {
        if (parts[i].volume < 0 && parts[i].owner != ROCKS_NONE) {
            parts[i].owner = part_around(p, mesh, &parts[i]);
        }
    }
    return true;
}

/* Measures the lump whose arrays end the batch's, and adds it. */
static bool add_lump(varve_memory *memory, rocks_batch *batch, rocks_lump lump) {
    lump.mesh.vertices = batch->vertices.items + batch->vertices.count;
    lump.mesh.triangles = batch->triangles.items + batch->triangles.count;
    rocks_measures measures = rocks_measure(&lump.mesh);
    lump.volume = measures.volume;
    lump.centre = measures.centre;
    lump.bounds = bounds_of_points(lump.mesh.vertices, lump.mesh.vertex_count);
    batch->vertices.count += lump.mesh.vertex_count;
    batch->triangles.count += lump.mesh.triangle_count;
    batch->facets.count += lump.facet_count;
    return VARVE_PUSH(memory, &batch->lumps, lump);
}

static bool make_room(varve_memory *memory, rocks_batch *batch, size_t vertices, size_t triangles,
                      size_t facets) {
    return VARVE_RESERVE(memory, &batch->vertices, batch->vertices.count + vertices) &&
           VARVE_RESERVE(memory, &batch->triangles, batch->triangles.count + triangles) &&
           VARVE_RESERVE(memory, &batch->facets, batch->facets.count + facets);
}

static void copy_facet(rocks_separator *p, const rocks_mesh *mesh, uint32_t index,
                       rocks_batch *batch, rocks_lump *lump) {
    const rocks_face *faces = p->triangulator.faces.items;
    varve_vec3 normal = {0};
    for (uint32_t i = index ? faces[index - 1].end : 0; i < faces[index].end; i++) {
        rocks_triangle triangle = mesh->triangles[i];
        varve_vec3 corners[3];
        rocks_corners(mesh, i, corners);
        normal = varve_add(normal, rocks_normal(corners));
        for (int k = 0; k < 3; k++) {
            uint32_t *renamed = &p->renamed.items[triangle.corner[k]];
            if (*renamed == ROCKS_NONE) {
                *renamed = lump->mesh.vertex_count++;
                batch->vertices.items[batch->vertices.count + *renamed] = corners[k];
            }
            triangle.corner[k] = *renamed;
        }
        batch->triangles.items[batch->triangles.count + lump->mesh.triangle_count++] = triangle;
    }
    batch->facets.items[batch->facets.count + lump->facet_count++] =
        (rocks_facet){lump->mesh.triangle_count, faces[index].tag, varve_length(normal) / 2};
    lump->whole_cell &= faces[index].tag >= 0;
}

static bool copy_lumps(varve_memory *memory, rocks_separator *p, const rocks_mesh *mesh,
                       uint32_t site, rocks_batch *batch) {
    const rocks_faces *faces = &p->triangulator.faces;
    ROCKS_NEED(make_room(memory, batch, mesh->vertex_count, mesh->triangle_count, faces->count) &&
               ROCKS_SIZE(memory, &p->renamed, mesh->vertex_count) &&
               ROCKS_SIZE(memory, &p->order, faces->count));
    memset(p->renamed.items, 0xff, mesh->vertex_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < faces->count; i++) {
        uint32_t part = part_of(p, &mesh->triangles[faces->items[i].end - 1]);
        p->order.items[i] = (sort_item){p->parts.items[part].owner, i};
    }
    if (p->parts.count > 1) {
        sort_items(p->order.items, p->order.count);
    }
    for (size_t i = 0; i < faces->count && p->order.items[i].key != ROCKS_NONE;) {
        rocks_lump lump = {.site = site, .whole_cell = true};
        for (size_t end = sort_run_end(p->order.items, p->order.count, i); i < end; i++) {
            copy_facet(p, mesh, p->order.items[i].value, batch, &lump);
        }
        ROCKS_NEED(add_lump(memory, batch, lump));
    }
    return true;
}

bool rocks_solid_to_lumps(varve_memory *memory, rocks_separator *separator,
                          const rocks_solid *solid, uint32_t site, double nothing, bool together,
                          rocks_batch *batch) {
    if (solid->faces.count == 0) {
        return true;
    }
    ROCKS_NEED(weld(memory, separator, &solid, nothing) &&
               rocks_triangulate(memory, &separator->triangulator, solid, nothing / 8));
    rocks_draft draft = {solid->vertices, separator->triangulator.triangles};
    rocks_mesh mesh = rocks_mesh_of(&draft);
    return find_parts(memory, separator, &mesh) &&
           choose_owners(memory, separator, &mesh, nothing, together) &&
           copy_lumps(memory, separator, &mesh, site, batch);
}

bool rocks_convex_to_lump(varve_memory *memory, const rocks_solid *solid, uint32_t site,
                          double nothing, rocks_batch *batch) {
    size_t count = solid->vertices.count;
    if (count == 0) {
        return true;
    }
    ROCKS_NEED(make_room(memory, batch, count, solid->edges.count, solid->faces.count));
    const varve_vec3 *points = solid->vertices.items;
    const rocks_edge *edges = solid->edges.items;
    rocks_triangle *triangles = batch->triangles.items + batch->triangles.count;
    rocks_facet *facets = batch->facets.items + batch->facets.count;
    rocks_lump lump = {.mesh.vertex_count = (uint32_t)count, .site = site, .whole_cell = true};
    double area = 0;
    for (uint32_t f = 0, start = 0; f < solid->faces.count; start = solid->faces.items[f++].end) {
        rocks_face face = solid->faces.items[f];
        uint32_t hub = edges[start].from;
        varve_vec3 normal = {0};
        for (uint32_t i = start + 1; i + 1 < face.end; i++) {
            varve_vec3 corners[3] = {points[hub], points[edges[i].from], points[edges[i].to]};
            normal = varve_add(normal, rocks_normal(corners));
            triangles[lump.mesh.triangle_count++] =
                (rocks_triangle){{hub, edges[i].from, edges[i].to}};
        }
        facets[f] = (rocks_facet){lump.mesh.triangle_count, face.tag, varve_length(normal) / 2};
        area += facets[f].area;
    }
    lump.facet_count = (uint32_t)solid->faces.count;
    memcpy(batch->vertices.items + batch->vertices.count, points, count * sizeof *points);
    ROCKS_NEED(add_lump(memory, batch, lump));
    if (2 * batch->lumps.items[batch->lumps.count - 1].volume <= nothing * area) {
        batch->lumps.count--;
        batch->vertices.count -= count;
        batch->triangles.count -= lump.mesh.triangle_count;
        batch->facets.count -= lump.facet_count;
    }
    return true;
}

static uint64_t end_of_facet(const void *facet) {
    return ((const rocks_facet *)facet)->end;
}

size_t rocks_facet_of(const rocks_lump *lump, uint32_t triangle) {
    assert(triangle < lump->mesh.triangle_count);
    return search_lower_bound(lump->facets, lump->facet_count, sizeof *lump->facets, end_of_facet,
                              (uint64_t)triangle + 1);
}

void rocks_batch_clear(rocks_batch *batch) {
    batch->lumps.count = batch->vertices.count = batch->triangles.count = batch->facets.count = 0;
}

static void *copy_of(varve_memory *memory, const void *items, size_t count, size_t item_size) {
    void *copy = varve_alloc(memory, count, item_size);
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

bool rocks_batch_keep(rocks_batch *batch, varve_memory *lasting, varve_memory *listing,
                      rocks_lumps *lumps) {
    *lumps = (rocks_lumps){0};
    if (batch->lumps.count == 0) {
        return true;
    }
    const varve_vec3 *vertices =
        copy_of(lasting, batch->vertices.items, batch->vertices.count, sizeof *vertices);
    const rocks_triangle *triangles =
        copy_of(lasting, batch->triangles.items, batch->triangles.count, sizeof *triangles);
    const rocks_facet *facets =
        copy_of(lasting, batch->facets.items, batch->facets.count, sizeof *facets);
    lumps->items = copy_of(listing, batch->lumps.items, batch->lumps.count, sizeof(rocks_lump));
    ROCKS_NEED(vertices && triangles && facets && lumps->items);
    lumps->count = batch->lumps.count;
    for (rocks_lump *lump = lumps->items; lump < lumps->items + lumps->count; lump++) {
        lump->mesh.vertices = vertices;
        lump->mesh.triangles = triangles;
        lump->facets = facets;
        vertices += lump->mesh.vertex_count;
        triangles += lump->mesh.triangle_count;
        facets += lump->facet_count;
    }
    rocks_batch_clear(batch);
    return true;
}
