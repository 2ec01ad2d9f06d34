/* Reads what Linux tells of the processor, its clocks and this process's memory. */
#include "platform/machine.h"

#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LINE = OS_FACT_SIZE };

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

static void describe_caches(os_machine *machine) {
    char line[LINE];
    for (int index = 0; index < OS_MOST_CACHES && cache_fact(index, "type", line)[0]; index++) {
        os_cache *cache = &machine->caches[machine->cache_count++];
        snprintf(cache->type, LINE, "%s", line);
        cache->level = strtod(cache_fact(index, "level", line), NULL);
        cache->bytes = strtod(cache_fact(index, "size", line), NULL) * 1024;
        for (const char *digit = cache_fact(index, "shared_cpu_map", line); *digit; digit++) {
            cache->sharing += __builtin_popcountl(strtoul((const char[]){*digit, 0}, NULL, 16));
        }
    }
}

static void describe_clocks(os_machine *machine) {
    char line[LINE];
    double now = read_number(CPU0 "cpufreq/scaling_cur_freq", NULL) / 1000;
    machine->mhz = now > 0 ? now : read_number("/proc/cpuinfo", "cpu MHz");
    machine->max_mhz = read_number(CPU0 "cpufreq/scaling_max_freq", NULL) / 1000;
    const char *governor = read_fact(CPU0 "cpufreq/scaling_governor", NULL, line);
    snprintf(machine->governor, LINE, "%s", governor);
    machine->speed_varies = governor[0] && strcmp(governor, "performance") != 0;
}

void os_describe_system(os_machine *machine) {
    machine->processors = sysconf(_SC_NPROCESSORS_ONLN);
    char line[LINE];
    struct utsname system = {0};
    uname(&system);
    snprintf(machine->host, LINE, "%s", system.nodename);
    const char *cpu = read_fact("/proc/cpuinfo", "model name", line);
    snprintf(machine->cpu, LINE, "%s", cpu[0] ? cpu : system.machine);
    snprintf(machine->board, LINE, "%s", read_fact("/proc/device-tree/model", NULL, line));
    describe_clocks(machine);
    describe_caches(machine);
    int loads = getloadavg(machine->loads, (int)VARVE_COUNT(machine->loads));
    machine->load_count = loads > 0 ? (size_t)loads : 0;
}

bool os_may_use_processor(size_t processor) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_ISSET(processor, &allowed);
}

bool os_pin(const int32_t *processors, size_t count) {
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    for (size_t i = 0; i < count; i++) {
        CPU_SET((size_t)processors[i], &wanted);
    }
    return sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

void os_reset_peak_memory(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    FILE *file = fopen("/proc/self/clear_refs", "we");
    if (file) {
        fputs("5", file);
        fclose(file);
    }
}

double os_peak_memory_mb(void) {
    return read_number("/proc/self/status", "VmHWM") / 1024;
}
