/* The frame loop, and the other passes over every subsystem. */
#include "core/world.h"
#include "platform/processor.h"

void core_set_frame(varve_world *world, int32_t frame) {
    uint64_t stamp = world->host.context.stamp + 1;
    for (size_t i = 0; i <= world->instances.count; i++) {
        varve_context *context = &world->by_name[i]->context;
        context->frame = frame;
        context->time = frame / context->tick_rate;
        context->stamp = stamp;
    }
}

/* Runs one callback, if the subsystem has it, under the subsystem's timer. */
static varve_status call(core_instance *instance, varve_status (*callback)(void *state)) {
    if (callback == NULL) {
        return VARVE_OK;
    }
    core_timer_start(instance->world, instance->timer);
    varve_status status = callback(instance->state);
    core_timer_stop(instance->world, instance->timer);
    return core_outcome(instance, status);
}

static varve_status start(varve_world *world) {
    world->started = true;
    core_set_frame(world, 0);
    core_timer_start(world, CORE_SETUP_TIMER);
    CORE_EACH_INSTANCE(instance, world) {
        core_timer_start(world, instance->timer);
        varve_status status =
            instance->descriptor->create(&instance->context, instance->params, &instance->state);
        core_timer_stop(world, instance->timer);
        VARVE_TRY(core_outcome(instance, status));
        instance->created = true;
    }
    VARVE_TRY(core_run_commands(world));
    CORE_EACH_INSTANCE(instance, world) {
        VARVE_TRY(call(instance, instance->descriptor->start));
    }
    core_timer_stop(world, CORE_SETUP_TIMER);
    return VARVE_OK;
}

static void clear_measurements(varve_world *world) {
    for (size_t i = 0; i < world->counters.count; i++) {
        atomic_store_explicit(&world->counters.items[i].value, 0, memory_order_relaxed);
    }
    for (size_t i = 0; i < world->timers.count; i++) {
        world->timers.items[i].wall = world->timers.items[i].cpu = 0;
    }
}

static varve_status step(varve_world *world) {
    if (world->host.context.frame == INT32_MAX - 1) {
        return varve_fail(&world->host.context, VARVE_BAD_INPUT, "the world is out of frames");
    }
    clear_measurements(world);
    core_timer_start(world, CORE_FRAME_TIMER);
    core_set_frame(world, world->host.context.frame + 1);
    core_turn_events(world);
    VARVE_TRY(core_run_commands(world));
    CORE_EACH_INSTANCE(instance, world) {
        VARVE_TRY(call(instance, instance->descriptor->step));
        instance->seen_changes = world->changes.count;
    }
    core_forget_seen_changes(world);
    core_timer_stop(world, CORE_FRAME_TIMER);
    return VARVE_OK;
}

static varve_status refresh(varve_world *world, bool restoring) {
    core_set_frame(world, world->host.context.frame);
    /* The solids are as they were, so whatever a rebuild says has changed must wake nothing. */
    size_t changes = world->changes.count;
    CORE_EACH_INSTANCE(instance, world) {
        const varve_subsystem *descriptor = instance->descriptor;
        core_forget_paths(instance);
        bool whole = !restoring || descriptor->restored == NULL;
        instance->reset_stamp = whole ? world->host.context.stamp : instance->reset_stamp;
        VARVE_TRY(call(instance, whole ? descriptor->rebuild : descriptor->restored));
    }
    world->changes.count = changes;
    return VARVE_OK;
}

varve_status core_rebuild(varve_world *world) {
    return refresh(world, false);
}

varve_status core_catch_up(varve_world *world) {
    return refresh(world, true);
}

static varve_status finish(varve_world *world) {
    CORE_EACH_INSTANCE(instance, world) {
        VARVE_TRY(call(instance, instance->descriptor->finish));
    }
    return VARVE_OK;
}

static varve_status check(varve_world *world) {
    CORE_EACH_INSTANCE(instance, world) {
        if (instance->descriptor->check) {
            VARVE_TRY(core_outcome(instance, instance->descriptor->check(instance->state)));
        }
    }
    return VARVE_OK;
}

static varve_status enter(varve_world *world, varve_status (*pass)(varve_world *world),
                          varve_error *error) {
    uint64_t mode = platform_float_enter();
    pass(world);
    platform_float_leave(mode);
    return core_failure(world, error);
}

varve_status varve_world_start(varve_world *world, varve_error *error) {
    VARVE_TRY(core_failure(world, error));
    if (world->started) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the world has already started");
    }
    return enter(world, start, error);
}

varve_status varve_world_step(varve_world *world, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    return enter(world, step, error);
}

varve_status varve_world_rebuild(varve_world *world, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    return enter(world, core_rebuild, error);
}

varve_status varve_world_finish(varve_world *world, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    return enter(world, finish, error);
}

varve_status varve_world_check(varve_world *world, varve_error *error) {
    VARVE_TRY(core_require_running(world, error));
    /* An invariant may query the solids, which count their work; an observer must not show. */
    uint64_t *counts = varve_alloc(world->memory, world->counters.count, sizeof *counts);
    if (counts == NULL) {
        return core_no_memory(error);
    }
    for (size_t i = 0; i < world->counters.count; i++) {
        counts[i] = world->counters.items[i].value;
    }
    varve_status status = enter(world, check, error);
    for (size_t i = 0; i < world->counters.count; i++) {
        world->counters.items[i].value = counts[i];
    }
    varve_free(counts);
    if (status == VARVE_BROKEN) {
        world->failure.status = VARVE_OK;
    }
    return status;
}
