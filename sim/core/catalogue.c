/* The lists of named things that a host reads a world through. */
#include "core/world.h"

#include <stdio.h>

static const varve_quantity setup_timer = {VARVE_QUANTITY("setup"), .unit = "ms",
                                           .help = "Building the world, up to the end of frame 0"};
static const varve_quantity frame_timer = {VARVE_QUANTITY("frame"), .unit = "ms",
                                           .help = "A frame, with its commands and derived data"};
static const varve_quantity subsystem_timer = {VARVE_QUANTITY("subsystem"), .unit = "ms",
                                               .help = "The subsystem's commands and step"};
static const varve_quantity keys_counter = {
    VARVE_QUANTITY("paths.keys"), .help = "Keys of paths that were looked up or stepped over"};

const char *core_join_name(varve_world *world, const char *owner, const char *name) {
    size_t size = strlen(owner) + strlen(name) + 2;
    char *joined = varve_alloc(world->memory, size, 1);
    if (joined) {
        snprintf(joined, size, "%s.%s", owner, name);
    }
    return joined;
}

static bool add_timer(varve_world *world, const char *name, const varve_quantity *quantity) {
    return name &&
           VARVE_PUSH(world->memory, &world->timers, (core_timer){name, quantity, .wall = 0, 0});
}

static bool add_instance(varve_world *world, core_instance *instance) {
    const varve_subsystem *descriptor = instance->descriptor;
    instance->first_event = world->events.count;
    instance->first_counter = world->counters.count;
    instance->timer = world->timers.count;
    core_entity *own = core_entity_add(instance, descriptor->name, NULL);
    if (own) {
        own->pinned = true;
        core_remember(own);
    }
    bool whole = own && add_timer(world, descriptor->name, &subsystem_timer);
    for (size_t i = 0; whole && i < descriptor->timer_count; i++) {
        const varve_quantity *timer = &descriptor->timers[i];
        whole = add_timer(world, core_join_name(world, descriptor->name, timer->name), timer);
    }
    for (size_t i = 0; whole && i < descriptor->counter_count; i++) {
        core_counter counter = {.quantity = &descriptor->counters[i]};
        counter.name = core_join_name(world, descriptor->name, counter.quantity->name);
        whole = counter.name && VARVE_PUSH(world->memory, &world->counters, counter);
    }
    for (size_t i = 0; whole && i < descriptor->event_count; i++) {
        core_event event = {.instance = instance, .type = &descriptor->events[i]};
        event.name = core_join_name(world, descriptor->name, event.type->name);
        event.wanted = !event.type->on_request;
        core_show_events(&event.now, event.type);
        core_show_events(&event.last, event.type);
        whole = event.name && VARVE_PUSH(world->memory, &world->events, event);
    }
    return whole;
}

bool core_fill_catalogues(varve_world *world) {
    bool whole = add_timer(world, setup_timer.name, &setup_timer) &&
                 add_timer(world, frame_timer.name, &frame_timer);
    CORE_EACH_INSTANCE(instance, world) {
        whole = whole && add_instance(world, instance);
    }
    return whole &&
           VARVE_PUSH(world->memory, &world->counters,
                      (core_counter){.name = keys_counter.name, .quantity = &keys_counter});
}

/* What all the catalogues have in common. */
typedef struct entry {
    const char *name;
    const varve_quantity *quantity;
    double value;
} entry;

size_t varve_world_count(const varve_world *world, varve_catalogue catalogue) {
    size_t entities = world->shown_entities;
    size_t metrics = entities < world->entities.count ? world->entities.items[entities].first_metric
                                                      : world->metrics.count;
    const size_t counts[] = {world->instances.count,
                             entities - world->instances.count,
                             metrics,
                             world->events.count,
                             world->counters.count,
                             world->timers.count,
                             world->timers.count};
    return (size_t)catalogue < VARVE_COUNT(counts) ? counts[catalogue] : 0;
}

/* With the vacant slots at the end, whose indices a host may still hold. */
static size_t slot_count(const varve_world *world, varve_catalogue catalogue) {
    if (catalogue == VARVE_ALL_ENTITIES) {
        return world->entities.count - world->instances.count;
    }
    return catalogue == VARVE_ALL_METRICS ? world->metrics.count
                                          : varve_world_count(world, catalogue);
}

