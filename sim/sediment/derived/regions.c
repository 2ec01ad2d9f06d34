/* Finding where a frame changed a chunk's shape, and sharing out the blocks around that. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"

/* About 50 microseconds of work, which is worth waking a thread for. */
enum { PATCHES_A_TASK = 16 };

static sediment_touch *touch_at(sediment_chunk *chunk, varve_ivec3 at) {
    sediment_derived *derived = chunk->derived;
    uint32_t block = sediment_block_of(chunk, at.x, at.y, at.z);
    if (derived->slots[block] == 0) {
        if (!VARVE_PUSH(derived->memory, &derived->touches,
                        (sediment_touch){.block = block, .box = ibox_cell(at)})) {
            return NULL;
        }
        derived->slots[block] = (uint32_t)derived->touches.count;
    }
    return &derived->touches.items[derived->slots[block] - 1];
}

/* A bit for each x, y and z in a block gives the box around some of its voxels. */
static ibox box_of_bits(sediment_voxel corner, uint32_t x, uint32_t y, uint32_t z) {
    ibox box = ibox_inclusive(ivec3(bits_lowest32(x), bits_lowest32(y), bits_lowest32(z)),
                              ivec3(bits_highest32(x), bits_highest32(y), bits_highest32(z)));
    return ibox_move(box, sediment_coordinates(corner));
}

/* Takes in a run of changes in one block. Few of them matter, so those are first picked out without
 * a branch. A web's shape follows its fill, and a chunk's only which voxels are filled. */
static varve_status touch_run(sediment_chunk *chunk, size_t *next) {
    enum { MOST = 256 };
    const sediment_change *changes = chunk->changes.items;
    sediment_change picked[MOST];
    sediment_voxel corner = changes[*next].voxel & ~SEDIMENT_WITHIN_BLOCK;
    size_t i = *next, end = chunk->changes.count - i < MOST ? chunk->changes.count : i + MOST,
           count = 0;
    for (bool web = chunk->web; i < end && (changes[i].voxel & ~SEDIMENT_WITHIN_BLOCK) == corner;
         i++) {
        picked[count] = changes[i];
        count += web | (changes[i].before == 0) | (changes[i].after == 0);
    }
    *next = i;
    if (count == 0) {
        return VARVE_OK;
    }
    sediment_touch *touch = touch_at(chunk, sediment_coordinates(picked[0].voxel));
    if (!touch) {
        return VARVE_NO_MEMORY;
    }
    uint32_t x = 0, y = 0, z = 0;
    for (i = 0; i < count; i++) {
        varve_ivec3 at = sediment_coordinates(picked[i].voxel & SEDIMENT_WITHIN_BLOCK);
        int32_t gained = (picked[i].after > 0) - (picked[i].before > 0);
        x |= 1U << at.x;
        y |= 1U << at.y;
        z |= 1U << at.z;
        touch->gained += gained;
        touch->grew |= picked[i].after > picked[i].before;
        touch->flips[at.z][at.y] ^= (uint16_t)((gained & 1) << at.x);
    }
    touch->box = ibox_union(touch->box, box_of_bits(corner, x, y, z));
    return VARVE_OK;
}

varve_status sediment_find_touches(sediment_chunk *chunk) {
    sediment_derived *derived = chunk->derived;
    if (chunk->occupancy_changed.count == 0 && !chunk->web) {
        return VARVE_OK;
    }
    for (size_t next = 0; next < chunk->changes.count;) {
        VARVE_TRY(touch_run(chunk, &next));
    }
    for (size_t i = 0; i < derived->touches.count; i++) {
        derived->slots[derived->touches.items[i].block] = 0;
    }
    return VARVE_OK;
}

static bool patch_block(sediment_derived *derived, uint32_t block, ibox box) {
    if (derived->slots[block] == 0) {
        derived->slots[block] = (uint32_t)derived->patches.count + 1;
        return VARVE_PUSH(derived->memory, &derived->patches, (sediment_patch){block, box});
    }
    sediment_patch *patch = &derived->patches.items[derived->slots[block] - 1];
    patch->box = ibox_union(patch->box, box);
    return true;
}

