/* Opens a trace, checks that it is one, and reads its inputs, hashes and metrics. */
#include "no_memory.h"
#include "platform/disk.h"
#include "trace/source.h"

#include <stdlib.h>
#include <string.h>

/* ---- Opening -------------------------------------------------------------------------------- */

static varve_status open_file(trace_reader *reader, varve_error *error) {
    const char *path = reader->summary.path;
    reader->facts = os_examine(path);
    int failure = os_disk_open(&reader->disk.file, path, &reader->disk.size);
    if (failure != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot open the trace: %s",
                               strerror(failure));
    }
    reader->summary.file_size = reader->disk.size;
    char signature[8];
    trace_disk_read(&reader->disk, 0, sizeof(signature), signature);
    if (memcmp(signature, "\211HDF\r\n\032\n", sizeof(signature)) != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "not a Varve trace: it is not an HDF5 file");
    }
    trace_format_start();
    hid_t access = trace_format_access();
    reader->file = trace_disk_attach(&reader->disk, access) >= 0
                       ? H5Fopen(path, H5F_ACC_RDONLY, access)
                       : H5I_INVALID_HID;
    trace_format_close(access);
    if (reader->file < 0) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "cannot open the trace: it is truncated or damaged");
    }
    return VARVE_OK;
}

static varve_status read_attributes(trace_reader *reader, varve_error *error) {
    trace_summary *summary = &reader->summary;
    hid_t root = reader->file;
    if (!trace_source_numbers(root, "format_version", H5T_NATIVE_INT32, 1,
                              &summary->format_version) ||
        summary->format_version < 1) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "not a Varve trace: this HDF5 file has no format_version");
    }
    if (summary->format_version > TRACE_FORMAT_VERSION) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "the trace's format_version is %d, which is newer than the %d that "
                               "this varve reads",
                               summary->format_version, TRACE_FORMAT_VERSION);
    }
    int32_t complete = 0;
    if (!trace_source_numbers(root, "seed", H5T_NATIVE_UINT64, 1, &summary->seed) ||
        !trace_source_numbers(root, "tick_rate", H5T_NATIVE_DOUBLE, 1, &summary->tick_rate) ||
        !trace_source_numbers(root, "frames", H5T_NATIVE_INT32, 1, &summary->frames) ||
        !trace_source_numbers(root, "complete", H5T_NATIVE_INT32, 1, &complete) ||
        summary->frames < -1 || summary->frames == INT32_MAX || !(summary->tick_rate > 0)) {
        return trace_source_damaged(reader, "its seed, tick_rate, frames and complete", error);
    }
    summary->complete = complete != 0;
    summary->name = trace_source_text(reader->memory, root, "name");
    summary->has_world_file = H5Lexists(root, "world", H5P_DEFAULT) > 0;
    trace_names plugins = trace_source_texts(reader->memory, root, "plugins");
    summary->plugins.items = plugins.items;
    summary->plugins.count = plugins.count;
    return VARVE_OK;
}

static bool read_scenario(trace_reader *reader) {
    hid_t dataset = trace_source_dataset(reader, "/", "scenario");
    hid_t space = H5Dget_space(dataset);
    hid_t type = trace_format_text(H5T_VARIABLE);
    char *text = NULL;
    if (H5Sget_simple_extent_npoints(space) == 1 &&
        H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text) >= 0 && text != NULL) {
        reader->summary.scenario = varve_alloc_text(reader->memory, text);
        H5free_memory(text);
    }
    trace_format_close(type);
    trace_format_close(space);
    trace_format_close(dataset);
    return reader->summary.scenario != NULL;
}

static bool has_every_frame(const trace_reader *reader, hid_t dataset) {
    return trace_source_length(dataset) > reader->summary.frames;
}

static bool read_subsystems(trace_reader *reader) {
    hid_t world = trace_source_dataset(reader, "hashes", "world");
    bool whole = has_every_frame(reader, world);
    trace_format_close(world);
    trace_names names = trace_source_texts(reader->memory, reader->file, "subsystems");
    for (size_t i = 0; i < names.count && whole; i++) {
        trace_subsystem subsystem = {.name = names.items[i]};
        hid_t dataset = trace_source_dataset(reader, "hashes", subsystem.name);
        whole = has_every_frame(reader, dataset) &&
                trace_source_numbers(dataset, "behaviour", H5T_NATIVE_UINT32, 1,
                                     &subsystem.behaviour) &&
                VARVE_PUSH(reader->memory, &reader->summary.subsystems, subsystem);
        trace_format_close(dataset);
    }
    return whole;
}

static bool read_asset(trace_reader *reader, hid_t dataset, const char *link) {
    const char *name = trace_source_text(reader->memory, dataset, "name");
    return VARVE_PUSH(reader->memory, &reader->summary.assets, name) &&
           VARVE_PUSH(reader->memory, &reader->asset_links, link);
}

