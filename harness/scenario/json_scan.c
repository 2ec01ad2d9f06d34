/* Checks JSON token by token, so that an error has a line, a column and a cause. */
#include "scenario/json_scan.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NUMBER = 63 }; /* what cJSON reads */

/* Stands for the later bytes of a blanked character: cJSON skips it, and it takes no column. */
enum { FILLER = 1 };

/* Columns count characters, not bytes. */
static void advance(json_cursor *cursor, size_t count) {
    for (; count > 0; count--) {
        char c = *cursor->at++;
        cursor->line += c == '\n';
        cursor->column = c == '\n' ? 1 : cursor->column + ((c & 0xc0) != 0x80 && c != FILLER);
    }
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* The length of a bare word or number. */
static size_t word_length(const char *at) {
    size_t length = 0;
    while ((uint8_t)at[length] > ' ' && !strchr(",:[]{}\"/", at[length])) {
        length++;
    }
    return length;
}

json_cursor json_next(json_cursor *cursor) {
    advance(cursor, strspn(cursor->at, " \t\n,:]}\x01"));
    json_cursor start = *cursor;
    size_t length = *start.at == '[' || *start.at == '{' ? 1 : word_length(start.at);
    if (*start.at == '"') {
        for (length = 1; start.at[length++] != '"';) {
            length += start.at[length - 1] == '\\';
        }
    }
    advance(cursor, length);
    return start;
}

/* ---- Checking -------------------------------------------------------------------------------- */

typedef struct scan {
    json_cursor cursor;
    const char *end;
    size_t values;
    varve_error *error;
} scan;

static varve_status refuse_at(const scan *in, json_cursor where, const char *message) {
    varve_error_set(in->error, VARVE_BAD_INPUT, "%s", message);
    if (in->error) {
        in->error->line = where.line;
        in->error->column = where.column;
    }
    return VARVE_BAD_INPUT;
}

static varve_status refuse_token(const scan *in, const char *wanted) {
    const char *at = in->cursor.at;
    size_t length = *at == '"' ? strcspn(at + 1, "\"\n") + 2 : word_length(at);
    length = length > 40 ? 40 : length ? length : 1;
    char message[200];
    if (at == in->end) {
        snprintf(message, sizeof message, "expected %s, but the file ends", wanted);
    } else if ((uint8_t)*at < ' ') {
        snprintf(message, sizeof message, "expected %s, found the byte %d", wanted, *at);
    } else {
        snprintf(message, sizeof message, "expected %s, found %.*s", wanted, (int)length, at);
    }
    return refuse_at(in, in->cursor, message);
}

/* Keeps the line breaks, and one space for each character, so that positions stay as they were. */
static void blank(json_cursor *cursor, size_t count) {
    char *start = cursor->at;
    advance(cursor, count);
    for (size_t i = 0; i < count; i++) {
        start[i] = start[i] == '\n' ? '\n' : (start[i] & 0xc0) == 0x80 ? FILLER : ' ';
    }
}

static varve_status skip_space(scan *in) {
    for (json_cursor *cursor = &in->cursor;;) {
        char *at = cursor->at;
        if (*at == ' ' || *at == '\n' || *at == '\t') {
            advance(cursor, 1);
        } else if (at[0] == '\xc2' && at[1] == '\xa0') {
            blank(cursor, 2); /* the no-break space of text pasted from a page */
        } else if (at[0] == '/' && at[1] == '/') {
            blank(cursor, strcspn(at, "\n"));
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (close == NULL) {
                return refuse_at(in, *cursor, "the comment is never closed");
            }
            blank(cursor, (size_t)(close + 2 - at));
        } else {
            return VARVE_OK;
        }
    }
}

static varve_status check_string(scan *in) {
    json_cursor start = in->cursor;
    for (advance(&in->cursor, 1); *in->cursor.at != '"';) {
        const char *at = in->cursor.at;
        if (*at == 0 || *at == '\n') {
            return refuse_at(in, start, "the string is not closed on its line");
        }
        if (*at == '\\' && strncmp(at + 1, "u0000", 5) == 0) {
            return refuse_at(in, in->cursor, "a string cannot hold \\u0000");
        }
        if (*at == '\\' && !(at[1] == 'u' ? strspn(at + 2, "0123456789abcdefABCDEF") >= 4
                                          : at[1] && strchr("\"\\/bfnrt", at[1]))) {
            return refuse_at(in, in->cursor, "unknown escape: write \\\\ for a backslash");
        }
        advance(&in->cursor, *at == '\\' ? 2 : 1);
    }
    advance(&in->cursor, 1);
    return VARVE_OK;
}

static bool skip_digits(const char **at) {
    const char *start = *at;
    while (is_digit(**at)) {
        ++*at;
    }
    return *at > start;
}

static bool is_number(const char *word, size_t length) {
    const char *at = word + (*word == '-');
    bool sound = skip_digits(&at);
    if (sound && *at == '.') {
        at++;
        skip_digits(&at);
    }
    if (sound && (*at == 'e' || *at == 'E')) {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        sound = skip_digits(&at);
    }
    return sound && at == word + length;
}

static varve_status check_word(scan *in) {
    const char *word = in->cursor.at;
    size_t length = word_length(word);
    bool known = (length == 4 && (!memcmp(word, "true", 4) || !memcmp(word, "null", 4))) ||
                 (length == 5 && !memcmp(word, "false", 5));
    if (!known && !is_number(word, length)) {
        return refuse_token(in, "a value (a number, \"text\", true, false, [...] or {...})");
    }
    if (length > LONGEST_NUMBER) {
        return refuse_at(in, in->cursor, "a number has at most 63 characters");
    }
    advance(&in->cursor, length);
    return VARVE_OK;
}

static varve_status check_key(scan *in) {
    if (*in->cursor.at != '"') {
        return refuse_token(in, "a key in double quotes");
    }
    VARVE_TRY(check_string(in));
    VARVE_TRY(skip_space(in));
    if (*in->cursor.at != ':') {
        return refuse_token(in, "a colon");
    }
    advance(&in->cursor, 1);
    return skip_space(in);
}

/* Checks the value at the cursor, and skips the space after it. */
static varve_status check_value(scan *in, int depth) {
    char open = *in->cursor.at, close = open == '{' ? '}' : ']';
    if (++in->values > JSON_MOST_VALUES) {
        return refuse_at(in, in->cursor, "the file is over the limit of 9 million values");
    }
    if (open != '{' && open != '[') {
        VARVE_TRY(open == '"' ? check_string(in) : check_word(in));
        return skip_space(in);
    }
    if (depth == JSON_DEEPEST) {
        return refuse_at(in, in->cursor, "the nesting is over the limit of 128 levels");
    }
    advance(&in->cursor, 1);
    VARVE_TRY(skip_space(in));
    while (*in->cursor.at != close) {
        VARVE_TRY(open == '{' ? check_key(in) : VARVE_OK);
        VARVE_TRY(check_value(in, depth + 1));
        char *comma = in->cursor.at;
        if (*comma == ',') {
            advance(&in->cursor, 1);
            VARVE_TRY(skip_space(in));
            *comma = *in->cursor.at == close ? ' ' : ',';
        } else if (*comma != close) {
            return refuse_token(in, open == '{' ? "a comma or }" : "a comma or ]");
        }
    }
    advance(&in->cursor, 1);
    return skip_space(in);
}

varve_status json_check(char *text, size_t length, varve_error *error) {
    scan in = {.cursor = {text, 1, 1}, .end = text + length, .error = error};
    VARVE_TRY(skip_space(&in));
    VARVE_TRY(check_value(&in, 0));
    return in.cursor.at == in.end ? VARVE_OK : refuse_token(&in, "the end of the file");
}
