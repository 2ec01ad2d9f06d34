/* Finding where a chunk's blocks come from, and making them. */
#include "terrain/blocks.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

struct terrain_observer {
    terrain_reader reader;
    terrain_chunk scratch;
    uint8_t page[TERRAIN_PAGE_ROOM];
    /* Observers read in small pieces, so the last chunk is kept for as long as the world stands. */
    varve_ivec3 chunk;
    uint64_t stamp;
};

varve_status terrain_blocks_open(terrain_blocks *blocks, varve_context *context,
                                 const terrain_params *params) {
    blocks->context = context;
    blocks->face = terrain_face_of(params->size);
    blocks->chunks = terrain_chunks_of(blocks->face);
    blocks->capacity = (size_t)params->cache_chunks;
    blocks->edits = terrain_no_edits(context);
    blocks->store = varve_alloc(context->memory, 1, sizeof *blocks->store);
    blocks->observer = varve_alloc(context->memory, 1, sizeof *blocks->observer);
    blocks->workers = varve_alloc(context->memory, context->workers, sizeof *blocks->workers);
    blocks->entries = varve_alloc(context->memory, TERRAIN_ENTRIES, sizeof *blocks->entries);
    blocks->plain = varve_alloc(context->memory, 2, sizeof *blocks->plain);
    if (!blocks->plain || !blocks->store || !blocks->observer || !blocks->workers ||
        !blocks->entries) {
        return VARVE_NO_MEMORY;
    }
    terrain_columns_fill(&blocks->plain[TERRAIN_STONE], TERRAIN_STONE);
    terrain_store_init(blocks->store, context, &blocks->edits);
    VARVE_TRY(terrain_generator_init(&blocks->generator, context, params));
    VARVE_TRY(terrain_layers_init(&blocks->layers, context, &blocks->generator));
    VARVE_TRY(terrain_models_init(&blocks->models, context, &blocks->generator));
    ibox models = blocks->models.bounds, layers = blocks->layers.reach;
    blocks->overlaid = ibox_empty(layers)   ? models
                       : ibox_empty(models) ? layers
                                            : ibox_union(models, layers);

    char *settings = blocks->store->settings;
    terrain_generator_describe(&blocks->generator, context->seed, settings, TERRAIN_SETTINGS_BYTES);
    terrain_layers_describe(&blocks->layers, settings, TERRAIN_SETTINGS_BYTES);
    const terrain_stamp *stamp = &blocks->models.stamp;
    size_t length = strlen(settings);
    snprintf(settings + length, TERRAIN_SETTINGS_BYTES - length, "models %zu blocks %" PRIx64 "\n",
             stamp->count,
             stamp->count ? varve_hash(stamp->items, stamp->count * sizeof *stamp->items, 0) : 0);
    return terrain_file_load(blocks->store, blocks->face);
}

void terrain_blocks_close(terrain_blocks *blocks) {
    if (blocks->store != NULL) {
        terrain_store_close(blocks->store);
    }
}

/* ---- Resolving ------------------------------------------------------------------------------ */

static size_t first_model_block(const terrain_blocks *blocks, varve_ivec3 chunk) {
    const terrain_models *models = &blocks->models;
    return ibox_overlaps(models->bounds, terrain_blocks_of(chunk))
               ? terrain_stamp_find(&models->stamp, terrain_key_of(chunk))
               : models->stamp.count;
}

/* The source of a chunk that has no run. */
static terrain_origin origin_beneath(const terrain_blocks *blocks, varve_ivec3 chunk,
                                     uint16_t *type) {
    ibox whole = terrain_blocks_of(chunk);
    const terrain_fill *top = NULL, *fill;
    for (uint32_t cursor = 0; (fill = terrain_fills_next(&blocks->edits.fills, whole, &cursor));) {
        top = top == NULL || fill > top ? fill : top;
    }
    if (top != NULL) {
        *type = (uint16_t)top->type;
        return ibox_covers(terrain_fill_box(top), whole) ? TERRAIN_UNIFORM : TERRAIN_OVERLAID;
    }
    bool overlaid = ibox_overlaps(blocks->overlaid, whole) &&
                    (first_model_block(blocks, chunk) < blocks->models.stamp.count ||
                     terrain_layers_touch(&blocks->layers, chunk));
    return overlaid ? TERRAIN_OVERLAID : TERRAIN_GENERATED;
}

bool terrain_pristine(const terrain_blocks *blocks, varve_ivec3 chunk) {
    const terrain_edits *edits = &blocks->edits;
    if (edits->regions.count > 0 && terrain_edits_find(edits, terrain_key_of(chunk)) != NULL) {
        return false;
    }
    uint16_t type;
    return (edits->fills.list.count == 0 && ibox_empty(blocks->overlaid)) ||
           origin_beneath(blocks, chunk, &type) == TERRAIN_GENERATED;
}

