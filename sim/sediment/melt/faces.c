/* Finds a block's lit voxels. Only a face with an empty voxel across it can start a ray, and the
 * bitset gives those many at a time. */
#include "sediment/melt/job.h"
#include "sediment/melt/occlusion.h"
#include "sediment/regrow.h"

#include <string.h>

enum { WORDS = SEDIMENT_BLOCK_VOXELS / 64 };

static void find_exposure(const sediment_worker *worker, const sediment_job *job,
                          sediment_exposure *out) {
    static const sediment_rows none;
    const sediment_due *due = sediment_due_in(job->chunk, job->block);
    worker->kernel->expose(job->chunk, job->block, due ? &due->voxels : &none, out);
}

/* The open faces on an axis that are turned to the lamp. They are those of one side, unless the
 * lamp is level with the block, and then they are put in `mixed`. */
static const sediment_rows *find_facing(const sediment_exposure *e, const sediment_lamp *lamp,
                                        int axis, int32_t corner, sediment_rows *restrict mixed) {
    const sediment_rows *low = &e->open[2 * axis], *high = low + 1;
    int32_t first = sediment_facing(lamp, axis, corner);
    if (first != 0 && first == sediment_facing(lamp, axis, corner + VARVE_BLOCK - 1)) {
        return first > 0 ? high : low;
    }
    uint16_t by_low[VARVE_BLOCK], by_high[VARVE_BLOCK], low_x = 0, high_x = 0;
    for (int32_t i = 0; i < VARVE_BLOCK; i++) {
        int32_t facing = sediment_facing(lamp, axis, corner + i);
        by_low[i] = facing < 0 ? UINT16_MAX : 0;
        by_high[i] = facing > 0 ? UINT16_MAX : 0;
        low_x |= (uint16_t)((facing < 0) << i);
        high_x |= (uint16_t)((facing > 0) << i);
    }
    for (int z = 0; z < VARVE_BLOCK; z++) {
        for (int y = 0; y < VARVE_BLOCK; y++) {
            int row = z * VARVE_BLOCK + y;
            uint16_t lows = axis == 0 ? low_x : by_low[axis == 1 ? y : z];
            uint16_t highs = axis == 0 ? high_x : by_high[axis == 1 ? y : z];
            mixed->rows[row] = (uint16_t)((low->rows[row] & lows) | (high->rows[row] & highs));
        }
    }
    return mixed;
}

static void unite(const sediment_faces *faces, sediment_rows *voxels) {
    for (int i = 0; i < WORDS; i++) {
        voxels->words[i] = faces->on[0].words[i] | faces->on[1].words[i] | faces->on[2].words[i];
    }
}

static void keep_only(sediment_faces *faces, const sediment_rows *voxels) {
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < WORDS; i++) {
            faces->on[axis].words[i] &= voxels->words[i];
        }
    }
}

static void drop_unreached(const sediment_lamp *lamp, const sediment_chunk *chunk,
                           varve_ivec3 corner, sediment_faces *faces) {
    sediment_rows voxels;
    unite(faces, &voxels);
    for (sediment_places p = {.rows = &voxels}; sediment_next_place(&p);) {
        if (!sediment_reaches(lamp, chunk, sediment_at_place(corner, p.place))) {
            sediment_rows_remove(&voxels, p.place);
        }
    }
    keep_only(faces, &voxels);
}

/* Leaves in the worker's rays the clear faces that the patch does not have yet. */
static void trace_patch(sediment_worker *worker, sediment_job *job, const sediment_exposure *e,
                        const sediment_sight *sight) {
    static const sediment_faces none;
    const sediment_lit_patch *patch = sediment_patch_of(sight, job->block);
    varve_ivec3 corner = sediment_block_corner(job->chunk, job->block);
    sediment_faces left;
    const sediment_rows *faces[3] = {find_facing(e, &sight->lamp, 0, corner.x, &left.on[0]),
                                     find_facing(e, &sight->lamp, 1, corner.y, &left.on[1]),
                                     find_facing(e, &sight->lamp, 2, corner.z, &left.on[2])};
    const sediment_faces *known = patch->any ? sediment_clear_faces(sight, job->block) : &none;
    for (int axis = 0; axis < 3 && (patch->any || !patch->all_reached); axis++) {
        for (int i = 0; i < WORDS; i++) {
            left.on[axis].words[i] = faces[axis]->words[i] & ~known->on[axis].words[i];
        }
        faces[axis] = &left.on[axis];
    }
    if (patch->any) {
        keep_only(sediment_clear_faces(sight, job->block), &e->subjects);
    }
    if (!patch->all_reached) {
        drop_unreached(&sight->lamp, job->chunk, corner, &left);
    }
    job->rays +=
        (uint32_t)sediment_trace_faces(worker->kernel, &sight->lamp, job->chunk, job->block, faces,
                                       &sight->blockers[job->block], &worker->rays);
}

