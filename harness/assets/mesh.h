/* What the mesh decoders share: words and numbers from text, and polygons made into triangles. */
#ifndef HARNESS_MESH_H
#define HARNESS_MESH_H

#include "assets/assets.h"

/* Of vertices, and of triangles. */
enum { MESH_MOST = 8000000 };

typedef struct mesh_builder {
    varve_memory *memory;
    varve_error *error;
    VARVE_LIST(varve_vec3) vertices;
    VARVE_LIST(uint32_t) triangles;

    /* For text. */
    const char *text, *at, *end;
    const char *word; /* the last one read; empty at the end of a line */
    size_t length;
} mesh_builder;

/* ---- mesh.c ---------------------------------------------------------------------------------- */

varve_status mesh_begin_text(mesh_builder *mesh, const uint8_t *bytes, size_t size);

/* Reads the next word of this line. False if there is none. */
bool mesh_word(mesh_builder *mesh);

/* Goes to the start of the next line. False at the end of the text. */
bool mesh_next_line(mesh_builder *mesh);

/* Whether the last word is `keyword`, in either case. */
bool mesh_word_is(const mesh_builder *mesh, const char *keyword);

/* These refuse the file at the last word. */
varve_status mesh_refuse(mesh_builder *mesh, const char *format, ...) VARVE_PRINTF(2, 3);
varve_status mesh_expected(mesh_builder *mesh, const char *wanted);

/* Reads three coordinates from this line, and adds the vertex. */
varve_status mesh_read_vertex(mesh_builder *mesh);

varve_status mesh_finish(mesh_builder *mesh, varve_asset *asset);

/* ---- polygon.c ------------------------------------------------------------------------------- */

/* Adds the triangles of a polygon, which may be concave and need not be flat. */
enum { MESH_MOST_CORNERS = 65536 };
varve_status mesh_add_polygon(mesh_builder *mesh, const uint32_t *corners, size_t count);

#endif
