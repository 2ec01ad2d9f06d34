/* Carries a mesh's UVs, normals and materials over to its shards. Each face of the rock's surface
 * is tagged with a triangle of the file whose attributes, as affine functions of position, hold all
 * over it. Cuts keep tags, so any corner that they make can be evaluated later. */
#include "rocks/rocks.h"

/* How far mending may have moved a surface, as a fraction of the diagonal. */
#define MOVED 2e-3

static void source_corners(const rocks_formation *f, uint32_t triangle, varve_vec3 corners[3]) {
    const varve_asset *mesh = f->def->mesh;
    for (size_t k = 0; k < 3; k++) {
        corners[k] = rocks_place(f, mesh->vertices[mesh->triangles[3 * (size_t)triangle + k]]);
    }
}

/* Barycentric coordinates of a point's projection; negative beyond an edge. */
static varve_vec3 weights_of(const varve_vec3 c[3], varve_vec3 point) {
    varve_vec3 normal = rocks_normal(c);
    double area2 = varve_dot(normal, normal);
    double b = varve_dot(rocks_normal((varve_vec3[]){c[0], point, c[2]}), normal) / area2;
    double g = varve_dot(rocks_normal((varve_vec3[]){c[0], c[1], point}), normal) / area2;
    return varve_v3(1 - b - g, b, g);
}

/* False, with zero, if a corner has no such attribute. */
static bool blend(const float *values, const uint32_t *indices, size_t width, uint32_t triangle,
                  varve_vec3 weights, varve_vec3 *blended) {
    varve_vec3 sum = *blended = varve_v3(0, 0, 0);
    for (size_t k = 0; k < 3; k++) {
        uint32_t index = indices ? indices[3 * (size_t)triangle + k] : VARVE_NO_INDEX;
        if (index == VARVE_NO_INDEX) {
            return false;
        }
        const float *v = values + width * index;
        sum = varve_advance(sum, varve_v3(v[0], v[1], width == 3 ? v[2] : 0),
                            varve_component(weights, (int)k));
    }
    *blended = sum;
    return true;
}

/* The normal is in the mesh's axes, and is not of unit length. */
static rocks_look source_look(const rocks_formation *f, uint32_t triangle, varve_vec3 point) {
    const varve_asset *mesh = f->def->mesh;
    varve_vec3 corners[3];
    source_corners(f, triangle, corners);
    varve_vec3 weights = weights_of(corners, point);
    rocks_look look = {.material = ROCKS_NO_MATERIAL};
    look.has_uv = blend(mesh->uvs, mesh->uv_indices, 2, triangle, weights, &look.uv);
    blend(mesh->normals, mesh->normal_indices, 3, triangle, weights, &look.normal);
    if (mesh->triangle_materials && mesh->triangle_materials[triangle] != VARVE_NO_INDEX) {
        look.material = (int32_t)mesh->triangle_materials[triangle];
    }
    return look;
}

/* Metres in the face's own plane, so that a texture is not stretched. */
static varve_vec3 planar_uv(varve_vec3 normal, varve_vec3 point) {
    varve_vec3 up = fabs(normal.y) < 0.9 ? varve_v3(0, 1, 0) : varve_v3(0, 0, -1);
    varve_vec3 u = varve_normalize(varve_cross(up, normal));
    return varve_v3(varve_dot(point, u), varve_dot(point, varve_cross(normal, u)), 0);
}

void rocks_looks_of(const rocks_formation *f, const rocks_lump *lump, uint32_t triangle,
                    rocks_look looks[3]) {
    size_t facet = rocks_facet_of(lump, triangle);
    int32_t tag = lump->facets[facet].tag;
    varve_vec3 c[3], flat = {0};
    for (uint32_t i = rocks_facet_start(lump, facet); i < lump->facets[facet].end; i++) {
        rocks_corners(&lump->mesh, i, c);
        flat = varve_add(flat, rocks_normal(c));
    }
    flat = varve_length(flat) > 0 ? varve_normalize(flat) : varve_v3(0, 1, 0);
    rocks_corners(&lump->mesh, triangle, c);
    for (int k = 0; k < 3; k++) {
        rocks_look look = {.material =
                               rocks_is_surface(tag) ? ROCKS_NO_MATERIAL : ROCKS_CUT_MATERIAL};
        look = tag <= ROCKS_SOURCE ? source_look(f, (uint32_t)(ROCKS_SOURCE - tag), c[k]) : look;
        look.uv = look.has_uv ? look.uv : planar_uv(flat, c[k]);
        look.normal = varve_normalize(varve_rotate(&f->axes, look.normal));
        /* A triangle that mending turned over takes its normals with it. */
        look.normal = varve_scale(look.normal, varve_dot(look.normal, flat) < 0 ? -1 : 1);
        look.normal = varve_length(look.normal) > 0 ? look.normal : flat;
        looks[k] = look;
    }
}

