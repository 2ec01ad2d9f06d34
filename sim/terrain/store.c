/* Loose pages, and the groups that they are compressed in. */
#include "terrain/store.h"

#include "containers/search.h"
#include "terrain/page.h"
#include "terrain/params.h"

#include <assert.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    WITH_HEIGHTS = 1, /* as a group's first byte, which no zstd frame has */
    MAX_HEIGHTS_BYTES = TERRAIN_TILE * TERRAIN_TILE,
    SMALL_GROUP = 128,  /* bytes, which are not worth a millisecond to shrink */
    SURFACE_SHARE = 10, /* nor is a surface of under one part in this, as in caves */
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

/* Appends store->plain to `row` as a zstd frame. */
static varve_status compress(terrain_store *store, terrain_bytes *row) {
    if (store->compressor == NULL && (store->compressor = ZSTD_createCCtx()) != NULL) {
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_minMatch, SHORTEST_MATCH);
        ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_checksumFlag, 1);
    }
    size_t room = ZSTD_compressBound(store->plain.count);
    uint8_t *at = terrain_bytes_room(store->context->memory, row, room);
    if (store->compressor == NULL || at == NULL) {
        return VARVE_NO_MEMORY;
    }
    size_t size =
        ZSTD_compress2(store->compressor, at, room, store->plain.items, store->plain.count);
    if (ZSTD_isError(size)) {
        return VARVE_NO_MEMORY; /* with room for the worst case, nothing else can go wrong */
    }
    row->count += size;
    return VARVE_OK;
}

static varve_status put_row(terrain_store *store, terrain_database *database, terrain_table table,
                            uint32_t key, const terrain_bytes *row) {
    varve_count(store->context, TERRAIN_COUNTER_STORED_BYTES, row->count);
    return terrain_database_put(database, table, key, row->items, row->count);
}

varve_status terrain_store_deflate(terrain_store *store, terrain_database *database,
                                   terrain_table table, uint32_t key) {
    store->row.count = 0;
    VARVE_TRY(compress(store, &store->row));
    return put_row(store, database, table, key, &store->row);
}

varve_status terrain_store_inflate(terrain_store *store, terrain_cursor row, size_t most,
                                   terrain_bytes *plain) {
    unsigned long long size = ZSTD_getFrameContentSize(row.at, row.left);
    if (size == 0 || size > most) {
        return VARVE_BAD_INPUT;
    }
    if (store->decompressor == NULL) {
        store->decompressor = ZSTD_createDCtx();
    }
    if (store->decompressor == NULL || !VARVE_RESERVE(store->context->memory, plain, size)) {
        return VARVE_NO_MEMORY;
    }
    size_t got = ZSTD_decompressDCtx(store->decompressor, plain->items, size, row.at, row.left);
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
    open->pages.bytes = open->bytes.items;
    open->pages.starts[0] = 0;
    for (size_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        open->pages.starts[i + 1] =
            open->pages.starts[i] + terrain_take_number(&cursor, TERRAIN_MAX_PAGE);
    }
    if (cursor.failed || cursor.left != open->pages.starts[TERRAIN_GROUP_PAGES]) {
        return VARVE_BAD_INPUT;
    }
    for (size_t i = 0; i <= TERRAIN_GROUP_PAGES; i++) {
        open->pages.starts[i] += (uint32_t)(open->bytes.count - cursor.left);
    }
    return VARVE_OK;
}

/* A zstd frame, which coded heights may come before. */
static varve_status unpack_row(terrain_store *store, terrain_cursor row, terrain_open_group *open) {
    open->coded_heights.count = 0;
    if (row.left > 0 && row.at[0] == WITH_HEIGHTS) {
        terrain_take(&row, 1);
        size_t size = terrain_take_number(&row, MAX_HEIGHTS_BYTES);
        const uint8_t *coded = terrain_take(&row, size);
        if (coded == NULL) {
            return VARVE_BAD_INPUT;
        }
        VARVE_TRY(terrain_bytes_add(store->context->memory, &open->coded_heights, coded, size));
        open->heights_hash = varve_hash(coded, size, 0);
    }
    VARVE_TRY(terrain_store_inflate(store, row, MAX_GROUP_BYTES, &open->bytes));
    return find_pages(open);
}

/* NULL if memory ran out. */
static const terrain_heights *open_heights(terrain_store *store, terrain_reader *reader,
                                           const terrain_open_group *group) {
    for (size_t i = 0; i < TERRAIN_OPEN_FIELDS; i++) {
        if (reader->fields[i].heights != NULL && reader->fields[i].hash == group->heights_hash) {
            return reader->fields[i].heights;
        }
    }
    terrain_open_field *field = &reader->fields[reader->field_turn++ % TERRAIN_OPEN_FIELDS];
    if (field->heights == NULL) {
        field->heights = varve_alloc(store->context->memory, 1, sizeof *field->heights);
    }
    if (field->heights != NULL) {
        field->hash = group->heights_hash;
        terrain_heights_decode(field->heights, group->coded_heights.items,
                               group->coded_heights.count);
    }
    return field->heights;
}

