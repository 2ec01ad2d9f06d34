/* The write-back cache of block data, with CLOCK (second-chance) eviction. Unlike plain CLOCK, a
 * hit sets no reference bit: the hand clears a slot's entry along with its bit, so the next look-up
 * takes the slow way, which sets the bit. */
#include "terrain/blocks.h"

#include <assert.h>

enum { FRAMES_A_TURN = 256 }; /* of the hand, when nothing else moves it */

static void forget_entry(terrain_blocks *blocks, varve_ivec3 chunk) {
    terrain_entry *entry = terrain_entry_for(blocks, terrain_corner_of(chunk));
    if (terrain_entry_holds(entry, terrain_corner_of(chunk))) {
        entry->y = 0;
    }
}

static void release(terrain_blocks *blocks, terrain_slot *slot) {
    assert(blocks->resident.items[slot->place] == slot);
    forget_entry(blocks, terrain_chunk_at(slot->key));
    hash_map_remove(&blocks->slots, slot->key);
    terrain_slot *last = blocks->resident.items[--blocks->resident.count];
    blocks->resident.items[slot->place] = last;
    last->place = slot->place;
    varve_list_free(&slot->page);
    varve_free(blocks->spare);
    blocks->spare = slot;
}

/* ---- Writing back --------------------------------------------------------------------------- */

static void seal(terrain_slot *slot) {
    if (slot->unsealed) {
        terrain_columns_seal(&slot->columns);
        slot->unsealed = false;
    }
}

static terrain_run run_of(const terrain_blocks *blocks, const terrain_slot *slot) {
    terrain_chunk *chunk = &blocks->workers->own;
    terrain_columns_unfold(&slot->columns, chunk);
    terrain_run run = {.first = slot->key, .last = slot->key, .type = terrain_chunk_type(chunk)};
    run.checksum = run.type == TERRAIN_MIXED ? terrain_chunk_checksum(chunk) : 0;
    return run;
}

/* A chunk that has become uniform has no page, so it has nothing left to save. */
static varve_status settle_slot(terrain_blocks *blocks, terrain_slot *slot) {
    seal(slot);
    terrain_run run = run_of(blocks, slot);
    VARVE_TRY(terrain_edits_put(&blocks->edits, run));
    forget_entry(blocks, terrain_chunk_at(slot->key));
    slot->dirty = false;
    slot->unsaved = run.type == TERRAIN_MIXED;
    return VARVE_OK;
}

static varve_status write_back(terrain_blocks *blocks, terrain_slot *slot) {
    if (slot->dirty) {
        VARVE_TRY(settle_slot(blocks, slot));
    }
    if (slot->unsaved) {
        uint8_t *page = blocks->workers->page;
        terrain_columns_unfold(&slot->columns, &blocks->workers->own);
        VARVE_TRY(terrain_store_put(blocks->store, slot->key, page,
                                    terrain_page_encode(&blocks->workers->own, page)));
        slot->unsaved = false;
    }
    return VARVE_OK;
}

varve_status terrain_settle(terrain_blocks *blocks) {
    VARVE_TRY(blocks->status);
    for (size_t i = 0; i < blocks->dirty.count; i++) {
        terrain_slot *slot = hash_map_find_pointer(&blocks->slots, blocks->dirty.items[i]);
        if (slot != NULL && slot->dirty) {
            VARVE_TRY(settle_slot(blocks, slot));
            if (!slot->unsaved) {
                release(blocks, slot);
            }
        }
    }
    blocks->dirty.count = 0;
    return VARVE_OK;
}

varve_status terrain_spill(terrain_blocks *blocks) {
    VARVE_TRY(terrain_settle(blocks));
    for (size_t i = 0; i < blocks->resident.count; i++) {
        VARVE_TRY(write_back(blocks, blocks->resident.items[i]));
    }
    return VARVE_OK;
}

/* ---- Eviction ------------------------------------------------------------------------------- */

