/* Makes one mesh of glTF's primitives. It goes over them twice: to count, so that the limits are
 * checked and each array is allocated once, and then to fill. */
#include "assets/gltf.h"

#include "text/text.h"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

typedef struct assembler {
    gltf *g;
    mesh_builder *mesh;
    bool filling;
    size_t vertex_count, triangle_count, primitive_count;
    bool has_uvs, has_normals;
    gltf_floats floats;

    const gltf_placement *placement;
    const varve_value *last; /* the placement's last primitive, whose vertices the next may share */
    size_t first_vertex;
} assembler;

static varve_vec3 vector_at(const gltf_floats *floats, size_t index) {
    const float *v = floats->items + 3 * index;
    return varve_v3(v[0], v[1], v[2]);
}

static double determinant(const varve_axes *m) {
    return varve_dot(m->x, varve_cross(m->y, m->z));
}

/* Reads an attribute into a->floats, which is left empty if there is none. */
static varve_status read_attribute(assembler *a, const varve_value *attributes, const char *name,
                                   size_t width) {
    const varve_value *accessor = varve_value_find(attributes, name);
    a->floats.count = 0;
    if (accessor == NULL) {
        return VARVE_OK;
    }
    VARVE_TRY(gltf_read(a->g, accessor, width, &a->floats));
    return a->floats.count == (a->vertex_count - a->first_vertex) * width
               ? VARVE_OK
               : varve_value_refuse(accessor, a->g->error, "its count differs from POSITION's");
}

static varve_status add_positions(assembler *a, const varve_value *primitive) {
    varve_vec3 *points = a->mesh->vertices.items + a->first_vertex;
    size_t count = a->vertex_count - a->first_vertex;
    VARVE_TRY(read_attribute(a, varve_value_find(primitive, "attributes"), "POSITION", 3));
    for (size_t i = 0; i < count; i++) {
        points[i] = vector_at(&a->floats, i);
    }
    const varve_value *target = varve_value_first(varve_value_find(primitive, "targets"));
    for (const varve_value *weight = varve_value_first(a->placement->weights); weight && target;
         weight = varve_value_next(weight), target = varve_value_next(target)) {
        VARVE_TRY(
            read_attribute(a, varve_value_number(weight) != 0 ? target : NULL, "POSITION", 3));
        for (size_t i = 0; i < a->floats.count / 3; i++) {
            points[i] =
                varve_advance(points[i], vector_at(&a->floats, i), varve_value_number(weight));
        }
    }
    const gltf_transform *to = &a->placement->transform;
    for (size_t i = 0; i < count; i++) {
        points[i] = varve_add(varve_rotate(&to->axes, points[i]), to->origin);
        if (!isfinite(points[i].x + points[i].y + points[i].z)) {
            return varve_value_refuse(primitive, a->g->error, "vertex %zu is not finite", i);
        }
    }
    return VARVE_OK;
}

/* Normals go by the inverse transpose: the cofactor matrix, over the determinant. */
static varve_status add_looks(assembler *a, const varve_value *attributes) {
    const varve_axes *m = &a->placement->transform.axes;
    varve_axes cofactors = {varve_cross(m->y, m->z), varve_cross(m->z, m->x),
                            varve_cross(m->x, m->y)};
    double sign = determinant(m) < 0 ? -1 : 1;
    VARVE_TRY(read_attribute(a, attributes, "NORMAL", 3));
    for (size_t i = 0; i < a->floats.count / 3; i++) {
        varve_vec3 normal = varve_scale(varve_rotate(&cofactors, vector_at(&a->floats, i)), sign);
        mesh_store_normal(a->mesh->normals.items + 3 * (a->first_vertex + i), normal);
    }
    VARVE_TRY(read_attribute(a, attributes, "TEXCOORD_0", 2));
    for (size_t i = 0; i < a->floats.count; i++) {
        float number = isfinite(a->floats.items[i]) ? a->floats.items[i] : 0;
        a->mesh->uvs.items[2 * a->first_vertex + i] = i % 2 ? 1 - number : number;
    }
    return VARVE_OK;
}

static varve_status add_triangles(assembler *a, const varve_value *primitive, double mode,
                                  size_t count) {
    const varve_value *indices = varve_value_find(primitive, "indices");
    size_t material;
    VARVE_TRY(
        gltf_index(a->g, varve_value_find(primitive, "material"), &a->g->materials, &material));
    VARVE_TRY(indices ? gltf_read(a->g, indices, 1, &a->floats) : VARVE_OK);
    size_t vertices = a->vertex_count - a->first_vertex;
    bool mirrored = determinant(&a->placement->transform.axes) < 0;
    for (size_t i = 0; i < count; i++) {
        size_t list[3] = {3 * i, 3 * i + 1, 3 * i + 2}, fan[3] = {i + 1, i + 2, 0};
        size_t strip[3] = {i, i + 1 + i % 2, i + 2 - i % 2};
        const size_t *corners = mode == TRIANGLES ? list : mode == TRIANGLE_FAN ? fan : strip;
        uint32_t *out = a->mesh->triangles.items + 3 * (a->triangle_count + i);
        for (size_t k = 0; k < 3; k++) {
            double index = indices ? a->floats.items[corners[k]] : (double)corners[k];
            if (!(index >= 0 && index < (double)vertices)) {
                return varve_value_refuse(primitive, a->g->error,
                                          "a triangle names vertex %.0f of only %zu", index,
                                          vertices);
            }
            out[mirrored && k > 0 ? 3 - k : k] = (uint32_t)(a->first_vertex + (size_t)index);
        }
        if (a->g->materials.count > 0) {
            a->mesh->triangle_materials.items[a->triangle_count + i] =
                material == GLTF_NONE ? VARVE_NO_INDEX : (uint32_t)material;
        }
    }
    return VARVE_OK;
}

