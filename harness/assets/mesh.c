/* Words and numbers from the text of a mesh file, with errors that point at them. */
#include "assets/mesh.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "text/text.h"

/* Whether decoding would change nothing but CR LF to LF, which reads alike. */
static bool is_plain_ascii(const asset_file *file) {
    const uint8_t *bytes = file->bytes;
    unsigned odd = !file->terminated;
    for (size_t i = 0; file->terminated && i < file->size; i++) {
        odd |= (unsigned)(bytes[i] >= 0x80) | (bytes[i] == 0) | (bytes[i] == 0x1a) |
               ((bytes[i] == '\r') & (bytes[i + 1] != '\n'));
    }
    return !odd;
}

varve_status mesh_begin_text(mesh_builder *mesh, const asset_file *file) {
    mesh->text_is_copy = !is_plain_ascii(file);
    if (!mesh->text_is_copy) {
        mesh->text = mesh->at = mesh->word = (const char *)file->bytes;
        mesh->end = mesh->text + file->size;
        return VARVE_OK;
    }
    char *text;
    size_t length;
    VARVE_TRY(text_decode(mesh->memory, file->bytes, file->size, &text, &length, mesh->error));
    /* Old tools end a file with Ctrl-Z, and some pad it with zeros. */
    while (length > 0 && (text[length - 1] == 0x1a || text[length - 1] == 0)) {
        text[--length] = 0;
    }
    mesh->text = mesh->at = mesh->word = text;
    mesh->end = text + length;
    return VARVE_OK;
}

/* The length of the blank at `at`, or 0. A backslash that ends a line joins the next to it, and
 * a stray control byte counts as a space. */
static size_t blank_at(const char *at) {
    if (*at == '\\') {
        size_t length = 1 + strspn(at + 1, " \t\r");
        return at[length] == '\n' ? length + 1 : 0;
    }
    if (at[0] == '\xc2' && at[1] == '\xa0') {
        return 2; /* a no-break space, from a web page or a word processor */
    }
    return *at != 0 && *at != '\n' && ((uint8_t)*at <= ' ' || *at == 0x7f);
}

bool mesh_word(mesh_builder *mesh) {
    const char *at = mesh->at;
    for (size_t blank; (blank = blank_at(at)) > 0;) {
        at += blank;
    }
    mesh->word = at;
    while ((*at > '#' && *at < '\\') || /* the usual case, for speed */
           (at < mesh->end && *at != '\n' && *at != '#' && blank_at(at) == 0)) {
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

varve_status mesh_refuse_node(varve_error *error, const varve_nearest *nearest) {
    return varve_error_set(error, VARVE_BAD_INPUT, "the file has no node \"%s\"%s%s%s",
                           nearest->wanted, nearest->best ? "; did you mean \"" : "",
                           nearest->best ? nearest->best : "", nearest->best ? "\"?" : "");
}

/* Clinger's fast path: up to 15 digits and their power of ten are both exact doubles, so one
 * division rounds as strtod does. */
static bool read_short_decimal(const char *at, const char *end, double *number) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = *at == '-';
    const char *point = NULL;
    int64_t whole = 0;
    size_t digits = 0;
    for (at += negative; at < end; at++) {
        if (*at >= '0' && *at <= '9' && ++digits < VARVE_COUNT(tens)) {
            whole = 10 * whole + (*at - '0');
        } else if (*at == '.' && point == NULL) {
            point = at;
        } else {
            return false;
        }
    }
    *number = (double)whole / tens[point ? end - point - 1 : 0];
    *number = negative ? -*number : *number;
    return digits > 0;
}

/* Exporters that follow their user's locale write a decimal comma. Blanks part the numbers, so it
 * cannot be taken for anything else. */
bool mesh_number(mesh_builder *mesh, double *number) {
    char text[400];
    if (!mesh_word(mesh) || mesh->length >= sizeof text) {
        return false;
    }
    if (read_short_decimal(mesh->word, mesh->at, number)) {
        return true;
    }
    memcpy(text, mesh->word, mesh->length);
    text[mesh->length] = 0;
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    const char *end;
    double read = text_to_number(text, &end);
    bool sound = end == text + mesh->length && isfinite(read);
    *number = sound ? read : 0;
    return sound;
}

static varve_status read_coordinate(mesh_builder *mesh, double *number) {
    return mesh_number(mesh, number)
               ? VARVE_OK
               : mesh_expected(mesh, mesh->length ? "a coordinate that is a finite number"
                                                  : "a coordinate");
}

void mesh_store_normal(float *stored, varve_vec3 normal) {
    normal = varve_normalize(normal);
    for (int axis = 0; axis < 3; axis++) {
        double number = varve_component(normal, axis);
        stored[axis] = isfinite(normal.x + normal.y + normal.z) ? (float)number : 0;
    }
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
    varve_free(mesh->text_is_copy ? mesh->text : NULL);
    asset->vertices = mesh->vertices.items;
    asset->vertex_count = mesh->vertices.count;
    asset->triangles = mesh->triangles.items;
    asset->triangle_count = mesh->triangles.count / 3;
    if (mesh->uvs.count > 0) {
        asset->uvs = mesh->uvs.items;
        asset->uv_count = mesh->uvs.count / 2;
        asset->uv_indices = mesh->uv_indices.count ? mesh->uv_indices.items : asset->triangles;
    }
    if (mesh->normals.count > 0) {
        asset->normals = mesh->normals.items;
        asset->normal_count = mesh->normals.count / 3;
        asset->normal_indices =
            mesh->normal_indices.count ? mesh->normal_indices.items : asset->triangles;
    }
    if (mesh->materials.count > 0) {
        asset->materials = mesh->materials.items;
        asset->material_count = mesh->materials.count;
        asset->triangle_materials = mesh->triangle_materials.items;
    }
    return VARVE_OK;
}
