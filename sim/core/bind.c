/* Reads values into records, and refuses what their tables do not allow. */
#include "core/world.h"

#include <stdio.h>

static const char *kind_name(const varve_value *value) {
    static const char *const names[] = {"null",     "true or false", "a number",
                                        "a string", "a list",        "an object"};
    return names[varve_value_kind(value)];
}

static varve_status expect_kind(core_binder *binder, const varve_value *value, varve_kind kind,
                                const char *wanted) {
    if (varve_value_kind(value) == kind) {
        return VARVE_OK;
    }
    return varve_value_refuse(value, binder->error, "expected %s, found %s", wanted,
                              kind_name(value));
}

varve_status core_refuse_unknown(const varve_value *value, const char *what,
                                 const varve_nearest *nearest, varve_error *error) {
    if (nearest->best == NULL) {
        return varve_value_refuse(value, error, "unknown %s \"%.200s\"; there are none here", what,
                                  nearest->wanted);
    }
    return varve_value_refuse(value, error, "unknown %s \"%.200s\"%s", what, nearest->wanted,
                              varve_nearest_hint(nearest, (char[VARVE_HINT_SIZE]){0}));
}

varve_status core_refuse_complaint(const varve_complaint *complaint, const varve_table *table,
                                   const void *record, const varve_value *value,
                                   varve_error *error) {
    char path[sizeof error->path] = "";
    if (table && complaint->member) {
        core_record_locate(table, record, complaint->member, path, sizeof path);
    }
    const varve_value *blamed = varve_value_find(value, path);
    varve_value_refuse(blamed ? blamed : value, error, "%s", complaint->message);
    if (error && blamed == NULL && path[0]) {
        size_t used = strlen(error->path);
        snprintf(error->path + used, sizeof error->path - used, "%s%s", used ? "." : "", path);
    }
    return VARVE_BAD_INPUT;
}

/* ---- Items ----------------------------------------------------------------------------------- */

static varve_status bind_number(core_binder *binder, const varve_field *field,
                                const varve_value *value, void *item, uint32_t component) {
    bool whole = field->type != VARVE_REAL;
    VARVE_TRY(expect_kind(binder, value, VARVE_NUMBER, whole ? "a whole number" : "a number"));
    double number = varve_value_number(value);
    if (!isfinite(number)) {
        return varve_value_refuse(value, binder->error, "the number is not finite");
    }
    if (whole && number != floor(number)) {
        return varve_value_refuse(value, binder->error, "expected a whole number, found %.15g",
                                  number);
    }
    if (!core_field_in_range(field, number)) {
        return varve_value_refuse(value, binder->error,
                                  "%.15g is out of range: it must be from %.15g to %.15g", number,
                                  field->min, field->max);
    }
    core_item_set_number(field, item, component, number + 0); /* -0 is read as 0 */
    return VARVE_OK;
}

static varve_status bind_vector(core_binder *binder, const varve_field *field,
                                const varve_value *value, void *item) {
    uint32_t length = field->planar ? 2 : field->length;
    VARVE_TRY(expect_kind(binder, value, VARVE_SEQUENCE,
                          length == 2 ? "a list of 2 numbers" : "a list of 3 numbers"));
    if (varve_value_count(value) != length) {
        return varve_value_refuse(value, binder->error, "expected %u numbers, found %zu", length,
                                  varve_value_count(value));
    }
    double square = 0;
    const varve_value *part = varve_value_first(value);
    for (uint32_t i = 0; i < length; i++, part = varve_value_next(part)) {
        VARVE_TRY(bind_number(binder, field, part, item, i));
        square += varve_value_number(part) * varve_value_number(part);
    }
    if (field->nonzero && square < 1e-200) {
        return varve_value_refuse(value, binder->error, "a direction cannot be zero");
    }
    return VARVE_OK;
}

