/* Snapshots: a header, then for each subsystem its entities, events and visited state, and last a
 * checksum of all that. docs/compatibility.md has the layout. */
#include "core/visit.h"
#include "platform/processor.h"

enum { FORMAT_VERSION = 1, MOST_KINDS = 4096 };

typedef struct header {
    char magic[8];
    uint32_t version;
    int32_t frame;
    uint64_t layout;
} header;

static const char magic[8] = {'V', 'A', 'R', 'V', 'E', 'S', 'N', 'P'};

/* A change has padding, so it is visited by a table like any other state. */
static const varve_field change_fields[] = {
    {VARVE_FIELD_AS("low", varve_change, box.low)},
    {VARVE_FIELD_AS("high", varve_change, box.high)},
    {VARVE_ROW("mask", offsetof(varve_change, mask), (int32_t)0)},
    {VARVE_FIELD(varve_change, grew)},
};
static const varve_table change_table = {VARVE_TABLE(varve_change, change_fields)};

/* ---- Entities -------------------------------------------------------------------------------- */

static void visit_metrics(varve_visitor *visitor, const core_entity *entity) {
    core_metric *metrics = visitor->instance->world->metrics.items;
    size_t own = entity->kind->metric_count, count = own;
    varve_visit_count(visitor, "metrics", &count, own);
    for (size_t i = 0; i < count; i++) {
        core_metric *metric = &metrics[entity->first_metric + i];
        /* As bits, since a metric may be any number, or none. */
        varve_visit_values(visitor, metric->quantity->name, VARVE_U64, &metric->value, 1);
    }
}

/* NULL if there can be no such entity. */
static core_entity *load_entity(varve_visitor *visitor, const char *name, const char *kind,
                                bool present) {
    core_instance *instance = visitor->instance;
    const core_entity *holder = core_entity_find(instance->world, varve_id_of(name));
    bool taken = holder && (holder->kind->name == NULL || (holder->present && present));
    if (kind ? taken || !core_is_id(name) : varve_id_of(name) != instance->id) {
        return NULL;
    }
    /* Kinds are never freed, so a forgery must not bring many. */
    if (instance->world->kinds.count > MOST_KINDS &&
        !core_entity_slot(instance, varve_id_of(name), kind)) {
        return NULL;
    }
    bool behind = holder && holder->present;
    core_entity *entity = core_entity_add(instance, name, kind);
    if (entity == NULL) {
        visitor->status = VARVE_NO_MEMORY;
        return NULL;
    }
    (behind ? core_remember : core_make_current)(entity);
    entity->present = present;
    return entity;
}

static void visit_entity(varve_visitor *visitor, core_entity *entity) {
    const char *name = entity ? entity->name : NULL, *kind = entity ? entity->kind->name : NULL;
    size_t present = entity && entity->present;
    core_visit_text(visitor, &name);
    core_visit_text(visitor, &kind);
    if (!varve_visit_count(visitor, "present", &present, 1)) {
        return;
    }
    if (entity == NULL) {
        entity = name ? load_entity(visitor, name, kind, present) : NULL;
    }
    if (entity == NULL) {
        core_visit_refuse(visitor, "an entity");
        return;
    }
    visit_metrics(visitor, entity);
}

static void visit_entities(varve_visitor *visitor) {
    const core_instance *instance = visitor->instance;
    size_t count = instance->remembered.count;
    varve_visit_count(visitor, "entities", &count, SIZE_MAX);
    for (size_t i = 0; i < count && !visitor->status; i++) {
        visit_entity(visitor,
                     visitor->mode == VARVE_LOADING
                         ? NULL
                         : &instance->world->entities.items[instance->remembered.items[i]]);
    }
}

/* ---- Events ---------------------------------------------------------------------------------- */

