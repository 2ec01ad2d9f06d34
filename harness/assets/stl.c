/* STL, binary or ASCII. Stored normals are ignored, as exporters often get them wrong: the order of
 * a facet's vertices says which way it faces. */
#include "assets/mesh.h"

#include <string.h>

enum { HEADER = 84, FACET = 50, NORMAL = 12 };

static uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static double float_at(const uint8_t *bytes) {
    uint32_t bits = little_endian(bytes);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static varve_status read_binary(mesh_builder *mesh, const uint8_t *bytes, size_t size) {
    if (size < HEADER) {
        return mesh_refuse(mesh,
                           "the file is truncated: a binary STL's header is %d bytes, and it "
                           "has %zu",
                           HEADER, size);
    }
    size_t count = little_endian(bytes + HEADER - 4);
    size_t held = (size - HEADER) / FACET;
    /* An exporter that writes to a pipe cannot go back to fill the count in. */
    if (count == 0 && (size - HEADER) % FACET == 0) {
        count = held;
    }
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
    for (size_t i = 0; i < 3 * count; i++) {
        const uint8_t *at = bytes + HEADER + i / 3 * FACET + NORMAL + i % 3 * 12;
        varve_vec3 vertex = {float_at(at), float_at(at + 4), float_at(at + 8)};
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
    uint32_t corners[MOST_CORNERS];
    size_t count = 0;
    for (; next_word(mesh) && mesh_word_is(mesh, "vertex") && count < MOST_CORNERS; count++) {
        corners[count] = (uint32_t)mesh->vertices.count;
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
    *text = size < HEADER || size != HEADER + (uint64_t)FACET * little_endian(bytes + HEADER - 4);
    mesh_builder sample = *mesh;
    VARVE_TRY(mesh_begin_text(&sample, bytes, size < SAMPLE ? size : SAMPLE));
    for (const char *at = sample.text; at < sample.end; at++) {
        *text &= (uint8_t)*at >= ' ' || (*at >= '\t' && *at <= '\r');
    }
    varve_free(sample.text);
    return VARVE_OK;
}

varve_status asset_decode_stl(varve_memory *memory, const uint8_t *bytes, size_t size,
                              varve_asset *asset, varve_error *error) {
    mesh_builder mesh = {.memory = memory, .error = error};
    bool text;
    VARVE_TRY(is_text(&mesh, bytes, size, &text));
    if (text) {
        VARVE_TRY(mesh_begin_text(&mesh, bytes, size));
    }
    VARVE_TRY(text ? read_ascii(&mesh) : read_binary(&mesh, bytes, size));
    return mesh_finish(&mesh, asset);
}
