/* Gathers hashes and metrics, and appends them in batches. */
#include "trace/series.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK_FRAMES = 1024 };

/* Returns the line's dataset, to be closed. */
static hid_t add_line(trace_series *series, const char *name, bool metric, const char *unit,
                      const char *help) {
    trace_file *file = series->file;
    size_t size = sizeof("/metrics/") + strlen(name);
    trace_line line = {.path = varve_alloc(file->memory, size, 1),
                       .type = metric ? H5T_IEEE_F64LE : H5T_STD_U64LE,
                       .written = series->frames};
    if (line.path == NULL || !VARVE_PUSH(file->memory, &series->lines, line)) {
        return H5I_INVALID_HID;
    }
    snprintf(line.path, size, "/%s/%s", metric ? "metrics" : "hashes", name);
    /* A short run's one chunk would cost more to deflate at each commit than it could save. */
    bool is_long = series->planned > CHUNK_FRAMES;
    const double unknown = NAN;
    return trace_file_column(file, line.path, line.type, is_long ? CHUNK_FRAMES : series->planned,
                             metric && is_long, metric ? &unknown : NULL, unit, help);
}

/* A host may make new entities known at any frame, and with them their metrics. */
static void add_new_metrics(trace_series *series) {
    const varve_world *world = series->world;
    size_t count = varve_world_count(world, VARVE_ALL_METRICS);
    for (size_t i = series->lines.count - series->hash_count;
         i < count && trace_file_ok(series->file); i++) {
        const varve_quantity *metric = varve_world_quantity(world, VARVE_ALL_METRICS, i);
        hid_t dataset = add_line(series, varve_world_name(world, VARVE_ALL_METRICS, i), true,
                                 metric->unit, metric->help);
        if (metric->cache) {
            trace_file_integer(series->file, dataset, "cache", 1);
        }
        trace_file_close(series->file, dataset);
    }
}

void trace_series_open(trace_series *series, trace_file *file, varve_world *world, size_t planned) {
    *series = (trace_series){.file = file, .world = world, .planned = planned};
    series->hash_count = 1 + varve_world_count(world, VARVE_ALL_SUBSYSTEMS);
    series->hashes = varve_alloc(file->memory, series->hash_count, sizeof(uint64_t));
    trace_file_close(file, add_line(series, "world", false, "", "The world's hash at each frame"));
    for (size_t i = 1; i < series->hash_count; i++) {
        const varve_subsystem *subsystem = varve_world_subsystem(world, i - 1);
        hid_t dataset =
            add_line(series, subsystem->name, false, "", "The subsystem's hash at each frame");
        trace_file_integer(file, dataset, "behaviour", (int32_t)subsystem->behaviour);
        trace_file_close(file, dataset);
    }
    add_new_metrics(series);
}

void trace_series_frame(trace_series *series) {
    trace_file *file = series->file;
    varve_error error;
    if (varve_world_hash(series->world, series->hashes, series->hashes + 1, &error) != VARVE_OK) {
        trace_file_fail(file, error.status, "%s", error.message);
        return;
    }
    add_new_metrics(series);
    for (size_t i = 0; i < series->lines.count; i++) {
        uint64_t bits = 0;
        if (i < series->hash_count) {
            bits = series->hashes[i];
        } else {
            double value =
                varve_world_value(series->world, VARVE_ALL_METRICS, i - series->hash_count);
            memcpy(&bits, &value, sizeof(bits));
        }
        if (!VARVE_PUSH(file->memory, &series->lines.items[i].waiting, bits)) {
            return;
        }
    }
    series->frames++;
}

void trace_series_flush(trace_series *series) {
    for (size_t i = 0; i < series->lines.count; i++) {
        trace_line *line = &series->lines.items[i];
        trace_file_append(series->file, line->path, line->type, line->written, line->waiting.count,
                          line->waiting.items);
        line->written += line->waiting.count;
        line->waiting.count = 0;
    }
}
