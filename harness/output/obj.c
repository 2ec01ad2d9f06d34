/* Wavefront OBJ, with the common extension that puts a colour after a vertex's position. */
#include "output/obj.h"

#include <assert.h>
#include <inttypes.h>

void obj_object(obj_writer *obj, const char *name) {
    fprintf(obj->stream, "o %s\n", name);
}

void obj_group(obj_writer *obj, const char *name, int64_t number) {
    fprintf(obj->stream, "g %s_%" PRId64 "\n", name, number);
}

uint64_t obj_vertex(obj_writer *obj, varve_vec3 position, const uint32_t *colour) {
    fprintf(obj->stream, "v %.*g %.*g %.*g", obj->digits, position.x, obj->digits, position.y,
            obj->digits, position.z);
    if (colour) {
        fprintf(obj->stream, " %.3g %.3g %.3g", (*colour >> 16 & 255) / 255.0,
                (*colour >> 8 & 255) / 255.0, (*colour & 255) / 255.0);
    }
    fputc('\n', obj->stream);
    return ++obj->vertex_count;
}

void obj_element(obj_writer *obj, const uint64_t *vertices, size_t count) {
    assert(count > 0);
    fputc(count == 1 ? 'p' : count == 2 ? 'l' : 'f', obj->stream);
    for (size_t i = 0; i < count; i++) {
        assert(vertices[i] <= obj->vertex_count);
        fprintf(obj->stream, " %" PRIu64, vertices[i]);
    }
    fputc('\n', obj->stream);
}

void obj_shaded_triangle(obj_writer *obj, const uint64_t vertices[3], const varve_vec2 uvs[3],
                         const varve_vec3 normals[3]) {
    for (int k = 0; k < 3; k++) {
        fprintf(obj->stream, "vt %.8g %.8g\nvn %.6g %.6g %.6g\n", uvs[k].x, uvs[k].y, normals[k].x,
                normals[k].y, normals[k].z);
    }
    fputc('f', obj->stream);
    for (int k = 0; k < 3; k++) {
        uint64_t corner = ++obj->corner_count;
        fprintf(obj->stream, " %" PRIu64 "/%" PRIu64 "/%" PRIu64, vertices[k], corner, corner);
    }
    fputc('\n', obj->stream);
}

void obj_statement(FILE *stream, const char *keyword, const char *text) {
    fprintf(stream, "%s ", keyword);
    for (; *text; text++) {
        fputc((uint8_t)*text < ' ' || *text == '\\' || *text == '#' ? '_' : *text, stream);
    }
    fputc('\n', stream);
}
