/* A depth-buffered rasteriser. It keeps what is nearest at each sample, to be shaded afterwards. */
#ifndef HARNESS_EXPORT_RASTER_H
#define HARNESS_EXPORT_RASTER_H

#include "scene/geometry.h"

/* In its own frame a camera looks along +z, with x to the right and y down. */
typedef struct export_camera {
    varve_vec3 eye;
    varve_axes axes;
    double distance; /* to what it looks at */
    double spread;   /* half the height of what it sees at that distance, in metres */
    bool parallel;   /* as the sun sees */
    double ceiling;  /* it sees nothing above this y; INFINITY unless the roof is cut away */
} export_camera;

export_camera export_camera_between(varve_vec3 eye, varve_vec3 target);

/* The unit vector toward one who stands at these angles, in degrees. */
varve_vec3 export_direction(double azimuth, double elevation);

typedef struct export_surface {
    uint32_t colour;
    int8_t normal[3]; /* in the camera's frame, facing it; all zeros for a line or a point */
} export_surface;

typedef struct export_canvas {
    export_camera camera;
    int32_t width, height;
    double scale;      /* samples to a metre, at the camera's distance */
    double line_width; /* in samples; nothing is drawn smaller than it */
    /* It grows toward the camera, and is linear across a plane. -INFINITY where nothing is. */
    float *nearness;
    export_surface *surfaces; /* NULL if only the depth is wanted */
} export_canvas;

/* A cleared canvas. False if memory has run out. */
bool export_canvas_create(varve_memory *memory, export_canvas *canvas, const export_camera *camera,
                          int32_t width, int32_t height, bool with_surfaces);

/* A scene_piece_sink whose `user` is a canvas. */
void export_canvas_draw(void *canvas, const scene_piece *piece);

/* From the camera's frame to x, y and nearness on the canvas, and back. */
varve_vec3 export_canvas_project(const export_canvas *canvas, varve_vec3 point);
varve_vec3 export_canvas_unproject(const export_canvas *canvas, varve_vec3 sample);

#endif
