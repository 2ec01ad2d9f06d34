/* Keeping meshes and their totals up to date. Block data that is made for a mesh stays in a
 * worker's scratch space, and never enters the cache. */
#include "terrain/meshes.h"

#include "containers/search.h"

#include <assert.h>

static uint64_t mesh_key(const void *mesh) {
    return (*(terrain_mesh *const *)mesh)->key;
}

static size_t drawn_index(const terrain_meshes *meshes, uint32_t key) {
    return search_lower_bound(meshes->drawn.items, meshes->drawn.count, sizeof(void *), mesh_key,
                              key);
}

/* The mesh in a slot of the map, or NULL. */
static terrain_mesh *mesh_in_slot(const terrain_meshes *meshes, size_t slot) {
    return (terrain_mesh *)meshes->by_key.slots[slot].value;
}

static bool enqueue(terrain_meshes *meshes, uint32_t key) {
    return VARVE_PUSH(meshes->blocks->context->memory, &meshes->queue, (sort_item){.key = key});
}

static bool is_drawn(const terrain_mesh *mesh) {
    return mesh->viewers > 0 && mesh->built && mesh->geometry.quads > 0;
}

static varve_status draw(terrain_meshes *meshes, terrain_mesh *mesh) {
    if (!is_drawn(mesh)) {
        return VARVE_OK;
    }
    size_t at = drawn_index(meshes, mesh->key), after = meshes->drawn.count - at;
    if (!VARVE_PUSH(meshes->blocks->context->memory, &meshes->drawn, mesh)) {
        return VARVE_NO_MEMORY;
    }
    memmove(meshes->drawn.items + at + 1, meshes->drawn.items + at, after * sizeof(void *));
    meshes->drawn.items[at] = mesh;
    meshes->faces += mesh->geometry.faces;
    meshes->quads += mesh->geometry.quads;
    meshes->hash += varve_mix(mesh->key, mesh->geometry.hash);
    mesh->stamp = meshes->blocks->context->stamp;
    return VARVE_OK;
}

static void subtract(terrain_meshes *meshes, const terrain_mesh *mesh) {
    meshes->faces -= mesh->geometry.faces;
    meshes->quads -= mesh->geometry.quads;
    meshes->hash -= varve_mix(mesh->key, mesh->geometry.hash);
}

static void undraw(terrain_meshes *meshes, const terrain_mesh *mesh) {
    if (is_drawn(mesh)) {
        size_t at = drawn_index(meshes, mesh->key), after = --meshes->drawn.count - at;
        assert(meshes->drawn.items[at] == mesh);
        memmove(meshes->drawn.items + at, meshes->drawn.items + at + 1, after * sizeof(void *));
        subtract(meshes, mesh);
    }
}

static void free_mesh(terrain_meshes *meshes, terrain_mesh *mesh) {
    hash_map_remove(&meshes->by_key, mesh->key);
    varve_free(mesh->geometry.corners);
    varve_free(mesh);
}

static terrain_mesh *need(terrain_meshes *meshes, varve_ivec3 chunk) {
    varve_memory *memory = meshes->blocks->context->memory;
    uint32_t key = terrain_key_of(chunk);
    terrain_mesh *mesh = hash_map_find_pointer(&meshes->by_key, key);
    if (mesh != NULL) {
        return mesh;
    }
    mesh = varve_alloc(memory, 1, sizeof *mesh);
    if (mesh == NULL || !enqueue(meshes, key) ||
        !hash_map_put_pointer(memory, &meshes->by_key, key, mesh)) {
        return NULL;
    }
    mesh->chunk = chunk;
    mesh->key = key;
    return mesh;
}

