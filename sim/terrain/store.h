/* Where pages live when they are not in the cache. A new page lies loose in a temporary database
 * until it is packed with its neighbours into a group there; a save copies the groups and the index
 * to the world file. So the file changes only within a save. */
#ifndef TERRAIN_STORE_H
#define TERRAIN_STORE_H

#include "terrain/database.h"
#include "terrain/edits.h"
#include "terrain/group.h"

enum { TERRAIN_OPEN_GROUPS = 8, TERRAIN_OPEN_FIELDS = 96, TERRAIN_SETTINGS_BYTES = 1536 };

/* The bits of a chunk's key that tell it from the others of its group of 4 by 4 by 4. */
#define TERRAIN_GROUP_BITS 0x0c63U

/* A group that differs from the world file's. */
typedef struct terrain_group {
    uint32_t key;
    bool stale;  /* some of its pages have come, gone or changed since it was packed */
    bool packed; /* it is in the temporary database */
} terrain_group;

typedef struct terrain_open_group {
    uint32_t key;
    uint64_t epoch; /* 0 if it holds nothing */
    terrain_bytes bytes, coded_heights;
    uint64_t heights_hash;
    terrain_pages pages;
} terrain_open_group;

/* Heights take ten times as long to decode as the rest of a group, so more of them are kept. */
typedef struct terrain_open_field {
    uint64_t hash; /* of their code */
    terrain_heights *heights;
} terrain_open_field;

/* What one user of the store has unpacked lately. Observers have their own. */
typedef struct terrain_reader {
    terrain_open_group groups[TERRAIN_OPEN_GROUPS];
    terrain_open_field fields[TERRAIN_OPEN_FIELDS];
    size_t turn, field_turn;
    terrain_bytes row;
    terrain_bytes pages; /* those fetched since the user last emptied it */
} terrain_reader;

typedef struct terrain_store {
    varve_context *context;
    terrain_edits *edits;
    terrain_database file, temporary;
    VARVE_LIST(terrain_group) groups; /* in order */
    uint64_t epoch;                   /* goes up when open groups may be out of date */
    uint64_t saved_hash;
    char settings[TERRAIN_SETTINGS_BYTES];
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    terrain_bytes plain, row, other_row;
    terrain_tying *tying;
} terrain_store;

void terrain_store_init(terrain_store *store, varve_context *context, terrain_edits *edits);
void terrain_store_close(terrain_store *store);

/* Notes that the page of a key has come, gone or changed. */
varve_status terrain_store_touch(terrain_store *store, uint32_t key);

/* The index must already have the page's run. */
varve_status terrain_store_put(terrain_store *store, uint32_t key, const uint8_t *page,
                               size_t size);

/* Appends a page to reader->pages. */
varve_status terrain_store_get(terrain_store *store, terrain_reader *reader,
                               const terrain_run *run);

/* Brings every stale group up to date. All pages must have been put. */
varve_status terrain_store_pack(terrain_store *store, terrain_reader *reader);

/* Forgets the groups and the loose pages, once the file has them all. */
varve_status terrain_store_forget(terrain_store *store);

/* Fails the world over a page that cannot be trusted. Any thread may call it. */
varve_status terrain_store_damaged(const terrain_store *store, uint32_t key);

/* Writes store->plain as a compressed row, and counts it. */
varve_status terrain_store_deflate(terrain_store *store, terrain_database *database,
                                   terrain_table table, uint32_t key);

/* VARVE_BAD_INPUT, with nothing reported, if `row` is not sound or holds more than `most` bytes. */
varve_status terrain_store_inflate(terrain_store *store, terrain_cursor row, size_t most,
                                   terrain_bytes *plain);

/* Opens the context's world file, if it has one, and reads its index. store->settings must be set.
 */
varve_status terrain_file_load(terrain_store *store, ibox face);

/* Brings a writable world file up to date with a packed store. With `compact` it also gives back
 * all the space that it does not use. */
varve_status terrain_file_save(terrain_store *store, bool compact);

#endif
