/* Reads a scenario's script: when each entry runs, and a check of its command. */
#include "no_memory.h"
#include "scenario/run.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

/* The command of an entry that has not been read yet; NULL if there is something wrong with it. */
static const varve_command_type *type_of(const varve_run *run, const varve_value *value) {
    const char *name = varve_value_text(varve_value_find(value, "do"));
    return name ? varve_world_command_type(run->world, name) : NULL;
}

static bool adds_entity(const varve_command_type *type) {
    const varve_field *id = type ? keys_field(type->table, "id") : NULL;
    return id && id->declares && !type->patches;
}

static varve_status read_timing(varve_run *run, varve_value *value, run_entry *entry,
                                varve_error *error) {
    if (varve_value_kind(value) != VARVE_OBJECT) {
        return varve_value_refuse(value, error, "expected an object");
    }
    const varve_command_type *type = type_of(run, value);
    if (type) {
        const varve_table *const tables[] = {type->table, &keys_entry_table};
        VARVE_TRY(run_check_keys(value, tables, (const char *const[]){"when"}, 1, error));
    }
    const varve_value *command = varve_value_find(value, "do");
    const varve_value *delay = varve_value_find(value, "delay");
    varve_value *when = varve_value_find(value, "when");
    const keys_entry *keys = &entry->keys;
    VARVE_TRY(run_take_keys(run, &keys_entry_table, value, &entry->keys, error));
    varve_value_remove(when);
    if (type == NULL) {
        varve_error cause;
        varve_world_prepare(run->world, keys->command, NULL, &cause);
        return varve_value_refuse(command, error, "%s", cause.message);
    }
    if ((keys->frame >= 0) + (keys->at >= 0) + (when != NULL) + (keys->upon.event != NULL) > 1) {
        return varve_value_refuse(value, error, "give only one of frame, at, when and upon");
    }
    if (delay && !when && !keys->upon.event) {
        return varve_value_refuse(delay, error, "a delay goes with when or upon");
    }
    entry->delay = delay ? run_frame_at(run, keys->delay) : 0;
    entry->args = value;
    return VARVE_OK;
}

typedef VARVE_LIST(const char *) id_list;

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The ids that some entry removes with `forget`, in order. They may be added more than once. */
static bool list_forgotten(varve_run *run, id_list *ids) {
    for (size_t i = 0; i < run->script.count; i++) {
        const run_entry *entry = &run->script.items[i];
        if (varve_world_command_type(run->world, entry->keys.command)->removes &&
            varve_value_flag(varve_value_find(entry->args, "forget")) &&
            !VARVE_PUSH(run->memory, ids, text_at(entry->args, "id"))) {
            return false;
        }
    }
    if (ids->count) {
        qsort(ids->items, ids->count, sizeof(const char *), by_text);
    }
    return true;
}

static bool is_taken(const varve_run *run, const id_list *forgotten, const char *id) {
    return !run->header.recorded &&
           varve_world_find(run->world, VARVE_ALL_ENTITIES, id, &(size_t){0}, NULL) == VARVE_OK &&
           !(forgotten->count &&
             bsearch(&id, forgotten->items, forgotten->count, sizeof id, by_text));
}

static varve_status check_command(varve_run *run, run_entry *entry, const id_list *forgotten,
                                  varve_error *error) {
    const varve_command_type *type = varve_world_command_type(run->world, entry->keys.command);
    const varve_value *id = varve_value_find(entry->args, "id");
    if (adds_entity(type) && varve_value_text(id) &&
        is_taken(run, forgotten, varve_value_text(id))) {
        return varve_value_refuse(id, error, "the id \"%s\" is used twice", varve_value_text(id));
    }
    const varve_field *position = keys_field(type->table, "position");
    /* To a patch, a key left out means "as it is"; and with `follow`, a position is an offset. */
    if (entry->keys.upon.event && position && !varve_value_find(entry->args, "position") &&
        !type->patches && !varve_value_text(varve_value_find(entry->args, "follow"))) {
        entry->position_length = position->planar ? 2 : position->length;
    }
    /* The event will give the position, but the check needs one now. */
    varve_value *stand_in = NULL;
    if (entry->position_length && position->required) {
        stand_in = varve_set_numbers(entry->args, "position", (const double[3]){0},
                                     entry->position_length);
    }
    VARVE_TRY(varve_world_prepare(run->world, entry->keys.command, entry->args, error));
    varve_value_remove(stand_in);
    return VARVE_OK;
}

