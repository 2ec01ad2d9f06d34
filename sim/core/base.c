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

double varve_element_value(varve_element element, const void *at) {
    union {
        uint64_t bits;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } value = {0};
    memcpy(&value, at, varve_element_size(element));
    switch (element) {
    case VARVE_I8:
        return value.i8;
    case VARVE_I16:
        return value.i16;
    case VARVE_I32:
        return value.i32;
    case VARVE_I64:
        return (double)value.i64;
    case VARVE_F32:
        return value.f32;
    case VARVE_F64:
        return value.f64;
    default:
        return (double)value.bits;
    }
}
