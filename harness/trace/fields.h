/* The state that subsystems visit, packed into bytes. A trace keeps them beside each recorded
 * state, so that two traces can be told apart where no array shows it. docs/traces.md has the
 * layout. */
#ifndef HARNESS_TRACE_FIELDS_H
#define HARNESS_TRACE_FIELDS_H

#include <varve/varve.h>

typedef VARVE_LIST(uint8_t) trace_fields;

/* Replaces the bytes. With `brief`, as for a trace, a long value is only its hash, and a subsystem
 * that has too much is cut short. A long value that has an array's name is left to the array. */
varve_status trace_fields_pack(varve_memory *memory, varve_world *world, bool brief,
                               trace_fields *fields, varve_error *error);

/* Besides the varve_elements. */
enum { TRACE_FIELD_SUBSYSTEM = 253, TRACE_FIELD_HASH, TRACE_FIELD_TEXT };

typedef struct trace_field {
    const char *subsystem, *owner, *name;
    uint8_t kind;
    uint32_t item; /* its scope, if that is an index */
    uint32_t width;
    size_t size;
    const uint8_t *bytes; /* not aligned */
} trace_field;

/* Reads the next into *field, which starts as zeros. False at the end, or where the bytes make no
 * sense. */
bool trace_fields_next(const trace_fields *fields, size_t *at, trace_field *field);

#endif