/* Of the file's triangles that lie along one of the mended mesh's, the nearest to its middle. One
 * that faces the same way wins a tie with its own back. */
static int32_t find_source(const rocks_formation *f, const bvh *tree, const varve_vec3 own[3],
                           double reach) {
    varve_vec3 middle = varve_lerp(varve_lerp(own[0], own[1], 0.5), own[2], 1.0 / 3);
    varve_vec3 normal = varve_normalize(rocks_normal(own));
    varve_convex point = varve_convex_box((varve_bounds){middle, middle});
    bvh_search search =
        bvh_search_box(tree, 0, varve_bounds_grow((varve_bounds){middle, middle}, reach));
    int32_t tag = ROCKS_SURFACE;
    for (uint32_t i; bvh_search_next(&search, &i);) {
        varve_vec3 c[3];
        source_corners(f, i, c);
        double facing = varve_dot(varve_normalize(rocks_normal(c)), normal);
        if (fabs(facing) < 0.9 || !varve_bounds_touch(search.box, bounds_of_points(c, 3))) {
            continue;
        }
        varve_convex shape = rocks_triangle_shape(c);
        double distance = varve_max(varve_convex_gap(&point, &shape).distance, 0) +
                          (facing < 0 ? ROCKS_SPLINTER * f->scale / 2 : 0);
        if (distance < reach) {
            reach = distance;
            tag = ROCKS_SOURCE - (int32_t)i;
        }
    }
    return tag;
}

static bool alike(const void *user, int32_t tag, int32_t other, const varve_vec3 corners[3]) {
    if (tag == other || tag == ROCKS_SURFACE || other == ROCKS_SURFACE) {
        return tag == other;
    }
    for (int k = 0; k < 3; k++) {
        rocks_look a = source_look(user, (uint32_t)(ROCKS_SOURCE - tag), corners[k]);
        rocks_look b = source_look(user, (uint32_t)(ROCKS_SOURCE - other), corners[k]);
        if (a.material != b.material || a.has_uv != b.has_uv ||
            rocks_distance2(a.uv, b.uv) + rocks_distance2(a.normal, b.normal) > 1e-12) {
            return false;
        }
    }
    return true;
}

bool rocks_tag_surface(const rocks_quarry *q, rocks_tagging *tagging) {
    const rocks_formation *f = q->formation;
    size_t count = f->def->mesh->triangle_count;
    varve_bounds *boxes = varve_alloc(q->scratch, count, sizeof *boxes);
    int32_t *tags = varve_alloc(q->scratch, q->mesh.triangle_count, sizeof *tags);
    ROCKS_NEED(boxes && tags);
    varve_vec3 c[3];
    for (uint32_t i = 0; i < count; i++) {
        source_corners(f, i, c);
        boxes[i] = bounds_of_points(c, 3);
    }
    bvh tree = {0};
    ROCKS_NEED(
        bvh_build(&tree, q->scratch, ROCKS_TREE, (bvh_source){.boxes = boxes, .count = count}));
    varve_free(boxes);
    for (uint32_t i = 0; i < q->mesh.triangle_count; i++) {
        rocks_corners(&q->mesh, i, c);
        tags[i] = find_source(f, &tree, c, ROCKS_SPLINTER * f->scale);
        tags[i] = tags[i] == ROCKS_SURFACE ? find_source(f, &tree, c, MOVED * f->scale) : tags[i];
    }
    bvh_free(&tree);
    *tagging = (rocks_tagging){tags, alike, f};
    return true;
}
