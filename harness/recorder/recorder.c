/* Records a live world. The journal is a whole scenario at every moment: each frame's commands are
 * written over its ending, with a new ending after them, in one write. */
#include <varve/golden.h>
#include <varve/recorder.h>

#include <errno.h>
#include <string.h>

#include "no_memory.h"
#include "platform/files.h"
#include "recorder/tap.h"
#include "scenario/json_scan.h"
#include "scenario/scenario.h"
#include "text/buffer.h"
#include "text/text.h"

/* Room for a longer ending in a saved copy, and for one more frame of answers. */
enum { JOURNAL_ROOM = JSON_MOST_BYTES - 8192, ANSWERS_ROOM = SCENARIO_LARGEST_FILE / 16 * 15 };

struct varve_recorder {
    varve_memory *memory;
    varve_world *world;
    varve_options options; /* as the host gave them */
    varve_golden *golden;
    tap *tap; /* NULL if the host has no solids */
    const char *path;
    FILE *journal;
    size_t written;      /* of the journal, less its ending */
    text_buffer pending; /* the entries for the next frame */
    size_t entries;
    int32_t frame;       /* the last that was computed, or -1 */
    varve_error failure; /* of a step; it sticks, since the files would no longer match the play */
};

static varve_status cannot_write(const char *path, varve_error *error) {
    return text_blame_file(
        error, varve_error_set(error, VARVE_SYSTEM, "cannot write it: %s", strerror(errno)), path);
}

/* STEM.solids, beside a scenario. */
static char *solids_path(varve_memory *memory, const char *scenario) {
    const char *dot = strrchr(scenario + os_folder_length(scenario), '.');
    text_buffer path = {.memory = memory};
    text_print(&path, "%.*s.solids", (int)(dot ? (size_t)(dot - scenario) : strlen(scenario)),
               scenario);
    return text_finish(&path);
}

static void put_json(text_buffer *text, varve_value *value, bool indented, size_t drop_start,
                     size_t drop_end) {
    char *json = varve_json_text(text->memory, value, indented);
    size_t length = json ? strlen(json) - (json[strlen(json) - 1] == '\n') : 0;
    text->failed = text->failed || json == NULL;
    text_put_bytes(text, json ? json + drop_start : "", json ? length - drop_start - drop_end : 0);
    varve_free(json);
    varve_value_destroy(value);
}

/* What closes the script, in the scenario at `path`. */
static void put_ending(const varve_recorder *self, text_buffer *text, const char *path,
                       int32_t frames) {
    varve_value *keys = varve_value_create(NULL);
    varve_set_number(keys, "frames", frames);
    varve_set_flag(keys, "recorded", true);
    if (self->tap) {
        char *solids = solids_path(text->memory, path);
        text->failed = text->failed || solids == NULL;
        varve_set_text(keys, "host_solids", solids ? solids + os_folder_length(solids) : NULL);
        varve_free(solids);
    }
    text_print(text, "\n],\n");
    put_json(text, keys, false, 1, 0);
    text_print(text, "\n");
}

static varve_status update_journal(varve_recorder *self, int32_t frames, varve_error *error) {
    size_t kept = self->pending.text.count;
    put_ending(self, &self->pending, self->path, frames);
    size_t size = self->pending.text.count;
    char *text = text_finish(&self->pending);
    self->pending = (text_buffer){.memory = self->memory};
    if (text == NULL) {
        return no_memory(error);
    }
    if (self->written + size > JOURNAL_ROOM ||
        (self->tap && ftell(self->tap->file) > ANSWERS_ROOM)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "the recording is full: a scenario holds %d MiB, and its solids %d",
                               JSON_MOST_BYTES >> 20, SCENARIO_LARGEST_FILE >> 20);
    }
    bool written = fwrite(text, 1, size, self->journal) == size &&
                   fseek(self->journal, -(long)(size - kept), SEEK_CUR) == 0;
    varve_free(text);
    self->written += kept;
    return written ? VARVE_OK : cannot_write(self->path, error);
}

static varve_status flush_answers(const varve_recorder *self, varve_error *error) {
    if (self->tap && (fflush(self->tap->file) != 0 || ferror(self->tap->file))) {
        return cannot_write(solids_path(self->memory, self->path), error);
    }
    return varve_memory_failed(self->memory) ? no_memory(error) : VARVE_OK;
}

/* ---- Setting up ------------------------------------------------------------------------------ */

