/* Makes a chunk, and keeps its counts, stamps and sets of changed blocks in step with its fill. */
#include "platform/pages.h"
#include "sediment/fill.h"
#include "sediment/melt/surface.h"
#include "sediment/regrow.h"

#include <string.h>

static int32_t blocks_along(int32_t voxels) {
    return (voxels + VARVE_BLOCK - 1) / VARVE_BLOCK;
}

static void place(sediment_chunk *chunk) {
    const sediment_chunk_def *def = &chunk->def;
    varve_ivec3 count = {(int32_t)sediment_voxels_along(def->size.x, def->voxel_size),
                         chunk->web ? 1
                                    : (int32_t)sediment_voxels_along(def->size.y, def->voxel_size),
                         (int32_t)sediment_voxels_along(def->size.z, def->voxel_size)};
    varve_vec3 size = varve_scale(def->size, def->scale);
    varve_vec3 centre = varve_add(def->position, varve_v3(0, chunk->ground, 0));
    chunk->count = count;
    chunk->spacing = varve_v3(size.x / count.x, size.y / count.y, size.z / count.z);
    chunk->voxel_volume = chunk->spacing.x * chunk->spacing.y * chunk->spacing.z;
    chunk->axes = varve_rotation(def->rotation);
    chunk->origin = varve_sub(centre, varve_rotate(&chunk->axes, varve_scale(size, 0.5)));
    chunk->bounds = sediment_box_bounds(chunk, (ibox){.high = count});
    chunk->row_words = ((size_t)count.x + 63) / 64;
    chunk->blocks =
        (varve_ivec3){blocks_along(count.x), blocks_along(count.y), blocks_along(count.z)};
    chunk->block_count =
        (size_t)chunk->blocks.x * (size_t)chunk->blocks.y * (size_t)chunk->blocks.z;
}

static bool allocate_set(const sediment_chunk *chunk, sediment_block_set *set) {
    set->items = varve_alloc(chunk->memory, chunk->block_count, sizeof *set->items);
    set->member = varve_alloc(chunk->memory, chunk->block_count, sizeof *set->member);
    return set->items && set->member;
}

static bool allocate(sediment_chunk *chunk) {
    varve_memory *memory = chunk->memory;
    size_t words = sediment_row(chunk, 0, chunk->count.z);
    chunk->fill = varve_alloc(memory, sediment_voxel_count(chunk), sizeof *chunk->fill);
    if (chunk->fill) {
        /* Each layer of a block is on a page of its own. */
        platform_prefer_huge_pages(chunk->fill, sediment_voxel_count(chunk) * sizeof *chunk->fill);
    }
    chunk->occupied = varve_alloc(memory, words, sizeof *chunk->occupied);
    chunk->sculpted = varve_alloc(memory, words, sizeof *chunk->sculpted);
    chunk->block_filled = varve_alloc(memory, chunk->block_count, sizeof *chunk->block_filled);
    chunk->block_frozen = varve_alloc(memory, chunk->block_count, sizeof *chunk->block_frozen);
    chunk->block_lost = varve_alloc(memory, chunk->block_count, sizeof *chunk->block_lost);
    chunk->fill_stamps = varve_alloc(memory, chunk->block_count, sizeof *chunk->fill_stamps);
    chunk->frozen_stamps = varve_alloc(memory, chunk->block_count, sizeof *chunk->frozen_stamps);
    return chunk->fill && chunk->occupied && chunk->sculpted && chunk->block_filled &&
           chunk->block_frozen && chunk->block_lost && chunk->fill_stamps && chunk->frozen_stamps &&
           allocate_set(chunk, &chunk->fill_changed) &&
           allocate_set(chunk, &chunk->occupancy_changed);
}

static void fill_as_sculpted(sediment_chunk *chunk) {
    for (int32_t z = 0; z < chunk->count.z; z++) {
        for (int32_t y = 0; y < chunk->count.y; y++) {
            const uint64_t *row = chunk->sculpted + sediment_row(chunk, y, z);
            uint16_t *fill = chunk->fill + sediment_index(chunk, 0, y, z);
            for (int32_t x = 0; x < chunk->count.x; x++) {
                fill[x] = (uint16_t)((row[x >> 6] >> (x & 63) & 1) * SEDIMENT_FULL);
            }
        }
    }
}

varve_status sediment_chunk_make(varve_context *context, sediment_chunk *chunk) {
    size_t kept = offsetof(sediment_chunk, memory);
    varve_memory_destroy(chunk->memory);
    memset((char *)chunk + kept, 0, sizeof *chunk - kept);
    place(chunk);
    chunk->memory = varve_memory_child(context->memory);
    if (!chunk->memory || !allocate(chunk)) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(sediment_sculpt_chunk(chunk));
    fill_as_sculpted(chunk);
    sediment_chunk_recount(context, chunk);
    return sediment_growth_create(context, chunk);
}

void sediment_chunk_destroy(sediment_chunk *chunk) {
    varve_memory_destroy(chunk->memory);
    varve_record_free(&sediment_chunk_table, &chunk->def);
    varve_free(chunk);
}

varve_status sediment_chunk_derive(sediment_state *state, sediment_chunk *chunk) {
    if (state->context->kernel != VARVE_KERNEL_REFERENCE) {
        VARVE_TRY(sediment_surface_build(chunk));
    }
    return sediment_derived_build(state, chunk);
}

