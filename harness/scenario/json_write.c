/* From a tree of values to JSON text. cJSON's own printer loses digits. */
#include <varve/scenario.h>

#include <stdio.h>
#include <string.h>

#include "scenario/scenario.h"
#include "text/buffer.h"
#include "text/text.h"

enum { INLINE_MEMBERS = 8 };

/* Text from a command line or a file's name need not be UTF-8, but JSON must be. */
static void put_string(text_buffer *out, const char *text) {
    text_put(out, "\"");
    while (*text) {
        char character[8], c = *text;
        text += text_character(text, character);
        if (c == '"' || c == '\\' || c == '\n') {
            snprintf(character, sizeof character, "\\%c", c == '\n' ? 'n' : c);
        } else if ((uint8_t)c < ' ' || c == 0x7f) {
            snprintf(character, sizeof character, "\\u%04x", (unsigned)c);
        }
        text_put(out, character);
    }
    text_put(out, "\"");
}

static bool is_parent(const varve_value *value) {
    return varve_value_kind(value) == VARVE_SEQUENCE || varve_value_kind(value) == VARVE_OBJECT;
}

/* A list of plain values stays on one line, and so does a small object of those in a list. */
static bool fits_on_a_line(const varve_value *value) {
    bool object = varve_value_kind(value) == VARVE_OBJECT;
    if (object && (varve_value_key(value) || varve_value_count(value) > INLINE_MEMBERS)) {
        return varve_value_count(value) == 0;
    }
    for (const varve_value *child = varve_value_first(value); child;
         child = varve_value_next(child)) {
        if (is_parent(child) && !(object && fits_on_a_line(child))) {
            return false;
        }
    }
    return true;
}

static void put_break(text_buffer *out, int depth) {
    text_put(out, "\n");
    for (int i = 0; i < depth; i++) {
        text_put(out, "  ");
    }
}

static void put_value(text_buffer *out, const varve_value *value, bool indented, int depth);

static void put_parent(text_buffer *out, const varve_value *value, bool indented, int depth) {
    bool object = varve_value_kind(value) == VARVE_OBJECT;
    indented = indented && varve_value_count(value) > 0 && (depth == 0 || !fits_on_a_line(value));
    text_put(out, object ? "{" : "[");
    for (const varve_value *child = varve_value_first(value); child;
         child = varve_value_next(child)) {
        if (indented) {
            put_break(out, depth + 1);
        }
        if (object) {
            put_string(out, varve_value_key(child));
            text_put(out, ": ");
        }
        put_value(out, child, indented, depth + 1);
        text_put(out, !varve_value_next(child) ? "" : indented ? "," : ", ");
    }
    if (indented) {
        put_break(out, depth);
    }
    text_put(out, object ? "}" : "]");
}

static void put_value(text_buffer *out, const varve_value *value, bool indented, int depth) {
    char digits[TEXT_NUMBER_SIZE];
    if (is_parent(value)) {
        put_parent(out, value, indented, depth);
    } else if (varve_value_kind(value) == VARVE_STRING) {
        put_string(out, varve_value_text(value));
    } else if (varve_value_kind(value) == VARVE_FLAG) {
        text_put(out, varve_value_flag(value) ? "true" : "false");
    } else if (varve_value_kind(value) == VARVE_NUMBER && isfinite(varve_value_number(value))) {
        text_put(out, text_from_number(varve_value_number(value), digits));
    } else {
        text_put(out, "null");
    }
}

char *varve_json_text(varve_memory *memory, const varve_value *value, bool indented) {
    text_buffer out = {.memory = memory, .failed = varve_value_status(value, NULL) != VARVE_OK};
    fenv_t host = scenario_enter_plain_maths();
    put_value(&out, value, indented, 0);
    fesetenv(&host);
    if (out.failed) {
        varve_list_free(&out.text);
    }
    return out.text.items;
}
