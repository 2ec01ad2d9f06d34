/* Write-then-rename, for one file or for many. */
#include "output/file.h"

#include "no_memory.h"
#include "platform/folders.h"
#include "platform/process.h"

#include <varve/scenario.h>

#include <assert.h>
#include <errno.h>
#include <string.h>

enum { TEMPORARY_SIZE = OS_PATH_SIZE + 32 };

static varve_status fail_on(const char *path, const char *deed, varve_error *error) {
    return varve_error_set(error, VARVE_SYSTEM, "cannot %s %s: %s", deed, path, strerror(errno));
}

varve_status output_make_folders(const char *folder, varve_error *error) {
    char failed[OS_PATH_SIZE];
    return os_make_folders(folder, failed) ? VARVE_OK : fail_on(failed, "make the folder", error);
}

varve_status output_make_folders_for(const char *file, varve_error *error) {
    const char *slash = strrchr(file, '/');
    if (slash == NULL || slash == file) {
        return VARVE_OK;
    }
    char folder[OS_PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - file), file);
    return output_make_folders(folder, error);
}

/* ---- Under a temporary name ------------------------------------------------------------------ */

static const char *temporary_name(const char *path, char name[TEMPORARY_SIZE]) {
    snprintf(name, TEMPORARY_SIZE, "%s.%ld.tmp", path, os_process_number());
    return name;
}

static varve_status move_into_place(const char *path, varve_error *error) {
    char name[TEMPORARY_SIZE];
    return os_replace_file(temporary_name(path, name), path) ? VARVE_OK
                                                             : fail_on(path, "write", error);
}

static void remove_temporary(const char *path) {
    char name[TEMPORARY_SIZE];
    os_remove_file(temporary_name(path, name));
}

static varve_status check_name(const char *path, varve_error *error) {
    if (path[0] == 0 || strlen(path) >= OS_PATH_SIZE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "a file's name is empty or too long");
    }
    return VARVE_OK;
}

/* `path` is the user's name for output->path. */
static varve_status open_stream(output_file *output, const char *path, varve_error *error) {
    char temporary[TEMPORARY_SIZE];
    const char *name = output->in_place ? path : temporary_name(output->path, temporary);
    output->stream = os_open_to_write(name);
    if (output->stream == NULL) {
        VARVE_TRY(output_make_folders_for(path, error));
        output->stream = os_open_to_write(name);
    }
    return output->stream ? VARVE_OK : fail_on(path, "write", error);
}

/* ---- One file -------------------------------------------------------------------------------- */

varve_status output_open(output_file *output, const char *path, varve_error *error) {
    *output = (output_file){0};
    VARVE_TRY(check_name(path, error));
    /* Neither a device, a pipe nor a link is to be replaced. */
    output->in_place = os_is_irregular(path);
    if (output->in_place || !os_real_path(path, output->path)) {
        snprintf(output->path, sizeof output->path, "%s", path);
    }
    return open_stream(output, path, error);
}

varve_status output_close(output_file *output, varve_error *error) {
    assert(output->stream != NULL);
    bool whole = !ferror(output->stream);
    whole = fclose(output->stream) == 0 && whole;
    output->stream = NULL;
    varve_status status = whole ? VARVE_OK : fail_on(output->path, "write", error);
    if (whole && !output->in_place && !output->batched) {
        status = move_into_place(output->path, error);
    }
    if (status != VARVE_OK && !output->in_place) {
        remove_temporary(output->path);
    }
    return status;
}

void output_discard(output_file *output) {
    if (output->stream == NULL) {
        return;
    }
    fclose(output->stream);
    output->stream = NULL;
    if (!output->in_place) {
        remove_temporary(output->path);
    }
}

/* ---- A batch --------------------------------------------------------------------------------- */

varve_status output_batch_open(output_batch *batch, output_file *output, const char *path,
                               varve_error *error) {
    *output = (output_file){.batched = true};
    VARVE_TRY(check_name(path, error));
    const char *kept = varve_alloc_text(batch->memory, path);
    if (!kept || !VARVE_PUSH(batch->memory, &batch->paths, kept)) {
        return no_memory(error);
    }
    snprintf(output->path, sizeof output->path, "%s", path);
    return open_stream(output, path, error);
}

varve_status output_batch_commit(output_batch *batch, varve_error *error) {
    for (size_t i = 0; i < batch->paths.count; i++) {
        VARVE_TRY(move_into_place(batch->paths.items[i], error));
    }
    batch->paths.count = 0;
    return VARVE_OK;
}

void output_batch_discard(output_batch *batch) {
    for (size_t i = 0; i < batch->paths.count; i++) {
        remove_temporary(batch->paths.items[i]);
    }
    batch->paths.count = 0;
}

/* ---- JSON ------------------------------------------------------------------------------------ */

varve_status output_put_json(FILE *stream, const varve_value *value, varve_error *error) {
    VARVE_TRY(varve_value_status(value, error));
    varve_memory *memory = varve_memory_create(NULL);
    const char *text = memory ? varve_json_text(memory, value, true) : NULL;
    varve_status status = text ? VARVE_OK : no_memory(error);
    if (text) {
        fprintf(stream, "%s\n", text);
    }
    varve_memory_destroy(memory);
    return status;
}

varve_status output_write_json(const char *path, const varve_value *value, varve_error *error) {
    output_file output;
    VARVE_TRY(output_open(&output, path, error));
    varve_status status = output_put_json(output.stream, value, error);
    if (status != VARVE_OK) {
        output_discard(&output);
        return status;
    }
    return output_close(&output, error);
}
