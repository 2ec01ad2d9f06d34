/* Words and numbers from the text of a mesh file, with errors that point at them. */
#include "assets/mesh.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "text/text.h"

varve_status mesh_begin_text(mesh_builder *mesh, const uint8_t *bytes, size_t size) {
    char *text;
    size_t length;
    VARVE_TRY(text_decode(mesh->memory, bytes, size, &text, &length, mesh->error));
    /* Old tools end a file with Ctrl-Z, and some pad it with zeros. */
    while (length > 0 && (text[length - 1] == 0x1a || text[length - 1] == 0)) {
        text[--length] = 0;
    }
    mesh->text = mesh->at = mesh->word = text;
    mesh->end = text + length;
    return VARVE_OK;
}

/* The length of the blank at `at`, or 0. A backslash that ends a line joins the next to it. */
static size_t blank_at(const char *at) {
    if (*at == '\\') {
        size_t length = 1 + strspn(at + 1, " \t");
        return at[length] == '\n' ? length + 1 : 0;
    }
    if (at[0] == '\xc2' && at[1] == '\xa0') {
        return 2; /* a no-break space, from a web page or a word processor */
    }
    return *at == ' ' || *at == '\t' || *at == '\f' || *at == '\v';
}

bool mesh_word(mesh_builder *mesh) {
    const char *at = mesh->at;
    for (size_t blank; (blank = blank_at(at)) > 0;) {
        at += blank;
    }
    mesh->word = at;
    while (at < mesh->end && *at != '\n' && *at != '#' && blank_at(at) == 0) {
        at++;
    }
    mesh->at = at;
    mesh->length = (size_t)(at - mesh->word);
    return mesh->length > 0;
}

bool mesh_next_line(mesh_builder *mesh) {
    const char *end = memchr(mesh->at, '\n', (size_t)(mesh->end - mesh->at));
    mesh->at = end ? end + 1 : mesh->end;
    return mesh->at < mesh->end;
}

bool mesh_word_is(const mesh_builder *mesh, const char *keyword) {
    size_t same = 0;
    while (same < mesh->length && (mesh->word[same] | 0x20) == keyword[same]) {
        same++;
    }
    return same == mesh->length && keyword[same] == 0;
}

varve_status mesh_refuse(mesh_builder *mesh, const char *format, ...) {
    char message[sizeof mesh->error->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    varve_error_set(mesh->error, VARVE_BAD_INPUT, "%s", message);
    if (mesh->error && mesh->text) {
        mesh->error->line = mesh->error->column = 1;
        for (const char *at = mesh->text; at < mesh->word; at++) {
            mesh->error->line += *at == '\n';
            mesh->error->column = *at == '\n' ? 1 : mesh->error->column + ((*at & 0xc0) != 0x80);
        }
    }
    return VARVE_BAD_INPUT;
}

varve_status mesh_expected(mesh_builder *mesh, const char *wanted) {
    if (mesh->word == mesh->end) {
        return mesh_refuse(mesh, "expected %s, but the file ends: it is truncated", wanted);
    }
    if (mesh->length == 0) {
        return mesh_refuse(mesh, "expected %s, but the line ends", wanted);
    }
    if (memchr(mesh->word, 0, mesh->length)) {
        return mesh_refuse(mesh, "expected %s, found binary data", wanted);
    }
    return mesh_refuse(mesh, "expected %s, found \"%.*s\"", wanted,
                       mesh->length < 40 ? (int)mesh->length : 40, mesh->word);
}

/* Exporters that follow their user's locale write a decimal comma. Blanks part the numbers, so it
 * cannot be taken for anything else. */
static varve_status read_coordinate(mesh_builder *mesh, double *number) {
    char text[400];
    if (!mesh_word(mesh) || mesh->length >= sizeof text) {
        return mesh_expected(mesh, "a coordinate");
    }
    memcpy(text, mesh->word, mesh->length);
    text[mesh->length] = 0;
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    const char *end;
    *number = text_to_number(text, &end);
    if (end != text + mesh->length || !isfinite(*number)) {
        return mesh_expected(mesh, "a coordinate that is a finite number");
    }
    return VARVE_OK;
}

varve_status mesh_read_vertex(mesh_builder *mesh) {
    if (mesh->vertices.count == MESH_MOST) {
        return mesh_refuse(mesh, "the mesh has over %d vertices, which is the limit", MESH_MOST);
    }
    varve_vec3 vertex = {0};
    VARVE_TRY(read_coordinate(mesh, &vertex.x));
    VARVE_TRY(read_coordinate(mesh, &vertex.y));
    VARVE_TRY(read_coordinate(mesh, &vertex.z));
    return VARVE_PUSH(mesh->memory, &mesh->vertices, vertex) ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status mesh_finish(mesh_builder *mesh, varve_asset *asset) {
    if (mesh->triangles.count == 0) {
        return varve_error_set(mesh->error, VARVE_BAD_INPUT, "the file has no faces");
    }
    varve_free(mesh->text);
    asset->vertices = mesh->vertices.items;
    asset->vertex_count = mesh->vertices.count;
    asset->triangles = mesh->triangles.items;
    asset->triangle_count = mesh->triangles.count / 3;
    return VARVE_OK;
}
