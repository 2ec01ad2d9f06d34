/* The ids that a world knows, and their metrics.
 *
 * An entity's slot gives its index in the catalogues, so slots never move. One that a restore has
 * undone, or a removal forgotten, is vacant: the same id and kind take it again, and after a while
 * so may any id of that kind. An id has a slot for each kind that it has been,
 * on a chain with the current one first. */
#include "core/world.h"

#include <assert.h>

/* How long a slot waits for an undone entity to be added again, in a world that never forgets. */
enum { STAMPS_RESERVED = 1024 };

static core_entity *slot_at(const varve_world *world, size_t index) {
    return index == CORE_ABSENT ? NULL : &world->entities.items[index];
}

static size_t index_of(const varve_world *world, const core_entity *entity) {
    return (size_t)(entity - world->entities.items);
}

static core_entity *first_slot(const varve_world *world, varve_id id) {
    size_t index = hash_map_find(&world->entity_of_id, id);
    return index == HASH_MAP_ABSENT ? NULL : &world->entities.items[index];
}

static core_entity *skip_vacant(const varve_world *world, core_entity *entity) {
    while (entity && entity->vacant) {
        entity = slot_at(world, entity->namesake);
    }
    return entity;
}

core_entity *core_entity_find(const varve_world *world, varve_id id) {
    return skip_vacant(world, first_slot(world, id));
}

core_entity *core_entity_namesake(const varve_world *world, const core_entity *entity) {
    return skip_vacant(world, slot_at(world, entity->namesake));
}

/* A vacant slot still names the events of the frame in which it was vacated. */
const char *varve_name(const varve_context *context, varve_id id) {
    const core_entity *entity = first_slot(core_instance_of(context)->world, id);
    return entity ? entity->name : "";
}

/* For an entity that has had a metric set, it writes only the value, so tasks may call it. */
void varve_set_metric(varve_context *context, varve_id id, size_t metric, double value) {
    core_instance *instance = core_instance_of(context);
    core_entity *entity = first_slot(instance->world, id ? id : instance->id);
    if (entity && entity->forgotten) {
        return;
    }
    if (entity == NULL || entity->kind->instance != instance ||
        metric >= instance->descriptor->metric_count ||
        entity->kind->slots[metric] == CORE_ABSENT) {
        varve_fail(context, VARVE_BROKEN, "\"%s\" has no metric %zu", varve_name(context, id),
                   metric);
        return;
    }
    if (!core_is_remembered(entity)) {
        core_remember(entity);
    }
    /* Processors differ on the bits of NaN, and readers would be puzzled by -0. */
    instance->world->metrics.items[entity->first_metric + entity->kind->slots[metric]].value =
        isnan(value) ? NAN : value + 0;
}

/* ---- Chains ---------------------------------------------------------------------------------- */

static void unchain(varve_world *world, const core_entity *entity) {
    core_entity *before = first_slot(world, entity->id);
    if (before != entity) {
        while (slot_at(world, before->namesake) != entity) {
            before = slot_at(world, before->namesake);
        }
        before->namesake = entity->namesake;
    } else if (entity->namesake == CORE_ABSENT) {
        hash_map_remove(&world->entity_of_id, entity->id);
    } else {
        hash_map_put(world->memory, &world->entity_of_id, entity->id, entity->namesake);
    }
}

/* The map must have room. A new namesake goes behind the current one. */
static void chain(varve_world *world, core_entity *entity, bool first) {
    core_entity *head = first_slot(world, entity->id);
    if (head && !first) {
        entity->namesake = head->namesake;
        head->namesake = index_of(world, entity);
    } else {
        entity->namesake = head ? index_of(world, head) : CORE_ABSENT;
        hash_map_put(world->memory, &world->entity_of_id, entity->id, index_of(world, entity));
    }
}

/* ---- Taking a slot --------------------------------------------------------------------------- */