static varve_status untie_page(terrain_store *store, terrain_reader *reader,
                               const terrain_open_group *group, uint32_t key) {
    if (group->coded_heights.count == 0) {
        return terrain_store_damaged(store, key);
    }
    const terrain_heights *heights = open_heights(store, reader, group);
    const uint32_t *start = &group->pages.starts[place_in_group(key)];
    varve_status status =
        heights == NULL ? VARVE_NO_MEMORY
                        : terrain_group_untie(store->context->memory, heights, place_in_group(key),
                                              group->pages.bytes + start[0], start[1] - start[0],
                                              &reader->pages);
    return status == VARVE_BAD_INPUT ? terrain_store_damaged(store, key) : status;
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
    varve_status status = unpack_row(store, terrain_cursor_on(&reader->row), open);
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
        page = group->pages.bytes + group->pages.starts[place];
        size = group->pages.starts[place + 1] - group->pages.starts[place];
        if (size > 0 && page[0] == TERRAIN_CODEC_TIED) {
            return untie_page(store, reader, group, run->first);
        }
    }
    return size == 0 ? terrain_store_damaged(store, run->first)
                     : terrain_bytes_add(store->context->memory, &reader->pages, page, size);
}

/* Appends the sizes and the pages to `row`, compressed; where `tied` has a page, that one. */
static varve_status compress_pages(terrain_store *store, const terrain_pages *pages,
                                   const terrain_bytes *tied, terrain_bytes *row) {
    varve_memory *memory = store->context->memory;
    uint8_t sizes[TERRAIN_GROUP_PAGES * TERRAIN_NUMBER_BYTES], *end = sizes;
    terrain_cursor chosen[TERRAIN_GROUP_PAGES];
    for (size_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        chosen[i] = tied != NULL && tied[i].count > 0
                        ? terrain_cursor_on(&tied[i])
                        : (terrain_cursor){.at = pages->bytes + pages->starts[i],
                                           .left = pages->starts[i + 1] - pages->starts[i]};
        end = terrain_put_number(end, (uint32_t)chosen[i].left);
    }
    store->plain.count = 0;
    VARVE_TRY(terrain_bytes_add(memory, &store->plain, sizes, (size_t)(end - sizes)));
    for (size_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        VARVE_TRY(terrain_bytes_add(memory, &store->plain, chosen[i].at, chosen[i].left));
    }
    return compress(store, row);
}

/* Leaves `row` empty if the pages have no surface to share. */
static varve_status compress_tied(terrain_store *store, const terrain_pages *pages,
                                  terrain_bytes *row) {
    varve_memory *memory = store->context->memory;
    if (store->tying == NULL &&
        (store->tying = varve_alloc(memory, 1, sizeof *store->tying)) == NULL) {
        return VARVE_NO_MEMORY;
    }
    terrain_tying *tying = store->tying;
    VARVE_TRY(terrain_group_tie(memory, pages, tying));
    size_t size = tying->heights.present == 0
                      ? 0
                      : terrain_heights_encode(&tying->heights, tying->page, MAX_HEIGHTS_BYTES);
    if (size == 0) {
        return VARVE_OK;
    }
    uint8_t head[1 + TERRAIN_NUMBER_BYTES] = {WITH_HEIGHTS};
    VARVE_TRY(terrain_bytes_add(memory, row, head,
                                (size_t)(terrain_put_number(head + 1, (uint32_t)size) - head)));
    VARVE_TRY(terrain_bytes_add(memory, row, tying->page, size));
    return compress_pages(store, pages, tying->pages, row);
}

/* A group with a surface is compressed with shared heights and without, and the smaller kept. */
static varve_status pack_group(terrain_store *store, terrain_reader *reader, uint32_t key) {
    terrain_pages pages = {0};
    uint64_t chunks = 0;
    reader->pages.count = 0;
    for (uint32_t place = 0; place < TERRAIN_GROUP_PAGES; place++) {
        terrain_run *run = terrain_edits_find(store->edits, member_of(key, place));
        if (run != NULL && run->type == TERRAIN_MIXED) {
            VARVE_TRY(terrain_store_get(store, reader, run));
            run->loose = false;
        }
        chunks += run != NULL;
        pages.starts[place + 1] = (uint32_t)reader->pages.count;
    }
    varve_count(store->context, TERRAIN_COUNTER_RAW_BYTES,
                chunks * TERRAIN_BLOCKS * sizeof(uint16_t));
    if (reader->pages.count == 0) {
        return terrain_database_drop(&store->temporary, TERRAIN_TABLE_GROUPS, key, key);
    }
    pages.bytes = reader->pages.items;
    terrain_bytes *plain = &store->row, *tied = &store->other_row;
    plain->count = tied->count = 0;
    VARVE_TRY(compress_pages(store, &pages, NULL, plain));
    bool promising = plain->count > SMALL_GROUP &&
                     SURFACE_SHARE * terrain_group_roughness(&pages) > plain->count;
    VARVE_TRY(promising ? compress_tied(store, &pages, tied) : VARVE_OK);
    return put_row(store, &store->temporary, TERRAIN_TABLE_GROUPS, key,
                   tied->count > 0 && tied->count < plain->count ? tied : plain);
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
    for (terrain_table table = TERRAIN_TABLE_GROUPS;
         table < TERRAIN_TABLES && store->temporary.connection != NULL; table++) {
        VARVE_TRY(terrain_database_drop(&store->temporary, table, 0, UINT32_MAX));
    }
    return VARVE_OK;
}
