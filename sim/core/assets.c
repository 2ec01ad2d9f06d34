/* The assets that a world has been given: each is asked for, checked and hashed once. */
#include "core/world.h"

static bool indices_fit(const uint32_t *indices, size_t count, size_t end) {
    bool fit = indices || end == 0;
    for (size_t i = 0; indices && i < count; i++) {
        fit &= indices[i] < end || indices[i] == VARVE_NO_INDEX;
    }
    return fit;
}

static const char *fault_of(const varve_asset *asset) {
    if (asset->kind == VARVE_ASSET_IMAGE) {
        bool sound = asset->samples && asset->width && asset->height && asset->depth >= 1 &&
                     asset->depth <= 16;
        return sound ? NULL : "the image has no samples, or a depth outside 1 to 16";
    }
    for (size_t i = 0; asset->kind == VARVE_ASSET_MESH && i < asset->triangle_count * 3; i++) {
        if (asset->triangles[i] >= asset->vertex_count) {
            return "a triangle names a vertex that the mesh does not have";
        }
        varve_vec3 corner = asset->vertices[asset->triangles[i]];
        if (!isfinite(corner.x + corner.y + corner.z)) {
            return "a vertex is not finite";
        }
    }
    size_t count = asset->kind == VARVE_ASSET_MESH ? asset->triangle_count : 0;
    return indices_fit(asset->uv_indices, 3 * count, asset->uv_count) &&
                   indices_fit(asset->normal_indices, 3 * count, asset->normal_count) &&
                   indices_fit(asset->triangle_materials, count, asset->material_count)
               ? NULL
               : "a triangle names a UV, a normal or a material that the mesh does not have";
}

static uint64_t hash_of(const varve_asset *asset) {
    if (asset->kind == VARVE_ASSET_MESH) {
        return varve_hash(asset->triangles, asset->triangle_count * 3 * sizeof(uint32_t),
                          varve_hash(asset->vertices, asset->vertex_count * sizeof(varve_vec3), 0));
    }
    if (asset->kind == VARVE_ASSET_IMAGE) {
        return varve_hash(asset->samples, (size_t)asset->width * asset->height * sizeof(uint16_t),
                          varve_mix(asset->width, asset->depth));
    }
    return varve_hash(asset->voxels, asset->voxel_count * sizeof(varve_voxel), 0);
}

varve_status core_load_asset(varve_world *world, varve_asset_kind kind, const char *name,
                             const varve_asset **asset, varve_error *error) {
    for (size_t i = 0; i < world->assets.count; i++) {
        const varve_asset *known = &world->assets.items[i]->asset;
        if (known->kind == kind && strcmp(known->name, name) == 0) {
            *asset = known;
            return VARVE_OK;
        }
    }
    const varve_asset *given = NULL;
    if (world->options.load_asset) {
        void *user = world->options.asset_user ? world->options.asset_user : world->options.user;
        VARVE_TRY(world->options.load_asset(user, kind, name, &given, error));
    }
    if (given == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the host has no asset \"%s\"", name);
    }
    varve_asset copy = {0};
    memcpy(&copy, given, given->size < sizeof copy ? given->size : sizeof copy);
    const char *fault = copy.kind == kind ? fault_of(&copy) : "it is an asset of another kind";
    if (fault) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s: %s", name, fault);
    }
    core_asset *kept = varve_alloc(world->memory, 1, sizeof *kept);
    copy.name = varve_alloc_text(world->memory, name);
    if (!kept || !copy.name || !VARVE_PUSH(world->memory, &world->assets, kept)) {
        return core_no_memory(error);
    }
    *kept = (core_asset){copy, hash_of(&copy)};
    *asset = &kept->asset;
    return VARVE_OK;
}