static varve_status bind_choice(core_binder *binder, const varve_field *field,
                                const varve_value *value, int32_t *item) {
    const char *text = varve_value_text(value);
    char all[256] = "";
    for (int32_t i = 0; field->choices[i]; i++) {
        if (text && strcmp(field->choices[i], text) == 0) {
            *item = i;
            return VARVE_OK;
        }
        size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s\"%s\"",
                 i == 0                  ? ""
                 : field->choices[i + 1] ? ", "
                                         : " or ",
                 field->choices[i]);
    }
    VARVE_TRY(expect_kind(binder, value, VARVE_STRING, all));
    return varve_value_refuse(value, binder->error, "expected %s, found \"%.200s\"", all, text);
}

/* A mesh's name takes on its record's node, unless it was written out with it. */
static varve_status load_asset(core_binder *binder, const varve_field *field, const char *name,
                               void *item, varve_error *error) {
    const char *node = field->asset == VARVE_ASSET_MESH ? binder->node : NULL;
    size_t length = strlen(name), tail = node ? strlen(node) + 1 : 0;
    if (!node ||
        (length > tail && name[length - tail] == '#' && !strcmp(name + length - tail + 1, node))) {
        return core_load_asset(binder->world, field->asset, name, item, error);
    }
    char *joined = varve_alloc(binder->memory, length + tail + 1, 1);
    if (joined == NULL) {
        return core_no_memory(error);
    }
    snprintf(joined, length + tail + 1, "%s#%s", name, node);
    varve_status status = core_load_asset(binder->world, field->asset, joined, item, error);
    varve_free(joined);
    return status;
}

static const char *node_of(const varve_table *table, const varve_value *record) {
    CORE_EACH_FIELD(field, table) {
        if (field->type == VARVE_TEXT && field->asset == VARVE_ASSET_MESH) {
            return varve_value_text(varve_value_find(record, field->name));
        }
    }
    return NULL;
}

static varve_status bind_text(core_binder *binder, const varve_field *field,
                              const varve_value *value, void *item) {
    VARVE_TRY(expect_kind(binder, value, VARVE_STRING, "a string"));
    const char *text = varve_value_text(value);
    if (field->type == VARVE_TEXT) {
        *(const char **)item = varve_alloc_text(binder->memory, text);
        return *(const char **)item ? VARVE_OK : core_no_memory(binder->error);
    }
    if (binder->world == NULL) {
        return varve_value_refuse(value, binder->error, "only a world can read this key");
    }
    if (field->type == VARVE_ID) {
        *(varve_id *)item = varve_id_of(text);
        return VARVE_OK;
    }
    varve_error cause = {0};
    varve_status status = load_asset(binder, field, text, item, &cause);
    if (status != VARVE_OK && binder->error) {
        char message[sizeof cause.message];
        varve_value_refuse(value, binder->error, "%s",
                           varve_error_text(&cause, message, sizeof message));
        binder->error->status = status;
    }
    return status;
}

static varve_status bind_item(core_binder *binder, const varve_field *field,
                              const varve_value *value, void *item) {
    if (field->type == VARVE_RECORD) {
        varve_record_init(field->table, item);
        return core_bind_record(binder, field->table, value, false, item, &(uint64_t){0});
    }
    if (field->type >= VARVE_ID) {
        return bind_text(binder, field, value, item);
    }
    if (field->type == VARVE_BOOL) {
        *(bool *)item = varve_value_flag(value);
        return expect_kind(binder, value, VARVE_FLAG, "true or false");
    }
    if (field->choices) {
        return bind_choice(binder, field, value, item);
    }
    return field->length > 1 ? bind_vector(binder, field, value, item)
                             : bind_number(binder, field, value, item, 0);
}

/* ---- Fields and records ---------------------------------------------------------------------- */

