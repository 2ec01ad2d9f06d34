/* Shares meshes between solids, and shows them. */
#include "containers/search.h"
#include "geometry/convex.h"
#include "physics/physics.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t hash_key(const void *mesh) {
    return (*(physics_mesh *const *)mesh)->hash;
}

/* Where the mesh of a hash is in the list, or would go. */
static size_t place_of(const physics_mesh_set *meshes, uint64_t hash) {
    return search_lower_bound(meshes->list.items, meshes->list.count, sizeof(void *), hash_key,
                              hash);
}

static uint64_t item_key(const void *item) {
    return *(const uint32_t *)item;
}

/* Each asset is read once, however many solids name it. False if memory has run out. */
static bool hash_asset(physics_mesh_set *meshes, varve_memory *memory, const varve_asset *asset,
                       uint64_t *hash) {
    size_t known = hash_map_find(&meshes->hash_of_asset, (uintptr_t)asset);
    if (known != HASH_MAP_ABSENT) {
        *hash = meshes->hashes.items[known];
        return true;
    }
    *hash = varve_hash(asset->triangles, asset->triangle_count * 3 * sizeof(uint32_t),
                       varve_hash(asset->vertices, asset->vertex_count * sizeof(varve_vec3), 0));
    return VARVE_PUSH(memory, &meshes->hashes, *hash) &&
           hash_map_put(memory, &meshes->hash_of_asset, (uintptr_t)asset, meshes->hashes.count - 1);
}

static varve_status check_reach(varve_context *context, const physics_solid_def *def,
                                varve_bounds bounds) {
    varve_vec3 corner = varve_highest(convex_abs(bounds.low), convex_abs(bounds.high));
    double reach = varve_component(corner, longest_axis(corner)) * def->scale;
    if (reach > VARVE_WORLD_EXTENT) {
        return varve_refuse(context, &def->mesh,
                            "%s reaches %g m from its origin, and the limit is %g; scale sizes it",
                            def->mesh->name, reach, VARVE_WORLD_EXTENT);
    }
    return VARVE_OK;
}

