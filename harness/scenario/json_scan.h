/* The token scan that goes with cJSON, which gives no positions and lets some faults through. */
#ifndef HARNESS_JSON_SCAN_H
#define HARNESS_JSON_SCAN_H

#include <varve/base.h>

enum { JSON_MOST_BYTES = 64 << 20, JSON_MOST_VALUES = 9000000, JSON_DEEPEST = 128 };

typedef struct json_cursor {
    char *at;
    int32_t line, column;
} json_cursor;

/* Checks the syntax and the limits, and blanks comments and trailing commas with spaces. */
varve_status json_check(char *text, size_t length, varve_error *error);

/* In checked text, steps over the next key, value or opening bracket, and returns its start. */
json_cursor json_next(json_cursor *cursor);

#endif
