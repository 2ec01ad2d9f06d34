/* Reading a world file's index, and saving to the file. docs/terrain.md has the format. */
#include "terrain/store.h"

/* The rows of the table `world`. */
enum { ROW_SETTINGS, ROW_SUMMARY };

static varve_status damaged(const terrain_store *store, varve_status status, const char *what) {
    return status != VARVE_BAD_INPUT
               ? status
               : varve_fail(store->context, VARVE_SYSTEM, "the world file %s is damaged: %s",
                            store->file.path, what);
}

/* ---- Loading -------------------------------------------------------------------------------- */

static varve_status read_row(terrain_store *store, terrain_table table, uint32_t key, size_t most) {
    VARVE_TRY(terrain_database_get(&store->file, table, key, &store->row));
    return terrain_store_inflate(store, terrain_cursor_on(&store->row), most, &store->plain);
}

static varve_status compare_settings(terrain_store *store) {
    VARVE_TRY(damaged(
        store, read_row(store, TERRAIN_TABLE_WORLD, ROW_SETTINGS, TERRAIN_SETTINGS_BYTES - 1),
        "its settings cannot be read"));
    char saved[TERRAIN_SETTINGS_BYTES] = "";
    for (size_t i = 0; i < store->plain.count; i++) {
        uint8_t byte = store->plain.items[i];
        saved[i] = (char)(byte == '\n' || (byte >= ' ' && byte <= '~') ? byte : '?');
    }
    size_t line = 0;
    for (size_t i = 0; saved[i] == store->settings[i]; i++) {
        if (saved[i] == '\0') {
            return VARVE_OK;
        }
        line = saved[i] == '\n' ? i + 1 : line;
    }
    const char *theirs = saved + line, *ours = store->settings + line;
    return varve_fail(store->context, VARVE_BAD_INPUT,
                      "the world file %s was made with other generator settings: it has \"%.*s\" "
                      "where this run has \"%.*s\"",
                      store->file.path, (int)strcspn(theirs, "\n"), theirs,
                      (int)strcspn(ours, "\n"), ours);
}

static varve_status read_regions(terrain_store *store) {
    for (int64_t from = 0, key;; from = key + 1) {
        VARVE_TRY(terrain_database_next(&store->file, TERRAIN_TABLE_REGIONS, from, &key));
        if (key < from || key > UINT32_MAX) {
            return key == -1 ? VARVE_OK : VARVE_BAD_INPUT;
        }
        VARVE_TRY(read_row(store, TERRAIN_TABLE_REGIONS, (uint32_t)key, TERRAIN_MAX_REGION_BYTES));
        terrain_cursor cursor = terrain_cursor_on(&store->plain);
        VARVE_TRY(terrain_region_read(store->edits, (uint32_t)key, &cursor));
    }
}

/* The summary has the hash of the whole index, which shows a region that has gone missing. */
static varve_status read_index(terrain_store *store, ibox face) {
    VARVE_TRY(read_row(store, TERRAIN_TABLE_WORLD, ROW_SUMMARY, TERRAIN_MAX_FILL_BYTES));
    terrain_cursor cursor = terrain_cursor_on(&store->plain);
    store->saved_hash = terrain_take_word(&cursor);
    VARVE_TRY(terrain_edits_read_fills(store->edits, face, &cursor));
    VARVE_TRY(read_regions(store));
    return terrain_edits_hash(store->edits) == store->saved_hash ? VARVE_OK : VARVE_BAD_INPUT;
}

varve_status terrain_file_load(terrain_store *store, ibox face) {
    if (store->context->store == NULL) {
        return VARVE_OK;
    }
    VARVE_TRY(terrain_database_open(&store->file, store->context));
    if (store->file.blank) {
        return VARVE_OK;
    }
    VARVE_TRY(compare_settings(store));
    return damaged(store, read_index(store, face), "its index of chunks fails its checksum");
}

/* ---- Saving --------------------------------------------------------------------------------- */

static varve_status write_groups(terrain_store *store) {
    for (size_t i = 0; i < store->groups.count; i++) {
        uint32_t key = store->groups.items[i].key;
        VARVE_TRY(terrain_database_get(&store->temporary, TERRAIN_TABLE_GROUPS, key, &store->row));
        VARVE_TRY(store->row.count == 0
                      ? terrain_database_drop(&store->file, TERRAIN_TABLE_GROUPS, key, key)
                      : terrain_database_put(&store->file, TERRAIN_TABLE_GROUPS, key,
                                             store->row.items, store->row.count));
    }
    return VARVE_OK;
}

static varve_status write_regions(terrain_store *store) {
    for (size_t i = 0; i < store->edits->regions.count; i++) {
        terrain_region *region = &store->edits->regions.items[i];
        uint32_t key = region->key;
        if (region->runs.count > 0 && region->unsaved) {
            store->plain.count = 0;
            VARVE_TRY(terrain_region_write(store->edits, region, &store->plain));
            VARVE_TRY(terrain_store_deflate(store, &store->file, TERRAIN_TABLE_REGIONS, key));
        } else if (region->unsaved) {
            VARVE_TRY(terrain_database_drop(&store->file, TERRAIN_TABLE_REGIONS, key, key));
        }
        region->unsaved = false;
    }
    return VARVE_OK;
}

static varve_status write_world(terrain_store *store, uint64_t hash) {
    varve_memory *memory = store->context->memory;
    if (store->file.blank) {
        store->plain.count = 0;
        VARVE_TRY(
            terrain_bytes_add(memory, &store->plain, store->settings, strlen(store->settings)));
        VARVE_TRY(terrain_store_deflate(store, &store->file, TERRAIN_TABLE_WORLD, ROW_SETTINGS));
    }
    store->plain.count = 0;
    VARVE_TRY(terrain_bytes_add(memory, &store->plain, &hash, sizeof hash));
    VARVE_TRY(terrain_fills_write(&store->edits->fills, memory, &store->plain));
    return terrain_store_deflate(store, &store->file, TERRAIN_TABLE_WORLD, ROW_SUMMARY);
}

/* A failure here fails the world for good, and closing the file then undoes the save. */
varve_status terrain_file_save(terrain_store *store, bool compact) {
    uint64_t hash = terrain_edits_hash(store->edits);
    if (store->file.connection == NULL || !store->context->store_writable ||
        (hash == store->saved_hash && !store->file.blank && !compact)) {
        return VARVE_OK;
    }
    VARVE_TRY(terrain_database_begin(&store->file));
    VARVE_TRY(write_groups(store));
    VARVE_TRY(write_regions(store));
    VARVE_TRY(write_world(store, hash));
    VARVE_TRY(terrain_database_commit(&store->file));
    VARVE_TRY(terrain_store_forget(store));
    store->saved_hash = hash;
    return compact ? terrain_database_vacuum(&store->file) : VARVE_OK;
}