static varve_status advance_clock(terrain_blocks *blocks) {
    blocks->hand = (blocks->hand + 1) % blocks->resident.count;
    terrain_slot *slot = blocks->resident.items[blocks->hand];
    if (slot->referenced) {
        slot->referenced = false;
        forget_entry(blocks, terrain_chunk_at(slot->key));
        return VARVE_OK;
    }
    VARVE_TRY(write_back(blocks, slot));
    assert(!slot->dirty && !slot->unsaved);
    release(blocks, slot);
    varve_count(blocks->context, TERRAIN_COUNTER_EVICTED, 1);
    return VARVE_OK;
}

varve_status terrain_age(terrain_blocks *blocks) {
    for (blocks->age += blocks->resident.count;
         blocks->age >= FRAMES_A_TURN && blocks->resident.count > 0; blocks->age -= FRAMES_A_TURN) {
        VARVE_TRY(advance_clock(blocks));
    }
    return VARVE_OK;
}

void terrain_discard(terrain_blocks *blocks, ibox chunks) {
    if (ibox_volume(chunks) < TERRAIN_ENTRIES) {
        IBOX_EACH(chunk, chunks) {
            terrain_slot *slot = hash_map_find_pointer(&blocks->slots, terrain_key_of(chunk));
            if (slot != NULL) {
                release(blocks, slot);
            }
            forget_entry(blocks, chunk);
        }
        return;
    }
    for (size_t i = blocks->resident.count; i-- > 0;) {
        if (ibox_contains(chunks, terrain_chunk_at(blocks->resident.items[i]->key))) {
            release(blocks, blocks->resident.items[i]);
        }
    }
    memset(blocks->entries, 0, TERRAIN_ENTRIES * sizeof *blocks->entries);
}

/* ---- Admission ------------------------------------------------------------------------------ */

