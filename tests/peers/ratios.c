/* Varve against itself: one timer of several scenarios, kernels or thread counts, run in turns so
 * that the machine's moods fall on all alike. Each frame is taken at its quickest.
 *
 *     peer_ratios TIMER SCENARIO KERNEL THREADS [SCENARIO KERNEL THREADS]...
 */
#include "bench/machine.h"
#include "command/command.h"
#include "output/console.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROUNDS = 4, LEAST_SECONDS = 8 };

typedef struct contender {
    char *const *words;
    VARVE_LIST(double) best; /* by frame */
} contender;

static varve_status time_frames(varve_memory *memory, varve_run *run, const char *name,
                                contender *side, varve_error *error) {
    size_t timer;
    VARVE_TRY(varve_world_find(varve_run_world(run), VARVE_ALL_TIMERS, name, &timer, error));
    for (size_t frame = 0; frame <= (size_t)varve_run_frames(run); frame++) {
        VARVE_TRY(varve_run_step(run, error));
        if (frame == side->best.count && !VARVE_PUSH(memory, &side->best, INFINITY)) {
            return varve_value_status(NULL, error);
        }
        double ms = varve_world_value(varve_run_world(run), VARVE_ALL_TIMERS, timer);
        side->best.items[frame] = varve_min(side->best.items[frame], ms);
    }
    return VARVE_OK;
}

static varve_status take_turn(varve_memory *memory, const char *timer, contender *side,
                              varve_error *error) {
    varve_options options = {.size = sizeof options,
                             .clock = machine_clock,
                             .threads = (uint32_t)strtoul(side->words[2], NULL, 10)};
    while (varve_kernel_name(options.kernel) &&
           strcmp(varve_kernel_name(options.kernel), side->words[1]) != 0) {
        options.kernel++;
    }
    varve_scenario *scenario;
    varve_run *run;
    VARVE_TRY(varve_scenario_load(side->words[0], &scenario, error));
    int32_t frames = strcmp(timer, "setup") == 0 ? 0 : -1;
    varve_status status = varve_run_create(scenario, &options, frames, &run, error);
    if (status == VARVE_OK) {
        status = time_frames(memory, run, timer, side, error);
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    return status;
}

/* Over the frames from 1, or of frame 0 if there are no others. */
static double mean_of(const contender *side) {
    size_t first = side->best.count > 1;
    double sum = 0;
    for (size_t frame = first; frame < side->best.count; frame++) {
        sum += side->best.items[frame];
    }
    return sum / (double)(side->best.count - first);
}

static double seconds(void) {
    uint64_t wall, cpu;
    machine_clock(NULL, &wall, &cpu);
    return (double)wall / 1e9;
}

int main(int argc, char **argv) {
    if (argc < 5 || (argc - 2) % 3 != 0) {
        console_note(
            "usage: peer_ratios TIMER SCENARIO KERNEL THREADS [SCENARIO KERNEL THREADS]...");
        return EXIT_USAGE;
    }
    size_t count = (size_t)(argc - 2) / 3;
    varve_memory *memory = varve_memory_create(NULL);
    contender *sides = varve_alloc(memory, count, sizeof *sides);
    int rounds = 0;
    for (double end = seconds() + LEAST_SECONDS; rounds < LEAST_ROUNDS || seconds() < end;
         rounds++) {
        for (size_t i = 0; i < count; i++) {
            varve_error error;
            sides[i].words = argv + 2 + 3 * i;
            if (take_turn(memory, argv[1], &sides[i], &error) != VARVE_OK) {
                return cli_fail(&error);
            }
        }
    }
    printf("%s, best of %d\n", argv[1], rounds);
    for (size_t i = 0; i < count; i++) {
        double ratio = mean_of(&sides[i]) / mean_of(&sides[0]);
        printf("  %-42s %-9s %s %10.4f ms %6.2fx as %s\n", sides[i].words[0], sides[i].words[1],
               sides[i].words[2], mean_of(&sides[i]), ratio < 1 ? 1 / ratio : ratio,
               ratio < 1 ? "fast" : "long");
    }
    varve_memory_destroy(memory);
    return EXIT_PASSED;
}
