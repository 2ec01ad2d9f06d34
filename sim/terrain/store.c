/* Loose pages, and the groups that they are compressed in. */
#include "terrain/store.h"

#include "containers/search.h"
#include "terrain/page.h"
#include "terrain/params.h"

#include <assert.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    LEVEL = 6,
    SHORTEST_MATCH = 7, /* shorter ones among levels are chance, and cost more than they save */
    MAX_GROUP_BYTES = TERRAIN_GROUP_PAGES * (TERRAIN_MAX_PAGE + TERRAIN_NUMBER_BYTES),
};

void terrain_store_init(terrain_store *store, varve_context *context, terrain_edits *edits) {
    *store = (terrain_store){.context = context, .edits = edits, .epoch = 1};
}

void terrain_store_close(terrain_store *store) {
    terrain_database_close(&store->file);
    terrain_database_close(&store->temporary);
    ZSTD_freeCCtx(store->compressor);
    ZSTD_freeDCtx(store->decompressor);
}

varve_status terrain_store_damaged(const terrain_store *store, uint32_t key) {
    varve_ivec3 at = terrain_corner_of(terrain_chunk_at(key));
    const char *path = store->file.path;
    return varve_fail(store->context, VARVE_SYSTEM,
                      "the %s%s is damaged: the page of the chunk at (%d, %d, %d) is missing or "
                      "fails its checksum",
                      path ? "world file " : "temporary terrain store", path ? path : "", at.x,
                      at.y, at.z);
}

/* ---- Compression ---------------------------------------------------------------------------- */

varve_status terrain_store_deflate(terrain_store *store, terrain_database *database,
                                   terrain_table table, uint32_t key) {
    if (store->compressor == NULL && (store->compressor = ZSTD_createCCtx()) != NULL) {
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_minMatch, SHORTEST_MATCH);
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(store->plain.count);
    if (store->compressor == NULL || !VARVE_RESERVE(store->context->memory, &store->row, room)) {
        return VARVE_NO_MEMORY;
    }
    size_t size = ZSTD_compress2(store->compressor, store->row.items, room, store->plain.items,
                                 store->plain.count);
    if (ZSTD_isError(size)) {
        return VARVE_NO_MEMORY; /* with room for the worst case, nothing else can go wrong */
    }
    varve_count(store->context, TERRAIN_COUNTER_STORED_BYTES, size);
    return terrain_database_put(database, table, key, store->row.items, size);
}

varve_status terrain_store_inflate(terrain_store *store, const terrain_bytes *row, size_t most,
                                   terrain_bytes *plain) {
    unsigned long long size = ZSTD_getFrameContentSize(row->items, row->count);
    if (size == 0 || size > most) {
        return VARVE_BAD_INPUT;
    }
    if (store->decompressor == NULL) {
        store->decompressor = ZSTD_createDCtx();
    }
    if (store->decompressor == NULL || !VARVE_RESERVE(store->context->memory, plain, size)) {
        return VARVE_NO_MEMORY;
    }
    size_t got =
        ZSTD_decompressDCtx(store->decompressor, plain->items, size, row->items, row->count);
    if (got != size) {
        return ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation ? VARVE_NO_MEMORY
                                                                      : VARVE_BAD_INPUT;
    }
    plain->count = got;
    return VARVE_OK;
}

/* ---- Groups --------------------------------------------------------------------------------- */

static uint32_t group_of(uint32_t key) {
    return key & ~TERRAIN_GROUP_BITS;
}

static uint32_t place_in_group(uint32_t key) {
    return (key >> 10 & 3) << 4 | (key >> 5 & 3) << 2 | (key & 3);
}

static uint32_t member_of(uint32_t group, uint32_t place) {
    return group | (place >> 4) << 10 | (place >> 2 & 3) << 5 | (place & 3);
}

static uint64_t group_key(const void *group) {
    return ((const terrain_group *)group)->key;
}

/* Where the group is in store->groups, or would be. */
static bool find_group(const terrain_store *store, uint32_t key, size_t *at) {
    *at = SEARCH_LIST(&store->groups, group_key, key);
    return *at < store->groups.count && store->groups.items[*at].key == key;
}

varve_status terrain_store_touch(terrain_store *store, uint32_t key) {
    size_t at, count = store->groups.count;
    if (!find_group(store, group_of(key), &at)) {
        if (!VARVE_RESIZE(store->context->memory, &store->groups, count + 1)) {
            return VARVE_NO_MEMORY;
        }
        terrain_group *groups = store->groups.items;
        memmove(groups + at + 1, groups + at, (count - at) * sizeof *groups);
        groups[at] = (terrain_group){.key = group_of(key)};
    }
    store->groups.items[at].stale = true;
    return VARVE_OK;
}

/* A group is the sizes of its pages, 0 where it has none, and then the pages. */
static varve_status find_pages(terrain_open_group *open) {
    terrain_cursor cursor = terrain_cursor_on(&open->bytes);
    open->starts[0] = 0;
    for (size_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        open->starts[i + 1] = open->starts[i] + terrain_take_number(&cursor, TERRAIN_MAX_PAGE);
    }
    if (cursor.failed || cursor.left != open->starts[TERRAIN_GROUP_PAGES]) {
        return VARVE_BAD_INPUT;
    }
    for (size_t i = 0; i <= TERRAIN_GROUP_PAGES; i++) {
        open->starts[i] += (uint32_t)(open->bytes.count - cursor.left);
    }
    return VARVE_OK;
}

