/* The ids that a world knows, and their metrics. */
#include "core/world.h"

enum { LONGEST_ID = 120 };

core_entity *core_entity_find(const varve_world *world, varve_id id) {
    size_t index = hash_map_find(&world->entity_of_id, id);
    return index == HASH_MAP_ABSENT ? NULL : &world->entities.items[index];
}

const char *varve_name(const varve_context *context, varve_id id) {
    const core_entity *entity = core_entity_find(core_instance_of(context)->world, id);
    return entity ? entity->name : "";
}

void varve_set_metric(varve_context *context, varve_id id, size_t metric, double value) {
    core_instance *instance = core_instance_of(context);
    const core_entity *entity = core_entity_find(instance->world, id ? id : instance->id);
    if (entity == NULL || entity->kind->instance != instance ||
        metric >= instance->descriptor->metric_count ||
        entity->kind->slots[metric] == CORE_ABSENT) {
        varve_fail(context, VARVE_BROKEN, "\"%s\" has no metric %zu", varve_name(context, id),
                   metric);
        return;
    }
    /* Processors differ on the bits of NaN, and readers would be puzzled by -0. */
    instance->world->metrics.items[entity->first_metric + entity->kind->slots[metric]].value =
        isnan(value) ? NAN : value + 0;
}

static bool same_kind(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static const core_kind *kind_for(core_instance *instance, const char *name) {
    varve_world *world = instance->world;
    for (size_t i = 0; i < world->kinds.count; i++) {
        const core_kind *kind = world->kinds.items[i];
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
    *kind = (core_kind){.name = kept, .instance = instance, .slots = slots};
    for (size_t i = 0; i < descriptor->metric_count; i++) {
        const char *of = descriptor->metrics[i].of;
        bool has = name ? varve_kinds_include(of, name) : of == NULL;
        slots[i] = has ? kind->metric_count++ : CORE_ABSENT;
    }
    return kind;
}

core_entity *core_entity_add(core_instance *instance, const char *name, const char *kind) {
    varve_world *world = instance->world;
    core_entity entity = {.id = varve_id_of(name),
                          .name = varve_alloc_text(world->memory, name),
                          .kind = kind_for(instance, kind),
                          .first_metric = world->metrics.count};
    bool whole = entity.name && entity.kind &&
                 VARVE_RESERVE(world->memory, &world->entities, world->entities.count + 1);
    for (size_t i = 0; whole && i < instance->descriptor->metric_count; i++) {
        const varve_quantity *quantity = &instance->descriptor->metrics[i];
        if (entity.kind->slots[i] != CORE_ABSENT) {
            core_metric metric = {core_join_name(world, name, quantity->name), quantity, 0};
            whole = metric.name && VARVE_PUSH(world->memory, &world->metrics, metric);
        }
    }
    if (!whole ||
        !hash_map_put(world->memory, &world->entity_of_id, entity.id, world->entities.count)) {
        world->metrics.count = entity.first_metric;
        return NULL;
    }
    world->entities.items[world->entities.count] = entity;
    return &world->entities.items[world->entities.count++];
}

void core_keep_entities(varve_world *world, size_t count) {
    while (world->entities.count > count) {
        const core_entity *entity = &world->entities.items[--world->entities.count];
        while (world->metrics.count > entity->first_metric) {
            varve_free(world->metrics.items[--world->metrics.count].name);
        }
        varve_free(entity->name);
    }
    /* The map has held all of these, so it need not grow. */
    hash_map_clear(&world->entity_of_id);
    for (size_t i = 0; i < count; i++) {
        hash_map_put(world->memory, &world->entity_of_id, world->entities.items[i].id, i);
    }
}

bool core_is_id(const char *name) {
    for (const char *c = name; *c; c++) {
        bool letter = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || *c == '_';
        if (!letter && (c == name || !((*c >= '0' && *c <= '9') || *c == '-'))) {
            return false;
        }
    }
    return name[0] != 0 && strlen(name) <= LONGEST_ID;
}

static bool is_reserved(const varve_world *world, const char *name) {
    const varve_subsystem *descriptor;
    for (size_t i = 0; (descriptor = varve_options_subsystem(&world->options, i)); i++) {
        if (strcmp(descriptor->name, name) == 0) {
            return true;
        }
    }
    return varve_kinds_include("world frame setup", name);
}

varve_status core_check_new_id(const varve_world *world, const core_id_use *use,
                               varve_error *error) {
    const char *name = varve_value_text(use->value);
    if (strlen(name) > LONGEST_ID) {
        return varve_value_refuse(use->value, error, "an id has at most %d characters", LONGEST_ID);
    }
    if (!core_is_id(name)) {
        return varve_value_refuse(use->value, error,
                                  "\"%s\" is no id: start with a letter or _, and go on with "
                                  "letters, digits, _ and -",
                                  name);
    }
    if (is_reserved(world, name)) {
        return varve_value_refuse(use->value, error, "\"%s\" is reserved, and cannot be an id",
                                  name);
    }
    const core_entity *known = core_entity_find(world, use->id);
    if (known && !same_kind(known->kind->name, use->field->declares)) {
        return varve_value_refuse(use->value, error, "the id \"%s\" is already that of a %s", name,
                                  known->kind->name);
    }
    return VARVE_OK;
}

varve_status core_check_reference(const varve_world *world, const core_id_use *use,
                                  const char *kinds, varve_error *error) {
    const core_entity *known = core_entity_find(world, use->id);
    if (known && (kinds == NULL || varve_kinds_include(kinds, known->kind->name))) {
        return VARVE_OK;
    }
    if (known) {
        return varve_value_refuse(use->value, error, "\"%s\" is a %s, but this takes: %s",
                                  known->name, known->kind->name ? known->kind->name : "subsystem",
                                  kinds);
    }
    varve_nearest nearest = {.wanted = varve_value_text(use->value)};
    for (size_t i = world->instances.count; i < world->entities.count; i++) {
        const core_entity *entity = &world->entities.items[i];
        if (kinds == NULL || varve_kinds_include(kinds, entity->kind->name)) {
            varve_nearest_offer(&nearest, entity->name);
        }
    }
    return core_refuse_unknown(use->value, "id", &nearest, error);
}