static bool read_quantity(trace_reader *reader, hid_t dataset, const char *name, bool counter) {
    const trace_metric metric = {
        .name = name,
        .unit = trace_source_text(reader->memory, dataset, "unit"),
        .help = trace_source_text(reader->memory, dataset, "description"),
        .cache = trace_source_count(dataset, "cache") > 0,
        .counter = counter,
    };
    trace_metrics *list = counter ? &reader->summary.counters : &reader->summary.metrics;
    return has_every_frame(reader, dataset) && VARVE_PUSH(reader->memory, list, metric);
}

static bool read_metric(trace_reader *reader, hid_t dataset, const char *name) {
    return read_quantity(reader, dataset, name, false);
}

static bool read_counter(trace_reader *reader, hid_t dataset, const char *name) {
    return read_quantity(reader, dataset, name, true);
}

static bool read_events(trace_reader *reader, hid_t dataset, const char *name) {
    trace_table table;
    return trace_source_table(reader->memory, dataset, name, &table) &&
           VARVE_PUSH(reader->memory, &reader->summary.events, table);
}

static bool read_each(trace_reader *reader, const char *group,
                      bool (*read_one)(trace_reader *reader, hid_t dataset, const char *name)) {
    trace_names names;
    bool read = trace_source_names(reader->memory, reader->file, group, &names);
    for (size_t i = 0; i < names.count && read; i++) {
        hid_t dataset = trace_source_dataset(reader, group, names.items[i]);
        read = dataset >= 0 && read_one(reader, dataset, names.items[i]);
        trace_format_close(dataset);
    }
    return read;
}

static bool read_commands(trace_reader *reader) {
    trace_table *table = &reader->summary.commands;
    hid_t dataset = trace_source_dataset(reader, "/", "commands");
    bool read = trace_source_table(reader->memory, dataset, "commands", table);
    trace_format_close(dataset);
    return read;
}

static bool read_counters(trace_reader *reader) {
    htri_t exists = H5Lexists(reader->file, "counters", H5P_DEFAULT);
    return exists == 0 || read_each(reader, "counters", read_counter);
}

static bool read_verdicts(trace_reader *reader) {
    if (H5Lexists(reader->file, "verdicts", H5P_DEFAULT) == 0) {
        return true;
    }
    hid_t dataset = trace_source_dataset(reader, "/", "verdicts");
    bool read = trace_source_table(reader->memory, dataset, "verdicts", &reader->summary.verdicts);
    trace_format_close(dataset);
    return read;
}

