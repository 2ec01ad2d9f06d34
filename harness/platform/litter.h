/* Files that are to be removed if Ctrl-C or a request to terminate ends the program. */
#ifndef HARNESS_PLATFORM_LITTER_H
#define HARNESS_PLATFORM_LITTER_H

/* A few at a time. A command that catches interrupts tidies up by itself. */
void os_mark_litter(const char *path);
void os_unmark_litter(const char *path);

#endif
