/* Draws a world with OpenGL, uploading only what has changed. */
#ifndef DRAW_H
#define DRAW_H

#include <varve/mesh.h>

/* One view's mesh, on the graphics card. */
typedef struct model {
    uint64_t key;
    unsigned list; /* a display list */
    varve_vec3 origin;
    bool two_sided;
} model;

typedef VARVE_LIST(model) model_list;

/* Set only `memory`. */
typedef struct renderer {
    varve_memory *memory;
    model_list models, earlier;
    size_t cursor;  /* in `earlier` */
    uint64_t stamp; /* the world's, at the last upload */
} renderer;

/* `yaw` is in degrees from +x towards +z, and `pitch` up from level. */
varve_status draw_world(renderer *self, varve_world *world, varve_vec3 eye, double yaw,
                        double pitch, int width, int height, varve_error *error);

#endif
