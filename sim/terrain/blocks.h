/* The face's blocks: the generator, the models and the edits behind one bounded cache. Only the
 * thread that steps the world may change it; workers read sources that it has resolved. */
#ifndef TERRAIN_BLOCKS_H
#define TERRAIN_BLOCKS_H

#include "chunk.h"
#include "map.h"
#include "models.h"
#include "page.h"
#include "store.h"

/* One chunk of block data in the cache. */
typedef struct terrain_slot {
    terrain_chunk chunk;
    uint32_t key;
    size_t place; /* in `resident` */
    bool used;    /* since the clock's hand last passed */
    bool dirty;   /* its run in the index is out of date */
    bool unsaved; /* the store does not have these blocks */
} terrain_slot;

/* What a look-up found, kept where the chunk's coordinates alone say. A uniform chunk has no slot,
 * and a mask of 0 that leads every read to `type`. */
typedef struct terrain_entry {
    uint64_t tag; /* 0 if it holds nothing */
    const uint16_t *blocks;
    terrain_slot *slot;
    uint16_t mask;
    uint16_t type;
    bool open; /* the slot may be written */
} terrain_entry;

enum { TERRAIN_ENTRIES = 32 * 32 * 8, TERRAIN_BATCH = 256 };

typedef struct terrain_quad {
    uint8_t side, slice, row, rows, bit, bits;
    uint16_t type;
} terrain_quad;

/* The scratch space of one thread. */
typedef struct terrain_worker {
    terrain_chunk own, other;
    uint32_t borders[6][TERRAIN_COLUMNS];
    uint32_t faces[6][TERRAIN_COLUMNS];
    uint8_t page[TERRAIN_PAGE_ROOM];
    VARVE_LIST(terrain_quad) quads;
} terrain_worker;

typedef struct terrain_observer terrain_observer;

typedef struct terrain_blocks {
    varve_context *context;
    terrain_box face, chunks;
    terrain_generator generator;
    terrain_models models;
    terrain_edits edits;
    terrain_store *store;
    terrain_reader reader;
    terrain_observer *observer;
    terrain_worker *workers;

    size_t capacity;
    terrain_map slots;
    VARVE_LIST(terrain_slot *) resident;
    terrain_slot *spare;
    size_t hand, age;
    VARVE_LIST(uint32_t) dirty;
    terrain_entry *entries;
    terrain_entry nothing; /* air, for a look-up that failed */
    varve_status status;   /* of the first that did */
    uint64_t generated;
} terrain_blocks;

/* ---- Sources (source.c) --------------------------------------------------------------------- */

/* `blocks` must start as zeros, and be closed even if this fails. */
varve_status terrain_blocks_open(terrain_blocks *blocks, varve_context *context,
                                 const terrain_params *params);
void terrain_blocks_close(terrain_blocks *blocks);

/* Nothing is solid at this height or above. */
static inline int32_t terrain_ceiling(const terrain_blocks *blocks) {
    return terrain_max(terrain_max(blocks->generator.ceiling, blocks->edits.ceiling),
                       blocks->models.bounds.high.y + 1);
}

typedef enum terrain_origin {
    TERRAIN_UNIFORM,
    TERRAIN_CACHED,
    TERRAIN_PAGED,
    TERRAIN_GENERATED,
    TERRAIN_OVERLAID, /* generated, then partly covered by models or fills */
} terrain_origin;

/* How to come by a chunk's blocks without touching the cache or the store. It lasts until either
 * changes, or the reader's pages are emptied. */
typedef struct terrain_source {
    varve_ivec3 chunk;
    terrain_origin origin;
    uint16_t type;
    const terrain_chunk *cached;
    const terrain_reader *reader;
    size_t offset, size;
    uint64_t checksum;
} terrain_source;

/* Whether a chunk of the face is as the generator made it. */
bool terrain_pristine(const terrain_blocks *blocks, varve_ivec3 chunk);

varve_status terrain_resolve(const terrain_blocks *blocks, terrain_reader *reader,
                             varve_ivec3 chunk, terrain_source *source);

/* Resolves for the step itself, and counts the work that the source stands for. */
varve_status terrain_resolve_work(terrain_blocks *blocks, varve_ivec3 chunk,
                                  terrain_source *source);

/* The chunk's one type if that is cheap to tell, or else TERRAIN_MIXED. For any thread. */
int32_t terrain_source_type(const terrain_blocks *blocks, const terrain_source *source);

/* The blocks, which may be in `scratch`. NULL, with the world failed, for a damaged page. For any
 * thread. */
