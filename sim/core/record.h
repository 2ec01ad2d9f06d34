/* The core's own walks over field tables. */
#ifndef CORE_RECORD_H
#define CORE_RECORD_H

#include <varve/varve.h>

#include "core/list.h"
#include "core/sized.h"

struct varve_complaint {
    const void *member;
    char message[512];
};

/* A table's row, or its copy in `spare` if the table was built against other headers. */
static inline const varve_field *core_field_at(const varve_table *table, size_t index,
                                               varve_field *spare) {
    size_t size = core_size_or(table->fields, CORE_SIZE_UP_TO(varve_field, refers));
    const void *row = (const char *)table->fields + index * size;
    return size == sizeof *spare ? row : core_widen(spare, sizeof *spare, row, size);
}

/* Loops over a table's rows, with the index of `field` as `field`_index. Do not break out of it. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CORE_EACH_FIELD(field, table)                                                              \
    for (size_t field##_index = 0; field##_index < (table)->field_count; field##_index++)          \
        for (varve_field field##_spare,                                                            \
             *field = (varve_field *)core_field_at(table, field##_index, &field##_spare);          \
             field; field = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether a record passes its table's check, if the table has one. */
static inline bool core_table_accepts(const varve_table *table, const void *record,
                                      varve_complaint *complaint) {
    size_t size = core_size_or(table, CORE_SIZE_UP_TO(varve_table, check));
    bool has_check = size > offsetof(varve_table, check) && table->check;
    return !has_check || table->check(record, complaint);
}

/* A field's values in one record: a list's items, or the member itself as the only item. */
static inline core_list core_field_items(const varve_field *field, const void *record) {
    char *member = (char *)record + field->offset;
    return field->list ? core_list_get(member) : (core_list){member, 1, 1};
}

static inline size_t core_field_size(const varve_field *field) {
    return field->list ? sizeof(core_list) : field->item_size;
}

/* The room that a list which was given must have. */
static inline size_t core_field_room(const varve_field *field, size_t count) {
    return count == 0 && field->may_be_empty ? 1 : count;
}

/* ---- record.c -------------------------------------------------------------------------------- */

#define CORE_ABSENT SIZE_MAX

/* The index of the row of a name, or CORE_ABSENT. `table` may be NULL. */
size_t core_table_find(const varve_table *table, const char *name);

/* A number of any of the numeric types, by its index in a vector. */
double core_item_number(const varve_field *field, const void *item, uint32_t component);
void core_item_set_number(const varve_field *field, void *item, uint32_t component, double number);

/* The text of a text field, or the name of an asset; NULL if there is none. */
const char *core_item_text(const varve_field *field, const void *item);

bool core_field_in_range(const varve_field *field, double number);
bool core_field_at_default(const varve_field *field, const void *record);

/* Frees what a field owns, and gives it its default. */
void core_field_reset(const varve_field *field, void *record);

/* Overwrites a copy of `record` with the fields of `patch` that are given. Both share their lists
 * with the result. */
void core_record_merge(const varve_table *table, const void *record, const void *patch,
                       uint64_t given, void *merged);

uint64_t core_record_hash(const varve_table *table, const void *record);

/* Appends to `path` the way from a record to one of its members, if it has that member. */
bool core_record_locate(const varve_table *table, const void *record, const void *member,
                        char *path, size_t capacity);

/* As varve_record_write, with a context to name ids; without one they are left out. */
void core_record_write(const varve_context *context, const varve_table *table, const void *record,
                       varve_value *value);

/* ---- bind.c: from values to records ---------------------------------------------------------- */

/* An id that was read. It is declared or looked up once the whole input has been. */
typedef struct core_id_use {
    const varve_value *value;
    const varve_field *field;
    const varve_table *table; /* of the record that has the field */
    const void *record;
    varve_id id;
} core_id_use;

typedef struct core_binder {
    varve_memory *memory;
    varve_world *world; /* NULL for records with no ids or assets */
    varve_error *error;
    VARVE_LIST(core_id_use) ids;
    const char *node; /* of the record whose asset is being read */
} core_binder;

/* Fills an initialised record, and tells which fields were given. With `partial`, only `id` is
 * required and the table's check is left to the caller. `value` may be NULL. */
varve_status core_bind_record(core_binder *binder, const varve_table *table,
                              const varve_value *value, bool partial, void *record,
                              uint64_t *given);
varve_status core_bind_field(core_binder *binder, const varve_table *table,
                             const varve_field *field, const varve_value *value, void *record);

/* Refuses the key of `value` that a complaint about `record` blames. */
varve_status core_refuse_complaint(const varve_complaint *complaint, const varve_table *table,
                                   const void *record, const varve_value *value,
                                   varve_error *error);

/* Refuses a name that is no known `what`, such as "key", and suggests the nearest. */
varve_status core_refuse_unknown(const varve_value *value, const char *what,
                                 const varve_nearest *nearest, varve_error *error);

#endif