varve_status terrain_resolve(const terrain_blocks *blocks, terrain_reader *reader,
                             varve_ivec3 chunk, terrain_source *source) {
    *source = (terrain_source){.chunk = chunk, .origin = TERRAIN_UNIFORM, .type = TERRAIN_AIR};
    if (!ibox_contains(blocks->chunks, chunk)) {
        return VARVE_OK;
    }
    uint32_t key = terrain_key_of(chunk);
    const terrain_slot *slot = hash_map_find_pointer(&blocks->slots, key);
    if (slot != NULL) {
        source->origin = TERRAIN_CACHED;
        source->cached = &slot->columns;
        return VARVE_OK;
    }
    const terrain_run *run = terrain_edits_find(&blocks->edits, key);
    if (run == NULL) {
        source->origin = origin_beneath(blocks, chunk, &source->type);
    } else if (run->type != TERRAIN_MIXED) {
        source->type = (uint16_t)run->type;
    } else {
        source->origin = TERRAIN_PAGED;
        source->reader = reader;
        source->checksum = run->checksum;
        source->offset = reader->pages.count;
        VARVE_TRY(terrain_store_get(blocks->store, reader, run));
        source->size = reader->pages.count - source->offset;
    }
    return VARVE_OK;
}

terrain_source terrain_resolve_beneath(const terrain_blocks *blocks, varve_ivec3 chunk) {
    terrain_source source = {.chunk = chunk};
    source.origin = origin_beneath(blocks, chunk, &source.type);
    return source;
}

varve_status terrain_resolve_work(terrain_blocks *blocks, varve_ivec3 chunk,
                                  terrain_source *source) {
    VARVE_TRY(terrain_resolve(blocks, &blocks->reader, chunk, source));
    if (source->origin == TERRAIN_PAGED) {
        varve_count(blocks->context, TERRAIN_COUNTER_DECODED, 1);
    } else if (source->origin >= TERRAIN_GENERATED) {
        varve_count(blocks->context, TERRAIN_COUNTER_GENERATED, 1);
        blocks->generated++;
    }
    return VARVE_OK;
}

/* ---- Realising ------------------------------------------------------------------------------ */

int32_t terrain_source_type(const terrain_blocks *blocks, const terrain_source *source) {
    if (source->origin == TERRAIN_GENERATED) {
        return terrain_generated_type(&blocks->generator, source->chunk);
    }
    return source->origin == TERRAIN_UNIFORM ? source->type : TERRAIN_MIXED;
}

static void overlay(const terrain_blocks *blocks, varve_ivec3 chunk, terrain_chunk *out) {
    ibox whole = terrain_blocks_of(chunk);
    const terrain_fill *base = NULL, *fill; /* the last that covers the chunk */
    for (uint32_t cursor = 0; (fill = terrain_fills_next(&blocks->edits.fills, whole, &cursor));) {
        bool later = base == NULL || fill > base;
        base = later && ibox_covers(terrain_fill_box(fill), whole) ? fill : base;
    }
    if (base != NULL) {
        terrain_chunk_clear(out, (uint16_t)base->type);
    } else {
        terrain_layers_generate(&blocks->layers, chunk, out);
        terrain_stamp_paint(&blocks->models.stamp, first_model_block(blocks, chunk), out);
    }
    terrain_fill_walk walk;
    terrain_fill_walk_begin(&walk, &blocks->edits.fills, whole);
    while ((fill = terrain_fill_walk_next(&walk)) != NULL) {
        if (base == NULL || fill > base) {
            terrain_chunk_paint(out, terrain_part_of(terrain_fill_box(fill), chunk),
                                (uint16_t)fill->type);
        }
    }
}

const terrain_chunk *terrain_realise(const terrain_blocks *blocks, const terrain_source *source,
                                     terrain_chunk *scratch) {
    switch (source->origin) {
    case TERRAIN_CACHED:
        terrain_columns_unfold(source->cached, scratch);
        break;
    case TERRAIN_UNIFORM:
        terrain_chunk_clear(scratch, source->type);
        break;
    case TERRAIN_GENERATED:
        terrain_generate(&blocks->generator, source->chunk, scratch);
        break;
    case TERRAIN_OVERLAID:
        overlay(blocks, source->chunk, scratch);
        break;
    case TERRAIN_PAGED:
        if (!terrain_page_decode(source->reader->pages.items + source->offset, source->size,
                                 scratch) ||
            terrain_chunk_checksum(scratch) != source->checksum) {
            terrain_store_damaged(blocks->store, terrain_key_of(source->chunk));
            return NULL;
        }
    }
    return scratch;
}

/* ---- Jobs ----------------------------------------------------------------------------------- */

