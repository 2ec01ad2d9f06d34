/* Passes the calls of <varve/bodies.h> to the subsystem that moves bodies. */
#include "core/sized.h"
#include "core/world.h"

#include <varve/bodies.h>

static const core_instance *find_server(const varve_context *context) {
    CORE_EACH_INSTANCE(instance, core_instance_of(context)->world) {
        const varve_body_service *service = instance->descriptor->bodies;
        if (service != NULL && service->size >= sizeof *service &&
            service->available(instance->params)) {
            return instance;
        }
    }
    return NULL;
}

/* NULL until it has been created. */
static const core_instance *find_running(const varve_context *context) {
    const core_instance *server = find_server(context);
    return server != NULL && server->created ? server : NULL;
}

bool varve_bodies_available(const varve_context *context) {
    return find_server(context) != NULL;
}

/* The host is no owner, since what it did between steps would be in no trace. */
varve_status varve_body_add(varve_context *context, const varve_body_def *def) {
    const core_instance *server = find_running(context), *owner = core_instance_of(context);
    if (server == NULL || owner->descriptor == NULL || def->size > sizeof *def) {
        return VARVE_BAD_INPUT;
    }
    varve_body_def wide;
    core_widen(&wide, sizeof wide, def,
               core_size_or(def, CORE_SIZE_UP_TO(varve_body_def, ignores_debris)));
    return server->descriptor->bodies->add(server->state, owner->id, &wide);
}

varve_status varve_body_remove(varve_context *context, varve_id id) {
    const core_instance *server = find_running(context), *owner = core_instance_of(context);
    return server != NULL && owner->descriptor != NULL
               ? server->descriptor->bodies->remove(server->state, owner->id, id)
               : VARVE_BAD_INPUT;
}

varve_status varve_pieces_hold(varve_context *context, const varve_piece *pieces, size_t count,
                               bool hold) {
    const core_instance *server = find_running(context);
    return server != NULL ? server->descriptor->bodies->hold(server->state, pieces, count, hold)
                          : VARVE_BAD_INPUT;
}

bool varve_body_get(const varve_context *context, varve_id id, varve_body *body) {
    const core_instance *server = find_running(context);
    varve_body whole;
    if (server == NULL || !server->descriptor->bodies->get(server->state, id, &whole)) {
        return false;
    }
    core_widen(body, core_size_or(body, CORE_SIZE_UP_TO(varve_body, awake)), &whole, sizeof whole);
    return true;
}

bool varve_body_push(varve_context *context, varve_id id, varve_vec3 impulse, varve_vec3 point) {
    const core_instance *server = find_running(context);
    return server != NULL && core_instance_of(context)->descriptor != NULL &&
           server->descriptor->bodies->push(server->state, id, impulse, point);
}

bool varve_bodies_awake(const varve_context *context, varve_body_sink *sink, void *user) {
    const core_instance *server = find_running(context), *owner = core_instance_of(context);
    return server == NULL || owner->descriptor == NULL ||
           server->descriptor->bodies->each_awake(server->state, owner->id, sink, user);
}

bool varve_bodies_near(varve_context *context, const varve_ray *ray, double radius,
                       varve_body_sink *sink, void *user) {
    const core_instance *server = find_running(context), *owner = core_instance_of(context);
    return server == NULL || owner->descriptor == NULL ||
           server->descriptor->bodies->each_near(server->state, owner->id, ray, radius, sink, user);
}
