/* The user's terminal, and the interrupts that come from it. */
#ifndef HARNESS_PLATFORM_TERMINAL_H
#define HARNESS_PLATFORM_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Whether the stream goes to a terminal that understands ANSI escapes. */
bool os_is_terminal(FILE *stream);

/* Makes Ctrl-C and a request to terminate set a flag, so that a command can stop between frames. A
 * second one ends the program at once. */
void os_catch_interrupts(void);
bool os_interrupted(void);

#endif
