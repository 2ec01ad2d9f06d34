/* Shaded pictures of a recorded frame, drawn on the processor. */
#ifndef HARNESS_EXPORT_PICTURE_H
#define HARNESS_EXPORT_PICTURE_H

#include "export/export.h"
#include "export/raster.h"

/* Red, green and blue bytes, row after row from the top. */
typedef struct export_image {
    uint32_t width, height;
    uint8_t *pixels;
} export_image;

/* ---- picture.c ---- */

/* An array is drawn if it has a colour or is asked for by name. */
bool export_draws(const export_filter *filter, const varve_view *view);

varve_status export_draw(varve_memory *memory, const trace_state *state,
                         const export_filter *filter, export_canvas *canvases, size_t count,
                         varve_error *error);

/* The image has its size set, and gets its pixels from `memory`. */
varve_status export_picture(varve_memory *memory, const trace_state *state,
                            const export_filter *filter, const export_camera *camera,
                            export_image *image, varve_error *error);

/* ---- framing.c ---- */

/* One camera for the whole trace, on what changes in it. *found is false if nothing is drawn. */
varve_status export_frame_action(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, const export_lens *lens,
                                 export_camera *camera, bool *found, varve_error *error);

/* ---- slices.c ---- */

/* A grid's cut across x, y or z (0, 1 or 2) at a cell, with pixels from `memory`. */
varve_status export_slice(varve_memory *memory, const varve_view *view, int axis, size_t cell,
                          export_image *image, varve_error *error);

/* ---- png.c ---- */

varve_status export_encode_png(varve_memory *memory, const export_image *image, uint8_t **bytes,
                               size_t *size, varve_error *error);

#endif
