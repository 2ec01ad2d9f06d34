/* What every other header builds on: versions, errors, ids and element types. */
#ifndef VARVE_BASE_H
#define VARVE_BASE_H

#include <varve/compiler.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VARVE_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A row of an array of structs that start with their `size`. Rows that the library made may be
 * larger than these headers say. */
static inline const void *varve_row(const void *rows, size_t index) {
    return (const char *)rows + index * *(const uint32_t *)rows;
}

/* The library's version, as "MAJOR.MINOR.PATCH". */
VARVE_API const char *varve_version(void);

typedef enum varve_status {
    VARVE_OK = 0,
    VARVE_BROKEN = 1,    /* an invariant does not hold */
    VARVE_BAD_INPUT = 2, /* the caller's input is refused */
    VARVE_SYSTEM = 3,    /* a file or another resource failed */
    VARVE_NO_MEMORY = 4,
} varve_status;

/* Returns from the calling function with any status but VARVE_OK. */
#define VARVE_TRY(call)                                                                            \
    do {                                                                                           \
        varve_status varve_tried = (call);                                                         \
        if (varve_tried != VARVE_OK) {                                                             \
            return varve_tried;                                                                    \
        }                                                                                          \
    } while (0)

/* Why a call failed. Its layout is frozen. Every function takes NULL in its place. */
typedef struct varve_error {
    varve_status status;
    int32_t line, column; /* counted from 1; 0 when the input has no position */
    char file[1024];      /* empty when no file is at fault */
    char path[256];       /* the key at fault, as in "sediment.chunks[0].size"; may be empty */
    char message[1024];
} varve_error;

/* Fills `error`, with no file, position or path, and returns `status`. */
VARVE_API varve_status varve_error_set(varve_error *error, varve_status status, const char *format,
                                       ...) VARVE_PRINTF(3, 4);

/* Writes "FILE:LINE:COLUMN: PATH: MESSAGE", less the parts that are missing. Returns `text`. */
VARVE_API const char *varve_error_text(const varve_error *error, char *text, size_t capacity);

/* An entity's id is the hash of its name, so it is the same in every world and every run, whatever
 * else the world holds. 0 means none. */
typedef uint64_t varve_id;
VARVE_API varve_id varve_id_of(const char *name);

/* The element types of arrays and of raw state. */
typedef enum varve_element {
    VARVE_U8,
    VARVE_I8,
    VARVE_U16,
    VARVE_I16,
    VARVE_U32,
    VARVE_I32,
    VARVE_U64,
    VARVE_I64,
    VARVE_F32,
    VARVE_F64,
} varve_element;

VARVE_API size_t varve_element_size(varve_element element);

/* The element at `at`, which need not be aligned, as a double. */
VARVE_API double varve_element_value(varve_element element, const void *at);

/* Which code does the heavy loops. Every kernel gives the same bits. */
typedef enum varve_kernel {
    VARVE_KERNEL_AUTO, /* the fastest that the processor has */
    VARVE_KERNEL_REFERENCE,
    VARVE_KERNEL_SCALAR,
    VARVE_KERNEL_AVX2,   /* with BMI1, BMI2 and POPCNT */
    VARVE_KERNEL_AVX512, /* all of AVX2's, with F, BW, DQ and VL */
    VARVE_KERNEL_NEON,
} varve_kernel;

/* NULL past the last kernel. */
VARVE_API const char *varve_kernel_name(varve_kernel kernel);
VARVE_API bool varve_kernel_available(varve_kernel kernel);

/* XXH3 of some bytes. */
VARVE_API uint64_t varve_hash(const void *bytes, size_t size, uint64_t seed);

/* Mixes a value into a key. A sum of these over positions can be updated one term at a time. */
static inline uint64_t varve_mix(uint64_t key, uint64_t value) {
    uint64_t x = key + (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

#endif
