/* Both sides visit in one order, so they are walked in step. */
#include "check/fields.h"

#include "text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LOOK_AHEAD = 256 };

static void describe_number(const trace_field *field, size_t index, double *number,
                            char text[FIELDS_TEXT_SIZE]) {
    size_t size = varve_element_size(field->kind);
    uint64_t bits = 0;
    if ((index + 1) * size > field->size) {
        *number = NAN;
        snprintf(text, FIELDS_TEXT_SIZE, "nothing");
        return;
    }
    memcpy(&bits, field->bytes + index * size, size);
    *number = varve_element_value(field->kind, &bits);
    double real;
    memcpy(&real, &bits, sizeof real);
    char digits[TEXT_NUMBER_SIZE];
    if (field->kind == VARVE_U64 && fabs(real) > 1e-30 && fabs(real) < 1e30) {
        /* Structs of mixed members are visited as words. */
        snprintf(text, FIELDS_TEXT_SIZE, "%" PRIu64 " (as a double, %s)", bits,
                 text_from_number(real, digits));
    } else if (field->kind == VARVE_U64) {
        snprintf(text, FIELDS_TEXT_SIZE, "%" PRIu64, bits);
    } else if (field->kind == VARVE_I64) {
        snprintf(text, FIELDS_TEXT_SIZE, "%" PRId64, (int64_t)bits);
    } else {
        text_from_number(*number, text);
    }
}

static void describe_numbers(const trace_field *pair[2], field_difference *found) {
    size_t size = varve_element_size(pair[0]->kind), index = 0;
    size_t common = (pair[0]->size < pair[1]->size ? pair[0]->size : pair[1]->size) / size;
    while (index < common &&
           memcmp(pair[0]->bytes + index * size, pair[1]->bytes + index * size, size) == 0) {
        index++;
    }
    size_t width = pair[0]->width > 1 ? pair[0]->width : 1;
    found->rank = width > 1 ? 2 : pair[0]->size != size || pair[1]->size != size;
    found->index[0] = index / width;
    found->index[1] = index % width;
    for (int side = 0; side < 2; side++) {
        describe_number(pair[side], index, &found->numbers[side], found->texts[side]);
    }
}

static void describe(const trace_field *pair[2], field_difference *found) {
    *found = (field_difference){.item = pair[0]->item};
    snprintf(found->subsystem, sizeof found->subsystem, "%s", pair[0]->subsystem);
    snprintf(found->owner, sizeof found->owner, "%s", pair[0]->owner);
    snprintf(found->name, sizeof found->name, "%s", pair[0]->name);
    found->only_hashed = pair[0]->kind == TRACE_FIELD_HASH || pair[1]->kind == TRACE_FIELD_HASH;
    found->is_text = found->only_hashed || pair[0]->kind == TRACE_FIELD_TEXT;
    for (int side = 0; side < 2 && found->is_text; side++) {
        snprintf(found->texts[side], FIELDS_TEXT_SIZE, "%s",
                 found->only_hashed ? "too long to have been recorded"
                                    : (const char *)pair[side]->bytes);
    }
    if (!found->is_text) {
        describe_numbers(pair, found);
    }
}

static uint64_t hash_of(const trace_field *field) {
    uint64_t hash;
    if (field->kind != TRACE_FIELD_HASH) {
        return varve_hash(field->bytes, field->size, 0);
    }
    memcpy(&hash, field->bytes, sizeof hash);
    return hash;
}

static bool differ(const trace_field *a, const trace_field *b) {
    if (a->kind == TRACE_FIELD_HASH || b->kind == TRACE_FIELD_HASH) {
        return hash_of(a) != hash_of(b);
    }
    return a->kind == b->kind && (a->size != b->size || memcmp(a->bytes, b->bytes, a->size) != 0);
}

/* Moves `twin` on to the same field of the other side, if that is not far ahead. A subsystem's
 * first is sought to the end, so that one with a long surplus hides no later one. */
static bool find_twin(const trace_field *field, bool first, const trace_fields *fields, size_t *at,
                      trace_field *twin) {
    size_t next = *at;
    trace_field candidate = *twin;
    for (size_t i = 0; (first || i < LOOK_AHEAD) && trace_fields_next(fields, &next, &candidate);
         i++) {
        if (candidate.item == field->item && strcmp(candidate.name, field->name) == 0 &&
            strcmp(candidate.owner, field->owner) == 0 &&
            strcmp(candidate.subsystem, field->subsystem) == 0) {
            *at = next;
            *twin = candidate;
            return true;
        }
    }
    return false;
}

void fields_compare(const trace_fields *a, const trace_fields *b, field_differences *found) {
    found->count = 0;
    trace_field field = {0}, twin = {0};
    const char *subsystem = NULL;
    for (size_t at_a = 0, at_b = 0; trace_fields_next(a, &at_a, &field);
         subsystem = field.subsystem) {
        if (!find_twin(&field, field.subsystem != subsystem, b, &at_b, &twin) ||
            !differ(&field, &twin)) {
            continue;
        }
        if (found->count < FIELDS_MOST_KEPT) {
            describe((const trace_field *[]){&field, &twin}, &found->first[found->count]);
        }
        found->count++;
    }
}

const char *fields_name(const field_difference *difference, char text[FIELDS_NAME_SIZE]) {
    char item[32] = "";
    if (!difference->owner[0] && difference->item > 0) {
        snprintf(item, sizeof item, " item %" PRIu32, difference->item);
    }
    int length = snprintf(text, FIELDS_NAME_SIZE, "%s%s: %s",
                          difference->owner[0] ? difference->owner : difference->subsystem, item,
                          difference->name);
    for (uint32_t axis = 0; axis < difference->rank; axis++) {
        length += snprintf(text + length, (size_t)(FIELDS_NAME_SIZE - length), "[%zu]",
                           difference->index[axis]);
    }
    return text;
}
