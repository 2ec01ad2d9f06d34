/* Takes fill from a block's lit voxels, in flat passes over the list of them. */
#include "platform/compiler.h"
#include "sediment/fill.h"
#include "sediment/melt/job.h"

#include <assert.h>

/* Each place as an offset in the fill, and as a voxel. The compiler vectorises this. */
static void locate(const sediment_loss *restrict losses, size_t count, uint32_t row, uint32_t layer,
                   sediment_voxel corner, uint32_t *restrict offsets, uint32_t *restrict voxels) {
    for (size_t i = 0; i < count; i++) {
        uint32_t x = losses[i] & 15, y = losses[i] >> 4 & 15, z = losses[i] >> 8 & 15;
        offsets[i] = x + y * row + z * layer;
        voxels[i] = corner + sediment_voxel_at((int32_t)x, (int32_t)y, (int32_t)z);
    }
}

void sediment_drain_job(sediment_worker *worker, sediment_job *job) {
    sediment_chunk *chunk = job->chunk;
    size_t count = job->losses.count;
    job->fill_lost = job->emptied = 0;
    if (count == 0) {
        return;
    }
    assert(count <= SEDIMENT_BLOCK_VOXELS && job->first_change + count <= chunk->changes.count);
    const sediment_loss *losses = job->losses.items;
    varve_ivec3 corner = sediment_block_corner(chunk, job->block);
    uint16_t *fill = chunk->fill + sediment_index(chunk, corner.x, corner.y, corner.z);
    uint32_t row = (uint32_t)chunk->count.x, layer = row * (uint32_t)chunk->count.y;
    uint32_t *offsets = worker->rays.spare, *emptied = worker->rays.clear,
             *voxels = worker->rays.alive;

    sediment_change *changes = chunk->changes.items + job->first_change;
    locate(losses, count, row, layer, sediment_voxel_at(corner.x, corner.y, corner.z), offsets,
           voxels);
    /* Nearly every row misses the cache, so ask for all of them before waiting for any. */
    for (size_t i = 0; i < count; i++) {
        PREFETCH_TO_WRITE(fill + offsets[i]);
    }
    uint32_t lost = 0, emptied_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t loss = losses[i], before = fill[offsets[i]];
        uint32_t taken = loss >> 16 < before ? loss >> 16 : before;
        fill[offsets[i]] = (uint16_t)(before - taken);
        changes[i] = (sediment_change){voxels[i], (uint16_t)before, (uint16_t)(before - taken)};
        lost += taken;
        emptied[emptied_count] = loss;
        emptied_count += taken == before;
    }
    sediment_chunk_flip(chunk, corner, emptied, emptied_count);
    job->fill_lost = lost;
    job->emptied = emptied_count;
}
