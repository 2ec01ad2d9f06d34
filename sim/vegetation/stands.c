/* The named plants and the fields, and the index that finds those whose triggers reach a box. It
 * is a hierarchical spatial hash: a stand lies in one cell, of the scale that just holds it. */
#include "vegetation/vegetation.h"

#include <assert.h>

#define NONE UINT32_MAX

varve_vec3 vegetation_root(const vegetation_stand *stand, size_t index) {
    if (!stand->field) {
        return stand->def.position;
    }
    vegetation_spot spot = stand->scatter->spots[index];
    return varve_add(stand->def.position, varve_v3(spot.x, stand->scatter->levels[index], spot.z));
}

/* In degrees. It is rounded as it is published, so a host draws just what is simulated. */
double vegetation_yaw(const varve_context *context, const vegetation_stand *stand, size_t index) {
    return (float)(360 * varve_random_unit(varve_stream(context, stand->def.id, "yaw"), index));
}

/* Taken once, since a stand never changes. */
uint64_t vegetation_hash_stand(const varve_context *context, const vegetation_stand *stand) {
    const vegetation_def *def = &stand->def;
    const varve_vec3 keys[] = {
        def->position,
        def->trigger,
        {def->kind, def->stems, def->height},
        {def->timing.settle, def->timing.watchdog, def->timing.watchdog_distance},
    };
    uint64_t hash = varve_hash(keys, sizeof keys, varve_stream(context, def->id, "yaw"));
    if (stand->field && stand->area.count > 0) {
        size_t count = (size_t)stand->area.count;
        hash = varve_hash(stand->scatter->spots, count * sizeof(vegetation_spot), hash);
        hash = varve_hash(stand->scatter->levels, count * sizeof(float), hash);
    }
    return hash;
}

static double own_or(double own, double shared) {
    return own >= 0 ? own : shared;
}

/* `area` is NULL for a named plant. */
varve_status vegetation_add_stand(vegetation_state *vegetation, const vegetation_def *def,
                                  const vegetation_area *area) {
    varve_context *context = vegetation->context;
    size_t place = vegetation->stands.count;
    if (vegetation->vacant.count > 0) {
        place = vegetation->vacant.items[--vegetation->vacant.count];
    } else if (!VARVE_RESIZE(context->memory, &vegetation->stands, place + 1)) {
        return VARVE_NO_MEMORY;
    }
    vegetation_stand *stand = &vegetation->stands.items[place];
    *stand = (vegetation_stand){
        .def = *def, .area.count = 1, .field = area != NULL, .stamp = context->stamp};
    const vegetation_timing *shared = &vegetation->params->timing;
    stand->def.timing = (vegetation_timing){
        own_or(def->timing.settle, shared->settle), own_or(def->timing.watchdog, shared->watchdog),
        own_or(def->timing.watchdog_distance, shared->watchdog_distance)};
    if (def->on_ground) {
        stand->def.position.y += varve_ground(context, def->position.x, def->position.z);
    }
    if (area != NULL) {
        stand->area = *area;
        VARVE_TRY(vegetation_lay_out(context, stand));
        vegetation_drop(context, stand);
    }
    stand->hash = vegetation_hash_stand(context, stand);
    vegetation->plant_count += (size_t)stand->area.count;
    vegetation->stale = true;
    return VARVE_OK;
}

varve_status vegetation_remove_stand(vegetation_state *vegetation, uint32_t stand) {
    varve_memory *memory = vegetation->context->memory;
    assert(!vegetation->stands.items[stand].removed);
    vegetation->stands.items[stand].removed = true;
    vegetation->plant_count -= (size_t)vegetation->stands.items[stand].area.count;
    vegetation->stale = true;
    if (stand < vegetation->set_up) {
        return VARVE_PUSH(memory, &vegetation->removed, stand) ? VARVE_OK : VARVE_NO_MEMORY;
    }
    vegetation_free_scatter(&vegetation->stands.items[stand]);
    return VARVE_PUSH(memory, &vegetation->vacant, stand) ? VARVE_OK : VARVE_NO_MEMORY;
}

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

varve_status vegetation_index(vegetation_state *vegetation) {
    varve_memory *memory = vegetation->context->memory;
    if (!vegetation->stale) {
        return VARVE_OK;
    }
    hash_map_clear(&vegetation->cells);
    vegetation->named.count = vegetation->fields.count = vegetation->plant_count = 0;
    vegetation->scales = vegetation->hash = 0;
    for (uint32_t i = 0; i < vegetation->stands.count; i++) {
        vegetation_stand *stand = &vegetation->stands.items[i];
        if (stand->removed) {
            continue;
        }
        if (stand->field ? !VARVE_PUSH(memory, &vegetation->fields, i)
                         : !VARVE_PUSH(memory, &vegetation->named, i)) {
            return VARVE_NO_MEMORY;
        }
        int scale = scale_of(stand);
        assert(scale >= 0 && scale < 64);
        uint64_t cell = cell_key(scale, cell_at(stand->def.position.x, scale),
                                 cell_at(stand->def.position.z, scale));
        stand->next = first_in(vegetation, cell);
        if (!hash_map_put(memory, &vegetation->cells, cell, i)) {
            return VARVE_NO_MEMORY;
        }
        vegetation->scales |= UINT64_C(1) << scale;
        vegetation->hash += varve_mix(stand->hash, i);
        vegetation->plant_count += (size_t)stand->area.count;
    }
    vegetation->stamp = vegetation->context->stamp;
    vegetation->stale = false;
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
    assert(!vegetation->stale);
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
