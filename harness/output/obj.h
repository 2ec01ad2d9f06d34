/* Writes Wavefront OBJ. */
#ifndef HARNESS_OUTPUT_OBJ_H
#define HARNESS_OUTPUT_OBJ_H

#include <varve/maths.h>

#include <stdio.h>

typedef struct obj_writer {
    FILE *stream;
    int digits; /* of a coordinate; with 17 it reads back exactly */
    uint64_t vertex_count, corner_count;
} obj_writer;

/* The name must be free of spaces and line breaks, as escape_file_name leaves it. */
void obj_object(obj_writer *obj, const char *name);
void obj_group(obj_writer *obj, const char *name, int64_t number);

/* `colour` is 0xRRGGBB, or NULL for none. Returns the vertex's number, which counts from 1. */
uint64_t obj_vertex(obj_writer *obj, varve_vec3 position, const uint32_t *colour);

/* A point, a line or a face, by how many vertices it has. */
void obj_element(obj_writer *obj, const uint64_t *vertices, size_t count);

/* A face with a UV and a normal of its own at each corner. */
void obj_shaded_triangle(obj_writer *obj, const uint64_t vertices[3], const varve_vec2 uvs[3],
                         const varve_vec3 normals[3]);

/* A keyword and users' text, which is kept to its line. */
void obj_statement(FILE *stream, const char *keyword, const char *text);

#endif
