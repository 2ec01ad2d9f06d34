/* An entry is a head, the owner and the name with their zeros, and the value. */
#include "trace/fields.h"

#include "no_memory.h"

#include <varve/fields.h>

#include <string.h>

enum { HEAD_SIZE = 13, LONGEST_BRIEF = 32 << 10, MOST_BRIEF = 8 << 20, LONGEST_TWIN = 64 };

typedef struct packer {
    varve_memory *memory;
    const varve_world *world;
    bool brief, failed;
    trace_fields *fields;
    size_t subsystem, start; /* the one in hand, and where it began */
} packer;

static void put(packer *p, const trace_field *field) {
    size_t owner = strlen(field->owner) + 1, name = strlen(field->name) + 1;
    size_t end = p->fields->count + HEAD_SIZE + owner + name + field->size;
    if (!VARVE_RESERVE(p->memory, p->fields, end)) {
        p->failed = true;
        return;
    }
    uint8_t *at = p->fields->items + p->fields->count;
    const uint32_t numbers[] = {field->item, field->width, (uint32_t)field->size};
    *at = field->kind;
    memcpy(at + 1, numbers, sizeof numbers);
    memcpy(at + HEAD_SIZE, field->owner, owner);
    memcpy(at + HEAD_SIZE + owner, field->name, name);
    if (field->size > 0) {
        memcpy(at + HEAD_SIZE + owner + name, field->bytes, field->size);
    }
    p->fields->count = end;
}

static bool has_array(const varve_subsystem *subsystem, const char *name) {
    for (size_t i = 0; i < subsystem->array_count; i++) {
        if (strcmp(subsystem->arrays[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void pack_field(void *user, const varve_state_field *from) {
    packer *p = user;
    const varve_subsystem *subsystem = varve_world_subsystem(p->world, from->subsystem);
    if (p->subsystem != from->subsystem) {
        p->subsystem = from->subsystem;
        p->start = p->fields->count;
        put(p, &(trace_field){.kind = TRACE_FIELD_SUBSYSTEM, .owner = "", .name = subsystem->name});
    }
    trace_field field = {.owner = from->owner,
                         .name = from->name,
                         .kind = from->text ? TRACE_FIELD_TEXT : (uint8_t)from->element,
                         .item = from->scope <= UINT32_MAX ? (uint32_t)from->scope : 0,
                         .width = (uint32_t)from->width,
                         .size = from->text ? strlen(from->text) + 1
                                            : from->count * varve_element_size(from->element),
                         .bytes = from->text ? (const void *)from->text : from->values};
    if ((p->brief && p->fields->count - p->start > MOST_BRIEF) ||
        (field.size > LONGEST_TWIN && has_array(subsystem, field.name))) {
        return;
    }
    uint64_t hash;
    if (field.size > (p->brief ? LONGEST_BRIEF : INT32_MAX)) {
        hash = varve_hash(field.bytes, field.size, 0);
        field.kind = TRACE_FIELD_HASH;
        field.size = sizeof hash;
        field.bytes = (const uint8_t *)&hash;
    }
    put(p, &field);
}

varve_status trace_fields_pack(varve_memory *memory, varve_world *world, bool brief,
                               trace_fields *fields, varve_error *error) {
    packer p = {
        .memory = memory, .world = world, .brief = brief, .fields = fields, .subsystem = SIZE_MAX};
    fields->count = 0;
    VARVE_TRY(varve_world_fields(world, pack_field, &p, error));
    return p.failed ? no_memory(error) : VARVE_OK;
}

static const char *take_text(const trace_fields *fields, size_t *at) {
    const uint8_t *text = fields->items + *at, *end = memchr(text, 0, fields->count - *at);
    *at = end ? (size_t)(end + 1 - fields->items) : fields->count;
    return end ? (const char *)text : NULL;
}

static bool is_sound(const trace_field *field) {
    if (field->kind == TRACE_FIELD_TEXT) {
        return field->size > 0 && field->bytes[field->size - 1] == 0;
    }
    return field->kind == TRACE_FIELD_HASH ? field->size == sizeof(uint64_t)
                                           : field->kind <= VARVE_F64;
}

bool trace_fields_next(const trace_fields *fields, size_t *at, trace_field *field) {
    while (fields->count - *at >= HEAD_SIZE) {
        uint32_t numbers[3];
        field->kind = fields->items[*at];
        memcpy(numbers, fields->items + *at + 1, sizeof numbers);
        *at += HEAD_SIZE;
        field->owner = take_text(fields, at);
        field->name = take_text(fields, at);
        if (!field->owner || !field->name || numbers[2] > fields->count - *at) {
            return false;
        }
        field->item = numbers[0];
        field->width = numbers[1];
        field->size = numbers[2];
        field->bytes = fields->items + *at;
        *at += field->size;
        if (field->kind == TRACE_FIELD_SUBSYSTEM) {
            field->subsystem = field->name;
        } else if (field->subsystem && is_sound(field)) {
            return true;
        }
    }
    return false;
}
