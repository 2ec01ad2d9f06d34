/* Lists the blocks that each light may melt, without looking at those that it cannot reach. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"
#include "sediment/melt/job.h"
#include "sediment/regrow.h"

#include "geometry/bounds.h"

/* With this few blocks in a box, it is quicker to ask each whether it is hidden than to halve it.
 */
enum { FEW_BLOCKS = 16 };

/* Whether a block is solid, and so is each that lies against a side which is turned to the lamp. */
static bool is_hidden(const sediment_chunk *chunk, const sediment_lamp *lamp, varve_ivec3 corner,
                      uint32_t block) {
    const uint16_t *filled = chunk->block_filled + block;
    const int32_t low[3] = {corner.x, corner.y, corner.z};
    const int32_t count[3] = {chunk->count.x, chunk->count.y, chunk->count.z};
    const int32_t stride[3] = {1, chunk->blocks.x, chunk->blocks.x * chunk->blocks.y};
    bool hidden = *filled == SEDIMENT_BLOCK_VOXELS;
    for (int axis = 0; hidden && axis < 3; axis++) {
        if (sediment_facing(lamp, axis, low[axis]) < 0) {
            hidden = low[axis] > 0 && filled[-stride[axis]] == SEDIMENT_BLOCK_VOXELS;
        } else if (sediment_facing(lamp, axis, low[axis] + VARVE_BLOCK - 1) > 0) {
            hidden = low[axis] + VARVE_BLOCK < count[axis] &&
                     filled[stride[axis]] == SEDIMENT_BLOCK_VOXELS;
        }
    }
    return hidden;
}

typedef struct planner {
    varve_context *context;
    sediment_chunk *chunk;
    sediment_sight *sight;
} planner;

static varve_status add_patch(const planner *p, varve_ivec3 corner, sediment_reach reach) {
    sediment_chunk *chunk = p->chunk;
    sediment_sight *sight = p->sight;
    uint32_t block = sediment_block_of(chunk, corner.x, corner.y, corner.z);
    if ((chunk->block_filled[block] == 0 && !sediment_due_in(chunk, block)) ||
        is_hidden(chunk, &sight->lamp, corner, block)) {
        return VARVE_OK;
    }
    ibox box = ibox_intersection(ibox_cube(corner, VARVE_BLOCK), (ibox){.high = chunk->count});
    reach = reach == SEDIMENT_ALL ? reach : sediment_reach_of(&sight->lamp, chunk, box);
    if (reach == SEDIMENT_NONE) {
        return VARVE_OK;
    }
    sediment_lit_patch *patch = sediment_patch_of(sight, block);
    if (!patch) {
        sediment_lit_patch fresh = {.block = block, .all_reached = reach == SEDIMENT_ALL};
        if (!VARVE_PUSH(chunk->memory, &sight->patches, fresh)) {
            return VARVE_NO_MEMORY;
        }
        sight->patch_index[block] = (uint32_t)sight->patches.count;
        patch = sediment_patch_of(sight, block);
    }
    patch->world_near =
        sight->shade.world &&
        sediment_world_is_near(p->context, sediment_ray_bounds(&sight->lamp, chunk, box));
    chunk->surface->wanted[block >> 6] |= UINT64_C(1) << (block & 63);
    return VARVE_OK;
}

static varve_ivec3 first_voxel(varve_ivec3 block) {
    return (varve_ivec3){block.x * VARVE_BLOCK, block.y * VARVE_BLOCK, block.z * VARVE_BLOCK};
}

/* `blocks` counts in blocks. */
static varve_status add_patches(const planner *p, ibox blocks) {
    ibox box = {first_voxel(blocks.low), first_voxel(blocks.high)};
    sediment_reach reach = sediment_reach_of(&p->sight->lamp, p->chunk, box);
    if (reach == SEDIMENT_NONE) {
        return VARVE_OK;
    }
    if (reach == SEDIMENT_SOME && ibox_volume(blocks) > FEW_BLOCKS) {
        ibox halves[2];
        ibox_halve(blocks, halves);
        VARVE_TRY(add_patches(p, halves[0]));
        return add_patches(p, halves[1]);
    }
    for (int32_t z = box.low.z; z < box.high.z; z += VARVE_BLOCK) {
        for (int32_t y = box.low.y; y < box.high.y; y += VARVE_BLOCK) {
            for (int32_t x = box.low.x; x < box.high.x; x += VARVE_BLOCK) {
                VARVE_TRY(add_patch(p, (varve_ivec3){x, y, z}, reach));
            }
        }
    }
    return VARVE_OK;
}

