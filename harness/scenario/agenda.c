/* Plays a script: keeps the times at which its entries are due, and adds those that a frame sets
 * off. */
#include "no_memory.h"
#include "scenario/heap.h"
#include "scenario/run.h"

#include <assert.h>
#include <string.h>

/* Entries that set one another off more than once over would otherwise fill all memory. A chain
 * reaction is known long before the limit: frame after frame, it raises the most that ever waited
 * by half or more. */
enum { MOST_PENDING = 1 << 21, CHAIN_PENDING = 1 << 16, CHAIN_SURGES = 6 };

static bool is_sooner(const void *left, const void *right) {
    const run_due *a = left, *b = right;
    return a->frame != b->frame   ? a->frame < b->frame
           : a->entry != b->entry ? a->entry < b->entry
                                  : a->serial < b->serial;
}

bool run_schedule(varve_run *run, run_due due) {
    int32_t until = run->script.items[due.entry].keys.until;
    if (due.frame > run->frames || (until >= 0 && due.frame > until)) {
        return true;
    }
    due.serial = run->serial++;
    if (!VARVE_RESERVE(run->memory, &run->agenda, run->agenda.count + 1)) {
        return false;
    }
    heap_push(run->agenda.items, run->agenda.count++, sizeof due, &due, is_sooner);
    return true;
}

static varve_status queue_command(varve_run *run, const run_due *due, varve_error *error) {
    const run_entry *entry = &run->script.items[due->entry];
    if (run->commands == NULL) {
        run->commands = varve_set_kind(varve_value_create(NULL), "", VARVE_SEQUENCE);
    }
    varve_value *args = varve_set_copy(run->commands, "[]", entry->args);
    if (due->placed) {
        const double position[] = {due->position.x, due->position.y, due->position.z};
        varve_set_numbers(args, "position", position, entry->position_length);
    }
    VARVE_TRY(varve_value_status(args, error));
    varve_error cause;
    varve_status status = varve_world_command(run->world, entry->keys.command, args, &cause);
    if (status == VARVE_BAD_INPUT) {
        /* The entry passed its check, so the event's position is at fault. */
        varve_warn(varve_world_context(run->world), "frame %d: %s was skipped: %s", (int)due->frame,
                   entry->keys.command, cause.message);
        return VARVE_OK;
    }
    varve_value *shown = varve_set_kind(run->commands, "[]", VARVE_OBJECT);
    varve_set_text(shown, "do", entry->keys.command);
    EACH_VALUE(member, args) {
        varve_set_copy(varve_value_append(shown, varve_value_key(member)), "", member);
    }
    return status == VARVE_OK && VARVE_PUSH(run->memory, &run->ran, shown)
               ? varve_value_status(shown, error)
               : no_memory(error);
}

varve_status run_queue_commands(varve_run *run, int32_t frame, varve_error *error) {
    varve_value_destroy(run->commands);
    run->commands = NULL;
    run->ran.count = 0;
    while (run->agenda.count && run->agenda.items[0].frame <= frame) {
        run_due due = run->agenda.items[0];
        heap_pop(run->agenda.items, --run->agenda.count, sizeof due, is_sooner);
        VARVE_TRY(queue_command(run, &due, error));
        int32_t every = run->script.items[due.entry].keys.every;
        due.frame = (int64_t)frame + every;
        if (every > 0 && !run_schedule(run, due)) {
            return no_memory(error);
        }
    }
    return VARVE_OK;
}

/* ---- Triggers -------------------------------------------------------------------------------- */

static const varve_field *place_field(const varve_table *table) {
    for (size_t i = 0; table && i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        if (field->type == VARVE_REAL && field->length > 1 &&
            varve_kinds_include("point position", field->name)) {
            return field;
        }
    }
    return NULL;
}

static bool is_over_the_limit(const varve_run *run) {
    return run->agenda.count > MOST_PENDING + run->script.count;
}

bool run_set_off(varve_run *run, size_t index, const varve_events *events, size_t row) {
    const run_entry *entry = &run->script.items[index];
    run_due due = {.frame = (int64_t)run->frame + 1 + entry->delay, .entry = index};
    const varve_table *table = events ? events->type->table : NULL;
    const varve_field *place = entry->position_length ? place_field(table) : NULL;
    if (place) {
        due.placed = true;
        varve_element element = varve_field_element(place);
        const char *at = (const char *)events->rows + row * table->record_size + place->offset;
        double position[3] = {0};
        for (size_t i = 0; i < place->length; i++) {
            position[i] = varve_element_value(element, at + i * varve_element_size(element));
        }
        due.position = varve_v3(position[0], position[1], position[2]);
    }
    run->last_set_off = index;
    return is_over_the_limit(run) || run_schedule(run, due);
}

varve_status run_check_agenda(varve_run *run, varve_error *error) {
    size_t waiting = run->agenda.count;
    if (waiting > run->most_waiting) {
        run->surges = 2 * waiting >= 3 * run->most_waiting ? run->surges + 1 : 0;
        run->most_waiting = waiting;
    }
    bool runs_away = run->surges >= CHAIN_SURGES && waiting > CHAIN_PENDING + run->script.count &&
                     run->frames - run->frame >= CHAIN_SURGES;
    if (!runs_away && !is_over_the_limit(run)) {
        return VARVE_OK;
    }
    varve_value_refuse(run->script.items[run->last_set_off].args, error,
                       "by frame %d, events have set off %zu commands, which %s the limit of %d "
                       "waiting commands",
                       run->frame, waiting, runs_away ? "multiply and would pass" : "is over",
                       MOST_PENDING);
    return scenario_blame(run->scenario, VARVE_BAD_INPUT, error);
}
