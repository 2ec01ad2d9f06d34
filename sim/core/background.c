/* Stepping on another thread. The thread lasts as long as the world, and so does its OpenMP team.
 */
#include "core/world.h"

typedef enum stage { IDLE, STEPPING, STEPPED, ENDING } stage;

typedef struct core_background {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    stage stage;
} core_background;

static void move_to(core_background *background, stage next) {
    pthread_mutex_lock(&background->lock);
    background->stage = next;
    pthread_cond_broadcast(&background->moved);
    pthread_mutex_unlock(&background->lock);
}

/* Waits for one of some stages, given as bits, and returns it. */
static stage await(core_background *background, unsigned stages) {
    pthread_mutex_lock(&background->lock);
    while (!(stages >> background->stage & 1)) {
        pthread_cond_wait(&background->moved, &background->lock);
    }
    stage reached = background->stage;
    pthread_mutex_unlock(&background->lock);
    return reached;
}

static void *serve(void *data) {
    varve_world *world = data;
    while (await(world->background, 1U << STEPPING | 1U << ENDING) == STEPPING) {
        varve_world_step(world, NULL); /* the world keeps any failure */
        move_to(world->background, STEPPED);
    }
    return NULL;
}

static void free_background(varve_world *world) {
    pthread_cond_destroy(&world->background->moved);
    pthread_mutex_destroy(&world->background->lock);
    varve_free(world->background);
    world->background = NULL;
}

static varve_status start_thread(varve_world *world, varve_error *error) {
    core_background *background = varve_alloc(world->memory, 1, sizeof *background);
    if (background == NULL) {
        return core_no_memory(error);
    }
    pthread_mutex_init(&background->lock, NULL);
    pthread_cond_init(&background->moved, NULL);
    world->background = background;
    int code = pthread_create(&background->thread, NULL, serve, world);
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
        pthread_join(world->background->thread, NULL);
        free_background(world);
    }
}
