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