const terrain_chunk *terrain_realise(const terrain_blocks *blocks, const terrain_source *source,
                                     terrain_chunk *scratch);

/* Runs job(user, index, worker) for each index below `count`, on all threads if it is worth it. */
typedef varve_status terrain_job(void *user, size_t index, terrain_worker *worker);
varve_status terrain_run_jobs(terrain_blocks *blocks, size_t count, terrain_job *job, void *user);

/* For observers; these leave the cache and the counters alone. The first copies a box as [z][y][x],
 * and the second appends the page of a run to `out`, after its size. */
varve_status terrain_observe(const terrain_blocks *blocks, terrain_box box, uint16_t *out);
varve_status terrain_observe_page(const terrain_blocks *blocks, const terrain_run *run,
                                  terrain_bytes *out);

/* ---- The cache (cache.c) -------------------------------------------------------------------- */

static inline uint64_t terrain_tag_of(varve_ivec3 chunk) {
    return (uint64_t)(uint32_t)chunk.x << 42 ^ (uint64_t)(chunk.z & 0x1fffff) << 21 ^
           (uint64_t)(uint32_t)(chunk.y + 0x100000);
}

static inline terrain_entry *terrain_entry_for(const terrain_blocks *blocks, varve_ivec3 chunk) {
    return &blocks->entries[(chunk.z & 31) << 8 | (chunk.x & 31) << 3 | (chunk.y & 7)];
}

const terrain_entry *terrain_look_up_slowly(terrain_blocks *blocks, varve_ivec3 chunk);
terrain_chunk *terrain_open_slowly(terrain_blocks *blocks, varve_ivec3 chunk);

/* Any chunk that terrain_floor can lead to. The entry lasts until the next look-up. If that fails,
 * so has the world, and blocks->status says how. */
static inline const terrain_entry *terrain_look_up(terrain_blocks *blocks, varve_ivec3 chunk) {
    const terrain_entry *entry = terrain_entry_for(blocks, chunk);
    return __builtin_expect(entry->tag == terrain_tag_of(chunk), 1)
               ? entry
               : terrain_look_up_slowly(blocks, chunk);
}

static inline uint32_t terrain_entry_column(const terrain_entry *entry, int32_t x, int32_t z) {
    return entry->slot   ? entry->slot->chunk.solid[terrain_column_of(x, z)]
           : entry->type ? UINT32_MAX
                         : 0;
}

static inline uint16_t terrain_read(terrain_blocks *blocks, varve_ivec3 at) {
    const terrain_entry *entry = terrain_look_up(blocks, terrain_chunk_of(at));
    return entry->blocks[(terrain_column_of(at.x, at.z) << 5 | (size_t)(at.y & 31)) & entry->mask];
}

/* A chunk of the face to write to, until the next look-up; NULL on failure. */
static inline terrain_chunk *terrain_open(terrain_blocks *blocks, varve_ivec3 chunk) {
    const terrain_entry *entry = terrain_entry_for(blocks, chunk);
    return __builtin_expect(entry->tag == terrain_tag_of(chunk) && entry->open, 1)
               ? &entry->slot->chunk
               : terrain_open_slowly(blocks, chunk);
}

static inline varve_status terrain_write(terrain_blocks *blocks, varve_ivec3 at, uint16_t type) {
    terrain_chunk *chunk = terrain_open(blocks, terrain_chunk_of(at));
    if (chunk == NULL) {
        return blocks->status;
    }
    terrain_chunk_set(chunk, terrain_column_of(at.x, at.z), at.y & 31, type);
    return VARVE_OK;
}

/* Brings the index up to date with what has been written. */
varve_status terrain_settle(terrain_blocks *blocks);

/* Settles, and gives the store every page that only the cache has. */
varve_status terrain_spill(terrain_blocks *blocks);

/* Once a frame: lets go of chunks that have not been used for some hundreds of frames. */
varve_status terrain_age(terrain_blocks *blocks);

/* Drops whatever the cache has of a box of chunks, edits included. */
void terrain_discard(terrain_blocks *blocks, terrain_box chunks);

/* Returns VARVE_BROKEN if the cache and the index disagree. */
varve_status terrain_cache_check(const terrain_blocks *blocks);

/* ---- Edits (paint.c) ------------------------------------------------------------------------ */

/* These take boxes of blocks within the face. */
varve_status terrain_paint(terrain_blocks *blocks, terrain_box box, uint16_t type);
varve_status terrain_bake(terrain_blocks *blocks, terrain_box box);

varve_status terrain_save(terrain_blocks *blocks);

#endif