/* Only the types that have events are saved, by name, so that a subsystem can gain others. */
static void visit_events(varve_visitor *visitor) {
    const core_instance *instance = visitor->instance;
    bool loading = visitor->mode == VARVE_LOADING;
    const char *name = NULL;
    if (loading) {
        core_visit_text(visitor, &name);
    }
    for (size_t i = 0; i < instance->descriptor->event_count; i++) {
        core_event *event = &instance->world->events.items[instance->first_event + i];
        const varve_event_type *type = event->type;
        if (loading ? !name || strcmp(name, type->name) != 0
                    : type->on_request || event->now.ids.count == 0) {
            continue;
        }
        if (!loading) {
            core_visit_text(visitor, &(const char *){type->name});
        }
        varve_visit_list(visitor, "ids", VARVE_U64, 1, &event->now.ids);
        if (type->table) {
            varve_visit_records(visitor, "rows", type->table, &event->now.rows);
        }
        if (type->table && event->now.rows.count != event->now.ids.count) {
            core_visit_refuse(visitor, type->name);
        }
        if (loading) {
            core_show_events(&event->now, type);
            core_visit_text(visitor, &name);
        }
    }
    if (!loading) {
        core_visit_text(visitor, &name);
    } else if (name) {
        core_visit_refuse(visitor, "an event");
    }
}

/* A host's change may be boundless, so only NaN is refused. */
static void visit_changes(varve_world *world, varve_visitor *visitor) {
    visitor->instance = &world->host;
    varve_visit_records(visitor, "changes", &change_table, &world->changes);
    for (size_t i = 0; visitor->mode == VARVE_LOADING && i < world->changes.count; i++) {
        varve_bounds box = world->changes.items[i].box;
        if (isnan(varve_dot(box.low, box.low) + varve_dot(box.high, box.high))) {
            core_visit_refuse(visitor, "changes");
        }
    }
}

static void visit_world(varve_world *world, varve_visitor *visitor) {
    visit_changes(world, visitor);
    CORE_EACH_INSTANCE(instance, world) {
        visitor->strict = false;
        if (!varve_visit_count(visitor, "seen", &instance->seen_changes, world->changes.count)) {
            return;
        }
        visitor->instance = instance;
        visitor->scope = 0;
        visitor->strict = visitor->doubted && !strchr(instance->descriptor->name, '-');
        visitor->behaviour = instance->descriptor->behaviour;
        varve_visit_values(visitor, instance->descriptor->name, VARVE_U32, &visitor->behaviour, 1);
        if (visitor->behaviour > instance->descriptor->behaviour) {
            core_visit_refuse(visitor, "a later behaviour version");
        }
        if (instance->seen_changes < world->instances.items->seen_changes) {
            core_visit_refuse(visitor, "seen");
        }
        visit_entities(visitor);
        visit_events(visitor);
        if (visitor->status == VARVE_OK) {
            instance->descriptor->visit(instance->state, visitor);
            varve_status outcome = core_outcome(instance, VARVE_OK);
            visitor->status = outcome ? outcome : visitor->status;
        }
    }
}

/* ---- Saving ---------------------------------------------------------------------------------- */

/* `sections` may be NULL. */
static varve_status save(varve_world *world, varve_memory *memory, core_sections *sections,
                         void **bytes, size_t *size, varve_error *error) {
    header head = {
        .version = FORMAT_VERSION, .frame = world->host.context.frame, .layout = world->layout};
    memcpy(head.magic, magic, sizeof magic);
    varve_visitor visitor = {.mode = VARVE_SAVING, .memory = memory, .sections = sections};
    core_visit_bytes(&visitor, &head, sizeof head);
    uint64_t mode = platform_float_enter();
    visit_world(world, &visitor);
    platform_float_leave(mode);
    uint64_t checksum = varve_hash(visitor.saved.items, visitor.saved.count, 0);
    core_visit_bytes(&visitor, &checksum, sizeof checksum);
    if (visitor.status != VARVE_OK) {
        varve_list_free(&visitor.saved);
        VARVE_TRY(core_failure(world, error));
        return core_no_memory(error);
    }
    *bytes = visitor.saved.items;
    *size = visitor.saved.count;
    return VARVE_OK;
}

