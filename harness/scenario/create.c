/* Makes a run: reads a scenario into a world, a script and expectations. */
#include "scenario/run.h"

#include "no_memory.h"
#include "platform/files.h"
#include "text/text.h"

#include <stdio.h>
#include <string.h>

/* ---- Reading keys ---------------------------------------------------------------------------- */

static void offer_keys(varve_nearest *nearest, const varve_table *table) {
    for (size_t i = 0; table && i < table->field_count; i++) {
        varve_nearest_offer(nearest, table->fields[i].name);
    }
}

varve_status run_check_keys(const varve_value *value, const varve_table *const tables[2],
                            const char *const *names, size_t name_count, varve_error *error) {
    EACH_VALUE(member, value) {
        const char *key = varve_value_key(member);
        bool known = keys_field(tables[0], key) || keys_field(tables[1], key);
        varve_nearest nearest = {.wanted = key};
        for (size_t i = 0; i < name_count && !known; i++) {
            known = strcmp(names[i], key) == 0;
            varve_nearest_offer(&nearest, names[i]);
        }
        if (!known) {
            offer_keys(&nearest, tables[0]);
            offer_keys(&nearest, tables[1]);
            return varve_value_refuse(member, error, "unknown key \"%.200s\"%s", key,
                                      varve_nearest_hint(&nearest, (char[VARVE_HINT_SIZE]){0}));
        }
    }
    return VARVE_OK;
}

varve_status run_take_keys(varve_run *run, const varve_table *table, varve_value *value,
                           void *record, varve_error *error) {
    varve_value *own = varve_value_create(NULL);
    EACH_VALUE(member, value) {
        if (keys_field(table, varve_value_key(member))) {
            varve_set_copy(varve_value_append(own, varve_value_key(member)), "", member);
            varve_value_remove(member);
        }
    }
    varve_error cause;
    varve_status status =
        own ? varve_record_read(run->memory, table, own, record, &cause) : no_memory(&cause);
    varve_value_destroy(own);
    if (status != VARVE_OK && error) {
        /* The copy did not know where in the document its keys came from. */
        varve_value_refuse(value, error, "%s", cause.message);
        size_t used = strlen(error->path);
        snprintf(error->path + used, sizeof error->path - used, "%s%s",
                 used && cause.path[0] ? "." : "", cause.path);
        error->status = status;
        error->column = cause.line ? cause.column : error->column;
        error->line = cause.line ? cause.line : error->line;
        if (cause.line) {
            memcpy(error->file, cause.file, sizeof error->file);
        }
    }
    return status;
}

varve_status run_find(const varve_run *run, varve_catalogue catalogue, const varve_value *value,
                      const char *key, size_t *index, varve_error *error) {
    const varve_value *name = varve_value_find(value, key);
    varve_error cause;
    if (varve_world_find(run->world, catalogue, varve_value_text(name), index, &cause)) {
        return varve_value_refuse(name, error, "%s", cause.message);
    }
    return VARVE_OK;
}

int32_t run_frame_at(const varve_run *run, double seconds) {
    double frames = floor(seconds * varve_world_context(run->world)->tick_rate + 0.5);
    return (int32_t)varve_min(frames, KEYS_MOST_FRAMES + 1.0);
}

/* ---- Reading a scenario ---------------------------------------------------------------------- */

static varve_status check_top_level(varve_run *run, varve_error *error) {
    if (varve_value_kind(run->working) != VARVE_OBJECT) {
        return varve_value_refuse(run->working, error,
                                  "a scenario is an object: {\"frames\": ...}");
    }
    VARVE_TRY(scenario_check_version(run->working, error));
    VARVE_LIST(const char *) names = {0};
    bool room = VARVE_PUSH(run->memory, &names, "seed") &&
                VARVE_PUSH(run->memory, &names, "script") &&
                VARVE_PUSH(run->memory, &names, "expect");
    for (size_t i = 0; room && varve_options_subsystem(&run->options, i); i++) {
        room = VARVE_PUSH(run->memory, &names, varve_options_subsystem(&run->options, i)->name);
    }
    if (!room) {
        return no_memory(error);
    }
    const varve_table *const tables[] = {&keys_header_table, varve_world_table()};
    varve_status status = run_check_keys(run->working, tables, names.items, names.count, error);
    if (status != VARVE_OK && error && strchr(error->path, '-')) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used,
                 " (a key with a hyphen is a plugin's, which must be loaded)");
    }
    return status;
}

static varve_status settle_length(varve_run *run, int32_t frames, varve_error *error) {
    const keys_header *header = &run->header;
    if (header->frames < 0 && header->duration < 0 && frames < 0) {
        return varve_value_refuse(run->working, error, "give \"frames\" or \"duration\"");
    }
    run->written_frames = header->duration >= 0 ? run_frame_at(run, header->duration)
                          : header->frames >= 0 ? header->frames
                                                : frames;
    run->frames = frames >= 0 ? frames : run->written_frames;
    if (run->frames > KEYS_MOST_FRAMES) {
        return varve_value_refuse(varve_value_find(run->scenario->document, "duration"), error,
                                  "the run is over the limit of %d frames", KEYS_MOST_FRAMES);
    }
    return VARVE_OK;
}

static bool settle_name(varve_run *run) {
    if (run->header.name) {
        return true;
    }
    const char *path = run->scenario->path;
    char *stem = varve_alloc_text(run->memory, path + os_folder_length(path));
    char *dot = stem ? strrchr(stem, '.') : NULL;
    if (dot && dot > stem) {
        *dot = 0;
    }
    run->header.name = stem;
    return stem != NULL;
}