static varve_status admit(terrain_blocks *blocks, const terrain_source *source,
                          terrain_slot **admitted) {
    varve_memory *memory = blocks->context->memory;
    while (blocks->resident.count >= blocks->capacity) {
        VARVE_TRY(advance_clock(blocks));
    }
    if (blocks->spare == NULL) {
        blocks->spare = varve_alloc(memory, 1, sizeof *blocks->spare);
    }
    terrain_slot *slot = blocks->spare;
    if (slot == NULL || !VARVE_RESERVE(memory, &blocks->resident, blocks->resident.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    if (source->origin == TERRAIN_UNIFORM) {
        terrain_columns_fill(&slot->columns, source->type);
    } else if (terrain_realise(blocks, source, &blocks->workers->own) != NULL) {
        terrain_columns_fold(&slot->columns, &blocks->workers->own);
    } else {
        return VARVE_SYSTEM;
    }
    slot->key = terrain_key_of(source->chunk);
    if (!hash_map_put_pointer(memory, &blocks->slots, slot->key, slot)) {
        return VARVE_NO_MEMORY;
    }
    slot->unsealed = slot->dirty = slot->unsaved = false;
    slot->place = blocks->resident.count++;
    blocks->resident.items[slot->place] = slot;
    blocks->spare = NULL;
    varve_count(blocks->context, TERRAIN_COUNTER_MISSES, 1);
    *admitted = slot;
    return VARVE_OK;
}

static terrain_entry air_at(const terrain_blocks *blocks, varve_ivec3 block) {
    varve_ivec3 corner = terrain_corner_of(terrain_chunk_of(block));
    return (terrain_entry){.columns = &blocks->plain[TERRAIN_AIR],
                           .x = (uint32_t)corner.x,
                           .y = (uint32_t)corner.y + TERRAIN_LIFT,
                           .z = (uint32_t)corner.z};
}

/* Fills the entry of a block's chunk. To write, even a uniform chunk gets a slot. */
static varve_status enter(terrain_blocks *blocks, varve_ivec3 block, bool to_write) {
    VARVE_TRY(blocks->status);
    varve_ivec3 chunk = terrain_chunk_of(block);
    terrain_source source;
    blocks->reader.pages.count = 0;
    VARVE_TRY(terrain_resolve_work(blocks, chunk, &source));
    int32_t type = terrain_source_type(blocks, &source);
    terrain_entry made = air_at(blocks, block);
    if (type != TERRAIN_MIXED) {
        made.columns = &blocks->plain[type != TERRAIN_AIR];
        source.origin = TERRAIN_UNIFORM;
        made.type = source.type = (uint16_t)type;
    }
    if (type == TERRAIN_MIXED || to_write) {
        terrain_slot *slot = hash_map_find_pointer(&blocks->slots, terrain_key_of(chunk));
        if (slot == NULL) {
            VARVE_TRY(admit(blocks, &source, &slot));
        }
        slot->referenced = true;
        if (!to_write) {
            seal(slot);
        }
        made.columns = &slot->columns;
        made.mask = UINT16_MAX;
        made.type = 0;
    }
    *terrain_entry_for(blocks, block) = made;
    return VARVE_OK;
}

/* Queries cannot return a status, so the world is told here. */
static const terrain_entry *outcome(terrain_blocks *blocks, varve_ivec3 block,
                                    varve_status status) {
    terrain_entry *entry = terrain_entry_for(blocks, block);
    if (status == VARVE_NO_MEMORY) {
        varve_fail(blocks->context, status, "out of memory");
    }
    if (status != VARVE_OK) {
        blocks->status = status;
        *entry = air_at(blocks, block);
    }
    return entry;
}

const terrain_entry *terrain_look_up_slowly(terrain_blocks *blocks, int32_t x, int32_t y,
                                            int32_t z) {
    return outcome(blocks, ivec3(x, y, z), enter(blocks, ivec3(x, y, z), false));
}

static varve_status open_entry(terrain_blocks *blocks, varve_ivec3 block) {
    assert(ibox_contains(blocks->chunks, terrain_chunk_of(block)));
    VARVE_TRY(enter(blocks, block, true));
    terrain_entry *entry = terrain_entry_for(blocks, block);
    terrain_slot *slot = (terrain_slot *)entry->columns;
    if (!slot->dirty) {
        if (!VARVE_PUSH(blocks->context->memory, &blocks->dirty, slot->key)) {
            return VARVE_NO_MEMORY;
        }
        /* It is in the index from now on, as it would be if it were evicted at once. */
        terrain_run page = {.first = slot->key, .last = slot->key, .type = TERRAIN_MIXED};
        VARVE_TRY(terrain_edits_put(&blocks->edits, page));
        VARVE_TRY(terrain_store_touch(blocks->store, slot->key));
    }
    slot->unsealed = slot->dirty = slot->unsaved = entry->open = true;
    return VARVE_OK;
}

const terrain_entry *terrain_open_slowly(terrain_blocks *blocks, int32_t x, int32_t y, int32_t z) {
    return outcome(blocks, ivec3(x, y, z), open_entry(blocks, ivec3(x, y, z)));
}

varve_status terrain_cache_check(const terrain_blocks *blocks) {
    if (blocks->resident.count > blocks->capacity) {
        return varve_fail(blocks->context, VARVE_BROKEN,
                          "the cache holds %zu chunks, above its %zu", blocks->resident.count,
                          blocks->capacity);
    }
    for (size_t i = 0; i < blocks->resident.count; i++) {
        const terrain_slot *slot = blocks->resident.items[i];
        const terrain_run *run = terrain_edits_find(&blocks->edits, slot->key);
        terrain_run actual = run ? run_of(blocks, slot) : (terrain_run){0};
        if (slot->dirty || (run == NULL && slot->unsaved) ||
            (run != NULL && (run->type != actual.type || run->checksum != actual.checksum))) {
            varve_ivec3 at = terrain_chunk_at(slot->key);
            return varve_fail(blocks->context, VARVE_BROKEN,
                              "chunk (%d, %d, %d) is not in the cache what it is in the index",
                              at.x, at.y, at.z);
        }
    }
    return VARVE_OK;
}
