/* Tells scenarios from the other files that lie among them. */
#ifndef HARNESS_SUITE_DOCUMENT_H
#define HARNESS_SUITE_DOCUMENT_H

#include <varve/scenario.h>

typedef enum document_kind {
    DOCUMENT_OTHER,    /* not JSON, or nothing in it says what it is */
    DOCUMENT_SCENARIO, /* if a faulty one */
    DOCUMENT_TARGET,
    DOCUMENT_SCHEMA,
    DOCUMENT_RESULTS, /* of bench, check or sweep, a profile or a manifest */
    DOCUMENT_TRACE,   /* or any other HDF5 file */
    DOCUMENT_WORLD,   /* or any other SQLite database */
} document_kind;

/* As in "a target". */
const char *document_kind_name(document_kind kind);

document_kind document_kind_of(const varve_value *root);

/* Sets *root to the file's tree, which the caller destroys, or to NULL if it was not parsed. */
document_kind document_examine(const char *path, varve_value **root);

#endif
