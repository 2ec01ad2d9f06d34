/* From JSON text to a tree of values that know where they were written. */
#include <varve/scenario.h>

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "no_memory.h"
#include "platform/locale.h"
#include "scenario/json_scan.h"
#include "scenario/scenario.h"
#include "text/text.h"

typedef struct member {
    const varve_value *value;
    size_t order;
} member;

typedef struct converter {
    varve_memory *memory;
    json_cursor cursor;
    VARVE_LIST(member) members;
    varve_error *error;
} converter;

static int by_key_then_order(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = strcmp(varve_value_key(a->value), varve_value_key(b->value));
    return order ? order : a->order < b->order ? -1 : 1;
}

static varve_status refuse_repeated_keys(converter *in, const varve_value *object) {
    in->members.count = 0;
    for (const varve_value *child = varve_value_first(object); child;
         child = varve_value_next(child)) {
        if (!VARVE_PUSH(in->memory, &in->members, (member){child, in->members.count})) {
            return no_memory(in->error);
        }
    }
    if (in->members.count > 1) {
        qsort(in->members.items, in->members.count, sizeof(member), by_key_then_order);
    }
    for (size_t i = 1; i < in->members.count; i++) {
        const varve_value *later = in->members.items[i].value;
        if (strcmp(varve_value_key(in->members.items[i - 1].value), varve_value_key(later)) == 0) {
            return varve_value_refuse(later, in->error, "the key is repeated");
        }
    }
    return VARVE_OK;
}

/* A whole number that a double may have rounded is kept as its digits. */
static void keep_long_seed(varve_value *value, const char *start, const char *end) {
    char digits[64] = "";
    size_t length = strspn(start, "-0123456789");
    bool whole =
        start + length == end ||
        (start[length] == '.' && start + length + 1 + strspn(start + length + 1, "0") == end);
    if (whole && fabs(varve_value_number(value)) >= 0x1p53) {
        varve_set_text(value, "", memcpy(digits, start, length));
    }
}

static varve_status convert(converter *in, const cJSON *node, varve_value *value, int depth) {
    if (value == NULL) {
        return no_memory(in->error);
    }
    json_cursor first = json_next(&in->cursor);
    json_cursor token = node->string ? json_next(&in->cursor) : first;
    varve_value_set_position(value, first.line, first.column);
    if (cJSON_IsNumber(node)) {
        varve_set_number(value, "", node->valuedouble);
        if (depth == 1 && node->string && strcmp(node->string, "seed") == 0) {
            keep_long_seed(value, token.at, in->cursor.at);
        }
    } else if (cJSON_IsBool(node)) {
        varve_set_flag(value, "", cJSON_IsTrue(node));
    } else if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        varve_set_kind(value, "", cJSON_IsArray(node) ? VARVE_SEQUENCE : VARVE_OBJECT);
    } else {
        varve_set_text(value, "", node->valuestring);
    }
    for (const cJSON *child = node->child; child; child = child->next) {
        VARVE_TRY(convert(in, child, varve_value_append(value, child->string), depth + 1));
    }
    return cJSON_IsObject(node) ? refuse_repeated_keys(in, value) : VARVE_OK;
}

/* All that the scan leaves for cJSON to refuse is half of a surrogate pair. */
static varve_status explain_failure(const char *text, const char *stop, varve_error *error) {
    if (stop == NULL || *stop != '\\') {
        return no_memory(error);
    }
    varve_error_set(error, VARVE_BAD_INPUT, "%.6s is half of a character", stop);
    for (const char *at = text; error && at <= stop; at++) {
        error->line += at == text || at[-1] == '\n';
        error->column = at == text || at[-1] == '\n' ? 1 : error->column + 1;
    }
    return VARVE_BAD_INPUT;
}

static varve_status parse(varve_memory *memory, const void *bytes, size_t size, varve_value *root,
                          varve_error *error) {
    if (size > JSON_MOST_BYTES) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the text is over the limit of %d MiB",
                               JSON_MOST_BYTES >> 20);
    }
    char *text;
    size_t length;
    VARVE_TRY(text_decode(memory, bytes, size, &text, &length, error));
    VARVE_TRY(json_check(text, length, error));
    const char *stop = NULL;
    os_locale previous = os_enter_plain_locale();
    fenv_t host = scenario_enter_plain_maths();
    cJSON *tree = cJSON_ParseWithOpts(text, &stop, true);
    fesetenv(&host);
    os_leave_plain_locale(previous);
    if (tree == NULL) {
        return explain_failure(text, stop, error);
    }
    converter in = {.memory = memory, .cursor = {text, 1, 1}, .error = error};
    varve_status status = convert(&in, tree, root, 0);
    cJSON_Delete(tree);
    return status == VARVE_OK ? varve_value_status(root, error) : status;
}

varve_status varve_json_parse(const void *bytes, size_t size, const char *file, varve_value **root,
                              varve_error *error) {
    varve_memory *memory = varve_memory_create(NULL);
    *root = varve_value_create(NULL);
    varve_status status = memory ? parse(memory, bytes, size, *root, error) : no_memory(error);
    varve_memory_destroy(memory);
    if (status != VARVE_OK) {
        varve_value_destroy(*root);
        *root = NULL;
    }
    return text_blame_file(error, status, file);
}

varve_status varve_json_load(const char *file, varve_value **root, varve_error *error) {
    *root = NULL;
    varve_memory *memory = varve_memory_create(NULL);
    uint8_t *bytes = NULL;
    size_t size = 0;
    varve_status status = memory
                              ? text_read_file(memory, file, JSON_MOST_BYTES, &bytes, &size, error)
                              : no_memory(error);
    if (status == VARVE_OK) {
        status = varve_json_parse(bytes, size, file, root, error);
    }
    varve_memory_destroy(memory);
    return status;
}
