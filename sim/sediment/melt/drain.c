/* Takes fill from a block's lit voxels, in flat passes over a list of them. */
#include "sediment/fill.h"
#include "sediment/melt/job.h"

#include <string.h>

static void sum_losses(const sediment_job *job, const uint32_t *places, uint32_t *losses) {
    const sediment_surface *surface = job->chunk->surface;
    size_t count = job->melting_count;
    memset(losses, 0, count * sizeof *losses);
    for (size_t s = 0; s < surface->sights.count; s++) {
        const sediment_lit_patch *patch = sediment_patch_of(&surface->sights.items[s], job->block);
        uint32_t loss = surface->sights.items[s].lamp.loss;
        for (size_t i = 0; patch && patch->any && i < count; i++) {
            losses[i] += sediment_rows_have(&patch->lit, places[i]) * loss;
        }
    }
}

void sediment_drain_job(const sediment_kernel *kernel, sediment_job *job, sediment_rays *scratch) {
    sediment_chunk *chunk = job->chunk;
    uint32_t *places = scratch->faces, *losses = scratch->cells, *emptied = scratch->clear;
    job->fill_lost = job->emptied = 0;
    if (job->melting_count == 0) {
        return;
    }
    size_t count = kernel->list(&job->melting, 0, places);
    sum_losses(job, places, losses);

    varve_ivec3 corner = sediment_block_corner(chunk, job->block);
    sediment_change *changes = chunk->changes.items + job->first_change;
    uint32_t lost = 0, emptied_count = 0;
    for (size_t i = 0; i < count; i++) {
        varve_ivec3 at = sediment_at_place(corner, places[i]);
        uint16_t *fill = &chunk->fill[sediment_index(chunk, at.x, at.y, at.z)];
        uint16_t before = *fill, taken = (uint16_t)(losses[i] < before ? losses[i] : before);
        *fill = (uint16_t)(before - taken);
        changes[i] = (sediment_change){sediment_voxel_at(at.x, at.y, at.z), before, *fill};
        lost += taken;
        emptied[emptied_count] = places[i];
        emptied_count += taken == before;
    }
    for (uint32_t i = 0; i < emptied_count; i++) {
        sediment_chunk_flip(chunk, sediment_at_place(corner, emptied[i]));
    }
    job->fill_lost = lost;
    job->emptied = emptied_count;
}
