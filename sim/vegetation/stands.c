/* The named plants and the fields: adding, hashing and removing them. */
#include "vegetation/vegetation.h"

#include <assert.h>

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
    hash = vegetation_is_arched(def) ? varve_hash(&def->arch, sizeof def->arch, hash) : hash;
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
    return vegetation_index_add(vegetation, (uint32_t)place);
}

varve_status vegetation_remove_stand(vegetation_state *vegetation, uint32_t stand) {
    varve_memory *memory = vegetation->context->memory;
    assert(!vegetation->stands.items[stand].removed);
    vegetation->stands.items[stand].removed = true;
    vegetation_index_remove(vegetation, stand);
    if (stand < vegetation->set_up) {
        return VARVE_PUSH(memory, &vegetation->removed, stand) ? VARVE_OK : VARVE_NO_MEMORY;
    }
    vegetation_free_scatter(&vegetation->stands.items[stand]);
    return VARVE_PUSH(memory, &vegetation->vacant, stand) ? VARVE_OK : VARVE_NO_MEMORY;
}
