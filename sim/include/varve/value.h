/* Trees of values, shaped like JSON. A host describes a world or a command with one, and the field
 * tables check it exactly as they check a scenario.
 *
 * Every function takes NULL for a value, and then does nothing or returns NULL or 0. When memory
 * runs out, or a path is malformed, the tree remembers it and is refused where it is used: so a
 * run of calls that builds a tree needs no checks in between. */
#ifndef VARVE_VALUE_H
#define VARVE_VALUE_H

#include <varve/memory.h>

typedef struct varve_value varve_value;

typedef enum varve_kind {
    VARVE_NULL,
    VARVE_FLAG,
    VARVE_NUMBER,
    VARVE_STRING,
    VARVE_SEQUENCE,
    VARVE_OBJECT,
} varve_kind;

/* An empty object, the root of a new tree. `allocator` may be NULL. */
VARVE_API varve_value *varve_value_create(const varve_allocator *allocator);
VARVE_API void varve_value_destroy(varve_value *root);

/* VARVE_OK unless building the tree that holds `value` went wrong. */
VARVE_API varve_status varve_value_status(const varve_value *value, varve_error *error);

/* Writing. A path is keys and indices, as in "chunks[0].size", and "" is the value itself. What is
 * missing on the way is made; an index may be at most one past the end, which "[]" also means.
 * Each returns the value that it set. */
VARVE_API varve_value *varve_set_flag(varve_value *value, const char *path, bool flag);
VARVE_API varve_value *varve_set_number(varve_value *value, const char *path, double number);
VARVE_API varve_value *varve_set_text(varve_value *value, const char *path, const char *text);
VARVE_API varve_value *varve_set_numbers(varve_value *value, const char *path,
                                         const double *numbers, size_t count);
VARVE_API varve_value *varve_set_vector(varve_value *value, const char *path, double x, double y,
                                        double z);
/* An empty sequence or object, or null. */
VARVE_API varve_value *varve_set_kind(varve_value *value, const char *path, varve_kind kind);
/* A deep copy of `source`, which may be of another tree but must not hold the target. */
VARVE_API varve_value *varve_set_copy(varve_value *value, const char *path,
                                      const varve_value *source);

/* Adds a null to the end of an object, under `key` taken as it is, or of a sequence (NULL key). */
VARVE_API varve_value *varve_value_append(varve_value *parent, const char *key);

/* Takes a value out of its parent. It stays readable, and so does the way to its next sibling. */
VARVE_API void varve_value_remove(varve_value *value);

/* Where the value was written, for error messages. */
VARVE_API void varve_value_set_position(varve_value *value, int32_t line, int32_t column);

/* The file that a value and those within it were written in, for a tree that is made from several.
 * Copies keep it. "" is no file, and then varve_value_file gives NULL. */
VARVE_API void varve_value_set_file(varve_value *value, const char *file);
VARVE_API const char *varve_value_file(const varve_value *value);

/* Reading. As with strchr, a result is as constant as the tree that it came from. */
VARVE_API varve_value *varve_value_find(const varve_value *value, const char *path);
VARVE_API varve_value *varve_value_first(const varve_value *parent);
VARVE_API varve_value *varve_value_next(const varve_value *sibling);
VARVE_API size_t varve_value_count(const varve_value *parent);
VARVE_API varve_kind varve_value_kind(const varve_value *value);
VARVE_API const char *varve_value_key(const varve_value *value);
VARVE_API bool varve_value_flag(const varve_value *value);
VARVE_API double varve_value_number(const varve_value *value);
VARVE_API const char *varve_value_text(const varve_value *value); /* NULL unless a string */

/* Fills `error` with VARVE_BAD_INPUT, and with the value's file, position and path from the root.
 */
VARVE_API varve_status varve_value_refuse(const varve_value *value, varve_error *error,
                                          const char *format, ...) VARVE_PRINTF(3, 4);

/* Finds the known name that is nearest to a misspelt one: zero the struct, set `wanted`, offer
 * each name, and read `best` or ask for a hint. The layout is frozen. */
typedef struct varve_nearest {
    const char *wanted;
    const char *best;
    size_t distance;
} varve_nearest;

VARVE_API void varve_nearest_offer(varve_nearest *nearest, const char *name);

/* For the end of a message: `; did you mean "BEST"?`, or "" if no name is near enough to be what
 * was meant. Returns `hint`. */
enum { VARVE_HINT_SIZE = 256 };
VARVE_API const char *varve_nearest_hint(const varve_nearest *nearest, char hint[VARVE_HINT_SIZE]);

#endif
