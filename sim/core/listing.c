/* Lists visited state by name. To a subsystem it is a save, which is the visit that has it all. */
#include "core/visit.h"
#include "platform/processor.h"

#include <varve/fields.h>

#include <stdio.h>

enum { NAME_SIZE = 256 };

typedef struct core_listing {
    varve_field_sink *sink;
    void *user;
    size_t subsystem;
    const char *owner;
    char name[NAME_SIZE];
} core_listing;

static const char *name_of_id(const varve_visitor *visitor, uint64_t id) {
    return varve_name(&visitor->instance->context, id);
}

static void emit(const varve_visitor *visitor, varve_state_field field) {
    field.size = sizeof field;
    field.subsystem = visitor->listing->subsystem;
    field.owner = visitor->listing->owner;
    field.scope = visitor->scope;
    visitor->listing->sink(visitor->listing->user, &field);
}

void core_list_scope(varve_visitor *visitor) {
    visitor->listing->owner = name_of_id(visitor, visitor->scope);
}

void core_list_values(varve_visitor *visitor, const char *name, varve_element element,
                      const void *values, size_t count, size_t width) {
    emit(visitor,
         (varve_state_field){
             .name = name, .element = element, .count = count, .width = width, .values = values});
}

/* ---- Records --------------------------------------------------------------------------------- */

/* These add to the first `length` bytes of the name, and return its new length. */
static size_t append_text(core_listing *listing, size_t length, const char *text) {
    for (; *text && length + 1 < NAME_SIZE; text++) {
        listing->name[length++] = *text;
    }
    listing->name[length] = 0;
    return length;
}

static size_t append_index(core_listing *listing, size_t length, size_t index) {
    char digits[32];
    snprintf(digits, sizeof digits, "[%zu]", index);
    return append_text(listing, length, digits);
}

static void list_fields(varve_visitor *visitor, size_t length, const varve_table *table,
                        const void *record);

static void list_item(varve_visitor *visitor, size_t length, const varve_field *field,
                      const void *item) {
    if (field->type == VARVE_RECORD) {
        list_fields(visitor, length, field->table, item);
        return;
    }
    const char *text = field->type == VARVE_ID ? name_of_id(visitor, *(const varve_id *)item)
                                               : core_item_text(field, item);
    emit(visitor, (varve_state_field){.name = visitor->listing->name, .text = text ? text : ""});
}

static varve_element element_of(const varve_field *field) {
    bool wide = field->item_size / field->length == 8;
    if (field->type == VARVE_INT || field->type == VARVE_LONG) {
        return wide ? VARVE_I64 : VARVE_I32;
    }
    return field->type == VARVE_BOOL ? VARVE_U8 : wide ? VARVE_F64 : VARVE_F32;
}

static void list_field(varve_visitor *visitor, size_t length, const varve_field *field,
                       const void *record) {
    core_listing *listing = visitor->listing;
    core_list items = core_field_items(field, record);
    if (field->type != VARVE_RECORD && field->type != VARVE_ID && field->type != VARVE_TEXT &&
        field->type != VARVE_ASSET) {
        core_list_values(visitor, listing->name, element_of(field), items.items,
                         items.count * field->length, field->list ? field->length : 1);
        return;
    }
    if (field->list) {
        core_list_values(visitor, listing->name, VARVE_U64, &(uint64_t){items.count}, 1, 1);
    }
    for (size_t i = 0; i < items.count; i++) {
        list_item(visitor, field->list ? append_index(listing, length, i) : length, field,
                  items.items + i * field->item_size);
    }
}

static void list_fields(varve_visitor *visitor, size_t length, const varve_table *table,
                        const void *record) {
    length = append_text(visitor->listing, length, ".");
    CORE_EACH_FIELD(field, table) {
        list_field(visitor, append_text(visitor->listing, length, field->name), field, record);
    }
}

/* A record that has an id of its own is that entity's, and so is what follows it in its scope. */
static void take_owner(varve_visitor *visitor, const varve_table *table, const void *record) {
    CORE_EACH_FIELD(field, table) {
        if (field->type == VARVE_ID && !field->list &&
            (field->declares || strcmp(field->name, "id") == 0 ||
             strcmp(field->name, "name") == 0)) {
            const char *name =
                name_of_id(visitor, *(const varve_id *)core_field_items(field, record).items);
            visitor->listing->owner = name[0] ? name : visitor->listing->owner;
            return;
        }
    }
}

void core_list_record(varve_visitor *visitor, const char *name, const varve_table *table,
                      const void *record) {
    take_owner(visitor, table, record);
    list_fields(visitor, append_text(visitor->listing, 0, name), table, record);
}

void core_list_records(varve_visitor *visitor, const char *name, const varve_table *table,
                       const void *list) {
    core_listing *listing = visitor->listing;
    core_list items = core_list_get(list);
    const char *owner = listing->owner;
    core_list_values(visitor, name, VARVE_U64, &(uint64_t){items.count}, 1, 1);
    size_t length = append_text(listing, 0, name);
    for (size_t i = 0; i < items.count; i++) {
        const void *record = items.items + i * table->record_size;
        take_owner(visitor, table, record);
        list_fields(visitor, append_index(listing, length, i), table, record);
        listing->owner = owner;
    }
}

varve_status varve_world_fields(varve_world *world, varve_field_sink *sink, void *user,
                                varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    uint64_t mode = platform_float_enter();
    for (size_t i = 0; i < world->instances.count; i++) {
        core_instance *instance = &world->instances.items[i];
        core_listing listing = {.sink = sink, .user = user, .subsystem = i, .owner = ""};
        varve_visitor visitor = {.mode = VARVE_SAVING, .instance = instance, .listing = &listing};
        instance->descriptor->visit(instance->state, &visitor);
        core_outcome(instance, VARVE_OK);
    }
    platform_float_leave(mode);
    return core_failure(world, error);
}
