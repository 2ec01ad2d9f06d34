/* Plays a run frame by frame. */
#include "scenario/run.h"

static varve_status step(varve_run *run, varve_error *error) {
    VARVE_TRY(run_queue_commands(run, run->frame + 1, error));
    if (run->host_answers) {
        VARVE_TRY(answers_begin_frame(run->host_answers, run->world, run->frame + 1, error));
    }
    varve_status status =
        run->frame < 0 ? varve_world_start(run->world, error) : varve_world_step(run->world, error);
    if (run->host_answers) {
        answers_end_frame(run->host_answers);
    }
    if (status != VARVE_OK) {
        return error && error->path[0] ? scenario_blame(run->scenario, status, error) : status;
    }
    run->frame++;
    for (size_t i = 0; i < varve_world_count(run->world, VARVE_ALL_EVENTS); i++) {
        run->event_totals[i] += varve_world_events(run->world, i)->count;
    }
    return watch_frame(run, error);
}

varve_status varve_run_step(varve_run *run, varve_error *error) {
    fenv_t host = scenario_enter_plain_maths();
    varve_status status = step(run, error);
    fesetenv(&host);
    return status;
}

varve_world *varve_run_world(const varve_run *run) {
    return run->world;
}

varve_scenario *varve_run_scenario(const varve_run *run) {
    return run->scenario;
}

const char *varve_run_name(const varve_run *run) {
    return run->header.name;
}

int32_t varve_run_frame(const varve_run *run) {
    return run->frame;
}

int32_t varve_run_frames(const varve_run *run) {
    return run->frames;
}

const varve_value *varve_run_resolved(const varve_run *run) {
    return run->resolved;
}

const varve_value *varve_run_command(const varve_run *run, size_t index) {
    return index < run->ran.count ? run->ran.items[index] : NULL;
}

uint64_t varve_run_event_total(const varve_run *run, size_t event) {
    return event < varve_world_count(run->world, VARVE_ALL_EVENTS) ? run->event_totals[event] : 0;
}
