/* In place of database.c in a build without SQLite: a temporary database is kept in memory, as
 * sorted lists, and no world file opens. */
#include "terrain/database.h"

#include "containers/search.h"

typedef struct row {
    uint32_t key;
    size_t size;
    uint8_t *bytes;
} row;

typedef VARVE_LIST(row) rows;

/* What `connection` points to. */
struct sqlite3 {
    varve_memory *memory;
    rows tables[TERRAIN_TABLES];
};

static varve_status refuse_files(varve_context *context) {
    return varve_fail(context, VARVE_BAD_INPUT,
                      "this Varve was built without SQLite, which world files need");
}

varve_status terrain_database_open(terrain_database *database, varve_context *context) {
    *database = (terrain_database){.context = context};
    return refuse_files(context);
}

varve_status terrain_database_begin(terrain_database *database) {
    return refuse_files(database->context);
}

varve_status terrain_database_commit(terrain_database *database) {
    return refuse_files(database->context);
}

varve_status terrain_database_vacuum(terrain_database *database) {
    return refuse_files(database->context);
}

varve_status terrain_database_open_temporary(terrain_database *database, varve_context *context) {
    varve_memory *memory = varve_memory_child(context->memory);
    *database = (terrain_database){
        .context = context,
        .connection = memory ? varve_alloc(memory, 1, sizeof(struct sqlite3)) : NULL};
    if (database->connection == NULL) {
        return VARVE_NO_MEMORY;
    }
    database->connection->memory = memory;
    return VARVE_OK;
}

void terrain_database_close(terrain_database *database) {
    varve_memory_destroy(database->connection ? database->connection->memory : NULL);
    database->connection = NULL;
}

static uint64_t key_of(const void *item) {
    return ((const row *)item)->key;
}

varve_status terrain_database_get(terrain_database *database, terrain_table table, uint32_t key,
                                  terrain_bytes *bytes) {
    const rows *all = &database->connection->tables[table];
    size_t at = SEARCH_LIST(all, key_of, key);
    bytes->count = 0;
    return at < all->count && all->items[at].key == key
               ? terrain_bytes_add(database->context->memory, bytes, all->items[at].bytes,
                                   all->items[at].size)
               : VARVE_OK;
}

varve_status terrain_database_next(terrain_database *database, terrain_table table, int64_t from,
                                   int64_t *key) {
    const rows *all = &database->connection->tables[table];
    size_t at = SEARCH_LIST(all, key_of, from > 0 ? (uint64_t)from : 0);
    *key = at < all->count ? (int64_t)all->items[at].key : -1;
    return VARVE_OK;
}

varve_status terrain_database_put(terrain_database *database, terrain_table table, uint32_t key,
                                  const void *bytes, size_t size) {
    varve_memory *memory = database->connection->memory;
    rows *all = &database->connection->tables[table];
    row added = {key, size, varve_alloc(memory, size + 1, 1)};
    if (added.bytes == NULL || !VARVE_RESERVE(memory, all, all->count + 1)) {
        return VARVE_NO_MEMORY;
    }
    memcpy(added.bytes, bytes, size);
    size_t at = SEARCH_LIST(all, key_of, key);
    if (at < all->count && all->items[at].key == key) {
        varve_free(all->items[at].bytes);
    } else {
        memmove(all->items + at + 1, all->items + at, (all->count++ - at) * sizeof(row));
    }
    all->items[at] = added;
    return VARVE_OK;
}

varve_status terrain_database_drop(terrain_database *database, terrain_table table, uint32_t first,
                                   uint32_t last) {
    rows *all = &database->connection->tables[table];
    size_t start = SEARCH_LIST(all, key_of, first), end = start;
    for (; end < all->count && all->items[end].key <= last; end++) {
        varve_free(all->items[end].bytes);
    }
    if (end > start) {
        memmove(all->items + start, all->items + end, (all->count - end) * sizeof(row));
        all->count -= end - start;
    }
    return VARVE_OK;
}