static void remember_clear(const sediment_rays *rays, const sediment_sight *sight, uint32_t block) {
    sediment_lit_patch *patch = sediment_patch_of(sight, block);
    sediment_faces *known = sediment_clear_faces(sight, block);
    size_t count = rays->clear_count;
    if (!patch->any && count > 0) {
        patch->any = true;
        memset(known, 0, sizeof *known);
    }
    for (size_t i = 0; i < count; i++) {
        sediment_rows_add(&known->on[rays->clear[i] >> 12 & 3], rays->clear[i] & 4095);
    }
}

/* All reads come before all writes, so a voxel that is lit on several faces loses only once. */
static void tally_clear(sediment_worker *worker, uint32_t loss) {
    const uint32_t *faces = worker->rays.clear;
    uint32_t *sums = worker->rays.spare;
    size_t count = worker->rays.clear_count;
    for (size_t i = 0; i < count; i++) {
        sums[i] = worker->tally.losses[faces[i] & 4095] + loss;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = faces[i] & 4095;
        worker->tally.losses[place] = sums[i];
        worker->tally.touched[place / VARVE_BLOCK] = 1;
    }
}

/* False if the world left a ray unanswered. */
static bool tally_kept(sediment_worker *worker, const sediment_job *job,
                       const sediment_sight *sight) {
    const sediment_lit_patch *patch = sediment_patch_of(sight, job->block);
    if (!patch || !patch->any) {
        return true;
    }
    const sediment_faces *known = sediment_clear_faces(sight, job->block);
    sediment_rows lit;
    if (patch->world_near ||
        sediment_obstacle_is_near(&sight->shade, &sight->lamp, job->chunk, job->block)) {
        if (!sediment_shade_block(patch->world_near ? &worker->world : NULL, &sight->shade,
                                  &sight->lamp, job->chunk, job->block, known->on, &lit)) {
            return false;
        }
    } else {
        unite(known, &lit);
    }
    worker->rays.clear_count =
        worker->kernel->list(&(const sediment_rows *){&lit}, 1, worker->rays.clear);
    tally_clear(worker, sight->lamp.loss);
    return true;
}

/* Tells regrowth what is lit, and drops the voxels that have no fill to lose. */
static size_t postpone_due(const sediment_chunk *chunk, sediment_due *due, sediment_loss *losses,
                           size_t count) {
    sediment_rows filled;
    sediment_read_rows(chunk, chunk->occupied, due->block, &filled);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = losses[i] & 4095;
        sediment_rows_add(&due->lit, place);
        losses[kept] = losses[i];
        kept += sediment_rows_have(&filled, place);
    }
    return kept;
}

void sediment_list_losses(sediment_worker *worker, sediment_job *job) {
    const sediment_surface *surface = job->chunk->surface;
    job->unanswered = false;
    for (size_t i = 0; i < surface->sights.count && !job->unanswered; i++) {
        job->unanswered = !tally_kept(worker, job, &surface->sights.items[i]);
    }
    sediment_loss *losses = worker->rays.faces;
    size_t count = worker->kernel->collect(&worker->tally, losses);
    if (job->unanswered) {
        return;
    }
    sediment_due *due = sediment_due_in(job->chunk, job->block);
    if (due) {
        count = postpone_due(job->chunk, due, losses, count);
    }
    job->losses.count = 0;
    job->failed = !VARVE_RESERVE(worker->memory, &job->losses, count);
    if (count > 0 && !job->failed) {
        memcpy(job->losses.items, losses, count * sizeof *losses);
        job->losses.count = count;
    }
}

void sediment_light_job(sediment_worker *worker, sediment_job *job) {
    const sediment_surface *surface = job->chunk->surface;
    bool due = sediment_due_in(job->chunk, job->block) != NULL, exposed = false;
    sediment_exposure e;
    job->rays = 0;
    for (size_t i = 0; i < surface->sights.count; i++) {
        const sediment_sight *sight = &surface->sights.items[i];
        sediment_lit_patch *patch = sediment_patch_of(sight, job->block);
        bool stale = patch && (due || patch->traced != surface->changes);
        if (stale && !patch->any &&
            sediment_is_occluded(&sight->lamp, job->chunk, job->block,
                                 &sight->blockers[job->block])) {
            patch->traced = due ? 0 : surface->changes;
        } else if (stale) {
            if (!exposed) {
                find_exposure(worker, job, &e);
                exposed = true;
            }
            trace_patch(worker, job, &e, sight);
            if (sight->keeps) {
                remember_clear(&worker->rays, sight, job->block);
                patch->traced = due ? 0 : surface->changes;
            } else {
                tally_clear(worker, sight->lamp.loss);
            }
        }
    }
    sediment_list_losses(worker, job);
}
