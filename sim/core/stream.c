/* Random streams. */
#include "core/world.h"

uint64_t varve_stream(const varve_context *context, varve_id id, const char *purpose) {
    uint64_t stream = varve_mix(core_instance_of(context)->id, context->seed);
    return varve_mix(varve_mix(stream, id), varve_id_of(purpose));
}
