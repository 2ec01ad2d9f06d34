/* STL, binary or ASCII. Stored normals are ignored, as exporters often get them wrong: the order of
 * a facet's vertices says which way it faces. */
#include "assets/mesh.h"

#include <string.h>

enum { HEADER = 84, FACET = 50, NORMAL = 12 };

/* A facet ends with a count of attribute bytes. Nearly all programs put a colour or nothing there,
 * so it is believed only if that accounts for the file's length exactly. */
static bool has_attributes(const uint8_t *bytes, size_t size, size_t count) {
    size_t at = HEADER, read = 0;
    for (; read < count && at + FACET <= size; read++) {
        at += FACET + asset_u16_at(bytes + at + FACET - 2);
    }
    return read == count && at == size && size > HEADER + count * FACET;
}

/* Tells a facet from padding or a trailer: its normal is zero or of unit length, and it has area.
 */
static bool is_facet(const uint8_t *at) {
    varve_vec3 v[4];
    for (size_t i = 0; i < 4; i++, at += 12) {
        v[i] = varve_v3(asset_float_at(at), asset_float_at(at + 4), asset_float_at(at + 8));
    }
    double length = varve_length(v[0]);
    return (length == 0 || fabs(length - 1) < 0.01) &&
           varve_length(varve_cross(varve_sub(v[2], v[1]), varve_sub(v[3], v[1]))) > 0;
}

/* An exporter that writes to a pipe, or appends to a file, leaves the header's count stale. */
static size_t true_count(const uint8_t *bytes, size_t size, size_t count) {
    size_t held = (size - HEADER) / FACET, facets = 0;
    for (size_t i = count; i < held; i++) {
        facets += is_facet(bytes + HEADER + i * FACET);
    }
    bool stale = count < held && 2 * facets >= held - count;
    return stale || (count == 0 && (size - HEADER) % FACET == 0) ? held : count;
}

static varve_status read_binary(mesh_builder *mesh, const uint8_t *bytes, size_t size) {
    if (size < HEADER) {
        return mesh_refuse(mesh,
                           "the file is truncated: a binary STL's header is %d bytes, and it "
                           "has %zu",
                           HEADER, size);
    }
    size_t count = asset_u32_at(bytes + HEADER - 4);
    size_t held = (size - HEADER) / FACET;
    bool attributes = has_attributes(bytes, size, count);
    count = attributes ? count : true_count(bytes, size, count);
    if (count > held) {
        return mesh_refuse(mesh,
                           "the file is truncated, or is not STL: its header promises %zu "
                           "triangles, and it holds %zu",
                           count, held);
    }
    if (3 * count > MESH_MOST) {
        return mesh_refuse(mesh, "the mesh has %zu triangles; the limit is %d", count,
                           MESH_MOST / 3);
    }
    if (!VARVE_RESIZE(mesh->memory, &mesh->vertices, 3 * count) ||
        !VARVE_RESIZE(mesh->memory, &mesh->triangles, 3 * count)) {
        return VARVE_NO_MEMORY;
    }
    const uint8_t *facet = bytes + HEADER;
    for (size_t i = 0; i < 3 * count; i++) {
        const uint8_t *at = facet + NORMAL + i % 3 * 12;
        if (i % 3 == 2) {
            facet += FACET + (attributes ? asset_u16_at(facet + FACET - 2) : 0);
        }
        varve_vec3 vertex = {asset_float_at(at), asset_float_at(at + 4), asset_float_at(at + 8)};
        if (!isfinite(vertex.x + vertex.y + vertex.z)) {
            return mesh_refuse(mesh, "triangle %zu has a coordinate that is not a finite number",
                               i / 3 + 1);
        }
        mesh->vertices.items[i] = vertex;
        mesh->triangles.items[i] = (uint32_t)i;
    }
    return VARVE_OK;
}

/* The next word, on whichever line it is. */
static bool next_word(mesh_builder *mesh) {
    while (!mesh_word(mesh)) {
        if (!mesh_next_line(mesh)) {
            return mesh_word(mesh);
        }
    }
    return true;
}

/* Takes a keyword that is at hand, whether it is written "endloop" or "end loop". */
static bool is_end_of(mesh_builder *mesh, const char *joined) {
    mesh_builder ahead = *mesh;
    if (mesh_word_is(mesh, "end") && mesh_word(&ahead) && mesh_word_is(&ahead, joined + 3)) {
        *mesh = ahead;
        return true;
    }
    return mesh_word_is(mesh, joined);
}