static varve_status refuse_output_only(const varve_run *run, size_t event, const varve_value *value,
                                       varve_error *error) {
    if (varve_world_events(run->world, event)->type->on_request) {
        return varve_value_refuse(varve_value_find(value, "event"), error,
                                  "this event is output only: a script cannot react to it");
    }
    return VARVE_OK;
}

static varve_status read_condition(varve_run *run, const varve_value *value, run_entry *entry,
                                   varve_error *error) {
    run_test test = {0};
    VARVE_TRY(run_read_test(run, value, &test, error));
    if (test.keys.always) {
        return varve_value_refuse(varve_value_find(value, "always"), error,
                                  "a condition cannot have always");
    }
    if (test.keys.event) {
        VARVE_TRY(refuse_output_only(run, test.index, value, error));
    } else if (varve_world_quantity(run->world, VARVE_ALL_METRICS, test.index)->cache) {
        return varve_value_refuse(varve_value_find(value, "metric"), error,
                                  "%s describes a cache, so a script cannot react to it",
                                  test.keys.metric);
    }
    return VARVE_PUSH(run->memory, &entry->when, test) ? VARVE_OK : no_memory(error);
}

static varve_status read_when(varve_run *run, const varve_value *when, run_entry *entry,
                              varve_error *error) {
    if (varve_value_kind(when) != VARVE_SEQUENCE) {
        return read_condition(run, when, entry, error);
    }
    EACH_VALUE(test, when) {
        VARVE_TRY(read_condition(run, test, entry, error));
    }
    return entry->when.count ? VARVE_OK : varve_value_refuse(when, error, "the list has no test");
}

static varve_status read_upon(varve_run *run, const varve_value *upon, run_entry *entry,
                              varve_error *error) {
    VARVE_TRY(run_find(run, VARVE_ALL_EVENTS, upon, "event", &entry->event, error));
    VARVE_TRY(refuse_output_only(run, entry->event, upon, error));
    return run_read_id(run, upon, &entry->event_id, error);
}

/* `written` is the entry in the scenario's own document, which still has all its keys. */
static varve_status plan(varve_run *run, const varve_value *written, size_t index,
                         varve_error *error) {
    run_entry *entry = &run->script.items[index];
    const varve_value *when = varve_value_find(written, "when");
    const varve_value *upon = varve_value_find(written, "upon");
    if (when || upon) {
        VARVE_TRY(when ? read_when(run, when, entry, error) : read_upon(run, upon, entry, error));
        return VARVE_PUSH(run->memory, &run->triggered, index) ? VARVE_OK : no_memory(error);
    }
    int32_t frame = entry->keys.at >= 0     ? run_frame_at(run, entry->keys.at)
                    : entry->keys.frame > 0 ? entry->keys.frame
                                            : 0;
    if (entry->keys.until >= 0 && entry->keys.until < frame) {
        return varve_value_refuse(varve_value_find(written, "until"), error,
                                  "until is before the entry's frame, %d", frame);
    }
    run->skipped += frame > run->frames;
    return run_schedule(run, (run_due){.frame = frame, .entry = index}) ? VARVE_OK
                                                                        : no_memory(error);
}

varve_status run_read_script(varve_run *run, varve_value *list, varve_error *error) {
    if (!VARVE_RESIZE(run->memory, &run->script, varve_value_count(list))) {
        return no_memory(error);
    }
    size_t index = 0;
    EACH_VALUE(value, list) {
        VARVE_TRY(read_timing(run, value, &run->script.items[index++], error));
    }
    id_list forgotten = {0};
    if (!list_forgotten(run, &forgotten)) {
        return no_memory(error);
    }
    /* Entities are added first, so that an entry may name one that a later entry adds. */
    for (int adding = 1; adding >= 0; adding--) {
        for (size_t i = 0; i < run->script.count; i++) {
            run_entry *entry = &run->script.items[i];
            if (adds_entity(varve_world_command_type(run->world, entry->keys.command)) == adding) {
                VARVE_TRY(check_command(run, entry, &forgotten, error));
            }
        }
    }
    varve_list_free(&forgotten);
    /* Entries past the end stay in the resolved script: one may add an id that others name. */
    const varve_value *written = varve_value_find(run->scenario->document, "script");
    index = 0;
    EACH_VALUE(value, written) {
        VARVE_TRY(plan(run, value, index++, error));
    }
    if (written) {
        varve_set_copy(run->resolved, "script", written);
    }
    return VARVE_OK;
}
