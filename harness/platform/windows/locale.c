/* A thread's own locale, on Windows. */
#include "platform/locale.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct saved {
    int sharing;
    char name[];
} saved;

/* The old msvcrt.dll, unlike the Universal C Runtime, has one locale for all threads. */
os_locale os_enter_plain_locale(void) {
    const char *name = setlocale(LC_NUMERIC, NULL);
    size_t size = name && strcmp(name, "C") != 0 ? strlen(name) + 1 : 0;
    saved *before = size ? malloc(sizeof *before + size) : NULL;
    if (before) {
        memcpy(before->name, name, size);
        before->sharing = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
        setlocale(LC_NUMERIC, "C");
    }
    return (os_locale){before};
}

void os_leave_plain_locale(os_locale previous) {
    saved *before = previous.handle;
    if (before) {
        setlocale(LC_NUMERIC, before->name);
        if (before->sharing == _DISABLE_PER_THREAD_LOCALE) {
            _configthreadlocale(before->sharing);
        }
        free(before);
    }
}
