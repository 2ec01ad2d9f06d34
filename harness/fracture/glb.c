/* Collects meshes into one GLB file. Its default scene has a node for each formation, with the
 * shards below it and their hulls below those. A second scene has the pieces in the same way. */
#include "fracture/fracture.h"
#include "no_memory.h"
#include "platform/files.h"

#include <string.h>
#include <varve/scenario.h>

enum { UNSIGNED_INT = 5125, FLOAT, VERTEX_BUFFER = 34962, INDEX_BUFFER };

/* Appends an object to one of the file's lists, and gives its index. */
static varve_value *append(fracture_glb *glb, const char *list, size_t *index) {
    varve_value *items = varve_value_find(glb->json, list);
    *index = varve_value_count(items);
    return varve_set_kind(items ? items : varve_set_kind(glb->json, list, VARVE_SEQUENCE), "[]",
                          VARVE_OBJECT);
}

static const char generator[] = "varve fracture";

/* The generator's name is among the first keys of the JSON, which follows a header of 20 bytes. */
bool fracture_glb_is_own(const char *path) {
    char head[128] = "";
    FILE *file = os_examine(path).kind == OS_PLAIN_FILE ? os_open_to_read(path) : NULL;
    bool read = file && fread(head, 1, sizeof head - 1, file) > 20;
    if (file) {
        fclose(file);
    }
    return read && strstr(head + 20, generator);
}

void fracture_glb_begin(fracture_glb *glb) {
    glb->json = varve_value_create(NULL);
    varve_set_text(glb->json, "asset.version", "2.0");
    varve_set_text(glb->json, "asset.generator", generator);
    varve_set_number(glb->json, "scene", 0);
    varve_set_text(glb->json, "scenes[0].name", "shards");
}

size_t fracture_glb_material(fracture_glb *glb, const varve_material *material) {
    size_t index;
    varve_value *made = append(glb, "materials", &index);
    double colour[4];
    for (int k = 0; k < 4; k++) {
        colour[k] = varve_clamp(material->colour[k], 0, 1);
    }
    varve_set_text(made, "name", material->name);
    varve_set_numbers(made, "pbrMetallicRoughness.baseColorFactor", colour, 4);
    varve_set_number(made, "pbrMetallicRoughness.metallicFactor", 0);
    if (colour[3] < 1) {
        varve_set_text(made, "alphaMode", "BLEND");
    }
    return index;
}

varve_value *fracture_glb_node(fracture_glb *glb, varve_value *parent, const char *key,
                               const char *name, varve_vec3 translation) {
    size_t index;
    varve_value *node = append(glb, "nodes", &index);
    varve_set_text(node, "name", name);
    varve_set_vector(node, "translation", translation.x, translation.y, translation.z);
    varve_set_number(parent, key, (double)index);
    return node;
}

/* Returns the index of the view. */
static double add_view(fracture_glb *glb, const void *bytes, size_t size, size_t stride) {
    size_t index, offset = glb->binary.count;
    if (VARVE_RESIZE(glb->memory, &glb->binary, offset + size)) {
        memcpy(glb->binary.items + offset, bytes, size);
    }
    varve_value *view = append(glb, "bufferViews", &index);
    varve_set_number(view, "buffer", 0);
    varve_set_number(view, "byteOffset", (double)offset);
    varve_set_number(view, "byteLength", (double)size);
    varve_set_number(view, "target", stride ? VERTEX_BUFFER : INDEX_BUFFER);
    if (stride) {
        varve_set_number(view, "byteStride", (double)stride);
    }
    return (double)index;
}

static varve_value *add_accessor(fracture_glb *glb, varve_value *primitive, const char *key,
                                 double view, size_t offset, size_t count, const char *type) {
    size_t index;
    varve_value *accessor = append(glb, "accessors", &index);
    varve_set_number(accessor, "bufferView", view);
    varve_set_number(accessor, "byteOffset", (double)offset);
    varve_set_number(accessor, "componentType", strcmp(type, "SCALAR") == 0 ? UNSIGNED_INT : FLOAT);
    varve_set_number(accessor, "count", (double)count);
    varve_set_text(accessor, "type", type);
    varve_set_number(primitive, key, (double)index);
    return accessor;
}

