/* Events: this frame's for observers, and the last frame's for subsystems. */
#include "core/world.h"

static core_event *event_of(const varve_context *context, size_t event) {
    const core_instance *instance = core_instance_of(context);
    return &instance->world->events.items[instance->first_event + event];
}

void core_show_events(core_event_rows *rows, const varve_event_type *type) {
    rows->shown = (varve_events){sizeof rows->shown, type, rows->ids.count, rows->ids.items,
                                 rows->rows.items};
}

static bool reserve(const core_event *event, core_event_rows *rows, size_t count) {
    varve_memory *memory = event->instance->context.memory;
    const varve_table *table = event->type->table;
    bool room = VARVE_RESERVE(memory, &rows->ids, count) &&
                (!table || varve_list_reserve(memory, &rows->rows, count, table->record_size));
    core_show_events(rows, event->type);
    return room;
}

varve_status varve_reserve_events(varve_context *context, size_t event, size_t count) {
    core_event *own = event_of(context, event);
    return reserve(own, &own->now, count) && reserve(own, &own->last, count) ? VARVE_OK
                                                                             : VARVE_NO_MEMORY;
}

void varve_emit(varve_context *context, size_t event, varve_id id, const void *row) {
    core_event *own = event_of(context, event);
    core_event_rows *rows = &own->now;
    if (!own->wanted || !reserve(own, rows, rows->ids.count + 1)) {
        return;
    }
    rows->ids.items[rows->ids.count++] = id ? id : own->instance->id;
    rows->shown.count++;
    if (own->type->table) {
        size_t size = own->type->table->record_size;
        memcpy(rows->rows.items + rows->rows.count++ * size, row, size);
    }
}

bool varve_event_wanted(const varve_context *context, size_t event) {
    return event_of(context, event)->wanted;
}

void core_turn_events(varve_world *world) {
    for (size_t i = 0; i < world->events.count; i++) {
        core_event *event = &world->events.items[i];
        core_event_rows spare = event->last;
        event->last = event->now;
        event->now = spare;
        event->now.ids.count = event->now.rows.count = event->now.shown.count = 0;
    }
}

const varve_events *varve_last_events(const varve_context *context, const char *name) {
    const varve_world *world = core_instance_of(context)->world;
    size_t index;
    if (varve_world_find(world, VARVE_ALL_EVENTS, name, &index, NULL) != VARVE_OK) {
        return NULL;
    }
    /* Whether an observer asked for an event must not reach the simulation. */
    const core_event *event = &world->events.items[index];
    return event->type->on_request ? NULL : &event->last.shown;
}

const varve_events *varve_world_events(const varve_world *world, size_t index) {
    return index < world->events.count ? &world->events.items[index].now.shown : NULL;
}

void varve_world_request_events(varve_world *world, size_t index) {
    if (index < world->events.count) {
        world->events.items[index].wanted = true;
    }
}
