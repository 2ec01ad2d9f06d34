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

typedef struct export_subject {
    varve_bounds box; /* over the whole run */
    double top;       /* the greatest y of what changes */
    bool found;       /* something is drawn */
    bool changes;
    bool travels; /* so far that any one frame is a speck in the box: the camera goes with it */
} export_subject;

typedef struct export_framing {
    const export_filter *filter;
    export_lens lens; /* with the angles and the cut that were chosen */
    export_subject subject;
} export_framing;

/* ---- picture.c ------------------------------------------------------------------------------- */

/* An array is drawn if it has a colour or is asked for by name. */
bool export_draws(const export_filter *filter, const varve_view *view);

/* That, unless it is a grid of voxels that has a mesh to stand for it. */
bool export_shows(const export_filter *filter, const trace_state *state, const varve_view *view);

varve_status export_draw(varve_memory *memory, const trace_state *state,
                         const export_filter *filter, export_canvas *canvases, size_t count,
                         varve_error *error);

/* The image gets its pixels from `memory`. */
varve_status export_picture(varve_memory *memory, const trace_state *state,
                            const export_framing *framing, export_image *image, varve_error *error);

/* ---- subject.c ------------------------------------------------------------------------------- */

varve_status export_find_subject(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, export_subject *subject,
                                 varve_error *error);

/* Of all that is drawn. If nothing is, its low corner is above its high one. */
varve_status export_state_bounds(varve_memory *memory, const trace_state *state,
                                 const export_filter *filter, varve_bounds *box,
                                 varve_error *error);

/* ---- framing.c ------------------------------------------------------------------------------- */

/* Once for a trace; then export_aim gives the camera for each of its states. */
varve_status export_frame_action(varve_memory *memory, trace_reader *reader,
                                 const export_filter *filter, const export_lens *lens,
                                 export_framing *framing, varve_error *error);
varve_status export_aim(varve_memory *memory, const trace_state *state,
                        const export_framing *framing, export_camera *camera, varve_error *error);

/* ---- ground.c -------------------------------------------------------------------------------- */

/* Warns if a camera that flags have placed is under the ground. */
varve_status export_warn_if_buried(varve_memory *memory, const trace_state *state,
                                   const export_framing *framing, varve_error *error);

/* ---- slices.c -------------------------------------------------------------------------------- */

/* A grid's cut across x, y or z (0, 1 or 2) at a cell, with pixels from `memory`. */
varve_status export_slice(varve_memory *memory, const varve_view *view, int axis, size_t cell,
                          export_image *image, varve_error *error);

/* ---- png.c ----------------------------------------------------------------------------------- */

varve_status export_encode_png(varve_memory *memory, const export_image *image, uint8_t **bytes,
                               size_t *size, varve_error *error);

#endif
