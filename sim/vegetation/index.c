/* Finds the stands whose triggers reach a box, by a hierarchical spatial hash: a stand lies in one
 * cell, of the scale that just holds it. Adding or removing one costs the same however many there
 * are. */
#include "vegetation/vegetation.h"

#include "containers/search.h"

#include <assert.h>

#define NONE UINT32_MAX

/* How far a stand's triggers extend from its position, along x and z. */
static varve_vec2 extent_of(const vegetation_stand *stand) {
    varve_vec2 size = stand->area.size;
    return (varve_vec2){(size.x + stand->def.trigger.x) / 2 + 0.01,
                        (size.y + stand->def.trigger.z) / 2 + 0.01};
}

/* Its cells are at least as wide as the stand. */
static int scale_of(const vegetation_stand *stand) {
    varve_vec2 extent = extent_of(stand);
    int scale;
    frexp(varve_max(varve_max(extent.x, extent.y), 0.5) * 2, &scale);
    return scale;
}

static int64_t cell_at(double coordinate, int scale) {
    return (int64_t)floor(ldexp(coordinate, -scale));
}

static uint64_t cell_key(int scale, int64_t x, int64_t z) {
    return varve_mix(varve_mix((uint64_t)scale, (uint64_t)x), (uint64_t)z);
}

/* The first stand of a cell, or NONE. The others follow by `next`. */
static uint32_t first_in(const vegetation_state *vegetation, uint64_t cell) {
    size_t first = hash_map_find(&vegetation->cells, cell);
    return first == HASH_MAP_ABSENT ? NONE : (uint32_t)first;
}

static uint64_t cell_of(const vegetation_stand *stand) {
    int scale = scale_of(stand);
    return cell_key(scale, cell_at(stand->def.position.x, scale),
                    cell_at(stand->def.position.z, scale));
}

static uint64_t place_key(const void *place) {
    return *(const uint32_t *)place;
}

varve_status vegetation_index_add(vegetation_state *vegetation, uint32_t place) {
    varve_memory *memory = vegetation->context->memory;
    vegetation_stand *stand = &vegetation->stands.items[place];
    vegetation_places *list = stand->field ? &vegetation->fields : &vegetation->named;
    size_t at = SEARCH_LIST(list, place_key, place);
    uint64_t cell = cell_of(stand);
    stand->previous = NONE;
    stand->next = first_in(vegetation, cell);
    if (!hash_map_put(memory, &vegetation->cells, cell, place) ||
        !hash_map_put(memory, &vegetation->by_id, stand->def.id, place) ||
        !VARVE_PUSH(memory, list, place)) {
        return VARVE_NO_MEMORY;
    }
    memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof place);
    list->items[at] = place;
    if (stand->next != NONE) {
        vegetation->stands.items[stand->next].previous = place;
    }
    int scale = scale_of(stand);
    assert(scale >= 0 && scale < VEGETATION_SCALES);
    vegetation->at_scale[scale]++;
    vegetation->scales |= UINT32_C(1) << scale;
    vegetation->hash += varve_mix(stand->hash, place);
    vegetation->named_hash += stand->field ? 0 : varve_mix(stand->hash, place);
    vegetation->plant_count += (size_t)stand->area.count;
    vegetation->stamp = stand->field ? vegetation->stamp : vegetation->context->stamp;
    varve_count(vegetation->context, VEGETATION_INDEXED_COUNTER, 1);
    return VARVE_OK;
}

