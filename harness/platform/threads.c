/* Threads, with OpenMP. */
#include "platform/threads.h"

#include "platform/process.h"

#include <stdlib.h>
#include <unistd.h>

void os_parallel_for(size_t count, bool threaded, void (*work)(void *user, size_t index),
                     void *user) {
#pragma omp parallel for schedule(dynamic, 16) if (threaded)
    for (size_t i = 0; i < count; i++) {
        work(user, i);
    }
}

/* An idle OpenMP thread spins for milliseconds, which ruins any other process on its core. The
 * runtimes read their limits before main, so the only way to set them is to start again. Where that
 * cannot be done, as under an emulator, the run is merely less polite. */
void os_bound_spinning(char **argv) {
    char self[OS_PATH_SIZE];
    if (!getenv("GOMP_SPINCOUNT") && !getenv("OMP_WAIT_POLICY") && os_own_program(self) &&
        setenv("GOMP_SPINCOUNT", "1000", 1) == 0 && setenv("KMP_BLOCKTIME", "0", 0) == 0) {
        execv(self, argv);
    }
}
