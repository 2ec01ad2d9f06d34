/* Records by their tables: defaults, copies, hashes and values. */
#include "core/record.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

bool varve_complain(varve_complaint *complaint, const void *member, const char *format, ...) {
    if (complaint) {
        complaint->member = member;
        va_list args;
        va_start(args, format);
        vsnprintf(complaint->message, sizeof complaint->message, format, args);
        va_end(args);
    }
    return false;
}

bool varve_kinds_include(const char *kinds, const char *kind) {
    while (kinds && kind && *kinds) {
        size_t length = strcspn(kinds, " ");
        if (strncmp(kinds, kind, length) == 0 && kind[length] == 0) {
            return true;
        }
        kinds += length + (kinds[length] == ' ');
    }
    return false;
}

size_t core_table_find(const varve_table *table, const char *name) {
    varve_field spare;
    for (size_t i = 0; table && i < table->field_count; i++) {
        if (strcmp(core_field_at(table, i, &spare)->name, name) == 0) {
            return i;
        }
    }
    return CORE_ABSENT;
}

/* ---- Items ----------------------------------------------------------------------------------- */

static bool is_number(const varve_field *field) {
    return field->type <= VARVE_REAL;
}

static bool is_float(const varve_field *field) {
    return field->type == VARVE_REAL && field->item_size == field->length * sizeof(float);
}

varve_element varve_field_element(const varve_field *field) {
    static const varve_element elements[] = {VARVE_U8, VARVE_I32, VARVE_I64, VARVE_F64};
    return is_float(field) ? VARVE_F32 : is_number(field) ? elements[field->type] : VARVE_U64;
}

double core_item_number(const varve_field *field, const void *item, uint32_t component) {
    varve_element element = varve_field_element(field);
    return varve_element_value(element,
                               (const char *)item + component * varve_element_size(element));
}

void core_item_set_number(const varve_field *field, void *item, uint32_t component, double number) {
    if (field->type == VARVE_BOOL) {
        *(bool *)item = number != 0;
    } else if (field->type == VARVE_INT) {
        memcpy((int32_t *)item + component, &(int32_t){(int32_t)number}, sizeof(int32_t));
    } else if (field->type == VARVE_LONG) {
        memcpy(item, &(int64_t){(int64_t)number}, sizeof(int64_t));
    } else if (is_float(field)) {
        memcpy((float *)item + component, &(float){(float)number}, sizeof(float));
    } else {
        memcpy((double *)item + component, &number, sizeof number);
    }
}

const char *core_item_text(const varve_field *field, const void *item) {
    if (field->type == VARVE_TEXT) {
        return *(const char *const *)item;
    }
    const varve_asset *asset = *(const varve_asset *const *)item;
    return asset ? asset->name : NULL;
}

/* ---- Defaults -------------------------------------------------------------------------------- */

static double initial_of(const varve_field *field, uint32_t component) {
    varve_vec3 vector = field->initial_vector;
    bool own = vector.x != 0 || vector.y != 0 || vector.z != 0;
    return own ? varve_component(vector, (int)component) : field->initial;
}

static float narrow(double number) {
    return (float)varve_clamp(number, -FLT_MAX, FLT_MAX);
}

bool core_field_in_range(const varve_field *field, double number) {
    if (is_float(field)) {
        /* As floats, so that a value at a bound is still in range once it has been rounded. */
        return fabs(number) <= FLT_MAX &&
               ((field->min == 0 && field->max == 0) ||
                (narrow(number) >= narrow(field->min) && narrow(number) <= narrow(field->max)));
    }
    if (field->min != 0 || field->max != 0) {
        return number >= field->min && number <= field->max;
    }
    return fabs(number) <= (field->type == VARVE_INT    ? INT32_MAX
                            : field->type == VARVE_LONG ? 0x1p53
                                                        : 0x1.fffffffffffffp1023);
}

bool varve_field_has_default(const varve_field *field) {
    varve_field spare;
    field = core_field_at(&(varve_table){.fields = field}, 0, &spare);
    if (field->required || field->list || !is_number(field)) {
        return false;
    }
    if (field->choices || field->type == VARVE_BOOL) {
        return field->initial >= 0;
    }
    bool in_range = true, zero = true;
    for (uint32_t i = 0; i < (field->planar ? 2 : field->length); i++) {
        in_range = in_range && core_field_in_range(field, initial_of(field, i));
        zero = zero && initial_of(field, i) == 0;
    }
    return in_range && !(field->nonzero && zero);
}

