/* The face's blocks: the generator, the models and the edits behind one bounded cache. Only the
 * thread that steps the world may change it; workers read sources that it has resolved. */
#ifndef TERRAIN_BLOCKS_H
#define TERRAIN_BLOCKS_H

#include "containers/hash_map.h"
#include "terrain/chunk.h"
#include "terrain/columns.h"
#include "terrain/layers.h"
#include "terrain/models.h"
#include "terrain/page.h"
#include "terrain/store.h"

/* One chunk of block data in the cache. */
typedef struct terrain_slot {
    terrain_columns columns; /* first, so that an entry leads to its slot */
    uint32_t key;
    size_t place;    /* in `resident` */
    bool referenced; /* since CLOCK's hand last passed */
    bool unsealed;   /* its solid bits are out of date */
    bool dirty;      /* its run in the index is out of date */
    bool unsaved;    /* the store does not have these blocks */
    /* Its page as a snapshot last encoded it, and the checksum of the blocks then. */
    terrain_bytes page;
    uint64_t page_checksum;
} terrain_slot;

/* What a look-up found. The entries are a direct-mapped cache in front of the slots. */
typedef struct terrain_entry {
    terrain_columns *columns;
    uint32_t x, y, z; /* of the chunk's corner, with TERRAIN_LIFT added to y */
    /* A block's type is (what `columns` has & mask) | type. A uniform chunk has a mask of 0 and no
     * slot, so reads need no branch. */
    uint16_t mask, type;
    _Alignas(8) bool open; /* the columns may be written, and are not sealed */
} terrain_entry;

/* No look-up is so far below the face, so an entry whose y is 0 holds nothing. */
#define TERRAIN_LIFT 0x40000000U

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
    ibox face, chunks;
    terrain_generator generator;
    terrain_layers layers;
    terrain_models models;
    ibox overlaid; /* around the models and the layers' reach */
    terrain_edits edits;
    terrain_store *store;
    terrain_reader reader;
    terrain_observer *observer;
    terrain_worker *workers;

    size_t capacity;
    hash_map slots; /* by key */
    VARVE_LIST(terrain_slot *) resident;
    terrain_slot *spare;
    size_t hand, age;
    VARVE_LIST(uint32_t) dirty;
    terrain_entry *entries;
    terrain_columns *plain; /* all air and all stone, for the entries of uniform chunks */
    terrain_square square;  /* under the last column that a query looked down */
    varve_status status;    /* of the first look-up that failed */
    uint64_t generated;
    struct {
        bool known;
        varve_ivec3 chunk;
        uint32_t solid[TERRAIN_COLUMNS];
    } layered; /* the last chunk that the layers were asked for the ground in */
} terrain_blocks;

/* ---- Sources (source.c) --------------------------------------------------------------------- */

/* `blocks` must start as zeros, and be closed even if this fails. */
varve_status terrain_blocks_open(terrain_blocks *blocks, varve_context *context,
                                 const terrain_params *params);
void terrain_blocks_close(terrain_blocks *blocks);

/* Nothing is solid at this height or above. */
static inline int32_t terrain_ceiling(const terrain_blocks *blocks) {
    return terrain_max(blocks->generator.ceiling,
                       terrain_max(blocks->edits.built.high.y, blocks->overlaid.high.y));
}

typedef enum terrain_origin {
    TERRAIN_UNIFORM,
    TERRAIN_CACHED,
    TERRAIN_PAGED,
    TERRAIN_GENERATED,
    TERRAIN_OVERLAID, /* generated, then partly covered by layers, models or fills */
} terrain_origin;

/* How to come by a chunk's blocks without touching the cache or the store. It lasts until either
 * changes, or the reader's pages are emptied. */
typedef struct terrain_source {
    varve_ivec3 chunk;
    terrain_origin origin;
    uint16_t type;
    const terrain_columns *cached;
    const terrain_reader *reader;
    size_t offset, size;
    uint64_t checksum;
} terrain_source;

/* Whether a chunk of the face is as the generator made it. */
bool terrain_pristine(const terrain_blocks *blocks, varve_ivec3 chunk);

varve_status terrain_resolve(const terrain_blocks *blocks, terrain_reader *reader,
                             varve_ivec3 chunk, terrain_source *source);

/* The source that a chunk would have if it had no run. */
terrain_source terrain_resolve_beneath(const terrain_blocks *blocks, varve_ivec3 chunk);

/* Resolves for the step itself, and counts the work that the source stands for. */
varve_status terrain_resolve_work(terrain_blocks *blocks, varve_ivec3 chunk,
                                  terrain_source *source);

/* The chunk's one type if that is cheap to tell, or else TERRAIN_MIXED. For any thread. */
int32_t terrain_source_type(const terrain_blocks *blocks, const terrain_source *source);

/* Makes the blocks in `scratch`, and returns that; or NULL, with the world failed, for a damaged
 * page. For any thread. */
const terrain_chunk *terrain_realise(const terrain_blocks *blocks, const terrain_source *source,
                                     terrain_chunk *scratch);

/* Runs job(user, index, worker) for each index below `count`, on all threads if it is worth it. */
typedef varve_status terrain_job(void *user, size_t index, terrain_worker *worker);
varve_status terrain_run_jobs(terrain_blocks *blocks, size_t count, terrain_job *job, void *user);

/* For observers; these leave the cache and the counters alone. The first copies a box as [z][y][x],
 * and the second appends the page of a run to `out`, after its size. */
