/* What subsystems tell the host: failures, warnings, progress, counts and times. */
#include "core/world.h"

#include <stdarg.h>
#include <stdio.h>

static varve_status keep_failure(varve_world *world, const varve_error *failure) {
    platform_mutex_lock(&world->failure_lock);
    if (world->failure.status == VARVE_OK) {
        world->failure = *failure;
    }
    platform_mutex_unlock(&world->failure_lock);
    return failure->status;
}

varve_status varve_fail(varve_context *context, varve_status status, const char *format, ...) {
    const core_instance *instance = core_instance_of(context);
    varve_error failure = {.status = status};
    if (status == VARVE_BROKEN && instance->descriptor) {
        snprintf(failure.path, sizeof failure.path, "%s", instance->descriptor->name);
    }
    va_list args;
    va_start(args, format);
    vsnprintf(failure.message, sizeof failure.message, format, args);
    va_end(args);
    return keep_failure(instance->world, &failure);
}

varve_status varve_refuse(varve_context *context, const void *member, const char *format, ...) {
    const core_instance *instance = core_instance_of(context);
    varve_error failure = {.status = VARVE_BAD_INPUT};
    snprintf(failure.path, sizeof failure.path, "%s", instance->descriptor->name);
    if (member) {
        core_record_locate(instance->descriptor->params, instance->params, member, failure.path,
                           sizeof failure.path);
    }
    va_list args;
    va_start(args, format);
    vsnprintf(failure.message, sizeof failure.message, format, args);
    va_end(args);
    return keep_failure(instance->world, &failure);
}

varve_status core_outcome(core_instance *instance, varve_status returned) {
    varve_world *world = instance->world;
    if (returned == VARVE_NO_MEMORY || varve_memory_failed(instance->context.memory)) {
        /* Whatever else was reported may only have followed from this. */
        return core_no_memory(&world->failure);
    }
    if (returned != VARVE_OK) {
        varve_fail(&instance->context, returned, "%s failed, and did not say why",
                   instance->descriptor->name);
    }
    return world->failure.status;
}

varve_status core_failure(const varve_world *world, varve_error *error) {
    if (world->failure.status != VARVE_OK && error) {
        *error = world->failure;
    }
    return world->failure.status;
}

varve_status core_require_running(const varve_world *world, varve_error *error) {
    if (!world->started) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the world has not started");
    }
    return core_failure(world, error);
}

void varve_warn(varve_context *context, const char *format, ...) {
    const varve_options *options = &core_instance_of(context)->world->options;
    if (options->warn) {
        char message[1024];
        va_list args;
        va_start(args, format);
        vsnprintf(message, sizeof message, format, args);
        va_end(args);
        options->warn(options->user, message);
    }
}

void varve_progress(varve_context *context, const char *task, size_t done, size_t total) {
    const varve_options *options = &core_instance_of(context)->world->options;
    if (options->progress) {
        options->progress(options->user, task, done, total);
    }
}

void varve_count(varve_context *context, size_t counter, uint64_t amount) {
    const core_instance *instance = core_instance_of(context);
    core_counter *total = &instance->world->counters.items[instance->first_counter + counter];
    atomic_fetch_add_explicit(&total->value, amount, memory_order_relaxed);
}

/* Starting takes the clock away from a timer, and stopping adds it. */
static void add_clock(varve_world *world, size_t timer, uint64_t sign) {
    if (world->options.clock) {
        uint64_t wall = 0, cpu = 0;
        world->options.clock(world->options.user, &wall, &cpu);
        world->timers.items[timer].wall += sign * wall;
        world->timers.items[timer].cpu += sign * cpu;
    }
}

void core_timer_start(varve_world *world, size_t timer) {
    add_clock(world, timer, UINT64_MAX);
}

void core_timer_stop(varve_world *world, size_t timer) {
    add_clock(world, timer, 1);
}

void varve_timer_start(varve_context *context, size_t timer) {
    const core_instance *instance = core_instance_of(context);
    core_timer_start(instance->world, instance->timer + 1 + timer);
}

void varve_timer_stop(varve_context *context, size_t timer) {
    const core_instance *instance = core_instance_of(context);
    core_timer_stop(instance->world, instance->timer + 1 + timer);
}