/* `member` must be zeroed. */
static void init_member(const varve_field *field, void *member) {
    if (field->list) {
        return;
    }
    if (field->type == VARVE_RECORD) {
        varve_record_init(field->table, member);
    }
    for (uint32_t i = 0; is_number(field) && i < field->length; i++) {
        core_item_set_number(field, member, i, initial_of(field, i));
    }
}

void varve_record_init(const varve_table *table, void *record) {
    memset(record, 0, table->record_size);
    CORE_EACH_FIELD(field, table) {
        init_member(field, (char *)record + field->offset);
    }
}

bool core_field_at_default(const varve_field *field, const void *record) {
    core_list items = core_field_items(field, record);
    if (field->list) {
        return field->may_be_empty ? items.items == NULL : items.count == 0;
    }
    if (field->type == VARVE_RECORD) {
        CORE_EACH_FIELD(inner, field->table) {
            if (!core_field_at_default(inner, items.items)) {
                return false;
            }
        }
        return true;
    }
    _Alignas(double) char initial[sizeof(varve_vec3)] = {0};
    init_member(field, initial);
    return memcmp(initial, items.items, field->item_size) == 0;
}

/* ---- Ownership ------------------------------------------------------------------------------- */

static void free_field(const varve_field *field, void *record) {
    core_list items = core_field_items(field, record);
    for (size_t i = 0; field->type >= VARVE_TEXT && i < items.count; i++) {
        void *item = items.items + i * field->item_size;
        if (field->type == VARVE_RECORD) {
            varve_record_free(field->table, item);
        } else if (field->type == VARVE_TEXT) {
            varve_free(*(const char **)item);
            *(const char **)item = NULL;
        }
    }
    if (field->list) {
        varve_list_free((char *)record + field->offset);
    }
}

void varve_record_free(const varve_table *table, void *record) {
    CORE_EACH_FIELD(field, table) {
        free_field(field, record);
    }
}

void core_field_reset(const varve_field *field, void *record) {
    if (field->type == VARVE_RECORD && !field->list) {
        CORE_EACH_FIELD(inner, field->table) {
            core_field_reset(inner, (char *)record + field->offset);
        }
        return;
    }
    free_field(field, record);
    init_member(field, memset((char *)record + field->offset, 0, core_field_size(field)));
}

/* Replaces what a shallow copy shares with its own. Whatever cannot be copied is emptied, so the
 * record is safe to free either way. */
static bool unshare(varve_memory *memory, const varve_table *table, void *record) {
    bool whole = true;
    CORE_EACH_FIELD(field, table) {
        core_list items = core_field_items(field, record);
        if (field->list) {
            size_t room = items.items ? core_field_room(field, items.count) : 0;
            char *own = room ? varve_alloc(memory, room, field->item_size) : NULL;
            whole = whole && (own || room == 0);
            size_t count = own ? items.count : 0;
            items = (core_list){own ? memcpy(own, items.items, count * field->item_size) : NULL,
                                count, own ? room : 0};
            core_list_set((char *)record + field->offset, items);
        }
        for (size_t i = 0; field->type >= VARVE_TEXT && i < items.count; i++) {
            void *item = items.items + i * field->item_size;
            const char **text = item;
            if (field->type == VARVE_RECORD) {
                whole = unshare(memory, field->table, item) && whole;
            } else if (field->type == VARVE_TEXT && *text) {
                *text = varve_alloc_text(memory, *text);
                whole = whole && *text;
            }
        }
    }
    return whole;
}

varve_status varve_record_copy(varve_memory *memory, const varve_table *table, void *target,
                               const void *source) {
    memmove(target, source, table->record_size);
    if (!unshare(memory, table, target)) {
        varve_record_free(table, target);
        return VARVE_NO_MEMORY;
    }
    return VARVE_OK;
}

