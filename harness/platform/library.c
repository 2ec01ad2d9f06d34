/* Shared objects, on POSIX. */
#include "platform/library.h"

#include "platform/files.h"

#include <dlfcn.h>
#include <string.h>

const char *os_load_function(const char *file, const char *name, os_function **function) {
    /* Without a slash, dlopen would search the system's folders and not this one. */
    char path[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return dlerror();
    }
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof *function);
    return NULL;
}
