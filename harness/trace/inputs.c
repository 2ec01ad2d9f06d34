/* Writes the part of a trace that is known before frame 0. */
#include "trace/inputs.h"

#include "platform/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { BYTES_CHUNK = 256 * 1024 };

static void write_names(trace_file *file, const varve_world *world, const varve_options *options) {
    size_t running = varve_world_count(world, VARVE_ALL_SUBSYSTEMS);
    const char **names = varve_alloc(file->memory, running, sizeof(*names));
    if (names == NULL) {
        return;
    }
    for (size_t i = 0; i < running; i++) {
        names[i] = varve_world_subsystem(world, i)->name;
    }
    trace_file_attribute(file, file->id, "subsystems", file->text, running, names);

    /* Only the plugins that run, and not in the order of the flags: neither changes the run. */
    size_t plugins = 0;
    for (size_t i = 0; i < running; i++) {
        for (size_t j = 0; options != NULL && j < options->plugin_count; j++) {
            if (strcmp(names[i], options->plugins[j]->name) == 0) {
                names[plugins++] = names[i];
                break;
            }
        }
    }
    trace_file_attribute(file, file->id, "plugins", file->text, plugins, names);
    varve_free(names);
}

static void write_attributes(trace_file *file, varve_run *run, const varve_options *options) {
    varve_world *world = varve_run_world(run);
    const varve_context *context = varve_world_context(world);
    trace_file_integer(file, file->id, "format_version", TRACE_FORMAT_VERSION);
    trace_file_integer(file, file->id, "frames", -1);
    trace_file_integer(file, file->id, "complete", 0);
    trace_file_text(file, file->id, "name", varve_run_name(run));
    trace_file_attribute(file, file->id, "seed", H5T_STD_U64LE, TRACE_SCALAR, &context->seed);
    trace_file_attribute(file, file->id, "tick_rate", H5T_IEEE_F64LE, TRACE_SCALAR,
                         &context->tick_rate);
    write_names(file, world, options);
}

static void write_scenario(trace_file *file, const varve_run *run) {
    char *text = varve_json_text(file->memory, varve_run_resolved(run), true);
    if (text == NULL) {
        trace_file_fail(file, VARVE_NO_MEMORY, "out of memory while recording the scenario");
        return;
    }
    hid_t dataset =
        trace_file_dataset(file, file->id, "scenario", file->text, H5Screate(H5S_SCALAR),
                           file->compact, "", "The scenario as JSON, with its defaults resolved");
    trace_file_check(file, H5Dwrite(dataset, file->text, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text));
    trace_file_close(file, dataset);
    varve_free(text);
}

/* A slash would start a group, and a lone full stop is the group itself. */
static char *asset_path(trace_file *file, const char *name) {
    char *path = varve_alloc(file->memory, sizeof("/assets/") + 3 * strlen(name), 1);
    if (path == NULL) {
        return NULL;
    }
    char *end = path + sprintf(path, "/assets/");
    for (const char *c = name; *c != '\0'; c++) {
        if (*c == '/' || *c == '%' || (*c == '.' && c == name)) {
            end += sprintf(end, "%%%02X", (unsigned)*c);
        } else {
            *end++ = *c;
        }
    }
    return path;
}

static void write_assets(trace_file *file, const varve_scenario *scenario) {
    const char *name = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    for (size_t i = 0; varve_scenario_file(scenario, i, &name, &bytes, &size); i++) {
        char *path = asset_path(file, name);
        if (path == NULL) {
            return;
        }
        size_t chunk = size < BYTES_CHUNK ? size + 1 : BYTES_CHUNK;
        hid_t dataset = trace_file_column(file, path, H5T_STD_U8LE, chunk, true, NULL, "",
                                          "The bytes of a file that the scenario names");
        trace_file_text(file, dataset, "name", name);
        trace_file_close(file, dataset);
        trace_file_append(file, path, H5T_STD_U8LE, 0, size, bytes);
        varve_free(path);
    }
}

/* SQLite keeps its other files beside the target of a link. */
static bool has_beside(const char *path, const char *suffix) {
    char real[OS_PATH_SIZE], name[OS_PATH_SIZE + 16];
    snprintf(name, sizeof name, "%s%s", os_real_path(path, real) ? real : path, suffix);
    return os_exists(name);
}

/* With a journal or a write-ahead log, the file alone is not whole until a world has opened it. If
 * that fails here, it fails the run itself at frame 0. */
static void mend_world_file(const varve_run *run, const varve_options *options) {
    if (!has_beside(options->store, "-journal") && !has_beside(options->store, "-wal")) {
        return;
    }
    varve_options reading = *options;
    reading.store_writable = false;
    reading.warn = NULL;
    varve_run *opener = NULL;
    if (varve_run_create(varve_run_scenario(run), &reading, 0, &opener, NULL) == VARVE_OK) {
        varve_run_step(opener, NULL);
    }
    varve_run_destroy(opener);
}

/* A file that is missing or empty is a new world, which the scenario alone describes. */
static void write_world_file(trace_file *file, const char *path) {
    uint8_t *bytes = varve_alloc(file->memory, BYTES_CHUNK, 1);
    FILE *stream = bytes != NULL ? os_open_to_read(path) : NULL;
    size_t total = 0;
    size_t count = 0;
    while (stream != NULL && trace_file_ok(file) &&
           (count = fread(bytes, 1, BYTES_CHUNK, stream)) > 0) {
        if (total == 0) {
            trace_file_close(file,
                             trace_file_column(file, "/world", H5T_STD_U8LE, count, true, NULL, "",
                                               "The world file as the run found it"));
        }
        trace_file_append(file, "/world", H5T_STD_U8LE, total, count, bytes);
        total += count;
    }
    if (bytes != NULL && (stream != NULL ? ferror(stream) != 0 : errno != ENOENT)) {
        trace_file_fail(file, VARVE_BAD_INPUT, "cannot read the world file %s: %s", path,
                        strerror(errno));
    }
    if (stream != NULL) {
        fclose(stream);
    }
    varve_free(bytes);
}

void trace_inputs_write(trace_file *file, varve_run *run, const varve_options *options) {
    static const char *const groups[] = {"assets", "hashes", "metrics", "events", "state"};
    write_attributes(file, run, options);
    for (size_t i = 0; i < VARVE_COUNT(groups); i++) {
        trace_file_close(file, trace_file_group(file, file->id, groups[i]));
    }
    write_scenario(file, run);
    write_assets(file, varve_run_scenario(run));
    if (options != NULL && options->store != NULL) {
        mend_world_file(run, options);
        write_world_file(file, options->store);
    }
}
