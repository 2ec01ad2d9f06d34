/* A world's visited state by name, for a host that looks for where two worlds differ. */
#ifndef VARVE_FIELDS_H
#define VARVE_FIELDS_H

#include <varve/varve.h>

/* A value that a subsystem's `visit` saves. A record comes as one of these for each of its fields.
 */
typedef struct varve_state_field {
    uint32_t size;
    size_t subsystem;
    const char *owner; /* the id of its scope or of the record before it; else "" */
    uint64_t scope;
    const char *name; /* as in "motion.velocity" or "light.path[2].at" */
    const char *text; /* of a text, a file or an id; else NULL, and it is numbers */
    varve_element element;
    size_t count, width; /* `count` numbers in all, in rows of `width` */
    const void *values;
} varve_state_field;

/* Lists them in the order of the visits, to find which differs. A field lasts until `sink` returns.
 */
typedef void varve_field_sink(void *user, const varve_state_field *field);
VARVE_API varve_status varve_world_fields(varve_world *world, varve_field_sink *sink, void *user,
                                          varve_error *error);

#endif
