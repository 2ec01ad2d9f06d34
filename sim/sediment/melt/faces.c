/* Finds a block's lit voxels. Only a face with an empty voxel across it can start a ray, and the
 * bitset gives those many at a time. */
#include "sediment/melt/job.h"
#include "sediment/regrow.h"

#include <string.h>

enum { WORDS = SEDIMENT_BLOCK_VOXELS / 64 };

typedef struct exposure {
    sediment_rows subjects; /* the voxels that light matters to: filled, or due to grow */
    sediment_rows open[6];  /* those of them that have nothing across each side */
} exposure;

static void find_exposure(const sediment_job *job, exposure *out) {
    sediment_surroundings filled;
    const sediment_due *due = sediment_due_in(job->chunk, job->block);
    sediment_read_surroundings(job->chunk, job->chunk->occupied, job->block, &filled);
    out->subjects = filled.own;
    for (int i = 0; due && i < WORDS; i++) {
        out->subjects.words[i] |= due->voxels.words[i];
    }
    for (int side = 0; side < 6; side++) {
        for (int i = 0; i < WORDS; i++) {
            out->open[side].words[i] = out->subjects.words[i] & ~filled.beside[side].words[i];
        }
    }
}

/* The open faces on an axis that are turned to the lamp. */
static void find_facing(const exposure *e, const sediment_lamp *lamp, int axis, int32_t corner,
                        sediment_rows *faces) {
    const sediment_rows *low = &e->open[2 * axis], *high = &e->open[2 * axis + 1];
    int32_t first = sediment_facing(lamp, axis, corner);
    if (first != 0 && first == sediment_facing(lamp, axis, corner + VARVE_BLOCK - 1)) {
        *faces = first > 0 ? *high : *low;
        return;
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
            faces->rows[row] = (uint16_t)((low->rows[row] & lows) | (high->rows[row] & highs));
        }
    }
}

static bool unite(const sediment_rows faces[3], sediment_rows *voxels) {
    uint64_t any = 0;
    for (int i = 0; i < WORDS; i++) {
        voxels->words[i] = faces[0].words[i] | faces[1].words[i] | faces[2].words[i];
        any |= voxels->words[i];
    }
    return any != 0;
}

static void drop_unreached(const sediment_lamp *lamp, const sediment_chunk *chunk,
                           varve_ivec3 corner, sediment_rows faces[3]) {
    sediment_rows voxels, reached = {0};
    unite(faces, &voxels);
    for (sediment_places p = {.rows = &voxels}; sediment_next_place(&p);) {
        if (sediment_reaches(lamp, chunk, sediment_at_place(corner, p.place))) {
            sediment_rows_add(&reached, p.place);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < WORDS; i++) {
            faces[axis].words[i] &= reached.words[i];
        }
    }
}

static void trace_patch(const sediment_kernel *kernel, sediment_job *job, const exposure *e,
                        const sediment_lamp *lamp, sediment_lit_patch *patch, sediment_rays *rays) {
    varve_ivec3 corner = sediment_block_corner(job->chunk, job->block);
    sediment_rows faces[3];
    find_facing(e, lamp, 0, corner.x, &faces[0]);
    find_facing(e, lamp, 1, corner.y, &faces[1]);
    find_facing(e, lamp, 2, corner.z, &faces[2]);
    for (int axis = 0; patch->any && axis < 3; axis++) {
        for (int i = 0; i < WORDS; i++) {
            patch->clear[axis].words[i] &= e->subjects.words[i];
            faces[axis].words[i] &= ~patch->clear[axis].words[i];
        }
    }
    if (!patch->all_reached) {
        drop_unreached(lamp, job->chunk, corner, faces);
    }
    sediment_trace_faces(kernel, lamp, job->chunk, job->block, faces, rays);
    job->rays += (uint32_t)rays->face_count;
    if (!patch->any && rays->clear_count > 0) {
        patch->any = true;
        memset(patch->clear, 0, sizeof patch->clear);
    }
    for (size_t i = 0; i < rays->clear_count; i++) {
        sediment_rows_add(&patch->clear[rays->clear[i] >> 12 & 3], rays->clear[i] & 4095);
    }
}

static uint32_t count_bits(const sediment_rows *rows) {
    /* By halves, which vectorises without an instruction that the baseline may lack. */
    uint16_t count = 0;
    for (int i = 0; i < SEDIMENT_ROWS; i++) {
        uint16_t x = (uint16_t)(rows->rows[i] - (rows->rows[i] >> 1 & 0x5555));
        x = (uint16_t)((x & 0x3333) + (x >> 2 & 0x3333));
        x = (uint16_t)(x + (x >> 4)) & 0x0f0f;
        count = (uint16_t)(count + ((x + (x >> 8)) & 31));
    }
    return count;
}

static void gather_lit(sediment_job *job) {
    const sediment_surface *surface = job->chunk->surface;
    sediment_rows lit = {0};
    for (size_t s = 0; s < surface->sights.count; s++) {
        const sediment_lit_patch *patch = sediment_patch_of(&surface->sights.items[s], job->block);
        for (int i = 0; patch && patch->any && i < WORDS; i++) {
            lit.words[i] |= patch->lit.words[i];
        }
    }
    sediment_due *due = sediment_due_in(job->chunk, job->block);
    if (due) {
        sediment_rows filled;
        sediment_read_rows(job->chunk, job->chunk->occupied, job->block, &filled);
        due->lit = lit;
        for (int i = 0; i < WORDS; i++) {
            lit.words[i] &= filled.words[i];
        }
    }
    job->melting = lit;
    job->melting_count = count_bits(&lit);
}

void sediment_light_job(const sediment_kernel *kernel, sediment_job *job, sediment_rays *rays) {
    const sediment_surface *surface = job->chunk->surface;
    bool due = sediment_due_in(job->chunk, job->block) != NULL, exposed = false;
    exposure e;
    job->rays = 0;
    job->needs_world = false;
    for (size_t s = 0; s < surface->sights.count; s++) {
        const sediment_sight *sight = &surface->sights.items[s];
        sediment_lit_patch *patch = sediment_patch_of(sight, job->block);
        if (patch && (due || patch->traced != surface->changes)) {
            if (!exposed) {
                find_exposure(job, &e);
                exposed = true;
            }
            trace_patch(kernel, job, &e, &sight->lamp, patch, rays);
            patch->traced = due ? 0 : surface->changes;
        }
        if (!patch || !patch->any) {
            continue;
        }
        if (patch->world_near) {
            job->needs_world = true;
        } else if (sediment_obstacle_is_near(&sight->shade, &sight->lamp, job->chunk, job->block)) {
            sediment_shade_block(NULL, &sight->shade, &sight->lamp, job->chunk, job->block,
                                 patch->clear, &patch->lit);
        } else {
            patch->any = unite(patch->clear, &patch->lit);
        }
    }
    if (!job->needs_world) {
        gather_lit(job);
    }
}

void sediment_shade_job(varve_context *context, sediment_job *job) {
    const sediment_surface *surface = job->chunk->surface;
    for (size_t s = 0; s < surface->sights.count; s++) {
        const sediment_sight *sight = &surface->sights.items[s];
        sediment_lit_patch *patch = sediment_patch_of(sight, job->block);
        if (patch && patch->any && patch->world_near) {
            size_t rays = sediment_shade_block(context, &sight->shade, &sight->lamp, job->chunk,
                                               job->block, patch->clear, &patch->lit);
            varve_count(context, SEDIMENT_COUNTER_WORLD_RAYS, rays);
        }
    }
    gather_lit(job);
}
