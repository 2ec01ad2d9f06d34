/* Plays a script: keeps the times at which its entries are due, and adds those that a frame sets
 * off. */
#include "no_memory.h"
#include "scenario/run.h"

#include <assert.h>
#include <string.h>

/* An entry that sets itself off more than once over would otherwise fill all memory. */
enum { MOST_PENDING = 1 << 21 };

static bool is_sooner(const run_due *a, const run_due *b) {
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
    if (!VARVE_PUSH(run->memory, &run->agenda, due)) {
        return false;
    }
    /* The agenda is a binary min-heap; this sifts up, and take_soonest sifts down. */
    run_due *heap = run->agenda.items;
    size_t at = run->agenda.count - 1;
    for (; at > 0 && is_sooner(&due, &heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = due;
    return true;
}

static run_due take_soonest(varve_run *run) {
    assert(run->agenda.count > 0);
    run_due *heap = run->agenda.items;
    run_due soonest = heap[0], last = heap[--run->agenda.count];
    size_t at = 0;
    for (size_t child = 1; child < run->agenda.count; at = child, child = 2 * at + 1) {
        child += child + 1 < run->agenda.count && is_sooner(&heap[child + 1], &heap[child]);
        if (!is_sooner(&heap[child], &last)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return soonest;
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
    SCENARIO_EACH(member, args) {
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
        run_due due = take_soonest(run);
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

static bool conditions_hold(const varve_run *run, run_entry *entry) {
    bool all = true;
    for (size_t i = 0; i < entry->when.count; i++) {
        run_test *test = &entry->when.items[i];
        bool holds = run_test_holds(&test->keys, run_observe(run, test));
        all = all && holds && run->frame >= test->first && run->frame <= test->last;
    }
    return all;
}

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

static bool schedule_for_events(varve_run *run, const run_entry *entry, run_due due) {
    const varve_events *events = varve_world_events(run->world, entry->event);
    const varve_table *table = events->type->table;
    const varve_field *place = events->count && entry->position_length ? place_field(table) : NULL;
    due.placed = place != NULL;
    for (size_t i = 0; i < events->count; i++) {
        if (!run_event_involves(events, i, entry->event_id)) {
            continue;
        }
        if (place) {
            memcpy(&due.position,
                   (const char *)events->rows + i * table->record_size + place->offset,
                   place->item_size);
        }
        if (!run_schedule(run, due)) {
            return false;
        }
    }
    return true;
}

varve_status run_trigger(varve_run *run, varve_error *error) {
    for (size_t i = 0; i < run->triggered.count; i++) {
        size_t index = run->triggered.items[i];
        run_entry *entry = &run->script.items[index];
        run_due due = {.frame = (int64_t)run->frame + 1 + entry->delay, .entry = index};
        bool room = true;
        if (entry->keys.upon.event) {
            room = schedule_for_events(run, entry, due);
        } else if (!entry->fired && conditions_hold(run, entry)) {
            entry->fired = true;
            room = run_schedule(run, due);
        }
        if (!room) {
            return no_memory(error);
        }
        if (run->agenda.count > MOST_PENDING + run->script.count) {
            varve_value_refuse(
                entry->args, error,
                "by frame %d, events have set off over the limit of %d waiting commands",
                run->frame, MOST_PENDING);
            return scenario_blame(run->scenario, VARVE_BAD_INPUT, error);
        }
    }
    return VARVE_OK;
}
