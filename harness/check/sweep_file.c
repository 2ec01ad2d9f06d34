/* A sweep's results as JSON, and back. Seeds and hashes are strings, which no reader rounds. */
#include "check/sweep.h"
#include "no_memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SWEEP_KIND "varve-sweep"

/* ---- Writing -------------------------------------------------------------------------------- */

static void set_digits(varve_value *value, const char *key, const char *format, uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, format, number);
    varve_set_text(value, key, text);
}

static void write_cell(const sweep_results *results, size_t cell, varve_value *parent) {
    varve_value *values = varve_set_kind(parent, "vary", VARVE_OBJECT);
    for (size_t axis = 0; axis < results->axes.count; axis++) {
        varve_value *member = varve_value_append(values, results->axes.items[axis].key);
        const char *value = sweep_value(results, cell, axis);
        double number;
        if (sweep_value_number(value, &number)) {
            varve_set_number(member, "", number);
        } else {
            varve_set_text(member, "", value);
        }
    }
}

static void write_run(const sweep_results *results, const sweep_run *run, varve_value *value) {
    set_digits(value, "seed", "%" PRIu64, run->seed);
    if (results->axes.count > 0) {
        write_cell(results, run->cell, value);
    }
    if (run->values) {
        set_digits(value, "hash", "%016" PRIx64, run->hash);
        varve_set_numbers(value, "values", run->values, results->metrics.count);
    }
    if (run->failure != FINDING_NONE) {
        varve_set_text(value, "failure.kind", finding_kind_names[run->failure]);
        varve_set_number(value, "failure.frame", run->frame);
        varve_set_text(value, "failure.message", run->message);
        varve_set_text(value, "failure.file", run->file);
    }
}

static void write_summary(const sweep_results *results, varve_value *root) {
    varve_set_flag(root, "passed", sweep_failures(results) == 0);
    varve_set_number(root, "failures", (double)sweep_failures(results));
    varve_value *metrics = varve_set_kind(root, "metrics", VARVE_SEQUENCE);
    for (size_t i = 0; i < results->metrics.count; i++) {
        varve_value *metric = varve_set_kind(metrics, "[]", VARVE_OBJECT);
        varve_set_text(metric, "name", results->metrics.items[i]);
        double stats[SWEEP_STATS];
        bool known = sweep_spread(results, i, stats);
        for (size_t j = 0; known && j < SWEEP_STATS; j++) {
            varve_set_number(metric, sweep_stat_names[j], stats[j]);
        }
    }
}

static void write_grid(const sweep_results *results, varve_value *root) {
    for (size_t i = 0; i < results->axes.count; i++) {
        const sweep_axis *axis = &results->axes.items[i];
        varve_value *value = varve_set_kind(root, "vary[]", VARVE_OBJECT);
        varve_set_text(value, "key", axis->key);
        for (size_t j = 0; j < axis->values.count; j++) {
            varve_set_text(value, "values[]", axis->values.items[j]);
        }
    }
    varve_value *cells = varve_set_kind(root, "grid", VARVE_SEQUENCE);
    for (size_t first = 0; first < results->runs.count;) {
        sweep_results cell = sweep_cell_from(results, first);
        varve_value *value = varve_set_kind(cells, "[]", VARVE_OBJECT);
        write_cell(results, cell.runs.items->cell, value);
        write_summary(&cell, value);
        first += cell.runs.count;
    }
}