static varve_status take_list(varve_run *run, const char *key, varve_value **list,
                              varve_error *error) {
    *list = varve_value_find(run->working, key);
    if (*list && varve_value_kind(*list) != VARVE_SEQUENCE) {
        return varve_value_refuse(*list, error, "expected a list");
    }
    varve_value_remove(*list);
    return VARVE_OK;
}

static void start_resolved(varve_run *run) {
    keys_header header = run->header;
    header.schema = NULL;
    header.frames = run->frames;
    header.duration = -1;
    run->resolved = varve_value_create(NULL);
    varve_record_write(&keys_header_table, &header, run->resolved);
    varve_set_number(run->resolved, "record.every", header.record.every);
    varve_world_describe(run->world, run->resolved);
}

/* A host that gives solids of its own is taken to be the one that was recorded. */
static varve_status stand_in_for_host(varve_run *run, varve_error *error) {
    const char *name = run->header.host_solids;
    if (name == NULL || run->options.solids) {
        return VARVE_OK;
    }
    const uint8_t *bytes;
    size_t size;
    VARVE_TRY(scenario_file_bytes(run->scenario, name, &bytes, &size, error));
    VARVE_TRY(text_blame_file(
        error, answers_read(run->memory, bytes, size, &run->host_answers, error), name));
    run->options.solids = answers_solids(run->host_answers);
    run->options.solids_user = run->host_answers;
    return VARVE_OK;
}

/* The plugins' tables are needed before there is a world to check them. */
static varve_status take_plugins(varve_run *run, varve_error *error) {
    size_t count = run->options.plugin_count;
    const varve_subsystem **plugins = varve_alloc(run->memory, count, sizeof(void *));
    if (plugins == NULL) {
        return no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        plugins[i] = run->options.plugins[i];
    }
    run->options.plugins = plugins;
    return varve_upgrade_plugins(run->memory, plugins, count, error);
}

static varve_status read_scenario(varve_run *run, int32_t frames, varve_error *error) {
    varve_value *script, *expect;
    VARVE_TRY(take_plugins(run, error));
    VARVE_TRY(scenario_merge_includes(run->scenario, error));
    VARVE_TRY(scenario_place_assets(run->scenario, &run->options, error));
    run->working = varve_value_create(NULL);
    varve_set_copy(run->working, "", run->scenario->document);
    VARVE_TRY(varve_value_status(run->scenario->document, error));
    VARVE_TRY(varve_value_status(run->working, error));
    VARVE_TRY(check_top_level(run, error));
    VARVE_TRY(run_take_keys(run, &keys_header_table, run->working, &run->header, error));
    VARVE_TRY(take_list(run, "script", &script, error));
    VARVE_TRY(take_list(run, "expect", &expect, error));
    VARVE_TRY(stand_in_for_host(run, error));
    VARVE_TRY(varve_world_create(run->working, &run->options, &run->world, error));
    VARVE_TRY(settle_length(run, frames, error));
    run->event_totals =
        varve_alloc(run->memory, varve_world_count(run->world, VARVE_ALL_EVENTS), sizeof(uint64_t));
    if (!run->event_totals || !settle_name(run)) {
        return no_memory(error);
    }
    start_resolved(run);
    VARVE_TRY(run_read_script(run, script, error));
    VARVE_TRY(run_read_expect(run, expect, error));
    VARVE_TRY(watch_create(run, error));
    VARVE_TRY(run_read_record(run, error));
    if (run->skipped) {
        varve_warn(varve_world_context(run->world),
                   "%s ends at frame %d, so %zu %s past that %s skipped", run->header.name,
                   run->frames, run->skipped, run->skipped == 1 ? "entry" : "entries",
                   run->skipped == 1 ? "is" : "are");
    }
    return varve_value_status(run->resolved, error);
}

varve_status scenario_take_options(const varve_options *given, varve_options *own,
                                   varve_error *error) {
    *own = (varve_options){0};
    if (given && (given->size == 0 || given->size > sizeof *own)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "varve_options.size is not this version's");
    }
    if (given) {
        memcpy(own, given, given->size);
    }
    own->size = sizeof *own;
    return VARVE_OK;
}

varve_status varve_run_create(varve_scenario *scenario, const varve_options *options,
                              int32_t frames, varve_run **run, varve_error *error) {
    *run = NULL;
    varve_options own;
    VARVE_TRY(scenario_take_options(options, &own, error));
    if (own.load_asset == NULL) {
        own.load_asset = varve_scenario_asset;
        own.asset_user = scenario;
    }
    varve_memory *memory = varve_memory_create(own.allocator);
    varve_run *made = memory ? varve_alloc(memory, 1, sizeof *made) : NULL;
    if (made == NULL) {
        varve_memory_destroy(memory);
        return no_memory(error);
    }
    *made = (varve_run){.memory = memory, .scenario = scenario, .options = own, .frame = -1};
    fenv_t host = scenario_enter_plain_maths();
    varve_status status = read_scenario(made, frames, error);
    fesetenv(&host);
    if (status != VARVE_OK) {
        varve_run_destroy(made);
        return scenario_blame(scenario, status, error);
    }
    *run = made;
    return VARVE_OK;
}

void varve_run_destroy(varve_run *run) {
    if (run) {
        varve_world_destroy(run->world);
        varve_value_destroy(run->working);
        varve_value_destroy(run->resolved);
        varve_value_destroy(run->commands);
        varve_memory_destroy(run->memory);
    }
}