varve_status varve_world_snapshot(varve_world *world, varve_memory *memory, void **bytes,
                                  size_t *size, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    if (world->queue.count) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "a snapshot cannot hold queued commands: take it after a step");
    }
    return save(world, memory, NULL, bytes, size, error);
}

/* ---- Loading --------------------------------------------------------------------------------- */

static const char *fault_of_envelope(const varve_world *world, const uint8_t *bytes, size_t size) {
    header head;
    uint64_t checksum;
    if (size < sizeof head + sizeof checksum || memcmp(bytes, magic, sizeof magic) != 0) {
        return "this is not a snapshot";
    }
    memcpy(&head, bytes, sizeof head);
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    if (checksum != varve_hash(bytes, size - sizeof checksum, 0) || head.frame < 0 ||
        head.frame == INT32_MAX) {
        return "the snapshot is damaged: it does not match its checksum";
    }
    if (head.version != FORMAT_VERSION) {
        return "the snapshot was written by a later version of Varve";
    }
    return head.layout == world->layout
               ? NULL
               : "the snapshot is of another world: its seed, parameters or assets differ";
}

static void forget_frame(varve_world *world) {
    CORE_EACH_INSTANCE(instance, world) {
        while (instance->remembered.count > 0) {
            core_forget(
                &world->entities.items[instance->remembered.items[instance->remembered.count - 1]]);
        }
    }
    core_turn_events(world);
    core_turn_events(world);
}

/* `current` is the state that is being replaced, or NULL to go back to that after a failure. */
static varve_status load(varve_world *world, const uint8_t *bytes, size_t size,
                         core_sections *current, varve_error *error) {
    header head;
    memcpy(&head, bytes, sizeof head);
    varve_visitor visitor = {.mode = VARVE_LOADING,
                             .next = bytes + sizeof head,
                             .end = bytes + size - sizeof(uint64_t),
                             .sections = current,
                             .doubted = current != NULL};
    core_set_frame(world, head.frame);
    forget_frame(world);
    visit_world(world, &visitor);
    if (visitor.status == VARVE_OK && visitor.next == visitor.end &&
        (current ? core_catch_up(world) : core_rebuild(world)) == VARVE_OK) {
        return VARVE_OK;
    }
    if (world->failure.status == VARVE_BROKEN) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the snapshot is damaged: %s",
                               world->failure.message);
    }
    VARVE_TRY(core_failure(world, error));
    if (visitor.status == VARVE_NO_MEMORY) {
        return core_no_memory(error);
    }
    return varve_error_set(error, VARVE_BAD_INPUT,
                           "the snapshot is damaged or has another layout, at %s",
                           visitor.fault ? visitor.fault : "its end");
}

varve_status varve_world_restore(varve_world *world, const void *bytes, size_t size,
                                 varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    const char *fault = fault_of_envelope(world, bytes, size);
    if (fault) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s", fault);
    }
    /* A wrong layout shows only part of the way through, so keep a way back. That also tells
     * which sections the snapshot would leave as they are. */
    void *backup = NULL;
    size_t backup_size = 0;
    core_sections *current = &world->sections;
    current->spans.count = 0;
    hash_map_clear(&current->span_of_key);
    VARVE_TRY(save(world, world->memory, current, &backup, &backup_size, error));
    current->bytes = backup;
    uint64_t mode = platform_float_enter();
    varve_status status = load(world, bytes, size, current, error);
    if (status == VARVE_OK) {
        core_drop_commands(world);
        core_forget_skips(world);
    } else {
        varve_error second;
        world->failure.status = VARVE_OK;
        if (load(world, backup, backup_size, NULL, &second) != VARVE_OK) {
            world->failure = second;
        }
    }
    platform_float_leave(mode);
    varve_free(backup);
    return status;
}
