/* The bodies and actors that subsystems show to one another. */
#include "core/sized.h"
#include "core/world.h"

static size_t stride_of(const varve_mover *movers) {
    return core_size_or(movers, CORE_SIZE_UP_TO(varve_mover, silent));
}

void varve_set_movers(varve_context *context, const varve_mover *movers, size_t count) {
    core_instance *owner = core_instance_of(context);
    bool narrow = count > 0 && stride_of(movers) < sizeof *movers;
    bool room = VARVE_RESIZE(context->memory, &owner->wide_movers, narrow ? count : 0);
    owner->movers = movers;
    owner->mover_count = room ? count : 0; /* the pool's failure ends the step */
}

static const varve_mover *row_of(const core_instance *owner, size_t index) {
    return (const varve_mover *)((const char *)owner->movers + index * stride_of(owner->movers));
}

/* Its owner gets its own row, and others a copy if that lacks members. */
static const varve_mover *shown_to(const varve_context *asker, const core_instance *owner,
                                   size_t index) {
    if (owner->wide_movers.count == 0 || core_instance_of(asker) == owner) {
        return row_of(owner, index);
    }
    return core_widen(&owner->wide_movers.items[index], sizeof(varve_mover), row_of(owner, index),
                      stride_of(owner->movers));
}

size_t varve_mover_count(const varve_context *context) {
    size_t count = 0;
    CORE_EACH_INSTANCE(instance, core_instance_of(context)->world) {
        count += instance->mover_count;
    }
    return count;
}

const varve_mover *varve_mover_at(const varve_context *context, size_t index) {
    CORE_EACH_INSTANCE(instance, core_instance_of(context)->world) {
        if (index < instance->mover_count) {
            return shown_to(context, instance, index);
        }
        index -= instance->mover_count;
    }
    return NULL;
}

static void renew_hints(core_instance *owner) {
    for (size_t i = 0; i < owner->mover_count; i++) {
        core_entity *entity = core_entity_find(owner->world, row_of(owner, i)->id);
        if (entity && entity->kind->instance == owner) {
            entity->mover = i;
        }
    }
    owner->mover_search_steps = 0;
}

/* Searches outwards from the hint, since a removal shifts movers only a little. Once searching has
 * cost as much as renewing every hint would, that is done. */
const varve_mover *varve_mover_find(const varve_context *context, varve_id id) {
    enum { STEPS_A_RENEWAL = 8 };
    core_entity *entity = core_entity_find(core_instance_of(context)->world, id);
    core_instance *owner = entity && !entity->forgotten ? entity->kind->instance : NULL;
    size_t count = owner ? owner->mover_count : 0;
    if (count && owner->mover_search_steps > STEPS_A_RENEWAL * count) {
        renew_hints(owner);
    }
    size_t hint = count && entity->mover < count ? entity->mover : count - 1;
    for (size_t step = 0; step < count; step++, owner->mover_search_steps++) {
        size_t offset = step % 2 ? count - (step + 1) / 2 : step / 2;
        size_t index = hint + offset < count ? hint + offset : hint + offset - count;
        if (row_of(owner, index)->id == id) {
            entity->mover = index;
            return shown_to(context, owner, index);
        }
    }
    return NULL;
}
