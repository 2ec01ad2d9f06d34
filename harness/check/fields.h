/* Finds the fields in which two worlds' visited states differ. */
#ifndef HARNESS_CHECK_FIELDS_H
#define HARNESS_CHECK_FIELDS_H

#include "trace/fields.h"

enum { FIELDS_MOST_KEPT = 4, FIELDS_TEXT_SIZE = 96 };

typedef struct field_difference {
    char subsystem[64], owner[256], name[256]; /* the owner may be "" */
    uint32_t item;                             /* which of its sort, if there is no owner to say */
    uint32_t rank;
    size_t index[2];
    bool only_hashed; /* the values are too long to have been kept */
    bool is_text;
    double numbers[2];
    char texts[2][FIELDS_TEXT_SIZE];
} field_difference;

typedef struct field_differences {
    size_t count; /* of all that differ; the first are kept */
    field_difference first[FIELDS_MOST_KEPT];
} field_differences;

/* A field that only one side has, as after a change of the code, is no difference. */
void fields_compare(const trace_fields *a, const trace_fields *b, field_differences *found);

/* As in "crate: motion.velocity[1]". Returns `text`. */
enum { FIELDS_NAME_SIZE = 700 };
const char *fields_name(const field_difference *difference, char text[FIELDS_NAME_SIZE]);

#endif
