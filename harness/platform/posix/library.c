/* Shared objects, on POSIX. */
#include "platform/library.h"

#include "platform/files.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>

/* Under OMP_PROC_BIND, a library that brings libgomp with it would leave this thread, and all that
 * it starts, on one processor. */
static void *load(const char *path) {
#ifdef __linux__
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
#endif
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#ifdef __linux__
    if (known) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
#endif
    return library;
}

const char *os_load_function(const char *file, const char *name, os_function **function) {
    /* Without a slash, dlopen would search the system's folders and not this one. */
    char path[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file);
    void *library = load(path);
    if (library == NULL) {
        return dlerror();
    }
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof *function);
    return NULL;
}
