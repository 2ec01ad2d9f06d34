/* Wavefront OBJ. Only vertices and faces are read; all objects and groups make one mesh. */
#include "assets/mesh.h"

#include <string.h>

typedef VARVE_LIST(uint32_t) corner_list;

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Other statements are skipped. But "v1.0" is a vertex that lost its space, and skipping that would
 * shift every later index. */
static bool is_statement(const mesh_builder *mesh) {
    size_t letters = 0;
    while (letters < mesh->length &&
           (is_letter(mesh->word[letters]) || mesh->word[letters] == '_')) {
        letters++;
    }
    return letters == mesh->length || (letters > 1 && letters + 1 == mesh->length);
}

/* A corner is "v", "v/vt", "v//vn" or "v/vt/vn". A negative index counts back from the `seen`
 * vertices that come before the face. */
static varve_status read_corner(mesh_builder *mesh, size_t seen, uint32_t *vertex) {
    const char *at = mesh->word;
    bool backward = *at == '-';
    at += backward || *at == '+';
    size_t digits = strspn(at, "0123456789");
    size_t number = 0;
    for (size_t i = 0; i < digits && number <= MESH_MOST; i++) {
        number = 10 * number + (size_t)(at[i] - '0');
    }
    at += digits;
    if (digits == 0 ||
        (at != mesh->at && (*at != '/' || at + strspn(at, "0123456789/+-") != mesh->at))) {
        return mesh_expected(mesh, "a vertex's index");
    }
    if (number == 0) {
        return mesh_refuse(mesh, "a face names vertex 0, but vertices are counted from 1");
    }
    size_t known = backward ? seen : mesh->vertices.count;
    if (number > known) {
        size_t length = (size_t)(at - mesh->word);
        return mesh_refuse(mesh, "a face names vertex %.*s, but the file has only %zu%s",
                           length < 20 ? (int)length : 20, mesh->word, known,
                           backward ? " before it" : "");
    }
    *vertex = (uint32_t)(backward ? seen - number : number - 1);
    return VARVE_OK;
}

static varve_status read_face(mesh_builder *mesh, size_t seen, corner_list *corners) {
    corners->count = 0;
    while (corners->count <= MESH_MOST_CORNERS && mesh_word(mesh)) {
        uint32_t vertex = 0;
        VARVE_TRY(read_corner(mesh, seen, &vertex));
        if (!VARVE_PUSH(mesh->memory, corners, vertex)) {
            return VARVE_NO_MEMORY;
        }
    }
    if (corners->count < 3) {
        return mesh_expected(mesh, "a face of at least three vertices");
    }
    return mesh_add_polygon(mesh, corners->items, corners->count);
}

/* Passes over a statement, and the lines that continue it if it is one that holds numbers. A name
 * may end in a backslash that continues nothing. */
static bool skip_statement(mesh_builder *mesh, char initial) {
    while (initial && strchr("vflpVFLP", initial) && mesh_word(mesh)) {
    }
    return mesh_next_line(mesh);
}

static varve_status read_vertices(mesh_builder *mesh) {
    for (bool more = true; more;) {
        char initial = mesh_word(mesh) ? mesh->word[0] : 0;
        if (mesh_word_is(mesh, "v")) {
            VARVE_TRY(mesh_read_vertex(mesh)); /* a weight or a colour may follow */
        } else if (!is_statement(mesh)) {
            return mesh_expected(mesh, "an OBJ statement such as v or f");
        }
        more = skip_statement(mesh, initial);
    }
    return VARVE_OK;
}

/* A second pass, since a face may come before its vertices. */
static varve_status read_faces(mesh_builder *mesh) {
    corner_list corners = {0};
    size_t seen = 0;
    mesh->at = mesh->text;
    for (bool more = true; more;) {
        char initial = mesh_word(mesh) ? mesh->word[0] : 0;
        seen += mesh_word_is(mesh, "v");
        if (mesh_word_is(mesh, "f") || mesh_word_is(mesh, "fo")) {
            VARVE_TRY(read_face(mesh, seen, &corners));
        }
        more = skip_statement(mesh, initial);
    }
    varve_list_free(&corners);
    return VARVE_OK;
}

varve_status asset_decode_obj(varve_memory *memory, const uint8_t *bytes, size_t size,
                              varve_asset *asset, varve_error *error) {
    mesh_builder mesh = {.memory = memory, .error = error};
    VARVE_TRY(mesh_begin_text(&mesh, bytes, size));
    VARVE_TRY(read_vertices(&mesh));
    VARVE_TRY(read_faces(&mesh));
    return mesh_finish(&mesh, asset);
}