void sweep_write(const sweep_results *results, varve_value *root) {
    varve_set_text(root, "format", SWEEP_KIND);
    varve_set_number(root, "version", results->axes.count > 0 ? SWEEP_FORMAT : 1);
    varve_set_text(root, "name", results->name);
    set_digits(root, "scenario", "%016" PRIx64, results->scenario);
    varve_set_number(root, "frames", results->frames);
    varve_set_number(root, "chaos", results->chaos);
    varve_set_flag(root, "verify", results->verify);
    set_digits(root, "first_seed", "%" PRIu64, results->first_seed);
    set_digits(root, "last_seed", "%" PRIu64, results->last_seed);
    varve_set_number(root, "shard", results->shard);
    varve_set_number(root, "shards", results->shards);
    write_summary(results, root);
    if (results->axes.count > 0) {
        write_grid(results, root);
    }
    varve_value *runs = varve_set_kind(root, "runs", VARVE_SEQUENCE);
    for (size_t i = 0; i < results->runs.count; i++) {
        write_run(results, &results->runs.items[i], varve_set_kind(runs, "[]", VARVE_OBJECT));
    }
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* The first fault is kept, and later reads give harmless values, so callers check once. */
typedef struct reader {
    varve_memory *memory;
    varve_status status;
    varve_error *error;
} reader;

static void require(reader *r, bool sound, const varve_value *parent, const char *key) {
    if (!sound && r->status == VARVE_OK) {
        r->status = varve_value_refuse(
            parent, r->error, "the sweep's results are damaged: `%s` is missing or wrong", key);
    }
}

static const char *read_text(reader *r, const varve_value *parent, const char *key) {
    const char *text = varve_value_text(varve_value_find(parent, key));
    require(r, text, parent, key);
    text = text ? varve_alloc_text(r->memory, text) : NULL;
    return text ? text : "";
}

static int32_t read_integer(reader *r, const varve_value *parent, const char *key, int32_t min,
                            int32_t max) {
    const varve_value *value = varve_value_find(parent, key);
    double number = varve_value_number(value);
    int32_t integer = (int32_t)varve_clamp(number, min, max);
    require(r, value && varve_value_kind(value) == VARVE_NUMBER && number == integer, parent, key);
    return integer;
}

static uint64_t read_seed(reader *r, const varve_value *parent, const char *key) {
    uint64_t seed = 0;
    const char *end = sweep_parse_seed(varve_value_text(varve_value_find(parent, key)), &seed);
    require(r, end && !*end, parent, key);
    return seed;
}

static uint64_t read_hash(reader *r, const varve_value *parent, const char *key) {
    const char *text = varve_value_text(varve_value_find(parent, key));
    require(r, text && strspn(text, "0123456789abcdef") == 16 && !text[16], parent, key);
    return text ? strtoull(text, NULL, 16) : 0;
}

static void read_failure(reader *r, const varve_value *failure, sweep_run *run) {
    const char *kind = read_text(r, failure, "kind");
    for (finding_kind k = FINDING_NONE; k < FINDING_KINDS; k++) {
        run->failure = strcmp(kind, finding_kind_names[k]) == 0 ? k : run->failure;
    }
    require(r, run->failure != FINDING_NONE, failure, "kind");
    run->frame = read_integer(r, failure, "frame", -1, INT32_MAX);
    run->message = read_text(r, failure, "message");
    run->file = read_text(r, failure, "file");
}

static void read_run(reader *r, const varve_value *value, size_t metric_count, sweep_run *run) {
    require(r, read_seed(r, value, "seed") == run->seed, value, "seed");
    const varve_value *failure = varve_value_find(value, "failure");
    const varve_value *values = varve_value_find(value, "values");
    if (failure) {
        read_failure(r, failure, run);
    }
    require(r, values ? varve_value_count(values) == metric_count : !!failure, value, "values");
    if (!values || r->status != VARVE_OK) {
        return;
    }
    run->hash = read_hash(r, value, "hash");
    double *number = varve_alloc(r->memory, metric_count, sizeof *number);
    run->values = number;
    for (const varve_value *item = varve_value_first(values); item && number;
         item = varve_value_next(item)) {
        varve_kind kind = varve_value_kind(item);
        require(r, kind == VARVE_NUMBER || kind == VARVE_NULL, value, "values");
        *number++ = kind == VARVE_NUMBER ? varve_value_number(item) : NAN;
    }
}

static void read_axes(reader *r, const varve_value *root, sweep_results *results) {
    for (const varve_value *item = varve_value_first(varve_value_find(root, "vary")); item;
         item = varve_value_next(item)) {
        sweep_axis axis = {.key = read_text(r, item, "key")};
        for (const varve_value *value = varve_value_first(varve_value_find(item, "values")); value;
             value = varve_value_next(value)) {
            (void)VARVE_PUSH(r->memory, &axis.values, read_text(r, value, ""));
        }
        (void)VARVE_PUSH(r->memory, &results->axes, axis);
    }
    require(r, sweep_is_within_limit(results), root, "vary");
}

static void read_head(reader *r, const varve_value *root, sweep_results *results) {
    results->name = read_text(r, root, "name");
    results->scenario = read_hash(r, root, "scenario");
    results->frames = read_integer(r, root, "frames", 0, INT32_MAX);
    results->chaos = read_integer(r, root, "chaos", 0, INT32_MAX);
    results->verify = varve_value_flag(varve_value_find(root, "verify"));
    results->first_seed = read_seed(r, root, "first_seed");
    results->last_seed = read_seed(r, root, "last_seed");
    require(r,
            results->first_seed <= results->last_seed &&
                results->last_seed - results->first_seed < SWEEP_MAX_SEEDS,
            root, "last_seed");
    read_axes(r, root, results);
    results->shards = read_integer(r, root, "shards", 1, SWEEP_MAX_SEEDS);
    results->shard = read_integer(r, root, "shard", 1, results->shards);
    for (const varve_value *metric = varve_value_first(varve_value_find(root, "metrics")); metric;
         metric = varve_value_next(metric)) {
        (void)VARVE_PUSH(r->memory, &results->metrics, read_text(r, metric, "name"));
    }
}

varve_status sweep_read(varve_memory *memory, const varve_value *root, sweep_results *results,
                        varve_error *error) {
    *results = (sweep_results){0};
    const char *kind = varve_value_text(varve_value_find(root, "format"));
    if (!kind || strcmp(kind, SWEEP_KIND) != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "this is not what `sweep --out` writes");
    }
    reader r = {.memory = memory, .error = error};
    int32_t version = read_integer(&r, root, "version", 1, INT32_MAX);
    if (version > SWEEP_FORMAT) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "these results have version %d, and this varve reads up to %d",
                               version, SWEEP_FORMAT);
    }
    read_head(&r, root, results);
    VARVE_TRY(r.status);
    const varve_value *runs = varve_value_find(root, "runs");
    require(&r, varve_value_count(runs) == sweep_share(results), root, "runs");
    for (const varve_value *item = varve_value_first(runs); item && r.status == VARVE_OK;
         item = varve_value_next(item)) {
        sweep_run run = sweep_run_at(results, results->runs.count);
        read_run(&r, item, results->metrics.count, &run);
        if (!VARVE_PUSH(memory, &results->runs, run)) {
            break;
        }
    }
    return varve_memory_failed(memory) ? no_memory(error) : r.status;
}