/* Leaves the mesh in the set at `at`, even if it fails to build its tree. */
static varve_status add_mesh(physics_state *physics, size_t at, physics_mesh made,
                             physics_mesh **mesh) {
    physics_mesh_set *meshes = &physics->solids.meshes;
    varve_memory *memory = physics->context->memory;
    if (!VARVE_RESERVE(memory, &meshes->list, meshes->list.count + 1) ||
        (*mesh = varve_alloc(memory, 1, sizeof **mesh)) == NULL) {
        return VARVE_NO_MEMORY;
    }
    **mesh = made;
    for (size_t i = meshes->list.count++; i > at; i--) {
        meshes->list.items[i] = meshes->list.items[i - 1];
    }
    meshes->list.items[at] = *mesh;
    return triangle_tree_build(&(*mesh)->tree, memory, made.asset) ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status physics_require_mesh(physics_state *physics, const physics_solid_def *def,
                                  physics_mesh **mesh) {
    varve_context *context = physics->context;
    physics_mesh_set *meshes = &physics->solids.meshes;
    physics_mesh wanted = {.asset = def->mesh, .made_stamp = context->stamp};
    if (!hash_asset(meshes, context->memory, def->mesh, &wanted.hash)) {
        return VARVE_NO_MEMORY;
    }
    size_t at = place_of(meshes, wanted.hash);
    if (at < meshes->list.count && meshes->list.items[at]->hash == wanted.hash) {
        *mesh = meshes->list.items[at];
        VARVE_TRY(check_reach(context, def, (*mesh)->tree.bounds));
    } else {
        VARVE_TRY(check_reach(context, def, triangle_tree_bounds(def->mesh)));
        VARVE_TRY(add_mesh(physics, at, wanted, mesh));
    }
    if ((*mesh)->tree.entries.count == 0) {
        physics_release_mesh(physics, *mesh);
        return varve_refuse(context, &def->mesh, "%s has no triangle with an area",
                            def->mesh->name);
    }
    return VARVE_RESERVE(context->memory, &(*mesh)->instances, (*mesh)->instances.count + 1)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

void physics_link_instance(physics_state *physics, physics_mesh *mesh, uint32_t item) {
    assert(mesh->instances.count < mesh->instances.capacity);
    size_t at = SEARCH_LIST(&mesh->instances, item_key, item);
    uint32_t *place = &mesh->instances.items[at];
    memmove(place + 1, place, (mesh->instances.count++ - at) * sizeof *place);
    *place = item;
    mesh->instances_stamp = physics->context->stamp;
}

void physics_unlink_instance(physics_state *physics, physics_mesh *mesh, uint32_t item) {
    size_t at = SEARCH_LIST(&mesh->instances, item_key, item);
    uint32_t *place = &mesh->instances.items[at];
    assert(at < mesh->instances.count && *place == item);
    memmove(place, place + 1, (--mesh->instances.count - at) * sizeof *place);
    mesh->instances_stamp = physics->context->stamp;
}

void physics_release_mesh(physics_state *physics, physics_mesh *mesh) {
    if (mesh->instances.count > 0) {
        return;
    }
    physics_mesh_set *meshes = &physics->solids.meshes;
    size_t at = place_of(meshes, mesh->hash);
    assert(meshes->list.items[at] == mesh);
    for (meshes->list.count--; at < meshes->list.count; at++) {
        meshes->list.items[at] = meshes->list.items[at + 1];
    }
    triangle_tree_free(&mesh->tree);
    varve_list_free(&mesh->instances);
    varve_free(mesh);
}

/* ---- Views ----------------------------------------------------------------------------------- */

static bool read_triangles(const varve_view *view, const size_t low[], const size_t high[],
                           void *out) {
    const varve_asset *asset = view->source;
    double *next = out;
    for (size_t triangle = low[0]; triangle < high[0]; triangle++) {
        for (size_t corner = low[1]; corner < high[1]; corner++) {
            varve_vec3 vertex = asset->vertices[asset->triangles[3 * triangle + corner]];
            for (size_t axis = low[2]; axis < high[2]; axis++) {
                *next++ = varve_component(vertex, (int)axis);
            }
        }
    }
    return true;
}

static bool read_instances(const varve_view *view, const size_t low[], const size_t high[],
                           void *out) {
    const physics_solid_set *solids = view->source;
    const physics_mesh *mesh = solids->meshes.list.items[view->source_key];
    double *next = out;
    for (size_t i = low[0]; i < high[0]; i++) {
        const physics_solid *solid = &solids->list.items[mesh->instances.items[i]];
        const varve_vec3 row[] = {solid->outline.centre,
                                  solid->outline.rotation,
                                  {solid->scale, solid->scale, solid->scale}};
        for (size_t column = low[1]; column < high[1]; column++) {
            *next++ = varve_component(row[column / 3], (int)(column % 3));
        }
    }
    return true;
}

/* The part is named by the triangles' hash, which is how they come into the world's. */
void physics_publish_meshes(const physics_state *physics, const varve_array *instances,
                            const varve_array *triangles, varve_publisher *publisher) {
    for (size_t i = 0; i < physics->solids.meshes.list.count; i++) {
        const physics_mesh *mesh = physics->solids.meshes.list.items[i];
        varve_view places = {.size = sizeof(varve_view),
                             .array = instances,
                             .rank = 2,
                             .shape = {mesh->instances.count, 9},
                             .read = read_instances,
                             .source = &physics->solids,
                             .source_key = i,
                             .stamp = mesh->instances_stamp};
        varve_view corners = {.size = sizeof(varve_view),
                              .array = triangles,
                              .rank = 3,
                              .shape = {mesh->asset->triangle_count, 3, 3},
                              .read = read_triangles,
                              .source = mesh->asset,
                              .stamp = mesh->made_stamp};
        snprintf(places.part, sizeof places.part, "%016" PRIx64, mesh->hash);
        memcpy(corners.part, places.part, sizeof corners.part);
        varve_publish(publisher, &places);
        varve_publish(publisher, &corners);
    }
}