void core_record_merge(const varve_table *table, const void *record, const void *patch,
                       uint64_t given, void *merged) {
    memcpy(merged, record, table->record_size);
    CORE_EACH_FIELD(field, table) {
        if (given >> field_index & 1) {
            memcpy((char *)merged + field->offset, (const char *)patch + field->offset,
                   core_field_size(field));
        }
    }
}

/* ---- Hashing and finding --------------------------------------------------------------------- */

static uint64_t hash_item(const varve_field *field, const void *item) {
    if (field->type == VARVE_RECORD) {
        return core_record_hash(field->table, item);
    }
    if (field->type == VARVE_TEXT || field->type == VARVE_ASSET) {
        const char *text = core_item_text(field, item);
        return text ? varve_id_of(text) : 0;
    }
    return varve_hash(item, field->item_size, 0);
}

/* A sum over the fields that are not at their defaults, so that neither a new field nor a new order
 * changes it. */
uint64_t core_record_hash(const varve_table *table, const void *record) {
    uint64_t sum = 0;
    CORE_EACH_FIELD(field, table) {
        if (core_field_at_default(field, record)) {
            continue;
        }
        core_list items = core_field_items(field, record);
        uint64_t hash = varve_id_of(field->name);
        for (size_t i = 0; i < items.count; i++) {
            hash = varve_mix(hash, hash_item(field, items.items + i * field->item_size));
        }
        sum += hash;
    }
    return sum;
}

static bool holds(const void *start, size_t size, const void *member) {
    return (uintptr_t)member - (uintptr_t)start < size;
}

bool core_record_locate(const varve_table *table, const void *record, const void *member,
                        char *path, size_t capacity) {
    size_t start = strlen(path);
    CORE_EACH_FIELD(field, table) {
        snprintf(path + start, capacity - start, "%s%s", start ? "." : "", field->name);
        size_t named = strlen(path);
        if (field->list && holds((const char *)record + field->offset, sizeof(core_list), member)) {
            return true;
        }
        core_list items = core_field_items(field, record);
        for (size_t i = 0; i < items.count; i++) {
            const char *item = items.items + i * field->item_size;
            if (field->list) {
                snprintf(path + named, capacity - named, "[%zu]", i);
            }
            if ((field->type == VARVE_RECORD &&
                 core_record_locate(field->table, item, member, path, capacity)) ||
                holds(item, field->item_size, member)) {
                return true;
            }
        }
    }
    path[start] = 0;
    return false;
}

/* ---- Writing --------------------------------------------------------------------------------- */

static void write_item(const varve_context *context, const varve_field *field, const void *item,
                       varve_value *value) {
    if (field->type == VARVE_RECORD) {
        core_record_write(context, field->table, item, varve_set_kind(value, "", VARVE_OBJECT));
    } else if (field->type == VARVE_ID) {
        varve_set_text(value, "", varve_name(context, *(const varve_id *)item));
    } else if (!is_number(field)) {
        varve_set_text(value, "", core_item_text(field, item));
    } else if (field->type == VARVE_BOOL) {
        varve_set_flag(value, "", *(const bool *)item);
    } else if (field->choices) {
        varve_set_text(value, "", field->choices[*(const int32_t *)item]);
    } else if (field->length == 1) {
        varve_set_number(value, "", core_item_number(field, item, 0));
    } else {
        varve_set_kind(value, "", VARVE_SEQUENCE);
        for (uint32_t i = 0; i < (field->planar ? 2 : field->length); i++) {
            varve_set_number(value, "[]", core_item_number(field, item, i));
        }
    }
}

void core_record_write(const varve_context *context, const varve_table *table, const void *record,
                       varve_value *value) {
    CORE_EACH_FIELD(field, table) {
        bool left_out = !field->required && !varve_field_has_default(field) &&
                        core_field_at_default(field, record);
        if (left_out || (field->type == VARVE_ID && context == NULL)) {
            continue;
        }
        core_list items = core_field_items(field, record);
        varve_value *member = varve_set_kind(value, field->name, VARVE_SEQUENCE);
        for (size_t i = 0; i < items.count; i++) {
            write_item(context, field, items.items + i * field->item_size,
                       field->list ? varve_value_append(member, NULL) : member);
        }
    }
}

void varve_record_write(const varve_table *table, const void *record, varve_value *value) {
    core_record_write(NULL, table, record, value);
}
