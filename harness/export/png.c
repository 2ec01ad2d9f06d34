/* Writes a picture of each frame, and slices of its grids, as PNG files. */
#include "export/picture.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/file.h"

#include <png.h>

typedef struct album {
    export_job *job;
    export_framing framing;
} album;

varve_status export_encode_png(varve_memory *memory, const export_image *image, uint8_t **bytes,
                               size_t *size, varve_error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGB};
    png_alloc_size_t room = PNG_IMAGE_PNG_SIZE_MAX(png);
    *bytes = varve_alloc(memory, room, 1);
    if (*bytes == NULL) {
        return no_memory(error);
    }
    if (!png_image_write_to_memory(&png, *bytes, &room, 0, image->pixels, 0, NULL)) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot encode a PNG: %s", png.message);
    }
    *size = room;
    return VARVE_OK;
}

static varve_status save(export_job *job, export_image *image, const char *path,
                         varve_error *error) {
    uint8_t *bytes = NULL;
    size_t size = 0;
    output_file output;
    VARVE_TRY(export_encode_png(job->memory, image, &bytes, &size, error));
    VARVE_TRY(output_open(&output, path, error));
    fwrite(bytes, 1, size, output.stream);
    varve_free(bytes);
    varve_free(image->pixels);
    job->files_written++;
    return output_close(&output, error);
}

/* A grid in parts may have thousands, so it is sliced only if it is asked for. */
static bool is_sliced(const export_job *job, const varve_view *view) {
    varve_role role = view->array->role;
    return (role == VARVE_GRID || role == VARVE_VOXELS) && view->rank == 3 &&
           varve_view_elements(view) > 0 && export_takes(&job->filter, view) &&
           (view->part[0] == '\0' || export_asks_for(&job->filter, view));
}

static varve_status save_slices(export_job *job, const varve_view *view, int32_t frame,
                                varve_error *error) {
    bool middles = job->slices[0] < 0 && job->slices[1] < 0 && job->slices[2] < 0;
    for (int axis = 0; axis < 3; axis++) {
        size_t cells = view->shape[2 - axis];
        size_t cell = middles ? cells / 2 : (size_t)job->slices[axis];
        if (cell >= cells) {
            continue;
        }
        char suffix[64];
        char path[EXPORT_PATH_SIZE];
        export_image image;
        snprintf(suffix, sizeof(suffix), ".%c%zu.%06d.png", 'x' + axis, cell, frame);
        export_path(job, view->owner, view->array->name, view->part, suffix, path);
        VARVE_TRY(export_slice(job->memory, view, axis, cell, &image, error));
        VARVE_TRY(save(job, &image, path, error));
    }
    return VARVE_OK;
}

static varve_status save_frame(void *user, const trace_state *state, varve_error *error) {
    album *pictures = user;
    export_job *job = pictures->job;
    char suffix[32];
    char path[EXPORT_PATH_SIZE];
    snprintf(suffix, sizeof(suffix), ".%06d.png", state->frame);
    export_image image;
    if (state->frame == job->frames.items[0]) {
        VARVE_TRY(export_warn_if_buried(job->memory, state, &pictures->framing, error));
    }
    VARVE_TRY(export_picture(job->memory, state, &pictures->framing, &image, error));
    VARVE_TRY(save(job, &image, export_path(job, "world", "", "", suffix, path), error));
    for (size_t i = 0; i < state->view_count; i++) {
        if (is_sliced(job, &state->views[i])) {
            VARVE_TRY(save_slices(job, &state->views[i], state->frame, error));
        }
    }
    return VARVE_OK;
}

varve_status export_png(export_job *job, varve_error *error) {
    album pictures = {.job = job};
    VARVE_TRY(export_frame_action(job->memory, job->reader, &job->filter, &job->lens,
                                  &pictures.framing, error));
    if (!pictures.framing.subject.found) {
        console_note("the pictures are empty: no array that can be drawn was recorded or chosen");
    }
    return export_each_state(job, save_frame, &pictures, error);
}