static bool same_kind(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static core_kind *kind_for(core_instance *instance, const char *name) {
    varve_world *world = instance->world;
    for (size_t i = 0; i < world->kinds.count; i++) {
        core_kind *kind = world->kinds.items[i];
        if (kind->instance == instance && same_kind(kind->name, name)) {
            return kind;
        }
    }
    const varve_subsystem *descriptor = instance->descriptor;
    core_kind *kind = varve_alloc(world->memory, 1, sizeof *kind);
    size_t *slots = varve_alloc(world->memory, descriptor->metric_count, sizeof *slots);
    const char *kept = name ? varve_alloc_text(world->memory, name) : NULL;
    if (!kind || !slots || (name && !kept) || !VARVE_PUSH(world->memory, &world->kinds, kind)) {
        return NULL;
    }
    *kind = (core_kind){
        .name = kept, .instance = instance, .slots = slots, .first_vacant = CORE_ABSENT};
    for (size_t i = 0; i < descriptor->metric_count; i++) {
        const char *of = descriptor->metrics[i].of;
        bool has = name ? varve_kinds_include(of, name) : of == NULL;
        slots[i] = has ? kind->metric_count++ : CORE_ABSENT;
    }
    return kind;
}

static void free_names(varve_world *world, const core_entity *entity) {
    for (size_t i = 0; i < entity->kind->metric_count; i++) {
        varve_free(world->metrics.items[entity->first_metric + i].name);
    }
    varve_free(entity->name);
}

/* Adds a nameless slot, with its metrics. */
static core_entity *append_slot(varve_world *world, core_kind *kind) {
    core_instance *instance = kind->instance;
    if (!VARVE_RESERVE(world->memory, &world->entities, world->entities.count + 1) ||
        !VARVE_RESERVE(world->memory, &world->metrics, world->metrics.count + kind->metric_count) ||
        !VARVE_RESERVE(world->memory, &instance->remembered, instance->slot_count + 1)) {
        return NULL;
    }
    core_entity *entity = &world->entities.items[world->entities.count++];
    *entity = (core_entity){
        .kind = kind, .first_metric = world->metrics.count, .listed = CORE_ABSENT, .vacant = true};
    for (size_t i = 0; i < instance->descriptor->metric_count; i++) {
        if (kind->slots[i] != CORE_ABSENT) {
            world->metrics.items[world->metrics.count++] = (core_metric){
                .quantity = &instance->descriptor->metrics[i], .owner = index_of(world, entity)};
        }
    }
    instance->slot_count++;
    return entity;
}

/* The slot that has been vacant for longest, if that is long enough. */
static core_entity *reuse_slot(varve_world *world, core_kind *kind) {
    core_entity *entity;
    uint64_t wait = world->reuses_slots ? 1 : STAMPS_RESERVED;
    while ((entity = slot_at(world, kind->first_vacant))) {
        if (entity->vacant && world->host.context.stamp - entity->vacated < wait) {
            break;
        }
        kind->first_vacant = entity->next_vacant;
        entity->in_vacant_queue = false;
        if (entity->vacant) {
            unchain(world, entity);
            free_names(world, entity);
            return entity;
        }
    }
    return NULL;
}

core_metric *core_entity_metric(const varve_world *world, const core_entity *entity,
                                const char *name) {
    for (size_t i = 0; entity && i < entity->kind->metric_count; i++) {
        core_metric *metric = &world->metrics.items[entity->first_metric + i];
        if (strcmp(metric->quantity->name, name) == 0) {
            return metric;
        }
    }
    return NULL;
}

/* ID.NAME. If a pinned namesake has that for good, it answers for both, and this is ID.NAME.KIND.
 */
static const char *name_metric(varve_world *world, const char *id, const core_kind *kind,
                               const char *name) {
    const char *joined = core_join_name(world, id, name);
    for (const core_entity *other = core_entity_find(world, varve_id_of(id)); joined && other;
         other = core_entity_namesake(world, other)) {
        if (other->pinned && core_entity_metric(world, other, name)) {
            const char *longer = core_join_name(world, joined, kind->name);
            varve_free(joined);
            return longer;
        }
    }
    return joined;
}

static core_entity *take_slot(varve_world *world, core_kind *kind, const char *name) {
    if (!hash_map_reserve(world->memory, &world->entity_of_id, world->entity_of_id.count + 1)) {
        return NULL;
    }
    core_entity *entity = reuse_slot(world, kind);
    if (entity == NULL && (entity = append_slot(world, kind)) == NULL) {
        return NULL;
    }
    entity->name = varve_alloc_text(world->memory, name);
    bool whole = entity->name != NULL;
    for (size_t i = 0; i < kind->metric_count; i++) {
        core_metric *metric = &world->metrics.items[entity->first_metric + i];
        metric->name = name_metric(world, name, kind, metric->quantity->name);
        whole = whole && metric->name;
    }
    if (!whole) {
        return NULL; /* and the slot stays vacant, on no chain */
    }
    entity->id = varve_id_of(name);
    entity->forgotten = false;
    chain(world, entity, core_entity_find(world, entity->id) == NULL);
    return entity;
}

static core_entity *occupy(varve_world *world, core_entity *entity) {
    if (entity) {
        entity->vacant = false;
        size_t end = index_of(world, entity) + 1;
        world->shown_entities = end > world->shown_entities ? end : world->shown_entities;
    }
    return entity;
}

core_entity *core_entity_slot(const core_instance *instance, varve_id id, const char *kind) {
    core_entity *entity = first_slot(instance->world, id);
    while (entity && !(entity->kind->instance == instance && same_kind(entity->kind->name, kind))) {
        entity = slot_at(instance->world, entity->namesake);
    }
    return entity;
}

core_entity *core_entity_add(core_instance *instance, const char *name, const char *kind) {
    core_entity *entity = core_entity_slot(instance, varve_id_of(name), kind);
    core_kind *known = entity ? NULL : kind_for(instance, kind);
    return occupy(instance->world, known ? take_slot(instance->world, known, name) : entity);
}

/* ---- Remembering and forgetting -------------------------------------------------------------- */

void core_remember(core_entity *entity) {
    core_instance *instance = entity->kind->instance;
    occupy(instance->world, entity)->forgotten = false;
    if (!core_is_remembered(entity)) {
        assert(instance->remembered.count < instance->remembered.capacity);
        entity->listed = instance->remembered.count++;
        instance->remembered.items[entity->listed] = index_of(instance->world, entity);
    }
}

void core_make_current(core_entity *entity) {
    varve_world *world = entity->kind->instance->world;
    core_remember(entity);
    if (first_slot(world, entity->id) != entity) {
        unchain(world, entity);
        chain(world, entity, true);
    }
}

static void vacate(varve_world *world, core_entity *entity) {
    core_kind *kind = entity->kind;
    entity->vacant = true;
    entity->vacated = world->host.context.stamp;
    if (!entity->in_vacant_queue) {
        size_t index = index_of(world, entity);
        *(kind->first_vacant == CORE_ABSENT ? &kind->first_vacant
                                            : &slot_at(world, kind->last_vacant)->next_vacant) =
            index;
        kind->last_vacant = index;
        entity->next_vacant = CORE_ABSENT;
        entity->in_vacant_queue = true;
    }
    while (world->entities.items[world->shown_entities - 1].vacant) {
        world->shown_entities--; /* the subsystems come first, and are never vacant */
    }
}

void core_forget(core_entity *entity) {
    core_instance *instance = entity->kind->instance;
    varve_world *world = instance->world;
    assert(core_is_remembered(entity));
    size_t last = instance->remembered.items[--instance->remembered.count];
    instance->remembered.items[entity->listed] = last;
    slot_at(world, last)->listed = entity->listed;
    entity->listed = CORE_ABSENT;
    entity->present = false;
    entity->table = NULL;
    entity->forgotten = entity->kind->name != NULL;
    for (size_t i = 0; i < entity->kind->metric_count; i++) {
        world->metrics.items[entity->first_metric + i].value = 0;
    }
    if (!entity->pinned) {
        vacate(world, entity);
    }
}