static entry entry_at(const varve_world *world, varve_catalogue catalogue, size_t index) {
    if (index >= slot_count(world, catalogue)) {
        return (entry){0};
    }
    switch (catalogue) {
    case VARVE_ALL_SUBSYSTEMS:
        return (entry){.name = world->entities.items[index].name};
    case VARVE_ALL_ENTITIES: {
        const core_entity *entity = &world->entities.items[world->instances.count + index];
        return (entry){entity->vacant ? "" : entity->name, NULL, entity->present};
    }
    case VARVE_ALL_METRICS: {
        const core_metric *metric = &world->metrics.items[index];
        const core_entity *owner = &world->entities.items[metric->owner];
        const core_metric *current =
            owner->forgotten && owner->pinned
                ? core_entity_metric(world, core_entity_find(world, owner->id),
                                     metric->quantity->name)
                : NULL;
        return (entry){owner->vacant ? "" : metric->name, metric->quantity,
                       (current ? current : metric)->value};
    }
    case VARVE_ALL_EVENTS: {
        const core_event *event = &world->events.items[index];
        return (entry){event->name, NULL, (double)event->now.ids.count};
    }
    case VARVE_ALL_COUNTERS: {
        const core_counter *counter = &world->counters.items[index];
        return (entry){counter->name, counter->quantity, (double)counter->value};
    }
    default: {
        const core_timer *timer = &world->timers.items[index];
        uint64_t nanoseconds = catalogue == VARVE_ALL_TIMERS ? timer->wall : timer->cpu;
        return (entry){timer->name, timer->quantity, (double)nanoseconds / 1e6};
    }
    }
}

const char *varve_world_name(const varve_world *world, varve_catalogue catalogue, size_t index) {
    return entry_at(world, catalogue, index).name;
}

double varve_world_value(const varve_world *world, varve_catalogue catalogue, size_t index) {
    return entry_at(world, catalogue, index).value;
}

const varve_quantity *varve_world_quantity(const varve_world *world, varve_catalogue catalogue,
                                           size_t index) {
    return entry_at(world, catalogue, index).quantity;
}

/* The index of a name, or CORE_ABSENT. The long catalogues are found by id. */
static size_t index_of(const varve_world *world, varve_catalogue catalogue, const char *name) {
    const core_entity *owner = core_entity_find(world, varve_hash(name, strcspn(name, "."), 0));
    if (catalogue == VARVE_ALL_ENTITIES) {
        bool found = owner && owner->kind->name && strcmp(owner->name, name) == 0;
        return found ? (size_t)(owner - world->entities.items) - world->instances.count
                     : CORE_ABSENT;
    }
    for (; owner && catalogue == VARVE_ALL_METRICS; owner = core_entity_namesake(world, owner)) {
        for (size_t i = 0; i < owner->kind->metric_count; i++) {
            if (strcmp(world->metrics.items[owner->first_metric + i].name, name) == 0) {
                return owner->first_metric + i;
            }
        }
    }
    for (size_t i = 0; catalogue != VARVE_ALL_METRICS && i < slot_count(world, catalogue); i++) {
        if (strcmp(varve_world_name(world, catalogue, i), name) == 0) {
            return i;
        }
    }
    return CORE_ABSENT;
}

varve_status varve_world_find(const varve_world *world, varve_catalogue catalogue, const char *name,
                              size_t *index, varve_error *error) {
    static const char *const nouns[] = {"subsystem", "id",    "metric", "event",
                                        "counter",   "timer", "timer"};
    size_t count = varve_world_count(world, catalogue), found = index_of(world, catalogue, name);
    if (found != CORE_ABSENT) {
        *index = found;
        return VARVE_OK;
    }
    if (error == NULL) {
        return VARVE_BAD_INPUT;
    }
    varve_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++) {
        varve_nearest_offer(&nearest, varve_world_name(world, catalogue, i));
    }
    return core_refuse_unknown(NULL, nouns[catalogue % VARVE_COUNT(nouns)], &nearest, error);
}

const varve_subsystem *varve_world_subsystem(const varve_world *world, size_t index) {
    return index < world->instances.count ? world->instances.items[index].descriptor : NULL;
}

const char *varve_world_entity_kind(const varve_world *world, size_t index) {
    return index < slot_count(world, VARVE_ALL_ENTITIES)
               ? world->entities.items[world->instances.count + index].kind->name
               : NULL;
}
