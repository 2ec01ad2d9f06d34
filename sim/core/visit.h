/* The visitor that hashes, saves or loads what a subsystem names. */
#ifndef CORE_VISIT_H
#define CORE_VISIT_H

#include "core/world.h"

struct varve_visitor {
    varve_visit mode;
    core_instance *instance; /* whose pool loaded lists come from */
    uint32_t behaviour;
    uint64_t scope;
    varve_status status;
    const char *fault; /* the name of the value that would not load */

    /* Hashing: takes the hash of each value that counts. */
    void (*term)(void *user, uint64_t scope, const char *name, uint64_t hash);
    void *user;

    core_sections *sections; /* in a restore: filled by saving, and then read by loading */

    struct core_listing *listing; /* if set, what would be saved is listed instead */

    /* Saving */
    varve_memory *memory;
    VARVE_LIST(uint8_t) saved;

    /* Loading */
    const uint8_t *next, *end;
    bool doubted; /* the bytes came from outside */
    bool strict;  /* and are now a built-in subsystem's, which sanity.c judges */
};

/* Saves or loads some bytes as they are. */
void core_visit_bytes(varve_visitor *visitor, void *bytes, size_t size);

/* Saves *text, or loads it as a pointer into the snapshot. NULL is a value too. */
void core_visit_text(varve_visitor *visitor, const char **text);

/* Stops the load, blaming the value of a name. */
void core_visit_refuse(varve_visitor *visitor, const char *name);

/* ---- listing.c ------------------------------------------------------------------------------- */

void core_list_scope(varve_visitor *visitor);
void core_list_values(varve_visitor *visitor, const char *name, varve_element element,
                      const void *values, size_t count, size_t width);
void core_list_record(varve_visitor *visitor, const char *name, const varve_table *table,
                      const void *record);
void core_list_records(varve_visitor *visitor, const char *name, const varve_table *table,
                       const void *list);

/* ---- sanity.c -------------------------------------------------------------------------------- */

bool core_values_are_sane(varve_element element, const void *values, size_t count);

/* The name of a field that is out of its range, or "a record" if the table's check fails; NULL if
 * all is well. Records within the record are left to their own call. */
const char *core_record_fault(const varve_table *table, const void *record);

#endif
