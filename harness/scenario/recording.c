/* What a scenario's `record` asks for. */
#include "scenario/run.h"
#include "text/text.h"

#include <stdio.h>
#include <string.h>

/* Whether a list names an array or an event; with `broadly`, also by naming only its owner. */
static bool lists(const keys_names *names, const char *subsystem, const char *owner,
                  const char *name, bool broadly) {
    for (size_t i = 0; i < names->count; i++) {
        const char *text = names->items[i];
        if (strcmp(text, name) == 0 || text_is_dotted(text, owner, name) ||
            text_is_dotted(text, subsystem, name) ||
            (broadly && (strcmp(text, owner) == 0 || strcmp(text, subsystem) == 0))) {
            return true;
        }
    }
    return false;
}

static bool is_on_request(const varve_run *run, const char *subsystem, const char *name) {
    for (size_t i = 0; i < varve_world_count(run->world, VARVE_ALL_EVENTS); i++) {
        if (varve_world_events(run->world, i)->type->on_request &&
            text_is_dotted(varve_world_name(run->world, VARVE_ALL_EVENTS, i), subsystem, name)) {
            return true;
        }
    }
    return false;
}

bool varve_run_records(const varve_run *run, const char *subsystem, const char *owner,
                       const char *name) {
    const keys_record *record = &run->header.record;
    bool broadly = !is_on_request(run, subsystem, name);
    return (broadly && record->only.count == 0) ||
           lists(&record->only, subsystem, owner, name, broadly) ||
           lists(&record->also, subsystem, owner, name, broadly);
}

bool varve_run_records_frame(const varve_run *run, int32_t frame) {
    return frame % run->header.record.every == 0 || frame == run->frames;
}

static void offer_outputs(const varve_subsystem *subsystem, varve_nearest *nearest, bool *known) {
    for (size_t i = 0; i < subsystem->array_count + subsystem->event_count; i++) {
        const char *name = i < subsystem->array_count
                               ? subsystem->arrays[i].name
                               : subsystem->events[i - subsystem->array_count].name;
        *known = *known || strcmp(name, nearest->wanted) == 0;
        varve_nearest_offer(nearest, name);
    }
}

static varve_status check_name(const varve_run *run, const varve_value *value, varve_error *error) {
    const char *text = varve_value_text(value), *dot = strchr(text, '.');
    char owner[256];
    snprintf(owner, sizeof owner, "%.*s", (int)strcspn(text, "."), text);
    bool known = varve_name(varve_world_context(run->world), varve_id_of(owner))[0] != 0;
    if (dot && !known) {
        varve_error cause;
        varve_world_find(run->world, VARVE_ALL_ENTITIES, owner, &(size_t){0}, &cause);
        return varve_value_refuse(value, error, "%s", cause.message);
    }
    known = known && !dot;
    varve_nearest nearest = {.wanted = dot ? dot + 1 : text};
    for (size_t i = 0; varve_world_subsystem(run->world, i); i++) {
        offer_outputs(varve_world_subsystem(run->world, i), &nearest, &known);
    }
    if (known) {
        return VARVE_OK;
    }
    return varve_value_refuse(value, error, "unknown array or event \"%.200s\"%s", nearest.wanted,
                              varve_nearest_hint(&nearest, (char[VARVE_HINT_SIZE]){0}));
}

varve_status run_read_record(varve_run *run, varve_error *error) {
    EACH_VALUE(list, varve_value_find(run->scenario->document, "record")) {
        EACH_VALUE(name, list) {
            VARVE_TRY(check_name(run, name, error));
        }
    }
    size_t event = 0;
    const varve_subsystem *subsystem;
    for (size_t i = 0; (subsystem = varve_world_subsystem(run->world, i)); i++) {
        for (size_t j = 0; j < subsystem->event_count; j++, event++) {
            if (varve_run_records(run, subsystem->name, subsystem->name,
                                  subsystem->events[j].name)) {
                varve_world_request_events(run->world, event);
            }
        }
    }
    return VARVE_OK;
}
