/* Versions, errors, ids, hashes and element types. */
#include <varve/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const char *varve_version(void) {
    return VARVE_VERSION;
}

varve_status varve_error_set(varve_error *error, varve_status status, const char *format, ...) {
    if (error == NULL) {
        return status;
    }
    /* The arguments may point into the error that is being replaced. */
    varve_error fresh = {.status = status};
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *error = fresh;
    return status;
}

const char *varve_error_text(const varve_error *error, char *text, size_t capacity) {
    char position[32] = "";
    if (error->line > 0 && error->column > 0) {
        snprintf(position, sizeof position, "%d:%d", error->line, error->column);
    } else if (error->line > 0) {
        snprintf(position, sizeof position, "%d", error->line);
    }
    bool file = error->file[0] != 0, placed = position[0] != 0;
    snprintf(text, capacity, "%s%s%s%s%s%s%s", error->file, file && placed ? ":" : "", position,
             file || placed ? ": " : "", error->path, error->path[0] ? ": " : "", error->message);
    return text;
}

uint64_t varve_hash(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(size ? bytes : "", size, seed);
}

varve_id varve_id_of(const char *name) {
    uint64_t hash = varve_hash(name, strlen(name), 0);
    return hash ? hash : 1;
}

size_t varve_element_size(varve_element element) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return (size_t)element < VARVE_COUNT(sizes) ? sizes[element] : 0;
}

/* A copy of a fixed size is one load, at any alignment. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be parenthesised */
#define LOAD(type, at) (*(type *)memcpy(&(type){0}, at, sizeof(type)))

double varve_element_value(varve_element element, const void *at) {
    switch (element) {
    case VARVE_U8:
        return LOAD(uint8_t, at);
    case VARVE_I8:
        return LOAD(int8_t, at);
    case VARVE_U16:
        return LOAD(uint16_t, at);
    case VARVE_I16:
        return LOAD(int16_t, at);
    case VARVE_U32:
        return LOAD(uint32_t, at);
    case VARVE_I32:
        return LOAD(int32_t, at);
    case VARVE_U64:
        return (double)LOAD(uint64_t, at);
    case VARVE_I64:
        return (double)LOAD(int64_t, at);
    case VARVE_F32:
        return LOAD(float, at);
    case VARVE_F64:
        return LOAD(double, at);
    default:
        return 0;
    }
}