static varve_status open_group(terrain_store *store, terrain_reader *reader, uint32_t page,
                               const terrain_open_group **opened) {
    uint32_t key = group_of(page);
    for (size_t i = 0; i < TERRAIN_OPEN_GROUPS; i++) {
        *opened = &reader->groups[i];
        if ((*opened)->key == key && (*opened)->epoch == store->epoch) {
            return VARVE_OK;
        }
    }
    terrain_open_group *open = &reader->groups[reader->turn++ % TERRAIN_OPEN_GROUPS];
    open->epoch = 0;
    size_t at;
    bool packed = find_group(store, key, &at) && store->groups.items[at].packed;
    VARVE_TRY(terrain_database_get(packed ? &store->temporary : &store->file, TERRAIN_TABLE_GROUPS,
                                   key, &reader->row));
    varve_status status = terrain_store_inflate(store, &reader->row, MAX_GROUP_BYTES, &open->bytes);
    status = status == VARVE_OK ? find_pages(open) : status;
    if (status != VARVE_OK) {
        return status == VARVE_BAD_INPUT ? terrain_store_damaged(store, page) : status;
    }
    open->key = key;
    open->epoch = store->epoch;
    *opened = open;
    return VARVE_OK;
}

/* ---- Pages ---------------------------------------------------------------------------------- */

static varve_status need_temporary(terrain_store *store) {
    return store->temporary.connection != NULL
               ? VARVE_OK
               : terrain_database_open_temporary(&store->temporary, store->context);
}

varve_status terrain_store_put(terrain_store *store, uint32_t key, const uint8_t *page,
                               size_t size) {
    VARVE_TRY(need_temporary(store));
    VARVE_TRY(terrain_store_touch(store, key));
    terrain_run *run = terrain_edits_find(store->edits, key);
    assert(run != NULL && run->type == TERRAIN_MIXED && size > 0 && size <= TERRAIN_MAX_PAGE);
    run->loose = true;
    return terrain_database_put(&store->temporary, TERRAIN_TABLE_LOOSE, key, page, size);
}

varve_status terrain_store_get(terrain_store *store, terrain_reader *reader,
                               const terrain_run *run) {
    const uint8_t *page;
    size_t size;
    if (run->loose) {
        VARVE_TRY(
            terrain_database_get(&store->temporary, TERRAIN_TABLE_LOOSE, run->first, &reader->row));
        page = reader->row.items;
        size = reader->row.count;
    } else {
        const terrain_open_group *group;
        VARVE_TRY(open_group(store, reader, run->first, &group));
        uint32_t place = place_in_group(run->first);
        page = group->bytes.items + group->starts[place];
        size = group->starts[place + 1] - group->starts[place];
    }
    return size == 0 ? terrain_store_damaged(store, run->first)
                     : terrain_bytes_add(store->context->memory, &reader->pages, page, size);
}

static varve_status pack_group(terrain_store *store, terrain_reader *reader, uint32_t key) {
    uint8_t sizes[TERRAIN_GROUP_PAGES * TERRAIN_NUMBER_BYTES], *end = sizes;
    uint64_t chunks = 0;
    reader->pages.count = 0;
    for (uint32_t place = 0; place < TERRAIN_GROUP_PAGES; place++) {
        terrain_run *run = terrain_edits_find(store->edits, member_of(key, place));
        size_t before = reader->pages.count;
        if (run != NULL && run->type == TERRAIN_MIXED) {
            VARVE_TRY(terrain_store_get(store, reader, run));
            run->loose = false;
        }
        chunks += run != NULL;
        end = terrain_put_number(end, (uint32_t)(reader->pages.count - before));
    }
    varve_count(store->context, TERRAIN_COUNTER_RAW_BYTES,
                chunks * TERRAIN_BLOCKS * sizeof(uint16_t));
    if (reader->pages.count == 0) {
        return terrain_database_drop(&store->temporary, TERRAIN_TABLE_GROUPS, key, key);
    }
    varve_memory *memory = store->context->memory;
    store->plain.count = 0;
    VARVE_TRY(terrain_bytes_add(memory, &store->plain, sizes, (size_t)(end - sizes)));
    VARVE_TRY(terrain_bytes_add(memory, &store->plain, reader->pages.items, reader->pages.count));
    return terrain_store_deflate(store, &store->temporary, TERRAIN_TABLE_GROUPS, key);
}

varve_status terrain_store_pack(terrain_store *store, terrain_reader *reader) {
    bool any = false;
    for (size_t i = 0; i < store->groups.count; i++) {
        terrain_group *group = &store->groups.items[i];
        if (group->stale) {
            VARVE_TRY(need_temporary(store));
            VARVE_TRY(pack_group(store, reader, group->key));
            *group = (terrain_group){.key = group->key, .packed = true};
            store->epoch++;
            any = true;
        }
    }
    return any ? terrain_database_drop(&store->temporary, TERRAIN_TABLE_LOOSE, 0, UINT32_MAX)
               : VARVE_OK;
}

varve_status terrain_store_forget(terrain_store *store) {
    store->groups.count = 0;
    store->epoch++;
    store->superseded = true;
    for (terrain_table table = TERRAIN_TABLE_GROUPS;
         table < TERRAIN_TABLES && store->temporary.connection != NULL; table++) {
        VARVE_TRY(terrain_database_drop(&store->temporary, table, 0, UINT32_MAX));
    }
    return VARVE_OK;
}
