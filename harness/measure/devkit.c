/* A whole benchmark in one call. */
#include "measure/measure.h"

#include "no_memory.h"

#include <string.h>

/* Copies a struct that starts with its size. One of an earlier version is the start of today's. */
static varve_status adopt(const void *given, void *own, size_t size, const char *name,
                          varve_error *error) {
    uint32_t given_size = given ? *(const uint32_t *)given : 0;
    if (given && (given_size < sizeof given_size || given_size > size)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "%s.size is not set, or is a later version's than %s", name,
                               varve_version());
    }
    if (given) {
        memcpy(own, given, given_size);
    }
    *(uint32_t *)own = (uint32_t)size;
    return VARVE_OK;
}

static varve_status refuse_namesake(const measure_plan *plan, const char *name,
                                    varve_error *error) {
    for (const varve_value *row = varve_value_first(varve_value_find(plan->results, "scenarios"));
         row; row = varve_value_next(row)) {
        if (strcmp(varve_value_text(varve_value_find(row, "scenario")), name) == 0) {
            return varve_error_set(error, VARVE_BAD_INPUT, "two scenarios are named \"%s\"", name);
        }
    }
    return VARVE_OK;
}

static varve_status measure_all(measure_plan *plan, varve_scenario *const *scenarios, size_t count,
                                varve_value *file, varve_error *error) {
    uint32_t repeats = plan->options.clock ? 3 : 1;
    plan->bench.repeats = plan->bench.repeats ? plan->bench.repeats : repeats;
    varve_set_text(plan->results, "context.cpu", plan->bench.cpu ? plan->bench.cpu : "");
    VARVE_TRY(measure_settle_options(&plan->options, plan->results, error));
    for (size_t i = 0; i < count; i++) {
        bench_subject subject = {.scenario = scenarios[i]};
        VARVE_TRY(measure_prepare(plan, &subject, error));
        VARVE_TRY(varve_value_status(plan->results, error));
        VARVE_TRY(refuse_namesake(plan, subject.name, error));
        VARVE_TRY(measure_subject(plan, &subject, error));
    }
    VARVE_TRY(varve_value_status(plan->results, error));
    return bench_results_for_file(plan->memory, plan->results, false, file, error);
}

varve_status varve_bench(varve_scenario *const *scenarios, size_t count,
                         const varve_options *options, const varve_bench_options *bench,
                         varve_value **results, varve_error *error) {
    measure_plan plan = {.frames = -1};
    *results = NULL;
    VARVE_TRY(adopt(options, &plan.options, sizeof plan.options, "varve_options", error));
    VARVE_TRY(adopt(bench, &plan.bench, sizeof plan.bench, "varve_bench_options", error));
    plan.memory = varve_memory_create(plan.options.allocator);
    plan.results = measure_create_results();
    varve_value *file = varve_value_create(NULL);
    varve_status status = plan.memory && plan.results && file
                              ? measure_all(&plan, scenarios, count, file, error)
                              : no_memory(error);
    *results = status == VARVE_OK ? file : NULL;
    varve_value_destroy(status == VARVE_OK ? NULL : file);
    varve_value_destroy(plan.results);
    varve_memory_destroy(plan.memory);
    return status;
}
