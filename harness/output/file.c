/* Write-then-rename, for one file or for many. */
#include "output/file.h"

#include "no_memory.h"
#include "platform/clock.h"
#include "platform/folders.h"
#include "platform/litter.h"
#include "platform/process.h"

#include <varve/scenario.h>

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { TEMPORARY_SIZE = OS_PATH_SIZE + 32 };

static VARVE_LIST(os_file_facts) inputs;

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
    /* Process numbers repeat among containers and among machines that share a folder. */
    static uint64_t token;
    token = token ? token : varve_mix(os_wall_ns(), (uint64_t)os_process_number());
    snprintf(name, TEMPORARY_SIZE, "%s.%08" PRIx32 ".tmp", path, (uint32_t)token);
    return name;
}

static varve_status move_into_place(const char *path, varve_error *error) {
    char name[TEMPORARY_SIZE];
    if (!os_replace_file(temporary_name(path, name), path)) {
        return fail_on(path, "write", error);
    }
    os_unmark_litter(name);
    return VARVE_OK;
}

static void remove_temporary(const char *path) {
    char name[TEMPORARY_SIZE];
    os_remove_file(temporary_name(path, name));
    os_unmark_litter(name);
}

bool output_is_protected(const char *path) {
    os_file_facts facts = os_examine(path);
    for (size_t i = 0; facts.kind == OS_PLAIN_FILE && i < inputs.count; i++) {
        if (inputs.items[i].volume == facts.volume && inputs.items[i].index == facts.index) {
            return true;
        }
    }
    return false;
}

static varve_status check_name(const char *path, varve_error *error) {
    if (path[0] == 0 || strlen(path) >= OS_PATH_SIZE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "a file's name is empty or too long");
    }
    if (output_is_protected(path)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "an output would overwrite %s, which is an input", path);
    }
    return VARVE_OK;
}

/* `path` is the user's name for output->path. */
static varve_status open_stream(output_file *output, const char *path, varve_error *error) {
    char temporary[TEMPORARY_SIZE];
    const char *name = output->in_place ? path : temporary_name(output->path, temporary);
    if (!output->in_place && !output->batched) {
        os_mark_litter(name);
    }
    output->stream = os_open_to_write(name);
    if (output->stream == NULL) {
        VARVE_TRY(output_make_folders_for(path, error));
        output->stream = os_open_to_write(name);
    }
    return output->stream ? VARVE_OK : fail_on(path, "write", error);
}

/* ---- One file -------------------------------------------------------------------------------- */

varve_status output_protect(varve_memory *memory, const char *path, varve_error *error) {
    os_file_facts facts = os_examine(path);
    return facts.kind != OS_PLAIN_FILE || VARVE_PUSH(memory, &inputs, facts) ? VARVE_OK
                                                                             : no_memory(error);
}

varve_status output_probe(const char *path, varve_error *error) {
    VARVE_TRY(check_name(path, error));
    os_file_kind kind = os_examine(path).kind;
    if (kind == OS_FOLDER) {
        errno = EISDIR;
        return fail_on(path, "write", error);
    }
    if (kind == OS_SPECIAL_FILE) {
        return VARVE_OK; /* a pipe's reader would take the probe for the whole */
    }
    /* Where folders are missing, a file beside the first of them stands in. */
    char place[OS_PATH_SIZE], name[TEMPORARY_SIZE];
    if (!os_real_path(path, place)) {
        snprintf(place, sizeof place, "%s", path);
    }
    FILE *stream;
    while (!(stream = os_open_to_write(temporary_name(place, name)))) {
        char *slash = strrchr(place, '/');
        if (errno != ENOENT || slash == NULL || slash == place) {
            return fail_on(path, "write", error);
        }
        *slash = 0;
        if (os_exists(place)) {
            errno = ENOENT;
            return fail_on(path, "write", error);
        }
    }
    fclose(stream);
    os_remove_file(name);
    return VARVE_OK;
}

varve_status output_open(output_file *output, const char *path, varve_error *error) {
    *output = (output_file){0};
    VARVE_TRY(check_name(path, error));
    /* Neither a device, a pipe nor a link that leads somewhere is to be replaced. */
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
    /* The file system knows best which names are one: it may fold case, or follow a link. */
    char temporary[TEMPORARY_SIZE];
    if (os_exists(temporary_name(path, temporary))) {
        return varve_error_set(error, VARVE_BAD_INPUT, "two outputs would both be the file %s",
                               path);
    }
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
