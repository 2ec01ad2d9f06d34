/* SQLite, as tables from a number to some bytes. Every failure is reported to the world. */
#ifndef TERRAIN_DATABASE_H
#define TERRAIN_DATABASE_H

#include "terrain/bytes.h"

typedef enum terrain_table {
    TERRAIN_TABLE_WORLD,
    TERRAIN_TABLE_REGIONS,
    TERRAIN_TABLE_GROUPS,
    TERRAIN_TABLE_LOOSE, /* only in a temporary database */
    TERRAIN_TABLES,
} terrain_table;

enum { TERRAIN_QUERIES = 4 };

typedef struct terrain_database {
    varve_context *context;
    const char *path;           /* NULL if it is temporary */
    struct sqlite3 *connection; /* NULL until it is opened */
    bool blank;                 /* a world file that has never been saved to */
    struct sqlite3_stmt *statements[TERRAIN_TABLES][TERRAIN_QUERIES];
} terrain_database;

/* Opens the context's world file and locks it until it is closed: against all others if it is
 * writable, and otherwise against writers. */
varve_status terrain_database_open(terrain_database *database, varve_context *context);
varve_status terrain_database_open_temporary(terrain_database *database, varve_context *context);

/* Abandons a save that has not been committed. */
void terrain_database_close(terrain_database *database);

/* A save to a world file lies between these two, and happens wholly or not at all. */
varve_status terrain_database_begin(terrain_database *database);
varve_status terrain_database_commit(terrain_database *database);

/* Rewrites a world file with no free space. This too happens wholly or not at all. */
varve_status terrain_database_vacuum(terrain_database *database);

/* Replaces `bytes` with those of a row, or with none if it is missing. */
varve_status terrain_database_get(terrain_database *database, terrain_table table, uint32_t key,
                                  terrain_bytes *bytes);

/* The lowest key from `from` up, or -1. */
varve_status terrain_database_next(terrain_database *database, terrain_table table, int64_t from,
                                   int64_t *key);

varve_status terrain_database_put(terrain_database *database, terrain_table table, uint32_t key,
                                  const void *bytes, size_t size);
varve_status terrain_database_drop(terrain_database *database, terrain_table table, uint32_t first,
                                   uint32_t last);

#endif