static varve_status tap_solids(varve_recorder *self, varve_options *options, varve_error *error) {
    const char *path = solids_path(self->memory, self->path);
    tap *made = varve_alloc(self->memory, 1, sizeof *made);
    if (path == NULL || made == NULL) {
        return no_memory(error);
    }
    FILE *file = os_open_to_write(path);
    if (file == NULL) {
        return cannot_write(path, error);
    }
    tap_open(made, self->memory, options->solids,
             options->solids_user ? options->solids_user : options->user, file);
    options->solids = &made->solids;
    options->solids_user = self->tap = made;
    return flush_answers(self, error);
}

static varve_status set_up(varve_recorder *self, const varve_value *description,
                           varve_error *error) {
    varve_options options = self->options;
    VARVE_TRY(varve_golden_create(&self->golden, error));
    /* A description that is refused must not cost the last journal. */
    VARVE_TRY(varve_world_create(description, &options, &self->world, error));
    if (options.solids) {
        varve_world_destroy(self->world);
        self->world = NULL;
        VARVE_TRY(tap_solids(self, &options, error));
        VARVE_TRY(varve_world_create(description, &options, &self->world, error));
    }
    self->journal = os_open_to_write(self->path);
    if (self->journal == NULL || setvbuf(self->journal, NULL, _IONBF, 0) != 0) {
        return cannot_write(self->path, error);
    }
    varve_value *described = varve_value_create(NULL);
    varve_world_describe(self->world, described);
    put_json(&self->pending, described, true, 0, sizeof "\n}" - 1);
    text_print(&self->pending, ",\n\"script\": [");
    return update_journal(self, 0, error);
}

varve_status varve_recorder_create(const varve_value *description, const varve_options *options,
                                   const char *journal, varve_recorder **recorder,
                                   varve_error *error) {
    *recorder = NULL;
    varve_options own;
    VARVE_TRY(scenario_take_options(options, &own, error));
    varve_memory *memory = varve_memory_create(own.allocator);
    varve_recorder *self = memory ? varve_alloc(memory, 1, sizeof *self) : NULL;
    const char *path = self ? varve_alloc_text(memory, journal) : NULL;
    if (path == NULL) {
        varve_memory_destroy(memory);
        return no_memory(error);
    }
    *self = (varve_recorder){
        .memory = memory, .options = own, .path = path, .pending.memory = memory, .frame = -1};
    varve_status status = set_up(self, description, error);
    if (status != VARVE_OK) {
        varve_recorder_destroy(self);
        return status;
    }
    *recorder = self;
    return VARVE_OK;
}

void varve_recorder_destroy(varve_recorder *recorder) {
    if (recorder == NULL) {
        return;
    }
    varve_world_destroy(recorder->world);
    varve_golden_destroy(recorder->golden);
    if (recorder->journal) {
        fclose(recorder->journal);
    }
    if (recorder->tap) {
        fclose(recorder->tap->file);
    }
    varve_memory_destroy(recorder->memory);
}

varve_world *varve_recorder_world(const varve_recorder *recorder) {
    return recorder->world;
}

/* ---- Playing --------------------------------------------------------------------------------- */

varve_status varve_recorder_command(varve_recorder *recorder, const char *name,
                                    const varve_value *args, varve_error *error) {
    VARVE_TRY(varve_world_command(recorder->world, name, args, error));
    varve_value *entry = varve_value_create(NULL);
    varve_set_number(entry, "frame", recorder->frame + 1);
    varve_set_text(entry, "do", name);
    EACH_VALUE(member, args) {
        varve_set_copy(varve_value_append(entry, varve_value_key(member)), "", member);
    }
    text_print(&recorder->pending, recorder->entries++ ? ",\n  " : "\n  ");
    put_json(&recorder->pending, entry, false, 0, 0);
    return recorder->pending.failed ? no_memory(error) : VARVE_OK;
}

varve_status varve_recorder_changed(varve_recorder *recorder, varve_change change,
                                    varve_error *error) {
    if (recorder->tap == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the host has no solids that could change");
    }
    VARVE_TRY(varve_world_changed(recorder->world, change, error));
    tap_change(recorder->tap, change);
    return VARVE_OK;
}

static varve_status require_own_frame(const varve_recorder *self, varve_error *error) {
    const varve_context *context = varve_world_context(self->world);
    if (self->frame >= 0 && context->frame != self->frame) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "the world is at frame %d and its recording at %d: it has been "
                               "stepped or restored behind the recorder's back",
                               context->frame, self->frame);
    }
    return VARVE_OK;
}

