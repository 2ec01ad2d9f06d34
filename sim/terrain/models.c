/* Placing voxel models. */
#include "terrain/models.h"

#include "containers/radix_sort.h"
#include "containers/search.h"
#include "terrain/chunk.h"

/* Sorts the blocks from `first` by place. Where several share one, the last is kept. */
static varve_status sort_blocks(varve_memory *memory, terrain_stamp *stamp, size_t first) {
    size_t count = stamp->count - first;
    if (count < 2) {
        return VARVE_OK;
    }
    uint64_t *spare = varve_alloc(memory, count, sizeof *spare);
    if (spare == NULL) {
        return VARVE_NO_MEMORY;
    }
    uint64_t *sorted = stamp->items + first;
    radix_sort(sorted, spare, count, 16);
    stamp->count = first;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || sorted[i] >> 16 != sorted[i + 1] >> 16) {
            stamp->items[stamp->count++] = sorted[i];
        }
    }
    varve_free(spare);
    return VARVE_OK;
}

/* What to add to a voxel so that the middle of them all is nearest to `centre`. */
static varve_vec3 offset_to(const varve_asset *file, varve_vec3 centre) {
    ibox box = ibox_cell(ivec3(file->voxels[0].x, file->voxels[0].y, file->voxels[0].z));
    for (size_t i = 1; i < file->voxel_count; i++) {
        const varve_voxel *voxel = &file->voxels[i];
        box = ibox_union(box, ibox_cell(ivec3(voxel->x, voxel->y, voxel->z)));
    }
    return varve_sub(centre, varve_lerp(ivec3_point(box.low), ivec3_point(ibox_last(box)), 0.5));
}

varve_status terrain_model_place(varve_context *context, const terrain_model_def *def, double lift,
                                 ibox face, terrain_stamp *stamp) {
    const varve_asset *file = def->file;
    size_t first = stamp->count;
    if (file->voxel_count > TERRAIN_MAX_MODEL_BLOCKS - first) {
        return varve_refuse(context, &def->file, "models may have %d voxels in all",
                            TERRAIN_MAX_MODEL_BLOCKS);
    }
    if (file->voxel_count == 0) {
        varve_warn(context, "the model %s has no visible voxels", varve_name(context, def->id));
        return VARVE_OK;
    }
    if (!VARVE_RESERVE(context->memory, stamp, first + file->voxel_count)) {
        return VARVE_NO_MEMORY;
    }
    varve_vec3 offset = offset_to(file, varve_add(def->position, varve_v3(0, lift, 0)));
    offset = varve_v3(floor(offset.x), floor(offset.y), floor(offset.z));
    for (size_t i = 0; i < file->voxel_count; i++) {
        const varve_voxel *voxel = &file->voxels[i];
        varve_ivec3 at =
            terrain_block_of(varve_add(offset, varve_v3(voxel->x, voxel->y, voxel->z)));
        if (ibox_contains(face, at)) {
            uint64_t place = terrain_column_of(at.x, at.z) << 5 | (uint64_t)(at.y & 31);
            stamp->items[stamp->count++] = (uint64_t)terrain_key_of(terrain_chunk_of(at)) << 32 |
                                           place << 16 |
                                           (uint64_t)terrain_clamp(voxel->colour, 1, UINT16_MAX);
        }
    }
    if (stamp->count - first < file->voxel_count) {
        varve_warn(context, "%zu voxels of the model %s lie beyond the face, and are left out",
                   file->voxel_count - (stamp->count - first), varve_name(context, def->id));
    }
    VARVE_TRY(sort_blocks(context->memory, stamp, first));
    varve_set_metric(context, def->id, TERRAIN_METRIC_BLOCKS, (double)(stamp->count - first));
    return VARVE_OK;
}

varve_status terrain_models_init(terrain_models *models, varve_context *context,
                                 const terrain_generator *generator) {
    const terrain_params *params = generator->params;
    for (size_t i = 0; i < params->models.count; i++) {
        const terrain_model_def *def = &params->models.items[i];
        varve_ivec3 at = terrain_block_of(def->position);
        double lift = def->on_ground ? terrain_height(generator, at.x, at.z) : 0;
        VARVE_TRY(terrain_model_place(context, def, lift, generator->face, &models->stamp));
    }
    if (params->models.count > 1) {
        VARVE_TRY(sort_blocks(context->memory, &models->stamp, 0));
    }
    models->bounds = terrain_stamp_bounds(&models->stamp);
    return VARVE_OK;
}

static uint64_t key_of_block(const void *block) {
    return terrain_stamp_key(*(const uint64_t *)block);
}

size_t terrain_stamp_find(const terrain_stamp *stamp, uint32_t key) {
    size_t low = SEARCH_LIST(stamp, key_of_block, key);
    return low < stamp->count && terrain_stamp_key(stamp->items[low]) == key ? low : stamp->count;
}

size_t terrain_stamp_next(const terrain_stamp *stamp, size_t index) {
    return SEARCH_LIST(stamp, key_of_block, (uint64_t)terrain_stamp_key(stamp->items[index]) + 1);
}

void terrain_stamp_paint(const terrain_stamp *stamp, size_t first, terrain_chunk *chunk) {
    for (size_t i = first; i < stamp->count && (stamp->items[i] ^ stamp->items[first]) >> 32 == 0;
         i++) {
        uint64_t block = stamp->items[i];
        terrain_chunk_set(chunk, block >> 21 & 1023, (int32_t)(block >> 16 & 31), (uint16_t)block);
    }
}

ibox terrain_stamp_bounds(const terrain_stamp *stamp) {
    ibox box = {0};
    for (size_t i = 0; i < stamp->count; i++) {
        varve_ivec3 at = terrain_stamp_place(stamp->items[i]);
        box = i == 0 ? ibox_cell(at) : ibox_union(box, ibox_cell(at));
    }
    return box;
}
