/* Gathers hashes, metrics and counters, and appends them in batches. */
#include "trace/series.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK_FRAMES = 1024 };

/* The index of the one counter that is the run's, and not the world's. */
#define SCRIPT_LOOKS SIZE_MAX

/* Returns the line's dataset, to be closed. A hash is of VARVE_ALL_SUBSYSTEMS. */
static hid_t add_line(trace_series *series, varve_catalogue catalogue, size_t index,
                      const char *name, const char *unit, const char *help) {
    trace_file *file = series->file;
    bool metric = catalogue != VARVE_ALL_SUBSYSTEMS;
    const char *group = !metric                          ? "hashes"
                        : catalogue == VARVE_ALL_METRICS ? "metrics"
                                                         : "counters";
    size_t size = sizeof("/counters/") + strlen(name);
    trace_line line = {.path = varve_alloc(file->memory, size, 1),
                       .type = metric ? H5T_IEEE_F64LE : H5T_STD_U64LE,
                       .catalogue = catalogue,
                       .index = index,
                       .written = series->frames};
    if (line.path == NULL || !VARVE_PUSH(file->memory, &series->lines, line)) {
        return H5I_INVALID_HID;
    }
    snprintf(line.path, size, "/%s/%s", group, name);
    /* A short run's one chunk would cost more to deflate at each commit than it could save. */
    bool is_long = series->planned > CHUNK_FRAMES;
    const double unknown = NAN;
    return trace_file_column(file, line.path, line.type, is_long ? CHUNK_FRAMES : series->planned,
                             metric && is_long, metric ? &unknown : NULL, unit, help);
}

static void add_quantity(trace_series *series, varve_catalogue catalogue, size_t index) {
    const varve_quantity *quantity = varve_world_quantity(series->world, catalogue, index);
    hid_t dataset =
        add_line(series, catalogue, index, varve_world_name(series->world, catalogue, index),
                 quantity->unit, quantity->help);
    if (quantity->cache) {
        trace_file_integer(series->file, dataset, "cache", 1);
    }
    trace_file_close(series->file, dataset);
}

/* A host may make new entities known at any frame, and with them their metrics. */
static void add_new_metrics(trace_series *series) {
    size_t count = varve_world_count(series->world, VARVE_ALL_METRICS);
    while (series->metric_count < count && trace_file_ok(series->file)) {
        add_quantity(series, VARVE_ALL_METRICS, series->metric_count++);
    }
}

void trace_series_add_counters(trace_series *series, const varve_run *run) {
    trace_file *file = series->file;
    trace_file_close(file, trace_file_group(file, file->id, "counters"));
    size_t count = varve_world_count(series->world, VARVE_ALL_COUNTERS);
    for (size_t i = 0; i < count && trace_file_ok(file); i++) {
        add_quantity(series, VARVE_ALL_COUNTERS, i);
    }
    series->run = run;
    trace_file_close(file, add_line(series, VARVE_ALL_COUNTERS, SCRIPT_LOOKS, "script.looks", "",
                                    "Times that a test or a script entry was looked at"));
}

void trace_series_open(trace_series *series, trace_file *file, varve_world *world, size_t planned) {
    *series = (trace_series){.file = file, .world = world, .planned = planned};
    series->hash_count = 1 + varve_world_count(world, VARVE_ALL_SUBSYSTEMS);
    series->hashes = varve_alloc(file->memory, series->hash_count, sizeof(uint64_t));
    trace_file_close(file, add_line(series, VARVE_ALL_SUBSYSTEMS, 0, "world", "",
                                    "The world's hash at each frame"));
    for (size_t i = 1; i < series->hash_count; i++) {
        const varve_subsystem *subsystem = varve_world_subsystem(world, i - 1);
        hid_t dataset = add_line(series, VARVE_ALL_SUBSYSTEMS, i, subsystem->name, "",
                                 "The subsystem's hash at each frame");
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
            const trace_line *line = &series->lines.items[i];
            double value = line->index == SCRIPT_LOOKS
                               ? (double)(varve_run_work(series->run) - series->looks)
                               : varve_world_value(series->world, line->catalogue, line->index);
            memcpy(&bits, &value, sizeof(bits));
        }
        if (!VARVE_PUSH(file->memory, &series->lines.items[i].waiting, bits)) {
            return;
        }
    }
    series->looks = series->run != NULL ? varve_run_work(series->run) : 0;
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
