/* Hashes, saves and loads named state.
 *
 * Saved, each value starts with a 32-bit tag of its name. Plain values follow as a 64-bit count and
 * their bytes. A record is the tagged fields that are not at their defaults, and then a zero tag:
 * so a table can gain fields, or change their order, and still load what was saved before. */
#include "core/visit.h"

varve_visit varve_visiting(const varve_visitor *visitor) {
    return visitor->mode;
}

uint32_t varve_visit_behaviour(const varve_visitor *visitor) {
    return visitor->mode == VARVE_LOADING ? visitor->behaviour
                                          : visitor->instance->descriptor->behaviour;
}

void varve_visit_scope(varve_visitor *visitor, uint64_t scope) {
    visitor->scope = scope;
    if (visitor->listing) {
        core_list_scope(visitor);
    }
}

static bool is_loading(const varve_visitor *visitor) {
    return visitor->mode == VARVE_LOADING;
}

static void stop(varve_visitor *visitor, varve_status status) {
    visitor->status = visitor->status == VARVE_OK ? status : visitor->status;
}

void core_visit_refuse(varve_visitor *visitor, const char *name) {
    stop(visitor, VARVE_BAD_INPUT);
    visitor->fault = visitor->fault ? visitor->fault : name;
}

static size_t bytes_left(const varve_visitor *visitor) {
    return (size_t)(visitor->end - visitor->next);
}

void core_visit_bytes(varve_visitor *visitor, void *bytes, size_t size) {
    if (visitor->status != VARVE_OK || size == 0) {
        return;
    }
    if (is_loading(visitor) && size > bytes_left(visitor)) {
        stop(visitor, VARVE_BAD_INPUT);
    } else if (is_loading(visitor)) {
        memcpy(bytes, visitor->next, size);
        visitor->next += size;
    } else if (VARVE_RESERVE(visitor->memory, &visitor->saved, visitor->saved.count + size)) {
        memcpy(visitor->saved.items + visitor->saved.count, bytes, size);
        visitor->saved.count += size;
    } else {
        stop(visitor, VARVE_NO_MEMORY);
    }
}

void core_visit_text(varve_visitor *visitor, const char **text) {
    uint64_t size = !is_loading(visitor) && *text ? strlen(*text) + 1 : 0;
    core_visit_bytes(visitor, &size, sizeof size);
    if (!is_loading(visitor)) {
        core_visit_bytes(visitor, (void *)*text, size);
        return;
    }
    if (size > bytes_left(visitor) || (size && visitor->next[size - 1] != 0)) {
        stop(visitor, VARVE_BAD_INPUT);
    }
    size = visitor->status == VARVE_OK ? size : 0;
    *text = size ? (const char *)visitor->next : NULL;
    visitor->next += size;
}

static uint32_t tag_of(const char *name) {
    return (uint32_t)varve_id_of(name) | 1;
}

/* Saves or loads a name and a count. False if the visit has failed, or does so now. */
static bool visit_head(varve_visitor *visitor, const char *name, size_t *count, size_t most) {
    uint32_t tag = tag_of(name);
    uint64_t number = *count;
    core_visit_bytes(visitor, &tag, sizeof tag);
    core_visit_bytes(visitor, &number, sizeof number);
    if (is_loading(visitor) &&
        (visitor->status != VARVE_OK || tag != tag_of(name) || number > most)) {
        core_visit_refuse(visitor, name);
    }
    if (visitor->status != VARVE_OK) {
        return false;
    }
    if (is_loading(visitor)) {
        *count = number;
    }
    return true;
}

void varve_visit_hash(varve_visitor *visitor, const char *name, uint64_t hash) {
    if (visitor->mode == VARVE_HASHING && hash != 0) {
        visitor->term(visitor->user, visitor->scope, name, hash);
    }
}

bool varve_visit_count(varve_visitor *visitor, const char *name, size_t *count, size_t most) {
    if (visitor->mode == VARVE_HASHING) {
        varve_visit_hash(visitor, name, *count);
        return true;
    }
    if (visitor->listing) {
        core_list_values(visitor, name, VARVE_U64, &(uint64_t){*count}, 1, 1);
        return true;
    }
    /* Whatever is counted takes a byte or more, so a short snapshot cannot ask for much memory. */
    if (visitor->strict && most > bytes_left(visitor) + 1) {
        most = bytes_left(visitor) + 1;
    }
    return visit_head(visitor, name, count, most);
}

/* ---- Sections -------------------------------------------------------------------------------- */