enum { JOBS_A_TASK = 4, FEW_JOBS = 8 };

typedef struct batch {
    terrain_worker *workers;
    size_t count, share;
    terrain_job *job;
    void *user;
    _Atomic varve_status status;
} batch;

static void run_share(void *user, size_t task, uint32_t worker) {
    batch *jobs = user;
    for (size_t i = task * jobs->share; i < jobs->count && i < (task + 1) * jobs->share; i++) {
        varve_status status = jobs->job(jobs->user, i, &jobs->workers[worker]);
        if (status != VARVE_OK) {
            jobs->status = status;
        }
    }
}

varve_status terrain_run_jobs(terrain_blocks *blocks, size_t count, terrain_job *job, void *user) {
    batch jobs = {blocks->workers, count, count <= FEW_JOBS ? FEW_JOBS : JOBS_A_TASK, job, user,
                  VARVE_OK};
    varve_parallel(blocks->context, (count + jobs.share - 1) / jobs.share, run_share, &jobs);
    blocks->reader.pages.count = 0;
    return jobs.status;
}

/* ---- Observing ------------------------------------------------------------------------------ */

static varve_status observe_chunk(const terrain_blocks *blocks, varve_ivec3 chunk,
                                  const uint16_t **found, size_t *mask, uint16_t *type) {
    terrain_observer *observer = blocks->observer;
    *found = (const uint16_t *)observer->scratch.blocks;
    *mask = SIZE_MAX;
    if (observer->stamp == blocks->context->stamp && ivec3_equal(observer->chunk, chunk)) {
        return VARVE_OK;
    }
    terrain_source source;
    observer->reader.pages.count = 0;
    VARVE_TRY(terrain_resolve(blocks, &observer->reader, chunk, &source));
    int32_t uniform = terrain_source_type(blocks, &source);
    if (uniform != TERRAIN_MIXED) {
        *type = (uint16_t)uniform;
        *found = type;
        *mask = 0;
        return VARVE_OK;
    }
    const terrain_chunk *made = terrain_realise(blocks, &source, &observer->scratch);
    observer->chunk = chunk;
    observer->stamp = made != NULL ? blocks->context->stamp : 0;
    return made != NULL ? VARVE_OK : VARVE_SYSTEM;
}

varve_status terrain_observe(const terrain_blocks *blocks, ibox box, uint16_t *out) {
    varve_ivec3 size = ibox_size(box);
    ibox chunks = terrain_chunks_of(box);
    IBOX_EACH(chunk, chunks) {
        const uint16_t *found;
        size_t mask;
        uint16_t type;
        VARVE_TRY(observe_chunk(blocks, chunk, &found, &mask, &type));
        ibox part = ibox_intersection(box, terrain_blocks_of(chunk));
        for (int32_t z = part.low.z; z < part.high.z; z++) {
            for (int32_t y = part.low.y; y < part.high.y; y++) {
                size_t row = (size_t)(z - box.low.z) * (size_t)size.y + (size_t)(y - box.low.y);
                uint16_t *to = out + row * (size_t)size.x;
                for (int32_t x = part.low.x; x < part.high.x; x++) {
                    to[x - box.low.x] =
                        found[(terrain_column_of(x, z) << 5 | (size_t)(y & 31)) & mask];
                }
            }
        }
    }
    return VARVE_OK;
}

varve_status terrain_observe_page(const terrain_blocks *blocks, const terrain_run *run,
                                  terrain_bytes *out) {
    terrain_observer *observer = blocks->observer;
    terrain_slot *slot = hash_map_find_pointer(&blocks->slots, run->first);
    const uint8_t *page;
    size_t size;
    if (slot != NULL && slot->unsaved) {
        if (slot->page.count == 0 || slot->page_checksum != run->checksum) {
            observer->stamp = slot->page.count = 0;
            terrain_columns_unfold(&slot->columns, &observer->scratch);
            VARVE_TRY(terrain_bytes_add(blocks->context->memory, &slot->page, observer->page,
                                        terrain_page_encode(&observer->scratch, observer->page)));
            slot->page_checksum = run->checksum;
        }
        page = slot->page.items;
        size = slot->page.count;
    } else {
        observer->reader.pages.count = 0;
        VARVE_TRY(terrain_store_get(blocks->store, &observer->reader, run));
        page = observer->reader.pages.items;
        size = observer->reader.pages.count;
    }
    uint8_t *at = terrain_bytes_room(blocks->context->memory, out, TERRAIN_NUMBER_BYTES);
    if (at == NULL) {
        return VARVE_NO_MEMORY;
    }
    terrain_bytes_end(out, terrain_put_number(at, (uint32_t)size));
    return terrain_bytes_add(blocks->context->memory, out, page, size);
}
