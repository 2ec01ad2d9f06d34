/* Rebuilds a scenario, its files and its world file from a trace. */
#include "check/rerun.h"

#include "no_memory.h"
#include "platform/files.h"
#include "platform/folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

varve_status rerun_temporary_file(char *path, size_t capacity, varve_error *error) {
    if (!os_make_scratch_file(path, capacity)) {
        path[0] = '\0';
        return varve_error_set(error, VARVE_SYSTEM, "cannot make a temporary file in %s: %s",
                               os_temporary_folder(), strerror(errno));
    }
    return VARVE_OK;
}

static varve_status need_plugins(const trace_summary *summary, const varve_options *options,
                                 varve_error *error) {
    for (size_t i = 0; i < summary->subsystems.count; i++) {
        const char *name = summary->subsystems.items[i].name;
        bool loaded = !strchr(name, '-');
        for (size_t j = 0; j < options->plugin_count; j++) {
            loaded = loaded || strcmp(options->plugins[j]->name, name) == 0;
        }
        if (!loaded) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "%s was made with the plugin %s: load it with --plugin",
                                   summary->path, name);
        }
    }
    return VARVE_OK;
}

static varve_status supply_files(rerun *self, trace_reader *trace, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(trace);
    varve_memory *memory = varve_memory_create(NULL);
    varve_status status =
        memory ? varve_scenario_supply(self->scenario, NULL, NULL, 0, error) : no_memory(error);
    for (size_t i = 0; i < summary->assets.count && status == VARVE_OK; i++) {
        void *bytes = NULL;
        size_t size = 0;
        status = trace_reader_asset(trace, i, memory, &bytes, &size, error);
        if (status == VARVE_OK) {
            status =
                varve_scenario_supply(self->scenario, summary->assets.items[i], bytes, size, error);
        }
        varve_free(bytes);
    }
    varve_memory_destroy(memory);
    return status;
}

static varve_status extract_world_file(rerun *self, trace_reader *trace, varve_error *error) {
    VARVE_TRY(rerun_temporary_file(self->store, sizeof self->store, error));
    self->options.store = self->store;
    FILE *stream = os_open_to_write(self->store);
    varve_status status = stream ? trace_reader_world_file(trace, stream, error) : VARVE_OK;
    bool written = stream && !ferror(stream);
    written = stream && fclose(stream) == 0 && written;
    if (status == VARVE_OK && !written) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot write %s: %s", self->store,
                               strerror(errno));
    }
    return status;
}

varve_status rerun_open(rerun *self, trace_reader *trace, const varve_options *options,
                        varve_error *error) {
    const trace_summary *summary = trace_reader_summary(trace);
    *self = (rerun){.options = *options};
    self->options.warn = NULL;
    VARVE_TRY(need_plugins(summary, options, error));
    varve_value *document = NULL;
    VARVE_TRY(varve_json_parse(summary->scenario, strlen(summary->scenario), summary->path,
                               &document, error));
    varve_status status = varve_scenario_create(document, summary->path, &self->scenario, error);
    varve_value_destroy(document);
    VARVE_TRY(status);
    VARVE_TRY(supply_files(self, trace, error));
    if (summary->has_world_file) {
        VARVE_TRY(extract_world_file(self, trace, error));
    }
    VARVE_TRY(varve_run_create(self->scenario, &self->options, -1, &self->run, error));
    if (varve_run_frames(self->run) < summary->frames) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s holds more frames than its scenario has",
                               summary->path);
    }
    return VARVE_OK;
}

varve_status rerun_step(rerun *self, trace_reader *trace, bool *same, varve_error *error) {
    uint64_t hash = 0, recorded = 0;
    VARVE_TRY(varve_run_step(self->run, error));
    VARVE_TRY(varve_world_hash(varve_run_world(self->run), &hash, NULL, error));
    VARVE_TRY(trace_reader_hashes(trace, "world", (size_t)varve_run_frame(self->run), 1, &recorded,
                                  error));
    *same = hash == recorded;
    return VARVE_OK;
}

void rerun_close(rerun *self) {
    varve_run_destroy(self->run);
    varve_scenario_destroy(self->scenario);
    if (self->store[0]) {
        os_remove_file(self->store);
    }
    *self = (rerun){0};
}