static core_span *span_of(const varve_visitor *visitor, uint64_t key) {
    size_t index =
        hash_map_find(&visitor->sections->span_of_key, varve_mix(visitor->instance->id, key));
    return index == HASH_MAP_ABSENT ? NULL : &visitor->sections->spans.items[index];
}

bool varve_visit_begin(varve_visitor *visitor, uint64_t key) {
    core_sections *sections = visitor->sections;
    if (sections == NULL || visitor->status != VARVE_OK) {
        return true;
    }
    if (!is_loading(visitor)) {
        if (!hash_map_put(visitor->memory, &sections->span_of_key,
                          varve_mix(visitor->instance->id, key), sections->spans.count) ||
            !VARVE_PUSH(visitor->memory, &sections->spans,
                        (core_span){.start = visitor->saved.count})) {
            stop(visitor, VARVE_NO_MEMORY);
        }
        return true;
    }
    const core_span *span = span_of(visitor, key);
    if (span == NULL || span->end < span->start || span->end - span->start > bytes_left(visitor) ||
        visitor->behaviour != visitor->instance->descriptor->behaviour ||
        memcmp(visitor->next, sections->bytes + span->start, span->end - span->start) != 0) {
        return true;
    }
    visitor->next += span->end - span->start;
    return false;
}

void varve_visit_end(varve_visitor *visitor, uint64_t key) {
    bool noting = visitor->sections && !is_loading(visitor) && visitor->status == VARVE_OK;
    core_span *span = noting ? span_of(visitor, key) : NULL;
    if (span) {
        span->end = visitor->saved.count;
    }
}

/* ---- Plain values ---------------------------------------------------------------------------- */

