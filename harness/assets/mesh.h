/* What the mesh decoders share: words and numbers from text, and polygons made into triangles. */
#ifndef HARNESS_MESH_H
#define HARNESS_MESH_H

#include "assets/assets.h"

#include <varve/value.h>

/* Of vertices, and of triangles. */
enum { MESH_MOST = 8000000 };

typedef struct mesh_builder {
    varve_memory *memory;
    varve_error *error;
    VARVE_LIST(varve_vec3) vertices;
    VARVE_LIST(uint32_t) triangles;

    /* As in varve_asset. Where there are no indices, the triangles' own serve. */
    VARVE_LIST(float) uvs, normals;
    VARVE_LIST(uint32_t) uv_indices, normal_indices, triangle_materials;
    VARVE_LIST(varve_material) materials;

    /* For text. */
    const char *text, *at, *end;
    bool text_is_copy;
    const char *word; /* the last one read; empty at the end of a line */
    size_t length;
} mesh_builder;

/* ---- mesh.c ---------------------------------------------------------------------------------- */

varve_status mesh_begin_text(mesh_builder *mesh, const asset_file *file);

/* Reads the next word of this line. False if there is none. */
bool mesh_word(mesh_builder *mesh);

/* Goes to the start of the next line. False at the end of the text. */
bool mesh_next_line(mesh_builder *mesh);

/* Whether the last word is `keyword`, in either case. */
bool mesh_word_is(const mesh_builder *mesh, const char *keyword);

/* These refuse the file at the last word. */
varve_status mesh_refuse(mesh_builder *mesh, const char *format, ...) VARVE_PRINTF(2, 3);
varve_status mesh_expected(mesh_builder *mesh, const char *wanted);

/* Says that the file has no node of the wanted name. */
varve_status mesh_refuse_node(varve_error *error, const varve_nearest *nearest);

/* Reads the next word of this line. False unless it is a finite number. */
bool mesh_number(mesh_builder *mesh, double *number);

/* Makes it of unit length, or zero if it has no direction. */
void mesh_store_normal(float *stored, varve_vec3 normal);

/* Reads three coordinates from this line, and adds the vertex. */
varve_status mesh_read_vertex(mesh_builder *mesh);

varve_status mesh_finish(mesh_builder *mesh, varve_asset *asset);

/* ---- polygon.c ------------------------------------------------------------------------------- */

typedef struct mesh_corner {
    uint32_t vertex, uv, normal;
} mesh_corner;

/* Makes room for this many triangles in all. */
varve_status mesh_reserve(mesh_builder *mesh, size_t triangles);

/* Adds the triangles of a polygon, which may be concave and need not be flat. */
enum { MESH_MOST_CORNERS = 65536 };
varve_status mesh_add_polygon(mesh_builder *mesh, const mesh_corner *corners, size_t count);

#endif
