/* The keys of a target, and how one is found. */
#include "bench/target.h"

#include <varve/scenario.h>

#include <string.h>

#include "output/embedded.h"
#include "platform/files.h"
#include "text/text.h"

enum { TARGET_VERSION = 1 };

const char *const target_shipped[] = {"ci", "host", "desktop", "handheld", "arm-board", NULL};

static const char *const kernel_names[] = {"auto",   "reference", "scalar", "avx2",
                                           "avx512", "neon",      NULL};

#define LIMIT .initial = TARGET_NO_LIMIT, .max = 1e300

static const varve_field budget_fields[] = {
    {VARVE_FIELD(target_budget, scenario), .help = "The name of the one scenario that it is for"},
    {VARVE_FIELD(target_budget, timer), .help = "frame, setup, a subsystem or SUBSYSTEM.PHASE"},
    {VARVE_FIELD(target_budget, counter), .help = "A work counter, in place of a timer"},
    {VARVE_FIELD(target_budget, metric), .help = "A metric, in place of a timer"},
    {VARVE_FIELD(target_budget, stat), .choices = bench_stat_names, .initial = -1,
     .help = "For a timer mean, unless it says otherwise; for a counter max, or total with set-up"},
    {VARVE_FIELD(target_budget, max_ms), LIMIT, .unit = "ms", .help = "A timer's limit"},
    {VARVE_FIELD(target_budget, max), LIMIT, .min = -1e300,
     .help = "A counter's or a metric's limit"},
    {VARVE_FIELD(target_budget, min), LIMIT, .min = -1e300, .help = "A metric's lower limit"},
    {VARVE_FIELD(target_budget, memory_mb), LIMIT, .unit = "MiB",
     .help = "The limit on peak memory, in place of a timer"},
    {VARVE_FIELD(target_budget, description), .help = "Free text, for the reader"},
};

static bool check_budget(const void *record, varve_complaint *complaint) {
    const target_budget *budget = record;
    bool max_ms = budget->max_ms != TARGET_NO_LIMIT, max = budget->max != TARGET_NO_LIMIT;
    bool min = budget->min != TARGET_NO_LIMIT, memory = budget->memory_mb != TARGET_NO_LIMIT;
    if (!!budget->timer + !!budget->counter + !!budget->metric + memory != 1) {
        return varve_complain(complaint, NULL, "give one of timer, counter, metric and memory_mb");
    }
    bool has_stat = budget->stat >= 0 && budget->stat != STAT_MAX;
    if (budget->timer) {
        return (max_ms && !max && !min && budget->stat != STAT_TOTAL) ||
               varve_complain(complaint, NULL,
                              "a timer takes max_ms, and mean, p50, p95, p99 or max as its stat");
    }
    if (budget->counter) {
        return (max && !max_ms && !min && (!has_stat || budget->stat == STAT_TOTAL)) ||
               varve_complain(complaint, NULL, "a counter takes max, and max or total as its stat");
    }
    if (budget->metric) {
        return ((max || min) && !max_ms && !has_stat) ||
               varve_complain(complaint, NULL,
                              "a metric takes max or min, which bound its worst frame");
    }
    return (!max && !min && !max_ms && !has_stat) ||
           varve_complain(complaint, NULL, "memory_mb is the limit, and takes no other");
}

static const varve_table budget_table = {VARVE_TABLE(target_budget, budget_fields),
                                         .check = check_budget};

static const varve_field target_fields[] = {
    {VARVE_FIELD_AS("$schema", target_keys, schema), .help = "For editors; Varve ignores it"},
    {VARVE_FIELD(target_keys, version), .initial = TARGET_VERSION, .min = 1, .max = TARGET_VERSION,
     .help = "The version of the target format"},
    {VARVE_FIELD(target_keys, name), .help = "The target's name"},
    {VARVE_FIELD(target_keys, description), .help = "Free text, for the reader"},
    {VARVE_FIELD(target_keys, cpu),
     .help = "Part of the processor's name or of the device-tree model; without it, any machine"},
    {VARVE_FIELD(target_keys, threads), .min = 1, .max = 1024,
     .help = "How many threads to use; by default one for each core"},
    {VARVE_FIELD(target_keys, kernel), .choices = kernel_names, .help = "The kernel to use"},
    {VARVE_LIST_FIELD(target_keys, cores), .min = 0, .max = 1023, .max_count = 1024,
     .help = "The processors, by number, that the threads are pinned to"},
    {VARVE_FIELD(target_keys, warmup), .min = 0, .max = 1000,
     .help = "Untimed runs of each scenario before the timed ones"},
    {VARVE_LIST_FIELD(target_keys, budgets), .table = &budget_table, .max_count = 100000,
     .help = "What may be spent"},
};

const varve_table target_table = {VARVE_TABLE(target_keys, target_fields)};

static varve_status read_document(const char *name, varve_value **document, varve_error *error) {
    varve_nearest nearest = {.wanted = name};
    for (const char *const *shipped = target_shipped; *shipped; shipped++) {
        if (strcmp(*shipped, name) == 0) {
            const char *text = embedded_text(name);
            return varve_json_parse(text, strlen(text), name, document, error);
        }
        varve_nearest_offer(&nearest, *shipped);
    }
    if (!strpbrk(name, "./") && !os_exists(name)) {
        char hint[VARVE_HINT_SIZE];
        varve_nearest_hint(&nearest, hint);
        return varve_error_set(error, VARVE_BAD_INPUT, "unknown target \"%s\"%s See varve list.",
                               name, hint[0] ? hint : ".");
    }
    return varve_json_load(name, document, error);
}

varve_status target_load(varve_memory *memory, const char *name, bench_target *target,
                         varve_error *error) {
    *target = (bench_target){.file = name};
    VARVE_TRY(read_document(name, &target->document, error));
    const varve_value *version = varve_value_find(target->document, "version");
    varve_status status =
        varve_value_number(version) > TARGET_VERSION
            ? varve_value_refuse(version, error, "this version needs a later Varve than %s",
                                 varve_version())
            : varve_record_read(memory, &target_table, target->document, &target->keys, error);
    if (status == VARVE_OK && target->keys.name == NULL) {
        target->keys.name = varve_alloc_text(memory, name);
    }
    return text_blame_file(error, status, name);
}
