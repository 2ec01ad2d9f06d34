/* This process, and other programs. A call that fails leaves its cause in errno. */
#ifndef HARNESS_PLATFORM_PROCESS_H
#define HARNESS_PLATFORM_PROCESS_H

#include "platform/files.h"

/* How a process ended. */
typedef struct os_ending {
    const char *crash; /* what killed it, in words; NULL if it exited */
    int status;        /* its exit status, if it did */
} os_ending;

/* The first call of main. It makes the words UTF-8, with slashes in paths and wildcards expanded,
 * where a shell has not. False if memory has run out. */
bool os_start_program(int *argc, char ***argv);

/* No other living process has this number. */
long os_process_number(void);

bool os_own_program(char path[OS_PATH_SIZE]);

/* Makes a limit on the size of files fail a write, as a full disk does, and not end the process. */
void os_survive_size_limit(void);

/* Whether a file starts as a program or a script does, and whether this user may run it. */
bool os_is_program(const char *path);
bool os_may_run(const char *path);

/* Runs a program to its end. `words` start with its name and end in NULL. Its output is dropped,
 * and its messages replace the file `log`. */
bool os_run_program(const char *path, const char *const *words, const char *log, os_ending *ending);

#endif