/* The corners of one facet come together, so a short look back finds most that can be shared. */
static bool add_corner(fracture_glb *glb, const fracture_meshes *set, size_t corner,
                       varve_vec3 centre) {
    enum { LOOK_BACK = 48 };
    varve_vec3 point = varve_sub(set->vertices[set->triangles[corner]], centre);
    fracture_vertex vertex = {.position = {(float)point.x, (float)point.y, (float)point.z}};
    if (set->normals) {
        varve_vec3 n = set->normals[corner];
        memcpy(vertex.normal, (float[]){(float)n.x, (float)n.y, (float)n.z}, sizeof vertex.normal);
        vertex.uv[0] = (float)set->uvs[corner].x;
        vertex.uv[1] = (float)(1 - set->uvs[corner].y); /* in glTF, v runs down */
    }
    size_t count = glb->vertices.count, found = count;
    for (size_t i = count > LOOK_BACK ? count - LOOK_BACK : 0; i < count; i++) {
        const uint8_t *other = (const uint8_t *)&glb->vertices.items[i];
        found = memcmp(other, (const uint8_t *)&vertex, sizeof vertex) == 0 ? i : found;
    }
    return (found < count || VARVE_PUSH(glb->memory, &glb->vertices, vertex)) &&
           VARVE_PUSH(glb->memory, &glb->indices, (uint32_t)found);
}

static void add_primitive(fracture_glb *glb, varve_value *mesh, bool looks, size_t material) {
    const fracture_vertex *vertices = glb->vertices.items;
    size_t count = glb->vertices.count;
    varve_value *primitive = varve_set_kind(mesh, "primitives[]", VARVE_OBJECT);
    double view = add_view(glb, vertices, count * sizeof *vertices, sizeof *vertices);
    varve_value *positions =
        add_accessor(glb, primitive, "attributes.POSITION", view, 0, count, "VEC3");
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * count; i++) {
        low[i % 3] = varve_min(low[i % 3], vertices[i / 3].position[i % 3]);
        high[i % 3] = varve_max(high[i % 3], vertices[i / 3].position[i % 3]);
    }
    varve_set_numbers(positions, "min", low, 3);
    varve_set_numbers(positions, "max", high, 3);
    if (looks) {
        add_accessor(glb, primitive, "attributes.NORMAL", view, offsetof(fracture_vertex, normal),
                     count, "VEC3");
        add_accessor(glb, primitive, "attributes.TEXCOORD_0", view, offsetof(fracture_vertex, uv),
                     count, "VEC2");
    }
    view = add_view(glb, glb->indices.items, glb->indices.count * sizeof(uint32_t), 0);
    add_accessor(glb, primitive, "indices", view, 0, glb->indices.count, "SCALAR");
    varve_set_number(primitive, "material", (double)material);
}

void fracture_glb_mesh(fracture_glb *glb, varve_value *node, const fracture_meshes *set,
                       varve_vec3 centre, size_t first_material) {
    size_t index;
    varve_value *mesh = append(glb, "meshes", &index);
    varve_set_copy(mesh, "name", varve_value_find(node, "name"));
    varve_set_number(node, "mesh", (double)index);
    for (size_t slot = 0; (slot = fracture_next_slot(set, slot)) != SIZE_MAX; slot++) {
        glb->vertices.count = glb->indices.count = 0;
        for (size_t corner = 3 * set->first; corner < 3 * set->end; corner++) {
            if (fracture_slot_of(set, corner / 3) == slot &&
                !add_corner(glb, set, corner, centre)) {
                return;
            }
        }
        add_primitive(glb, mesh, set->normals != NULL, first_material + slot);
    }
}

static void put_u32(FILE *stream, size_t number) {
    for (int i = 0; i < 4; i++) {
        fputc((int)(number >> 8 * i & 255), stream);
    }
}

varve_status fracture_glb_write(fracture_glb *glb, FILE *stream, varve_error *error) {
    varve_set_number(glb->json, "buffers[0].byteLength", (double)glb->binary.count);
    char *text = varve_json_text(glb->memory, glb->json, false);
    if (text == NULL || varve_memory_failed(glb->memory)) {
        return no_memory(error);
    }
    size_t length = strlen(text), padding = -length % 4;
    uint64_t size = (uint64_t)28 + length + padding + glb->binary.count;
    if (size > UINT32_MAX) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "a GLB holds at most 4 GiB; cut fewer pieces");
    }
    fputs("glTF", stream);
    put_u32(stream, 2);
    put_u32(stream, (size_t)size);
    put_u32(stream, length + padding);
    fprintf(stream, "JSON%s%*s", text, (int)padding, "");
    put_u32(stream, glb->binary.count);
    fwrite("BIN", 1, 4, stream);
    fwrite(glb->binary.items, 1, glb->binary.count, stream);
    return VARVE_OK;
}
