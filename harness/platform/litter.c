/* Removes marked files from a signal's handler. */
#include "platform/litter.h"

#include "platform/files.h"

#include <signal.h>
#include <string.h>

enum { MOST_FILES = 8 };

static struct {
    volatile sig_atomic_t marked;
    char path[OS_PATH_SIZE + 64];
} files[MOST_FILES];

/* NOLINTBEGIN(bugprone-signal-handler): os_remove_file is one system call */
static void sweep_and_end(int number) {
    for (size_t i = 0; i < MOST_FILES; i++) {
        if (files[i].marked) {
            os_remove_file(files[i].path);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler) */

static void watch_for(int number) {
#ifdef _WIN32
    void (*before)(int) = signal(number, sweep_and_end);
    if (before != SIG_DFL) {
        signal(number, before);
    }
#else
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
        sigaction(number, &(struct sigaction){.sa_handler = sweep_and_end}, NULL);
    }
#endif
}

void os_mark_litter(const char *path) {
    watch_for(SIGINT);
    watch_for(SIGTERM);
    for (size_t i = 0; i < MOST_FILES; i++) {
        if (!files[i].marked) {
            snprintf(files[i].path, sizeof files[i].path, "%s", path);
            files[i].marked = 1;
            return;
        }
    }
}

void os_unmark_litter(const char *path) {
    for (size_t i = 0; i < MOST_FILES; i++) {
        if (strcmp(files[i].path, path) == 0) {
            files[i].marked = 0;
        }
    }
}
