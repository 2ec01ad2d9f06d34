/* DLLs. */
#include "platform/library.h"

#include "platform/windows/native.h"

const char *os_load_function(const char *file, const char *name, os_function **function) {
    /* The DLLs that it needs are looked for beside it. */
    HMODULE library = LoadLibraryExW(WIDE(file), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (library) {
        *function = (os_function *)GetProcAddress(library, name);
        return NULL;
    }
    static char failure[OS_PATH_SIZE + 128];
    DWORD cause = GetLastError();
    snprintf(failure, sizeof failure, "%s: %s (error %lu)", file,
             !os_exists(file)                ? "there is no such file"
             : cause == ERROR_MOD_NOT_FOUND  ? "a DLL that it needs is missing"
             : cause == ERROR_PROC_NOT_FOUND ? "it calls a function that this Varve lacks"
                                             : "it is not a DLL that this program can load",
             cause);
    return failure;
}
