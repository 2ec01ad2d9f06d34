/* Reads what macOS tells of the processor and of this process's memory. */
#include "platform/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

static void read_fact(const char *name, void *value, size_t size) {
    sysctlbyname(name, value, &size, NULL, 0);
}

void os_describe_system(os_machine *machine) {
    machine->processors = sysconf(_SC_NPROCESSORS_ONLN);
    gethostname(machine->host, OS_FACT_SIZE - 1);
    read_fact("machdep.cpu.brand_string", machine->cpu, OS_FACT_SIZE - 1);
    read_fact("hw.model", machine->board, OS_FACT_SIZE - 1);
    int loads = getloadavg(machine->loads, (int)VARVE_COUNT(machine->loads));
    machine->load_count = loads > 0 ? (size_t)loads : 0;
}

bool os_may_use_processor(size_t processor) {
    return (long)processor < sysconf(_SC_NPROCESSORS_ONLN);
}

/* macOS lets no one choose a core. */
bool os_pin(const int32_t *processors, size_t count) {
    (void)processors, (void)count;
    errno = ENOTSUP;
    return false;
}

/* Nor can its peak be reset, so that is the whole process's. */
void os_reset_peak_memory(void) {
}

double os_peak_memory_mb(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / (1 << 20);
}
