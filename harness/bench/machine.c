/* Reads what Linux tells of the processor, its clocks and this process's memory. */
#include "bench/machine.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { LINE = 256 };

#define CPU0 "/sys/devices/system/cpu/cpu0/"

/* The value after the colon on the first line that starts with `key`; with no key, the first line.
 * "" if there is none. */
static const char *read_fact(const char *path, const char *key, char line[LINE]) {
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, LINE, file)) {
        found = !key || (strncmp(line, key, strlen(key)) == 0 && strchr(line, ':'));
    }
    if (file) {
        fclose(file);
    }
    if (!found) {
        return "";
    }
    line[strcspn(line, "\n")] = 0;
    const char *value = key ? strchr(line, ':') + 1 : line;
    return value + strspn(value, " \t");
}

static double read_number(const char *path, const char *key) {
    char line[LINE];
    return strtod(read_fact(path, key, line), NULL);
}

static const char *cache_fact(int index, const char *name, char line[LINE]) {
    char path[LINE];
    snprintf(path, sizeof path, CPU0 "cache/index%d/%s", index, name);
    return read_fact(path, NULL, line);
}

static void describe_caches(varve_value *caches) {
    char line[LINE];
    for (int index = 0; cache_fact(index, "type", line)[0]; index++) {
        varve_value *cache = varve_value_append(caches, NULL);
        varve_set_text(cache, "type", line);
        varve_set_number(cache, "level", strtod(cache_fact(index, "level", line), NULL));
        varve_set_number(cache, "size", strtod(cache_fact(index, "size", line), NULL) * 1024);
        int sharing = 0;
        for (const char *digit = cache_fact(index, "shared_cpu_map", line); *digit; digit++) {
            sharing += __builtin_popcountl(strtoul((const char[]){*digit, 0}, NULL, 16));
        }
        varve_set_number(cache, "num_sharing", sharing);
    }
}

static void describe_clocks(varve_value *context) {
    char line[LINE];
    double now = read_number(CPU0 "cpufreq/scaling_cur_freq", NULL) / 1000;
    double most = read_number(CPU0 "cpufreq/scaling_max_freq", NULL) / 1000;
    now = now > 0 ? now : read_number("/proc/cpuinfo", "cpu MHz");
    varve_set_number(context, "mhz_per_cpu", rint(now));
    varve_set_number(context, "max_mhz", rint(most > 0 ? most : now));
    const char *governor = read_fact(CPU0 "cpufreq/scaling_governor", NULL, line);
    varve_set_text(context, "governor", governor[0] ? governor : "none");
    varve_set_flag(context, "cpu_scaling_enabled",
                   governor[0] && strcmp(governor, "performance") != 0);
}

void machine_describe(varve_value *context) {
    char line[LINE];
    struct utsname system = {0};
    struct tm now;
    uname(&system);
    strftime(line, sizeof line, "%Y-%m-%dT%H:%M:%S+00:00", gmtime_r(&(time_t){time(NULL)}, &now));
    varve_set_text(context, "date", line);
    varve_set_text(context, "host_name", system.nodename);
    varve_set_text(context, "executable", "varve");
    const char *cpu = read_fact("/proc/cpuinfo", "model name", line);
    varve_set_text(context, "cpu", cpu[0] ? cpu : system.machine);
    varve_set_text(context, "board", read_fact("/proc/device-tree/model", NULL, line));
    varve_set_number(context, "num_cpus", (double)sysconf(_SC_NPROCESSORS_ONLN));
    describe_clocks(context);
    describe_caches(varve_set_kind(context, "caches", VARVE_SEQUENCE));
    double load[3] = {0};
    int loads = getloadavg(load, 3);
    for (int i = 0; i < loads; i++) {
        varve_set_number(context, "load_avg[]", rint(load[i] * 100) / 100);
    }
    varve_set_text(context, "varve_version", varve_version());
#ifdef __clang__
    varve_set_text(context, "compiler", "clang " __clang_version__);
#else
    varve_set_text(context, "compiler", "gcc " __VERSION__);
#endif
#ifdef __OPTIMIZE__
    varve_set_text(context, "library_build_type", "release");
#else
    varve_set_text(context, "library_build_type", "debug");
#endif
}

bool machine_matches(const varve_value *context, const char *cpu) {
    const char *name = varve_value_text(varve_value_find(context, "cpu"));
    const char *board = varve_value_text(varve_value_find(context, "board"));
    return (name && strstr(name, cpu)) || (board && strstr(board, cpu));
}

varve_status machine_pin(const target_keys *target, varve_error *error) {
    cpu_set_t allowed, wanted;
    CPU_ZERO(&allowed);
    CPU_ZERO(&wanted);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t i = 0; i < target->cores.count; i++) {
        size_t core = (size_t)target->cores.items[i];
        if (!CPU_ISSET(core, &allowed)) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "the target pins to core %zu, which this process cannot use",
                                   core);
        }
        CPU_SET(core, &wanted);
    }
    if (target->cores.count && sched_setaffinity(0, sizeof wanted, &wanted) != 0) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot pin the threads: %s", strerror(errno));
    }
    return VARVE_OK;
}

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Processor time takes a system call, which would swamp a phase of a few microseconds. So it is
 * read at most every 50 of those, and in between taken to run with the wall clock. */
void machine_clock(void *user, uint64_t *wall, uint64_t *cpu) {
    static uint64_t read_at, read, latest;
    (void)user;
    *wall = nanoseconds(CLOCK_MONOTONIC);
    if (*wall - read_at > 50000) {
        read = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
        read_at = *wall;
    }
    uint64_t estimate = read + (*wall - read_at);
    *cpu = latest = estimate > latest ? estimate : latest;
}

void machine_reset_peak(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    FILE *file = fopen("/proc/self/clear_refs", "we");
    if (file) {
        fputs("5", file);
        fclose(file);
    }
}

double machine_peak_mb(void) {
    return read_number("/proc/self/status", "VmHWM") / 1024;
}