static bool shares_vertices(const varve_value *a, const varve_value *b) {
    static const char *const paths[] = {"attributes.POSITION", "attributes.NORMAL",
                                        "attributes.TEXCOORD_0"};
    bool same = a && !varve_value_find(a, "targets") && !varve_value_find(b, "targets");
    for (size_t i = 0; same && i < VARVE_COUNT(paths); i++) {
        const varve_value *one = varve_value_find(a, paths[i]),
                          *two = varve_value_find(b, paths[i]);
        same = varve_value_kind(one) == varve_value_kind(two) &&
               varve_value_number(one) == varve_value_number(two);
    }
    return same;
}

/* Points, lines and primitives with no positions are passed over. */
static varve_status add_primitive(assembler *a, const varve_value *primitive) {
    const varve_value *attributes = varve_value_find(primitive, "attributes");
    const varve_value *positions = varve_value_find(attributes, "POSITION");
    const varve_value *indices = varve_value_find(primitive, "indices");
    const varve_value *given_mode = varve_value_find(primitive, "mode");
    double mode = given_mode ? varve_value_number(given_mode) : TRIANGLES;
    if (mode != floor(mode) || mode < 0 || mode > TRIANGLE_FAN) {
        return varve_value_refuse(given_mode, a->g->error, "expected a mode from 0 to 6");
    }
    if (positions == NULL || mode < TRIANGLES) {
        return VARVE_OK;
    }
    size_t vertices, corners;
    VARVE_TRY(gltf_count(a->g, positions, &vertices));
    VARVE_TRY(gltf_count(a->g, indices ? indices : positions, &corners));
    size_t triangles = mode == TRIANGLES ? corners / 3 : corners > 2 ? corners - 2 : 0;
    bool fresh = !shares_vertices(a->last, primitive);
    if (fresh) {
        a->first_vertex = a->vertex_count;
        a->vertex_count += vertices;
    }
    a->has_uvs |= varve_value_find(attributes, "TEXCOORD_0") != NULL;
    a->has_normals |= varve_value_find(attributes, "NORMAL") != NULL;
    if (a->filling && triangles > 0) {
        VARVE_TRY(fresh ? add_positions(a, primitive) : VARVE_OK);
        VARVE_TRY(fresh ? add_looks(a, attributes) : VARVE_OK);
        VARVE_TRY(add_triangles(a, primitive, mode, triangles));
    }
    a->last = triangles > 0 || !fresh ? primitive : NULL;
    a->triangle_count += triangles;
    return VARVE_OK;
}

static varve_status add_all(assembler *a, const gltf_placement *placements, size_t count) {
    a->vertex_count = a->triangle_count = a->primitive_count = 0;
    for (size_t i = 0; i < count; i++) {
        a->placement = &placements[i];
        a->last = NULL;
        const varve_value *mesh = a->g->meshes.items[placements[i].mesh];
        for (const varve_value *primitive = varve_value_first(varve_value_find(mesh, "primitives"));
             primitive; primitive = varve_value_next(primitive)) {
            VARVE_TRY(add_primitive(a, primitive));
            if (a->vertex_count > MESH_MOST || a->triangle_count > MESH_MOST ||
                ++a->primitive_count > MESH_MOST) {
                return varve_error_set(a->g->error, VARVE_BAD_INPUT,
                                       "the scene has over %d vertices or triangles, which is the "
                                       "limit; pick a part of it with node",
                                       MESH_MOST);
            }
        }
    }
    return VARVE_OK;
}

static varve_status add_materials(const gltf *g, mesh_builder *mesh) {
    for (size_t i = 0; i < g->materials.count; i++) {
        const varve_value *given = g->materials.items[i];
        varve_material material = {varve_alloc_text(mesh->memory, text_at(given, "name")),
                                   {1, 1, 1, 1}};
        VARVE_TRY(
            gltf_numbers(g, given, "pbrMetallicRoughness.baseColorFactor", material.colour, 4));
        if (material.name == NULL || !VARVE_PUSH(mesh->memory, &mesh->materials, material)) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}

varve_status gltf_build(gltf *g, const gltf_placement *placements, size_t count,
                        mesh_builder *mesh) {
    assembler a = {.g = g, .mesh = mesh};
    VARVE_TRY(add_materials(g, mesh));
    VARVE_TRY(add_all(&a, placements, count));
    varve_memory *memory = mesh->memory;
    if (!VARVE_RESIZE(memory, &mesh->vertices, a.vertex_count) ||
        !VARVE_RESIZE(memory, &mesh->triangles, 3 * a.triangle_count) ||
        !VARVE_RESIZE(memory, &mesh->uvs, a.has_uvs ? 2 * a.vertex_count : 0) ||
        !VARVE_RESIZE(memory, &mesh->normals, a.has_normals ? 3 * a.vertex_count : 0) ||
        !VARVE_RESIZE(memory, &mesh->triangle_materials,
                      g->materials.count ? a.triangle_count : 0)) {
        return VARVE_NO_MEMORY;
    }
    a.filling = true;
    return add_all(&a, placements, count);
}
