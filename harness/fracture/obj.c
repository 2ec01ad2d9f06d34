/* A shard or a piece as an OBJ file, and the materials that those name. */
#include "output/obj.h"
#include "fracture/fracture.h"

void fracture_print_materials(FILE *stream, const varve_material *materials, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double *colour = materials[i].colour;
        obj_statement(stream, "newmtl", materials[i].name);
        fprintf(stream, "Kd %.6g %.6g %.6g\n", colour[0], colour[1], colour[2]);
    }
}

void fracture_print_obj(FILE *stream, const char *name, const fracture_meshes *set,
                        varve_vec3 origin, const varve_material *materials) {
    obj_writer obj = {.stream = stream, .digits = 17};
    if (set->normals) {
        obj_statement(stream, "mtllib", FRACTURE_MATERIALS);
    }
    obj_object(&obj, name);
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 3 * set->first; i < 3 * set->end; i++) {
        low = set->triangles[i] < low ? set->triangles[i] : low;
        high = set->triangles[i] > high ? set->triangles[i] : high;
    }
    for (size_t v = low; v <= high; v++) {
        obj_vertex(&obj, varve_add(origin, set->vertices[v]), NULL);
    }
    for (size_t slot = 0; (slot = fracture_next_slot(set, slot)) != SIZE_MAX; slot++) {
        if (set->normals) {
            obj_statement(stream, "usemtl", materials[slot].name);
        }
        for (size_t i = set->first; i < set->end; i++) {
            const uint32_t *corners = set->triangles + 3 * i;
            uint64_t numbers[3] = {corners[0] - low + 1, corners[1] - low + 1,
                                   corners[2] - low + 1};
            if (fracture_slot_of(set, i) == slot && set->normals) {
                obj_shaded_triangle(&obj, numbers, set->uvs + 3 * i, set->normals + 3 * i);
            } else if (fracture_slot_of(set, i) == slot) {
                obj_element(&obj, numbers, 3);
            }
        }
    }
}