static varve_status read_facet(mesh_builder *mesh) {
    enum { MOST_CORNERS = 64, WORDS_OF_A_NORMAL = 4 };
    for (int skipped = 0; next_word(mesh) && !mesh_word_is(mesh, "outer"); skipped++) {
        if (skipped == WORDS_OF_A_NORMAL) {
            break;
        }
    }
    if (!mesh_word_is(mesh, "outer") || !next_word(mesh) || !mesh_word_is(mesh, "loop")) {
        return mesh_expected(mesh, "\"outer loop\"");
    }
    mesh_corner corners[MOST_CORNERS];
    size_t count = 0;
    for (; next_word(mesh) && mesh_word_is(mesh, "vertex") && count < MOST_CORNERS; count++) {
        corners[count] = (mesh_corner){.vertex = (uint32_t)mesh->vertices.count};
        VARVE_TRY(mesh_read_vertex(mesh));
    }
    if (count < 3 || !is_end_of(mesh, "endloop")) {
        return mesh_expected(mesh, count < 3 ? "\"vertex\"" : "\"endloop\"");
    }
    if (!next_word(mesh) || !is_end_of(mesh, "endfacet")) {
        return mesh_expected(mesh, "\"endfacet\"");
    }
    return mesh_add_polygon(mesh, corners, count);
}

/* A name runs to the end of its line, unless the whole file is on that line. */
static void skip_name(mesh_builder *mesh) {
    for (mesh_builder ahead = *mesh; mesh_word(&ahead); *mesh = ahead) {
        mesh_builder beyond = ahead;
        if (mesh_word_is(&ahead, "facet") && mesh_word(&beyond) &&
            mesh_word_is(&beyond, "normal")) {
            return;
        }
    }
}

static varve_status read_ascii(mesh_builder *mesh) {
    while (next_word(mesh)) {
        if (!mesh_word_is(mesh, "solid")) {
            return mesh_expected(mesh, "\"solid\"");
        }
        skip_name(mesh);
        while (next_word(mesh) && mesh_word_is(mesh, "facet")) {
            VARVE_TRY(read_facet(mesh));
        }
        if (!is_end_of(mesh, "endsolid")) {
            return mesh_expected(mesh, "\"facet\" or \"endsolid\"");
        }
        mesh_next_line(mesh);
    }
    return VARVE_OK;
}

/* Many binary files begin with "solid" too, so it is their length and their bytes that tell. */
static varve_status is_text(mesh_builder *mesh, const uint8_t *bytes, size_t size, bool *text) {
    enum { SAMPLE = 512 };
    mesh_builder sample = *mesh;
    VARVE_TRY(
        mesh_begin_text(&sample, &(asset_file){bytes, .size = size < SAMPLE ? size : SAMPLE}));
    bool printable = true, has_vertex = false;
    for (const char *at = sample.text; at < sample.end; at++) {
        printable &= (uint8_t)*at >= ' ' || (*at >= '\t' && *at <= '\r');
    }
    for (bool in_loop = false; next_word(&sample);) {
        has_vertex |= in_loop && mesh_word_is(&sample, "vertex");
        in_loop = mesh_word_is(&sample, "loop");
    }
    *text = (printable || has_vertex) &&
            (size < HEADER || size != HEADER + (uint64_t)FACET * asset_u32_at(bytes + HEADER - 4));
    varve_free(sample.text);
    return VARVE_OK;
}

varve_status asset_decode_stl(varve_memory *memory, const asset_file *file, varve_asset *asset,
                              varve_error *error) {
    const uint8_t *bytes = file->bytes;
    size_t size = file->size;
    mesh_builder mesh = {.memory = memory, .error = error};
    if (file->node) {
        return varve_error_set(error, VARVE_BAD_INPUT, "an STL file has no nodes to pick from");
    }
    bool text;
    VARVE_TRY(is_text(&mesh, bytes, size, &text));
    if (text) {
        VARVE_TRY(mesh_begin_text(&mesh, file));
    }
    VARVE_TRY(text ? read_ascii(&mesh) : read_binary(&mesh, bytes, size));
    return mesh_finish(&mesh, asset);
}