static int compare_frames(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

static bool read_states(trace_reader *reader) {
    trace_summary *summary = &reader->summary;
    trace_names names;
    bool read = trace_source_names(reader->memory, reader->file, "state", &names);
    for (size_t i = 0; i < names.count && read; i++) {
        char *end = NULL;
        long frame = strtol(names.items[i], &end, 10);
        if (*end == '\0' && frame >= 0 && frame <= summary->frames) {
            read = VARVE_PUSH(reader->memory, &summary->states, (int32_t)frame);
        }
        varve_free(names.items[i]);
    }
    varve_list_free(&names);
    if (summary->states.count > 1) {
        qsort(summary->states.items, summary->states.count, sizeof(int32_t), compare_frames);
    }
    return read;
}

static varve_status read_summary(trace_reader *reader, varve_error *error) {
    VARVE_TRY(open_file(reader, error));
    VARVE_TRY(read_attributes(reader, error));
    const char *unread = !read_scenario(reader)                       ? "/scenario"
                         : !read_each(reader, "assets", read_asset)   ? "/assets"
                         : !read_subsystems(reader)                   ? "/hashes"
                         : !read_each(reader, "metrics", read_metric) ? "/metrics"
                         : !read_each(reader, "events", read_events)  ? "/events"
                         : !read_commands(reader)                     ? "/commands"
                         : !read_counters(reader)                     ? "/counters"
                         : !read_verdicts(reader)                     ? "/verdicts"
                         : !read_states(reader)                       ? "/state"
                         : varve_memory_failed(reader->memory) || reader->disk.failure != 0 ? "it"
                                                                                            : NULL;
    return unread == NULL ? VARVE_OK : trace_source_damaged(reader, unread, error);
}

static varve_status open_once(const char *path, trace_reader **reader, bool *live,
                              varve_error *error) {
    varve_memory *memory = varve_memory_create(NULL);
    trace_reader *made = memory != NULL ? varve_alloc(memory, 1, sizeof(*made)) : NULL;
    const char *copy = made != NULL ? varve_alloc_text(memory, path) : NULL;
    if (copy == NULL) {
        varve_memory_destroy(memory);
        return no_memory(error);
    }
    *made = (trace_reader){.memory = memory, .disk.memory = memory, .summary.path = copy};
    varve_status status = read_summary(made, error);
    if (status != VARVE_OK) {
        *live = trace_source_is_live(made);
        status = *live ? trace_source_damaged(made, "it", error) : status;
        if (error != NULL) {
            snprintf(error->file, sizeof(error->file), "%s", path);
        }
        trace_reader_close(made);
        return status;
    }
    *reader = made;
    return VARVE_OK;
}

/* A commit may fall in the middle of opening. It changes nothing up to the last commit's frames, so
 * what is read with no error is right. */
varve_status trace_reader_open(const char *path, trace_reader **reader, varve_error *error) {
    enum { MOST_TRIES = 50 };
    *reader = NULL;
    varve_status status = VARVE_SYSTEM;
    bool live = true;
    for (int tries = 0; live && tries < MOST_TRIES; tries++) {
        live = false;
        status = open_once(path, reader, &live, error);
    }
    return status;
}

void trace_reader_close(trace_reader *reader) {
    if (reader != NULL) {
        trace_format_close(reader->file);
        os_disk_close(&reader->disk.file);
        varve_memory_destroy(reader->memory);
    }
}

const trace_summary *trace_reader_summary(const trace_reader *reader) {
    return &reader->summary;
}

/* ---- Inputs and series ---------------------------------------------------------------------- */

/* Deflate shrinks nothing more than about a thousandfold, so a longer dataset is a false claim. */
static int64_t byte_count(const trace_reader *reader, hid_t dataset) {
    int64_t length = trace_source_length(dataset);
    return length >= 0 && (uint64_t)length / 1100 <= reader->summary.file_size ? length : -1;
}

varve_status trace_reader_asset(trace_reader *reader, size_t index, varve_memory *memory,
                                void **bytes, size_t *size, varve_error *error) {
    hid_t dataset = trace_source_dataset(reader, "assets", reader->asset_links.items[index]);
    int64_t length = byte_count(reader, dataset);
    *size = length > 0 ? (size_t)length : 0;
    *bytes = varve_alloc(memory, *size + 1, 1);
    bool read = *bytes != NULL && length >= 0 &&
                trace_source_slice(dataset, H5T_NATIVE_UINT8, 0, *size, *bytes);
    trace_format_close(dataset);
    if (*bytes == NULL) {
        return varve_error_set(error, VARVE_NO_MEMORY, "out of memory while reading a trace");
    }
    return read ? VARVE_OK : trace_source_damaged(reader, "/assets", error);
}

varve_status trace_reader_fields(trace_reader *reader, int32_t frame, varve_memory *memory,
                                 trace_fields *fields, varve_error *error) {
    char path[TRACE_STATE_PATH_SIZE];
    trace_format_fields(frame, path);
    fields->count = 0;
    if (H5Lexists(reader->file, "fields", H5P_DEFAULT) == 0 ||
        H5Lexists(reader->file, path, H5P_DEFAULT) == 0) {
        return VARVE_OK;
    }
    hid_t dataset = trace_source_dataset(reader, "/", path);
    int64_t length = byte_count(reader, dataset);
    bool room = length < 0 || VARVE_RESIZE(memory, fields, (size_t)length);
    bool read = room && length >= 0 &&
                trace_source_slice(dataset, H5T_NATIVE_UINT8, 0, fields->count, fields->items);
    trace_format_close(dataset);
    return read ? VARVE_OK : room ? trace_source_damaged(reader, path, error) : no_memory(error);
}

varve_status trace_reader_world_file(trace_reader *reader, FILE *stream, varve_error *error) {
    enum { PIECE_BYTES = 256 * 1024 };
    hid_t dataset = trace_source_dataset(reader, "/", "world");
    int64_t length = byte_count(reader, dataset);
    uint8_t *bytes = varve_alloc(reader->memory, PIECE_BYTES, 1);
    bool read = length >= 0 && bytes != NULL;
    for (int64_t done = 0; read && done < length; done += PIECE_BYTES) {
        size_t count = length - done < PIECE_BYTES ? (size_t)(length - done) : PIECE_BYTES;
        read = trace_source_slice(dataset, H5T_NATIVE_UINT8, (size_t)done, count, bytes);
        if (read && fwrite(bytes, 1, count, stream) != count) {
            break;
        }
    }
    varve_free(bytes);
    trace_format_close(dataset);
    return read ? VARVE_OK : trace_source_damaged(reader, "/world", error);
}

static varve_status read_series(trace_reader *reader, const char *group, const char *name,
                                hid_t type, size_t first, size_t count, void *values,
                                varve_error *error) {
    hid_t dataset = trace_source_dataset(reader, group, name);
    bool read = first + count <= (size_t)reader->summary.frames + 1 &&
                trace_source_slice(dataset, type, first, count, values);
    trace_format_close(dataset);
    if (read) {
        return VARVE_OK;
    }
    char path[256];
    snprintf(path, sizeof(path), "/%s/%s", group, name);
    return trace_source_damaged(reader, path, error);
}

varve_status trace_reader_hashes(trace_reader *reader, const char *name, size_t first, size_t count,
                                 uint64_t *hashes, varve_error *error) {
    return read_series(reader, "hashes", name, H5T_NATIVE_UINT64, first, count, hashes, error);
}

varve_status trace_reader_metric(trace_reader *reader, const char *name, size_t first, size_t count,
                                 double *values, varve_error *error) {
    return read_series(reader, "metrics", name, H5T_NATIVE_DOUBLE, first, count, values, error);
}

varve_status trace_reader_series(trace_reader *reader, const trace_metric *metric, size_t first,
                                 size_t count, double *values, varve_error *error) {
    return read_series(reader, metric->counter ? "counters" : "metrics", metric->name,
                       H5T_NATIVE_DOUBLE, first, count, values, error);
}
