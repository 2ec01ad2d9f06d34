/* Describes the machine as Google Benchmark does, pins a target to it, and times phases on it. */
#include "bench/machine.h"

#include "platform/clock.h"
#include "platform/machine.h"

#include <errno.h>
#include <string.h>

static void describe_caches(const os_machine *machine, varve_value *caches) {
    for (size_t i = 0; i < machine->cache_count; i++) {
        varve_value *cache = varve_value_append(caches, NULL);
        varve_set_text(cache, "type", machine->caches[i].type);
        varve_set_number(cache, "level", machine->caches[i].level);
        varve_set_number(cache, "size", machine->caches[i].bytes);
        varve_set_number(cache, "num_sharing", machine->caches[i].sharing);
    }
}

void machine_describe(varve_value *context) {
    os_machine machine;
    os_describe_machine(&machine);
    varve_set_text(context, "host_name", machine.host);
    varve_set_text(context, "executable", "varve");
    varve_set_text(context, "cpu", machine.cpu);
    varve_set_text(context, "board", machine.board);
    varve_set_number(context, "num_cpus", (double)machine.processors);
    varve_set_number(context, "mhz_per_cpu", rint(machine.mhz));
    varve_set_number(context, "max_mhz", rint(machine.max_mhz > 0 ? machine.max_mhz : machine.mhz));
    varve_set_text(context, "governor", machine.governor[0] ? machine.governor : "none");
    varve_set_flag(context, "cpu_scaling_enabled", machine.speed_varies);
    describe_caches(&machine, varve_set_kind(context, "caches", VARVE_SEQUENCE));
    for (size_t i = 0; i < machine.load_count; i++) {
        varve_set_number(context, "load_avg[]", rint(machine.loads[i] * 100) / 100);
    }
    varve_set_text(context, "compiler", machine.compiler);
    varve_set_text(context, "library_build_type", machine.optimised ? "release" : "debug");
}

bool machine_matches(const varve_value *context, const char *cpu) {
    const char *name = varve_value_text(varve_value_find(context, "cpu"));
    const char *board = varve_value_text(varve_value_find(context, "board"));
    return (name && strstr(name, cpu)) || (board && strstr(board, cpu));
}

varve_status machine_pin(const target_keys *target, varve_error *error) {
    for (size_t i = 0; i < target->cores.count; i++) {
        size_t core = (size_t)target->cores.items[i];
        if (!os_may_use_processor(core)) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "the target pins to core %zu, which this process cannot use",
                                   core);
        }
    }
    if (target->cores.count && !os_pin(target->cores.items, target->cores.count)) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot pin the threads: %s", strerror(errno));
    }
    return VARVE_OK;
}

/* Processor time takes a system call, which would swamp a phase of a few microseconds. So it is
 * read at most every 50 of those, and in between taken to run with the wall clock. */
void machine_clock(void *user, uint64_t *wall, uint64_t *cpu) {
    static uint64_t read_at, read, latest;
    (void)user;
    *wall = os_wall_ns();
    if (*wall - read_at > 50000) {
        read = os_processor_ns();
        read_at = *wall;
    }
    uint64_t estimate = read + (*wall - read_at);
    *cpu = latest = estimate > latest ? estimate : latest;
}