void vegetation_index_remove(vegetation_state *vegetation, uint32_t place) {
    vegetation_stand *stands = vegetation->stands.items, *stand = &stands[place];
    vegetation_places *list = stand->field ? &vegetation->fields : &vegetation->named;
    size_t at = SEARCH_LIST(list, place_key, place);
    assert(at < list->count && list->items[at] == place);
    memmove(list->items + at, list->items + at + 1, (--list->count - at) * sizeof place);
    if (stand->next != NONE) {
        stands[stand->next].previous = stand->previous;
    }
    if (stand->previous != NONE) {
        stands[stand->previous].next = stand->next;
    } else if (stand->next != NONE) {
        hash_map_probe(&vegetation->cells, cell_of(stand))->value = (uintptr_t)stand->next + 1;
    } else {
        hash_map_remove(&vegetation->cells, cell_of(stand));
    }
    hash_map_remove(&vegetation->by_id, stand->def.id);
    int scale = scale_of(stand);
    vegetation->scales ^= (uint32_t)(--vegetation->at_scale[scale] == 0) << scale;
    vegetation->hash -= varve_mix(stand->hash, place);
    vegetation->named_hash -= stand->field ? 0 : varve_mix(stand->hash, place);
    vegetation->plant_count -= (size_t)stand->area.count;
    vegetation->stamp = stand->field ? vegetation->stamp : vegetation->context->stamp;
    varve_count(vegetation->context, VEGETATION_INDEXED_COUNTER, 1);
}

varve_status vegetation_index_rebuild(vegetation_state *vegetation) {
    hash_map_clear(&vegetation->cells);
    hash_map_clear(&vegetation->by_id);
    memset(vegetation->at_scale, 0, sizeof vegetation->at_scale);
    vegetation->named.count = vegetation->fields.count = vegetation->plant_count = 0;
    uint64_t stamp = vegetation->stamp, named_hash = vegetation->named_hash;
    vegetation->hash = vegetation->named_hash = vegetation->scales = 0;
    for (uint32_t i = 0; i < vegetation->stands.count; i++) {
        if (!vegetation->stands.items[i].removed) {
            VARVE_TRY(vegetation_index_add(vegetation, i));
        }
    }
    vegetation->stamp = vegetation->named_hash == named_hash ? stamp : vegetation->context->stamp;
    return VARVE_OK;
}

static bool reaches(const vegetation_stand *stand, varve_bounds box) {
    varve_vec2 extent = extent_of(stand);
    varve_vec3 at = stand->def.position;
    return at.x - extent.x <= box.high.x && at.x + extent.x >= box.low.x &&
           at.z - extent.y <= box.high.z && at.z + extent.y >= box.low.z;
}

static bool search_scale(vegetation_state *vegetation, varve_bounds box, int scale) {
    varve_bounds wide = varve_bounds_grow(box, ldexp(0.5, scale));
    for (int64_t z = cell_at(wide.low.z, scale); z <= cell_at(wide.high.z, scale); z++) {
        for (int64_t x = cell_at(wide.low.x, scale); x <= cell_at(wide.high.x, scale); x++) {
            for (uint32_t i = first_in(vegetation, cell_key(scale, x, z)); i != NONE;
                 i = vegetation->stands.items[i].next) {
                sort_item found = {i, (uint32_t)vegetation->found.count};
                if (reaches(&vegetation->stands.items[i], box) &&
                    !VARVE_PUSH(vegetation->context->memory, &vegetation->found, found)) {
                    return false;
                }
            }
        }
    }
    return true;
}

/* Gives the sink every plant whose trigger touches the box, and some others, once and in order. */
varve_status vegetation_search(vegetation_state *vegetation, varve_bounds box,
                               vegetation_plant_sink *sink, void *user) {
    vegetation->found.count = 0;
    for (int scale = 0; vegetation->scales >> scale != 0; scale++) {
        if ((vegetation->scales >> scale & 1) != 0 && !search_scale(vegetation, box, scale)) {
            return VARVE_NO_MEMORY;
        }
    }
    sort_items(vegetation->found.items, vegetation->found.count);
    for (size_t i = 0; i < vegetation->found.count;
         i = sort_run_end(vegetation->found.items, vegetation->found.count, i)) {
        uint32_t place = (uint32_t)vegetation->found.items[i].key;
        const vegetation_stand *stand = &vegetation->stands.items[place];
        varve_vec3 half = varve_scale(stand->def.trigger, 0.5);
        varve_bounds roots = {varve_sub(box.low, half), varve_add(box.high, half)};
        VARVE_TRY(stand->field ? vegetation_search_field(stand, place, roots, sink, user)
                               : sink(user, place, 0));
    }
    return VARVE_OK;
}
