/* Stepping on another thread. The thread lasts as long as the world. */
#include "core/world.h"

typedef enum stage { IDLE, STEPPING, STEPPED, ENDING } stage;

typedef struct core_background {
    platform_thread thread;
    platform_mutex lock;
    platform_condition moved;
    stage stage;
} core_background;

static void move_to(core_background *background, stage next) {
    platform_mutex_lock(&background->lock);
    background->stage = next;
    platform_condition_broadcast(&background->moved);
    platform_mutex_unlock(&background->lock);
}

/* Waits for one of some stages, given as bits, and returns it. */
static stage await(core_background *background, unsigned stages) {
    platform_mutex_lock(&background->lock);
    while (!(stages >> background->stage & 1)) {
        platform_condition_wait(&background->moved, &background->lock);
    }
    stage reached = background->stage;
    platform_mutex_unlock(&background->lock);
    return reached;
}

static void serve(void *data) {
    varve_world *world = data;
    while (await(world->background, 1U << STEPPING | 1U << ENDING) == STEPPING) {
        varve_world_step(world, NULL); /* the world keeps any failure */
        move_to(world->background, STEPPED);
    }
}

static void free_background(varve_world *world) {
    platform_condition_destroy(&world->background->moved);
    platform_mutex_destroy(&world->background->lock);
    varve_free(world->background);
    world->background = NULL;
}

static varve_status start_thread(varve_world *world, varve_error *error) {
    core_background *background = varve_alloc(world->memory, 1, sizeof *background);
    if (background == NULL) {
        return core_no_memory(error);
    }
    platform_mutex_init(&background->lock);
    platform_condition_init(&background->moved);
    world->background = background;
    int code = platform_thread_start(&background->thread, serve, world);
    if (code != 0) {
        free_background(world);
        return varve_error_set(error, VARVE_SYSTEM, "cannot start a thread: %s", strerror(code));
    }
    return VARVE_OK;
}

varve_status varve_world_step_begin(varve_world *world, varve_error *error) {
    if (world->background && await(world->background, ~0U) != IDLE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "a step has begun, and has not been ended");
    }
    VARVE_TRY(core_require_running(world, error));
    if (world->background == NULL) {
        VARVE_TRY(start_thread(world, error));
    }
    move_to(world->background, STEPPING);
    return VARVE_OK;
}

varve_status varve_world_step_end(varve_world *world, varve_error *error) {
    if (world->background == NULL || await(world->background, ~(1U << STEPPING)) == IDLE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "no step has begun");
    }
    move_to(world->background, IDLE);
    return core_failure(world, error);
}

void core_stop_background(varve_world *world) {
    if (world->background) {
        await(world->background, ~(1U << STEPPING));
        move_to(world->background, ENDING);
        platform_thread_join(&world->background->thread);
        free_background(world);
    }
}