varve_status terrain_meshes_prepare(terrain_meshes *meshes, varve_ivec3 chunk) {
    return need(meshes, chunk) ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status terrain_meshes_show(terrain_meshes *meshes, varve_ivec3 chunk) {
    terrain_mesh *mesh = need(meshes, chunk);
    if (mesh == NULL) {
        return VARVE_NO_MEMORY;
    }
    return ++mesh->viewers == 1 ? draw(meshes, mesh) : VARVE_OK;
}

void terrain_meshes_hide(terrain_meshes *meshes, varve_ivec3 chunk) {
    terrain_mesh *mesh = hash_map_find_pointer(&meshes->by_key, terrain_key_of(chunk));
    assert(mesh != NULL && mesh->viewers > 0);
    if (mesh->viewers == 1 && is_drawn(mesh)) {
        subtract(meshes, mesh);
        meshes->hidden++;
    }
    mesh->viewers--;
}

void terrain_meshes_end_hiding(terrain_meshes *meshes) {
    size_t kept = 0;
    for (size_t i = 0; meshes->hidden > 0 && i < meshes->drawn.count; i++) {
        meshes->drawn.items[kept] = meshes->drawn.items[i];
        kept += meshes->drawn.items[i]->viewers > 0;
    }
    meshes->drawn.count -= meshes->hidden;
    meshes->hidden = 0;
    meshes->untrimmed = meshes->by_key.capacity;
}

/* ---- Edits ---------------------------------------------------------------------------------- */

/* A chunk's mesh depends on its own blocks, and on those that share a face with them. */
static bool depends_on(const terrain_mesh *mesh, ibox box) {
    ibox own = terrain_blocks_of(mesh->chunk);
    int apart = (box.low.x >= own.high.x || box.high.x <= own.low.x) +
                (box.low.y >= own.high.y || box.high.y <= own.low.y) +
                (box.low.z >= own.high.z || box.high.z <= own.low.z);
    return apart <= 1 && ibox_overlaps(ibox_grow(own, 1), box);
}

static varve_status outdate(terrain_meshes *meshes, terrain_mesh *mesh, ibox box) {
    if (mesh == NULL || !mesh->built || !depends_on(mesh, box)) {
        return VARVE_OK;
    }
    undraw(meshes, mesh);
    varve_free(mesh->geometry.corners);
    mesh->geometry = (terrain_geometry){0};
    mesh->built = false;
    return enqueue(meshes, mesh->key) ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status terrain_meshes_outdate(terrain_meshes *meshes, ibox box) {
    ibox chunks = ibox_intersection(terrain_chunks_of(ibox_grow(box, 1)), meshes->blocks->chunks);
    if (ibox_volume(chunks) < meshes->by_key.capacity) {
        IBOX_EACH(chunk, chunks) {
            VARVE_TRY(outdate(meshes, hash_map_find_pointer(&meshes->by_key, terrain_key_of(chunk)),
                              box));
        }
        return VARVE_OK;
    }
    for (size_t i = 0; i < meshes->by_key.capacity; i++) {
        VARVE_TRY(outdate(meshes, mesh_in_slot(meshes, i), box));
    }
    return VARVE_OK;
}

/* ---- Building ------------------------------------------------------------------------------- */

typedef struct mesh_round {
    const terrain_meshes *meshes;
    terrain_mesh *queue[TERRAIN_BATCH];
} mesh_round;

static varve_status build_one(void *user, size_t index, terrain_worker *worker) {
    const mesh_round *at = user;
    return terrain_mesh_chunk(at->meshes->blocks, &at->meshes->batch.items[index], worker,
                              &at->queue[index]->geometry);
}

varve_status terrain_meshes_build(terrain_meshes *meshes) {
    terrain_blocks *blocks = meshes->blocks;
    size_t total = meshes->queue.count;
    sort_items(meshes->queue.items, total);
    for (size_t done = 0, count; done < total; done += count) {
        count = total - done < TERRAIN_BATCH ? total - done : TERRAIN_BATCH;
        mesh_round at;
        at.meshes = meshes;
        if (!VARVE_RESERVE(blocks->context->memory, &meshes->batch, count)) {
            return VARVE_NO_MEMORY;
        }
        for (size_t i = 0; i < count; i++) {
            at.queue[i] = hash_map_find_pointer(&meshes->by_key, meshes->queue.items[done + i].key);
            assert(at.queue[i] != NULL && !at.queue[i]->built);
            VARVE_TRY(
                terrain_neighbourhood_resolve(blocks, at.queue[i]->chunk, &meshes->batch.items[i]));
        }
        VARVE_TRY(terrain_run_jobs(blocks, count, build_one, &at));
        for (size_t i = 0; i < count; i++) {
            at.queue[i]->built = true;
            VARVE_TRY(draw(meshes, at.queue[i]));
        }
    }
    varve_count(blocks->context, TERRAIN_COUNTER_MESHED, total);
    meshes->queue.count = 0;
    return VARVE_OK;
}

/* ---- Freeing -------------------------------------------------------------------------------- */

static bool is_wanted(const terrain_mesh *mesh, const ibox *kept, size_t count) {
    bool wanted = mesh->viewers > 0 || !mesh->built;
    for (size_t i = 0; i < count && !wanted; i++) {
        wanted = ibox_contains(kept[i], mesh->chunk);
    }
    return wanted;
}

/* Removing an entry may move another into its place, so that place is looked at again. */
void terrain_meshes_trim(terrain_meshes *meshes, const ibox *kept, size_t count) {
    enum { MOST_FREED = 2048 };
    for (int freed = 0; meshes->untrimmed > 0 && freed < MOST_FREED;) {
        terrain_mesh *mesh = mesh_in_slot(meshes, meshes->hand);
        if (mesh != NULL && !is_wanted(mesh, kept, count)) {
            free_mesh(meshes, mesh);
            freed++;
        } else {
            meshes->hand = (meshes->hand + 1) & (meshes->by_key.capacity - 1);
            meshes->untrimmed--;
        }
    }
}

void terrain_meshes_clear(terrain_meshes *meshes) {
    for (size_t i = 0; i < meshes->by_key.capacity; i++) {
        while (mesh_in_slot(meshes, i) != NULL) {
            free_mesh(meshes, mesh_in_slot(meshes, i));
        }
    }
    meshes->queue.count = meshes->drawn.count = 0;
    meshes->faces = meshes->quads = meshes->hash = 0;
}
