/* What every system tells alike of the machine and the build. */
#include "platform/machine.h"

#include <varve/varve.h>

void os_describe_machine(os_machine *machine) {
    *machine = (os_machine){0};
    os_describe_system(machine);
#ifdef __clang__
    machine->compiler = "clang " __clang_version__;
#else
    machine->compiler = "gcc " __VERSION__;
#endif
#ifdef __OPTIMIZE__
    machine->optimised = true;
#endif
}

uint32_t os_usable_processors(void) {
    enum { MOST_PROCESSORS = 1024 };
    uint32_t wanted = varve_default_threads(), count = 0;
    for (size_t processor = 0; processor < MOST_PROCESSORS && count < wanted; processor++) {
        count += os_may_use_processor(processor);
    }
    return count ? count : wanted;
}
