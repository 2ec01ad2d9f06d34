/* What the state of a built-in subsystem never holds. A checksum shows damage but not forgery, so
 * loading refuses all this before any code can trust it. A plugin's state may hold anything. */
#include "core/visit.h"

/* Far beyond any real state, and small enough for sums and products to stay finite. */
#define LARGEST 1e30

bool core_values_are_sane(varve_element element, const void *values, size_t count) {
    bool sane = true;
    for (size_t i = 0; element == VARVE_F64 && i < count; i++) {
        sane = sane && fabs(((const double *)values)[i]) <= LARGEST;
    }
    for (size_t i = 0; element == VARVE_F32 && i < count; i++) {
        sane = sane && fabs((double)((const float *)values)[i]) <= LARGEST;
    }
    return sane;
}

static bool number_is_sane(const varve_field *field, double number) {
    if (field->choices) {
        return number >= 0;
    }
    if (field->min == 0 && field->max == 0) {
        return fabs(number) <= LARGEST;
    }
    /* The ground's height may have been added to a position. */
    return field->min == -VARVE_WORLD_EXTENT ? fabs(number) <= 1.01 * VARVE_WORLD_EXTENT
                                             : core_field_in_range(field, number);
}

static bool item_is_sane(const varve_field *field, const void *item) {
    double square = 0;
    for (uint32_t i = 0; i < field->length; i++) {
        double number = core_item_number(field, item, i);
        if (!number_is_sane(field, number)) {
            return false;
        }
        square += number * number;
    }
    return !field->nonzero || square >= 1e-200;
}

static bool field_is_sane(const varve_field *field, const void *record) {
    core_list items = core_field_items(field, record);
    if (core_field_at_default(field, record) && !(field->required && field->list)) {
        return true;
    }
    bool sane =
        items.count >= field->min_count && (!field->max_count || items.count <= field->max_count);
    for (size_t i = 0; sane && field->type <= VARVE_REAL && i < items.count; i++) {
        sane = item_is_sane(field, items.items + i * field->item_size);
    }
    return sane;
}

const char *core_record_fault(const varve_table *table, const void *record) {
    for (size_t i = 0; i < table->field_count; i++) {
        if (!field_is_sane(&table->fields[i], record)) {
            return table->fields[i].name;
        }
    }
    return core_table_accepts(table, record, &(varve_complaint){0}) ? NULL : "a record";
}