static bool is_all_zeros(const uint8_t *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void visit_elements(varve_visitor *visitor, const char *name, varve_element element,
                           void *values, size_t count) {
    core_visit_bytes(visitor, values, count * varve_element_size(element));
    if (visitor->strict && !visitor->status && !core_values_are_sane(element, values, count)) {
        core_visit_refuse(visitor, name);
    }
}

void varve_visit_values(varve_visitor *visitor, const char *name, varve_element element,
                        void *values, size_t count) {
    size_t size = count * varve_element_size(element), found = size;
    if (visitor->mode == VARVE_HASHING) {
        varve_visit_hash(visitor, name,
                         is_all_zeros(values, size) ? 0 : varve_hash(values, size, 0));
    } else if (visitor->listing) {
        core_list_values(visitor, name, element, values, count, 1);
    } else if (visit_head(visitor, name, &found, size) && found != size) {
        core_visit_refuse(visitor, name);
    } else {
        visit_elements(visitor, name, element, values, count);
    }
}

/* Empties a list and gives it `count` zeroed items. */
static bool renew_list(varve_visitor *visitor, void *list, size_t count, size_t room,
                       size_t item_size) {
    varve_memory *memory = visitor->instance->context.memory;
    if (!varve_list_resize(memory, list, 0, item_size) ||
        !varve_list_reserve(memory, list, room, item_size) ||
        !varve_list_resize(memory, list, count, item_size)) {
        stop(visitor, VARVE_NO_MEMORY);
    }
    return visitor->status == VARVE_OK;
}

void varve_visit_list(varve_visitor *visitor, const char *name, varve_element element, size_t width,
                      void *list) {
    size_t item_size = width * varve_element_size(element);
    core_list items = core_list_get(list);
    if (visitor->mode == VARVE_HASHING) {
        varve_visit_hash(visitor, name,
                         items.count ? varve_hash(items.items, items.count * item_size, 0) : 0);
    } else if (visitor->listing) {
        core_list_values(visitor, name, element, items.items, items.count * width, width);
    } else if (visit_head(visitor, name, &items.count, bytes_left(visitor) / item_size) &&
               (!is_loading(visitor) ||
                renew_list(visitor, list, items.count, items.count, item_size))) {
        visit_elements(visitor, name, element, core_list_get(list).items, items.count * width);
    }
}

/* ---- Records --------------------------------------------------------------------------------- */

static void visit_fields(varve_visitor *visitor, const varve_table *table, void *record);

static void visit_named_item(varve_visitor *visitor, const varve_field *field, void *item) {
    const char *text = core_item_text(field, item);
    core_visit_text(visitor, &text);
    if (!is_loading(visitor) || text == NULL) {
        return;
    }
    if (field->type == VARVE_ASSET) {
        stop(visitor, core_load_asset(visitor->instance->world, field->asset, text, item, NULL));
        return;
    }
    *(const char **)item = varve_alloc_text(visitor->instance->context.memory, text);
    stop(visitor, *(const char **)item ? VARVE_OK : VARVE_NO_MEMORY);
}

/* Whether a loaded flag or enum is one that its type has. */
static bool is_possible(const varve_field *field, const void *item) {
    if (field->type == VARVE_BOOL) {
        return *(const uint8_t *)item <= 1;
    }
    int32_t count = 0;
    while (field->choices && field->choices[count]) {
        count++;
    }
    return count == 0 || (*(const int32_t *)item >= -1 && *(const int32_t *)item < count);
}

static void visit_field(varve_visitor *visitor, const varve_field *field, void *record) {
    size_t count = core_field_items(field, record).count;
    if (field->list && !visit_head(visitor, field->name, &count, bytes_left(visitor))) {
        return;
    }
    void *list = (char *)record + field->offset;
    if (field->list && is_loading(visitor) &&
        !renew_list(visitor, list, count, core_field_room(field, count), field->item_size)) {
        return;
    }
    core_list items = core_field_items(field, record);
    for (size_t i = 0; i < items.count && visitor->status == VARVE_OK; i++) {
        void *item = items.items + i * field->item_size;
        if (field->type == VARVE_RECORD) {
            visit_fields(visitor, field->table, item);
        } else if (field->type == VARVE_TEXT || field->type == VARVE_ASSET) {
            visit_named_item(visitor, field, item);
        } else {
            core_visit_bytes(visitor, item, field->item_size);
            if (is_loading(visitor) && !is_possible(field, item)) {
                memset(item, 0, field->item_size);
                core_visit_refuse(visitor, field->name);
            }
        }
    }
}

static void load_fields(varve_visitor *visitor, const varve_table *table, void *record) {
    CORE_EACH_FIELD(field, table) {
        core_field_reset(field, record);
    }
    varve_field spare;
    /* The fields nearly always come in the table's order, so the search goes on from the last. */
    for (size_t at = 0; visitor->status == VARVE_OK; at++) {
        uint32_t tag = 0;
        core_visit_bytes(visitor, &tag, sizeof tag);
        if (tag == 0) {
            return;
        }
        size_t end = at + table->field_count;
        while (at < end &&
               tag_of(core_field_at(table, at % table->field_count, &spare)->name) != tag) {
            at++;
        }
        if (at == end) {
            core_visit_refuse(visitor, "a record");
            return;
        }
        const varve_field *field = core_field_at(table, at % table->field_count, &spare);
        core_field_reset(field, record);
        visit_field(visitor, field, record);
    }
}

static void visit_fields(varve_visitor *visitor, const varve_table *table, void *record) {
    if (is_loading(visitor)) {
        load_fields(visitor, table, record);
        const char *fault =
            visitor->strict && !visitor->status ? core_record_fault(table, record) : NULL;
        if (fault) {
            core_visit_refuse(visitor, fault);
        }
        return;
    }
    CORE_EACH_FIELD(field, table) {
        if (!core_field_at_default(field, record)) {
            core_visit_bytes(visitor, &(uint32_t){tag_of(field->name)}, sizeof(uint32_t));
            visit_field(visitor, field, record);
        }
    }
    core_visit_bytes(visitor, &(uint32_t){0}, sizeof(uint32_t));
}

void varve_visit_record(varve_visitor *visitor, const char *name, const varve_table *table,
                        void *record) {
    if (visitor->mode == VARVE_HASHING) {
        varve_visit_hash(visitor, name, core_record_hash(table, record));
    } else if (visitor->listing) {
        core_list_record(visitor, name, table, record);
    } else if (visit_head(visitor, name, &(size_t){1}, 1)) {
        visit_fields(visitor, table, record);
    }
}

void varve_visit_records(varve_visitor *visitor, const char *name, const varve_table *table,
                         void *list) {
    const varve_field whole = {.name = name,
                               .item_size = table->record_size,
                               .type = VARVE_RECORD,
                               .list = true,
                               .table = table};
    core_list items = core_list_get(list);
    if (visitor->mode == VARVE_HASHING) {
        uint64_t hash = 0;
        for (size_t i = 0; i < items.count; i++) {
            hash = varve_mix(hash, core_record_hash(table, items.items + i * table->record_size));
        }
        varve_visit_hash(visitor, name, hash);
        return;
    }
    if (visitor->listing) {
        core_list_records(visitor, name, table, list);
        return;
    }
    for (size_t i = 0; is_loading(visitor) && visitor->status == VARVE_OK && i < items.count; i++) {
        varve_record_free(table, items.items + i * table->record_size);
    }
    visit_field(visitor, &whole, list);
}