static bool same_lamp(const sediment_lamp *a, const sediment_lamp *b) {
    return vec3_equal(a->grid, b->grid) && vec3_equal(a->aim, b->aim) && a->range == b->range &&
           a->cosine == b->cosine && a->spot == b->spot;
}

static varve_status plan_sight(const sediment_state *state, const planner *p,
                               const sediment_lamp *lamp) {
    sediment_chunk *chunk = p->chunk;
    sediment_sight *sight = p->sight;
    if (!sight->patch_index) {
        sight->patch_index = varve_alloc(chunk->memory, chunk->block_count, sizeof(uint32_t));
        sight->blockers = varve_alloc(chunk->memory, chunk->block_count, sizeof *sight->blockers);
        if (!sight->patch_index || !sight->blockers) {
            return VARVE_NO_MEMORY;
        }
    }
    bool steady = same_lamp(lamp, &sight->lamp) && sight->growths == chunk->surface->growths;
    if (!steady || !sight->keeps) {
        while (sight->patches.count > 0) {
            sight->patch_index[sight->patches.items[--sight->patches.count].block] = 0;
        }
    }
    sight->lamp = *lamp;
    sight->growths = chunk->surface->growths;
    VARVE_TRY(sediment_shade_find(state, chunk, lamp, &sight->shade));
    sight->keeps = steady || sight->shade.obstacles.count > 0;
    return add_patches(p, (ibox){.high = chunk->blocks});
}

static varve_status add_jobs(varve_memory *memory, sediment_chunk *chunk, sediment_jobs *jobs) {
    for (uint32_t first = 0; first < chunk->block_count; first += 64) {
        for (uint64_t *left = &chunk->surface->wanted[first / 64]; *left != 0; *left &= *left - 1) {
            if (jobs->used == jobs->list.count &&
                !VARVE_PUSH(memory, &jobs->list, (sediment_job){0})) {
                return VARVE_NO_MEMORY;
            }
            sediment_job *job = &jobs->list.items[jobs->used++];
            job->chunk = chunk;
            job->block = first + (uint32_t)bits_lowest64(*left);
        }
    }
    return VARVE_OK;
}

/* Brings a light's sight to a place in the list, from further on if it had one there. */
static varve_status place_sight(sediment_chunk *chunk, size_t place, varve_id light) {
    sediment_surface *surface = chunk->surface;
    size_t at = place;
    while (at < surface->sights.count && surface->sights.items[at].lamp.light != light) {
        at++;
    }
    if (at == surface->sights.count && !VARVE_RESIZE(chunk->memory, &surface->sights, at + 1)) {
        return VARVE_NO_MEMORY;
    }
    if (at != place) {
        sediment_sight swapped = surface->sights.items[place];
        surface->sights.items[place] = surface->sights.items[at];
        surface->sights.items[at] = swapped;
    }
    return VARVE_OK;
}

static void free_sight(sediment_sight *sight) {
    varve_list_free(&sight->shade.obstacles);
    varve_list_free(&sight->patches);
    varve_list_free(&sight->clear);
    varve_free(sight->patch_index);
    varve_free(sight->blockers);
}

varve_status sediment_plan_jobs(const sediment_state *state, sediment_chunk *chunk,
                                sediment_jobs *jobs) {
    sediment_surface *surface = chunk->surface;
    sediment_node root = sediment_octree_root(chunk);
    surface->filled = sediment_node_box(&root);
    bool world = false;
    for (size_t i = 0; i < chunk->lamps.count; i++) {
        VARVE_TRY(place_sight(chunk, i, chunk->lamps.items[i].light));
        planner p = {state->context, chunk, &surface->sights.items[i]};
        VARVE_TRY(plan_sight(state, &p, &chunk->lamps.items[i]));
        world = world || p.sight->shade.world;
    }
    while (surface->sights.count > chunk->lamps.count) {
        free_sight(&surface->sights.items[--surface->sights.count]);
    }
    for (size_t i = 0; i < surface->sights.count; i++) {
        sediment_sight *sight = &surface->sights.items[i];
        /* A job that waits for the world to shade one lamp waits with the faces of all. */
        sight->keeps = sight->keeps || world;
        if (sight->keeps) {
            if (!VARVE_RESERVE(chunk->memory, &sight->clear, sight->patches.count)) {
                return VARVE_NO_MEMORY;
            }
            sight->clear.count = sight->patches.count;
        }
    }
    return chunk->lamps.count > 0 ? add_jobs(state->context->memory, chunk, jobs) : VARVE_OK;
}
