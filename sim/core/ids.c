/* Checks the ids that a description or a command declares or refers to. */
#include "core/world.h"

enum { LONGEST_ID = 120 };

bool core_is_id(const char *name) {
    for (const char *c = name; *c; c++) {
        bool letter = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || *c == '_';
        if (!letter && (c == name || !((*c >= '0' && *c <= '9') || *c == '-'))) {
            return false;
        }
    }
    return name[0] != 0 && strlen(name) <= LONGEST_ID;
}

/* A subsystem that came after the first release reserves its name only where it runs. */
static bool is_reserved(const varve_world *world, const char *name) {
    for (size_t i = 0; i < world->options.plugin_count; i++) {
        if (strcmp(world->options.plugins[i]->name, name) == 0) {
            return true;
        }
    }
    const core_entity *known = core_entity_find(world, varve_id_of(name));
    return (known && known->kind->name == NULL) ||
           varve_kinds_include("world frame setup blood physics rocks sediment terrain vegetation",
                               name);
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
    return VARVE_OK;
}

varve_status core_refuse_taken_id(const core_id_use *use, const core_entity *holder,
                                  varve_error *error) {
    return varve_value_refuse(use->value, error, "the id \"%s\" is already that of a %s",
                              holder->name, holder->kind->name);
}

varve_status core_check_reference(const varve_world *world, const core_id_use *use,
                                  const char *kinds, varve_error *error) {
    const core_entity *known = core_entity_find(world, use->id);
    for (const core_entity *each = known; each; each = core_entity_namesake(world, each)) {
        if (kinds == NULL || varve_kinds_include(kinds, each->kind->name)) {
            return VARVE_OK;
        }
    }
    if (known) {
        return varve_value_refuse(use->value, error, "\"%s\" is a %s, but this takes: %s",
                                  known->name, known->kind->name ? known->kind->name : "subsystem",
                                  kinds);
    }
    varve_nearest nearest = {.wanted = varve_value_text(use->value)};
    for (size_t i = world->instances.count; i < world->entities.count; i++) {
        const core_entity *entity = &world->entities.items[i];
        if (!entity->vacant && (!kinds || varve_kinds_include(kinds, entity->kind->name))) {
            varve_nearest_offer(&nearest, entity->name);
        }
    }
    return core_refuse_unknown(use->value, "id", &nearest, error);
}