varve_status terrain_observe(const terrain_blocks *blocks, ibox box, uint16_t *out);
varve_status terrain_observe_page(const terrain_blocks *blocks, const terrain_run *run,
                                  terrain_bytes *out);

/* ---- The cache (cache.c) -------------------------------------------------------------------- */

static inline terrain_entry *terrain_entry_for(const terrain_blocks *blocks, varve_ivec3 block) {
    uint32_t x = (uint32_t)block.x, y = (uint32_t)block.y, z = (uint32_t)block.z;
    return &blocks->entries[((z & 0x3e0) << 8 | (x & 0x3e0) << 3 | (y & 0xe0)) >> 5];
}

static inline bool terrain_entry_holds(const terrain_entry *entry, varve_ivec3 block) {
    uint32_t x = (uint32_t)block.x - entry->x, z = (uint32_t)block.z - entry->z;
    return LIKELY((x | z | ((uint32_t)block.y + TERRAIN_LIFT - entry->y)) < 32);
}

static inline bool terrain_has_entry(const terrain_blocks *blocks, varve_ivec3 block) {
    return terrain_entry_holds(terrain_entry_for(blocks, block), block);
}

static inline bool terrain_entry_uniform(const terrain_entry *entry) {
    return entry->mask == 0;
}

static inline size_t terrain_entry_index(const terrain_entry *entry, int32_t x, int32_t z) {
    return ((uint32_t)z - entry->z) * TERRAIN_SIDE + ((uint32_t)x - entry->x);
}

/* The coordinates are separate so that a loop of hits keeps them in registers. On failure these
 * give an entry of air that is not open. */
const terrain_entry *terrain_look_up_slowly(terrain_blocks *blocks, int32_t x, int32_t y,
                                            int32_t z);
const terrain_entry *terrain_open_slowly(terrain_blocks *blocks, int32_t x, int32_t y, int32_t z);

/* These two take any block that terrain_floor can give, or its chunk. If one fails, so has the
 * world, and blocks->status says how. An entry is sealed, and lasts until the next look-up. */
static inline const terrain_entry *terrain_entry_at(terrain_blocks *blocks, varve_ivec3 block) {
    const terrain_entry *entry = terrain_entry_for(blocks, block);
    return terrain_entry_holds(entry, block) && !entry->open
               ? entry
               : terrain_look_up_slowly(blocks, block.x, block.y, block.z);
}

static inline const terrain_entry *terrain_look_up(terrain_blocks *blocks, varve_ivec3 chunk) {
    return terrain_entry_at(blocks, terrain_corner_of(chunk));
}

/* Reads and writes single blocks, fastest near the last. Start one as {.blocks = blocks}; it lasts
 * until anything else uses the cache. */
typedef struct terrain_accessor {
    terrain_blocks *blocks;
    terrain_entry last;
} terrain_accessor;

/* Any block that terrain_floor can give. */
static inline uint16_t terrain_read(terrain_accessor *accessor, varve_ivec3 at) {
    terrain_entry *last = &accessor->last;
    if (!terrain_entry_holds(last, at)) {
        const terrain_entry *entry = terrain_entry_for(accessor->blocks, at);
        *last = *(terrain_entry_holds(entry, at)
                      ? entry
                      : terrain_look_up_slowly(accessor->blocks, at.x, at.y, at.z));
    }
    size_t start = last->columns->starts[terrain_entry_index(last, at.x, at.z)];
    return (last->columns->pool[start + ((uint32_t)at.y & 31)] & last->mask) | last->type;
}

/* The column, within a chunk of the face, that holds a block: to write to. NULL on failure. */
static inline uint16_t *terrain_open(terrain_accessor *accessor, varve_ivec3 at) {
    terrain_entry *last = &accessor->last;
    if (!terrain_entry_holds(last, at) || UNLIKELY(!last->open)) {
        const terrain_entry *entry = terrain_entry_for(accessor->blocks, at);
        *last = *(terrain_entry_holds(entry, at) && entry->open
                      ? entry
                      : terrain_open_slowly(accessor->blocks, at.x, at.y, at.z));
        if (!last->open) {
            return NULL;
        }
    }
    return terrain_columns_own(last->columns, terrain_entry_index(last, at.x, at.z));
}

static inline varve_status terrain_write(terrain_accessor *accessor, varve_ivec3 at,
                                         uint16_t type) {
    uint16_t *column = terrain_open(accessor, at);
    if (column == NULL) {
        return accessor->blocks->status;
    }
    column[at.y & 31] = type;
    return VARVE_OK;
}

/* Brings the index up to date with what has been written. */
varve_status terrain_settle(terrain_blocks *blocks);

/* Settles, and gives the store every page that only the cache has. */
varve_status terrain_spill(terrain_blocks *blocks);

/* Once a frame: lets go of chunks that have not been used for some hundreds of frames. */
varve_status terrain_age(terrain_blocks *blocks);

/* Drops whatever the cache has of a box of chunks, edits included. */
void terrain_discard(terrain_blocks *blocks, ibox chunks);

/* Returns VARVE_BROKEN if the cache and the index disagree. */
varve_status terrain_cache_check(const terrain_blocks *blocks);

/* ---- Edits (paint.c) ------------------------------------------------------------------------ */

/* These take boxes of blocks within the face. */
varve_status terrain_paint(terrain_blocks *blocks, ibox box, uint16_t type);
varve_status terrain_bake(terrain_blocks *blocks, ibox box);

/* With `compact`, every group is packed afresh. */
varve_status terrain_save(terrain_blocks *blocks, bool compact);

#endif