static varve_status step(varve_recorder *recorder, varve_error *error) {
    VARVE_TRY(require_own_frame(recorder, error));
    VARVE_TRY(flush_answers(recorder, error));
    VARVE_TRY(update_journal(recorder, recorder->frame + 1, error));
    tap *solids = recorder->tap;
    if (solids) {
        solids->stepping = true;
    }
    varve_status status = recorder->frame < 0 ? varve_world_start(recorder->world, error)
                                              : varve_world_step(recorder->world, error);
    recorder->frame++;
    if (solids) {
        solids->stepping = false;
        solids->frame++;
    }
    varve_status flushed = flush_answers(recorder, status == VARVE_OK ? error : NULL);
    VARVE_TRY(status != VARVE_OK ? status : flushed);
    return varve_golden_add_frame(recorder->golden, recorder->world, error);
}

varve_status varve_recorder_step(varve_recorder *recorder, varve_error *error) {
    varve_status status = recorder->failure.status;
    status = recorder->failure.status = status ? status : step(recorder, &recorder->failure);
    if (status != VARVE_OK && error) {
        *error = recorder->failure;
    }
    return status;
}

/* ---- Saving ---------------------------------------------------------------------------------- */

static varve_status write_file(const char *path, const void *bytes, size_t size,
                               varve_error *error) {
    if (bytes == NULL) {
        return no_memory(error);
    }
    FILE *file = os_open_to_write(path);
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) == 0) && written ? VARVE_OK : cannot_write(path, error);
}

static varve_status copy_journal(const varve_recorder *self, varve_memory *memory, const char *path,
                                 varve_error *error) {
    uint8_t *bytes;
    size_t size;
    VARVE_TRY(text_read_file(memory, self->path, SCENARIO_LARGEST_FILE, &bytes, &size, error));
    text_buffer text = {.memory = memory};
    text_put_bytes(&text, (const char *)bytes, self->written < size ? self->written : size);
    put_ending(self, &text, path, self->frame);
    size = text.text.count;
    VARVE_TRY(write_file(path, text_finish(&text), size, error));
    if (self->tap == NULL) {
        return VARVE_OK;
    }
    const char *from = solids_path(memory, self->path), *to = solids_path(memory, path);
    if (from == NULL || to == NULL) {
        return no_memory(error);
    }
    VARVE_TRY(text_read_file(memory, from, SCENARIO_LARGEST_FILE, &bytes, &size, error));
    return write_file(to, bytes, size, error);
}

/* A golden names its scenario and that one's files. Making a run reads them, and so proves too that
 * the scenario can be run. */
static varve_status write_golden(varve_recorder *self, varve_memory *memory, const char *path,
                                 const char *golden, varve_error *error) {
    varve_options options = {.size = sizeof options,
                             .plugins = self->options.plugins,
                             .plugin_count = self->options.plugin_count};
    varve_scenario *scenario;
    varve_run *run;
    VARVE_TRY(varve_scenario_load(path, &scenario, error));
    varve_status status = varve_run_create(scenario, &options, -1, &run, error);
    varve_run_destroy(run);
    if (status == VARVE_OK) {
        status = varve_golden_finish(self->golden, self->world, scenario, error);
    }
    varve_scenario_destroy(scenario);
    VARVE_TRY(status);
    const char *text = varve_golden_text(memory, self->golden);
    return write_file(golden, text, text ? strlen(text) : 0, error);
}

static bool is_own_file(const varve_recorder *self, varve_memory *memory, const char *path) {
    return os_same_file(path, self->path) || os_same_file(path, solids_path(memory, self->path));
}

varve_status varve_recorder_save(varve_recorder *recorder, const char *scenario, const char *golden,
                                 varve_error *error) {
    if (recorder->frame < 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "nothing has been played yet");
    }
    VARVE_TRY(require_own_frame(recorder, error));
    varve_memory *memory = varve_memory_create(recorder->options.allocator);
    if (memory == NULL) {
        return no_memory(error);
    }
    varve_status status = VARVE_OK;
    if (is_own_file(recorder, memory, scenario) || is_own_file(recorder, memory, golden) ||
        is_own_file(recorder, memory, solids_path(memory, scenario))) {
        status = varve_error_set(error, VARVE_BAD_INPUT,
                                 "%s would replace the journal: give it another name", scenario);
    }
    status = status ? status : copy_journal(recorder, memory, scenario, error);
    status = status ? status : write_golden(recorder, memory, scenario, golden, error);
    varve_memory_destroy(memory);
    return status;
}