static void recount_row(sediment_chunk *chunk, int32_t y, int32_t z) {
    const uint16_t *fill = chunk->fill + sediment_index(chunk, 0, y, z);
    uint64_t *row = chunk->occupied + sediment_row(chunk, y, z);
    const uint64_t *sculpted = chunk->sculpted + sediment_row(chunk, y, z);
    memset(row, 0, chunk->row_words * sizeof *row);
    for (int32_t first = 0; first < chunk->count.x; first += VARVE_BLOCK) {
        uint64_t bits = 0;
        uint32_t filled = 0, sum = 0;
        for (int32_t x = first; x < first + VARVE_BLOCK && x < chunk->count.x; x++) {
            bits |= (uint64_t)(fill[x] > 0) << (x & 63);
            filled += fill[x] > 0;
            sum += fill[x];
        }
        row[first >> 6] |= bits;
        uint32_t block = sediment_block_of(chunk, first, y, z);
        uint32_t whole =
            (uint32_t)bits_count32((uint32_t)(sculpted[first >> 6] >> (first & 63)) & 0xffff);
        chunk->block_filled[block] += (uint16_t)filled;
        chunk->block_lost[block] += whole * SEDIMENT_FULL - sum;
        chunk->filled_count += filled;
        chunk->fill_sum += sum;
    }
}

void sediment_chunk_recount(const varve_context *context, sediment_chunk *chunk) {
    chunk->filled_count = chunk->fill_sum = chunk->frozen_count = 0;
    chunk->made_stamp = chunk->fill_stamp = chunk->frozen_stamp = context->stamp;
    for (size_t block = 0; block < chunk->block_count; block++) {
        chunk->block_filled[block] = chunk->block_frozen[block] = 0;
        chunk->block_lost[block] = 0;
        chunk->fill_stamps[block] = chunk->frozen_stamps[block] = context->stamp;
    }
    for (int32_t z = 0; z < chunk->count.z; z++) {
        for (int32_t y = 0; y < chunk->count.y; y++) {
            recount_row(chunk, y, z);
            for (int32_t x = 0; chunk->frozen && x < chunk->count.x; x++) {
                bool frozen = chunk->frozen[sediment_index(chunk, x, y, z)] != 0;
                chunk->block_frozen[sediment_block_of(chunk, x, y, z)] += frozen;
                chunk->frozen_count += frozen;
            }
        }
    }
}

varve_status sediment_chunk_allow_freezing(sediment_chunk *chunk) {
    if (!chunk->frozen) {
        chunk->frozen = varve_alloc(chunk->memory, sediment_voxel_count(chunk), 1);
    }
    return chunk->frozen ? VARVE_OK : VARVE_NO_MEMORY;
}

void sediment_chunk_flip_frozen(const varve_context *context, sediment_chunk *chunk,
                                varve_ivec3 at) {
    uint8_t *frozen = &chunk->frozen[sediment_index(chunk, at.x, at.y, at.z)];
    uint32_t block = sediment_block_of(chunk, at.x, at.y, at.z);
    int32_t gained = *frozen ? -1 : 1;
    *frozen = !*frozen;
    chunk->frozen_count += (uint64_t)(int64_t)gained;
    chunk->block_frozen[block] = (uint16_t)(chunk->block_frozen[block] + gained);
    chunk->frozen_stamp = chunk->frozen_stamps[block] = context->stamp;
}

void sediment_chunk_flip(sediment_chunk *chunk, varve_ivec3 corner, const uint32_t *places,
                         size_t count) {
    size_t row = 64 * chunk->row_words;
    const size_t strides[3] = {1, row, row * (size_t)chunk->count.y};
    sediment_flip_places(chunk->occupied, sediment_bit_of(chunk, corner), strides, places, count);
    if (chunk->surface) {
        sediment_surface_flip(chunk->surface, corner, places, count);
    }
}

static void add_block(sediment_block_set *set, uint32_t block) {
    if (!set->member[block]) {
        set->member[block] = true;
        set->items[set->count++] = block;
    }
}

void sediment_chunk_account(const varve_context *context, sediment_chunk *chunk, uint32_t block,
                            int64_t fill, int32_t voxels) {
    if (fill != 0) {
        chunk->fill_sum += (uint64_t)fill;
        chunk->block_lost[block] -= (uint32_t)fill;
        chunk->fill_lost += fill < 0 ? (uint64_t)-fill : 0;
        chunk->fill_stamp = chunk->fill_stamps[block] = context->stamp;
        add_block(&chunk->fill_changed, block);
    }
    if (voxels != 0) {
        chunk->filled_count += (uint64_t)(int64_t)voxels;
        chunk->block_filled[block] = (uint16_t)(chunk->block_filled[block] + voxels);
        add_block(&chunk->occupancy_changed, block);
        if (chunk->surface) {
            chunk->surface->changes++;
            chunk->surface->growths += voxels > 0;
        }
    }
}

static void empty_set(sediment_block_set *set) {
    while (set->count > 0) {
        set->member[set->items[--set->count]] = false;
    }
}

void sediment_chunk_end_frame(sediment_chunk *chunk) {
    chunk->remade = false;
    chunk->fill_lost = 0;
    chunk->changes.count = chunk->freezes.count = 0;
    empty_set(&chunk->fill_changed);
    empty_set(&chunk->occupancy_changed);
}