static varve_status patch_around(sediment_chunk *chunk, ibox box, varve_ivec3 reach) {
    box.low = (varve_ivec3){box.low.x - reach.x, box.low.y - reach.y, box.low.z - reach.z};
    box.high = (varve_ivec3){box.high.x + reach.x, box.high.y + reach.y, box.high.z + reach.z};
    box = ibox_intersection(box, (ibox){.high = chunk->count});
    for (int32_t z = box.low.z & -VARVE_BLOCK; z < box.high.z; z += VARVE_BLOCK) {
        for (int32_t y = box.low.y & -VARVE_BLOCK; y < box.high.y; y += VARVE_BLOCK) {
            for (int32_t x = box.low.x & -VARVE_BLOCK; x < box.high.x; x += VARVE_BLOCK) {
                ibox block = ibox_cube((varve_ivec3){x, y, z}, VARVE_BLOCK);
                if (!patch_block(chunk->derived, sediment_block_of(chunk, x, y, z),
                                 ibox_intersection(box, block))) {
                    return VARVE_NO_MEMORY;
                }
            }
        }
    }
    return VARVE_OK;
}

static void free_slots(sediment_derived *derived) {
    for (size_t i = 0; i < derived->patches.count; i++) {
        derived->slots[derived->patches.items[i].block] = 0;
    }
}

varve_status sediment_patch_touches(sediment_chunk *chunk, varve_ivec3 reach) {
    sediment_derived *derived = chunk->derived;
    derived->patches.count = 0;
    for (size_t i = 0; i < derived->touches.count; i++) {
        VARVE_TRY(patch_around(chunk, derived->touches.items[i].box, reach));
    }
    free_slots(derived);
    return VARVE_OK;
}

varve_status sediment_patch_changes(sediment_chunk *chunk, varve_ivec3 reach) {
    chunk->derived->patches.count = 0;
    const sediment_change *next = chunk->changes.items;
    for (size_t i = 0; i < chunk->changes.count;) {
        sediment_voxel corner = next[i].voxel & ~SEDIMENT_WITHIN_BLOCK;
        uint32_t x = 0, y = 0, z = 0;
        for (; i < chunk->changes.count && (next[i].voxel & ~SEDIMENT_WITHIN_BLOCK) == corner;
             i++) {
            varve_ivec3 at = sediment_coordinates(next[i].voxel & SEDIMENT_WITHIN_BLOCK);
            x |= 1U << at.x;
            y |= 1U << at.y;
            z |= 1U << at.z;
        }
        VARVE_TRY(patch_around(chunk, box_of_bits(corner, x, y, z), reach));
    }
    free_slots(chunk->derived);
    return VARVE_OK;
}

/* Surface lies in a block that is partly filled, or where a full one meets an empty one. */
static varve_status patch_surface_of(sediment_chunk *chunk, uint32_t block, varve_ivec3 reach) {
    ibox box = sediment_block_box(chunk, block);
    if (chunk->block_filled[block] < ibox_volume(box)) {
        return patch_around(chunk, box, reach);
    }
    for (int face = 0; face < 6; face++) {
        ibox beyond = ibox_beyond(box, face);
        varve_ivec3 at = beyond.low;
        if (!sediment_inside(chunk, at.x, at.y, at.z) ||
            chunk->block_filled[sediment_block_of(chunk, at.x, at.y, at.z)] == 0) {
            VARVE_TRY(patch_around(chunk, beyond, reach));
        }
    }
    return VARVE_OK;
}

varve_status sediment_patch_surface(sediment_chunk *chunk, varve_ivec3 reach) {
    chunk->derived->patches.count = 0;
    for (uint32_t block = 0; block < chunk->block_count; block++) {
        if (chunk->block_filled[block] > 0) {
            VARVE_TRY(patch_surface_of(chunk, block, reach));
        }
    }
    free_slots(chunk->derived);
    return VARVE_OK;
}

typedef struct patch_loop {
    sediment_chunk *chunk;
    sediment_patch_job *job;
    size_t tasks;
} patch_loop;

static void run_task(void *user, size_t index, uint32_t worker) {
    (void)worker;
    const patch_loop *loop = user;
    const sediment_derived *derived = loop->chunk->derived;
    size_t end = derived->patches.count * (index + 1) / loop->tasks;
    for (size_t i = derived->patches.count * index / loop->tasks; i < end; i++) {
        loop->job(loop->chunk, &derived->patches.items[i]);
    }
}

varve_status sediment_run_patches(varve_context *context, sediment_chunk *chunk,
                                  sediment_patch_job *job) {
    size_t tasks = chunk->in_task ? 1 : chunk->derived->patches.count / PATCHES_A_TASK;
    patch_loop loop = {chunk, job, tasks > 0 ? tasks : 1};
    if (chunk->in_task) {
        run_task(&loop, 0, 0);
    } else {
        varve_parallel(context, loop.tasks, run_task, &loop);
    }
    return varve_memory_failed(chunk->derived->memory) ? VARVE_NO_MEMORY : VARVE_OK;
}