static varve_status size_list(core_binder *binder, const varve_field *field,
                              const varve_value *value, void *list) {
    VARVE_TRY(expect_kind(binder, value, VARVE_SEQUENCE, "a list"));
    size_t count = varve_value_count(value);
    if (count < field->min_count) {
        return varve_value_refuse(value, binder->error, "expected at least %zu items, found %zu",
                                  field->min_count, count);
    }
    if (field->max_count && count > field->max_count) {
        return varve_value_refuse(value, binder->error, "%zu items are over the limit of %zu",
                                  count, field->max_count);
    }
    return varve_list_reserve(binder->memory, list, core_field_room(field, count),
                              field->item_size) &&
                   varve_list_resize(binder->memory, list, count, field->item_size)
               ? VARVE_OK
               : core_no_memory(binder->error);
}

varve_status core_bind_field(core_binder *binder, const varve_table *table,
                             const varve_field *field, const varve_value *value, void *record) {
    if (field->refers && !field->required && !field->list &&
        varve_value_kind(value) == VARVE_NULL) {
        return VARVE_OK;
    }
    if (field->list) {
        VARVE_TRY(size_list(binder, field, value, (char *)record + field->offset));
        value = varve_value_first(value);
    }
    core_list items = core_field_items(field, record);
    for (size_t i = 0; i < items.count; i++, value = varve_value_next(value)) {
        void *item = items.items + i * field->item_size;
        VARVE_TRY(bind_item(binder, field, value, item));
        if (field->type == VARVE_ID &&
            !VARVE_PUSH(binder->memory, &binder->ids,
                        (core_id_use){value, field, table, record, *(varve_id *)item})) {
            return core_no_memory(binder->error);
        }
    }
    return VARVE_OK;
}

static varve_status refuse_key(const varve_table *table, const varve_value *member,
                               varve_error *error) {
    varve_nearest nearest = {.wanted = varve_value_key(member)};
    CORE_EACH_FIELD(field, table) {
        varve_nearest_offer(&nearest, field->name);
    }
    return core_refuse_unknown(member, "key", &nearest, error);
}

varve_status core_bind_record(core_binder *binder, const varve_table *table,
                              const varve_value *value, bool partial, void *record,
                              uint64_t *given) {
    static const varve_table no_keys = {.size = sizeof no_keys};
    table = table ? table : &no_keys;
    if (value) {
        VARVE_TRY(expect_kind(binder, value, VARVE_OBJECT, "an object"));
    }
    for (const varve_value *member = varve_value_first(value); member;
         member = varve_value_next(member)) {
        size_t index = core_table_find(table, varve_value_key(member));
        if (index == CORE_ABSENT) {
            return refuse_key(table, member, binder->error);
        }
        uint64_t bit = UINT64_C(1) << index;
        if (*given & bit) {
            return varve_value_refuse(member, binder->error, "the key is repeated");
        }
        *given |= bit;
        varve_field spare;
        const varve_field *field = core_field_at(table, index, &spare);
        binder->node = field->type == VARVE_ASSET ? node_of(table, value) : NULL;
        VARVE_TRY(core_bind_field(binder, table, field, member, record));
    }
    CORE_EACH_FIELD(field, table) {
        bool required = partial ? strcmp(field->name, "id") == 0 : field->required;
        if (required && !(*given >> field_index & 1)) {
            return varve_value_refuse(value, binder->error, "the key \"%s\" is missing",
                                      field->name);
        }
    }
    varve_complaint complaint = {0};
    if (!partial && !core_table_accepts(table, record, &complaint)) {
        return core_refuse_complaint(&complaint, table, record, value, binder->error);
    }
    return VARVE_OK;
}

varve_status varve_record_read(varve_memory *memory, const varve_table *table,
                               const varve_value *value, void *record, varve_error *error) {
    core_binder binder = {.memory = memory, .error = error};
    varve_record_init(table, record);
    varve_status status = value ? varve_value_status(value, error) : VARVE_OK;
    if (status == VARVE_OK) {
        status = core_bind_record(&binder, table, value, false, record, &(uint64_t){0});
    }
    if (status != VARVE_OK) {
        varve_record_free(table, record);
    }
    return status;
}
