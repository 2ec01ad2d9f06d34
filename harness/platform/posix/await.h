/* What the POSIX files of this folder share. */
#ifndef HARNESS_PLATFORM_POSIX_AWAIT_H
#define HARNESS_PLATFORM_POSIX_AWAIT_H

#include "platform/process.h"

#include <sys/types.h>

/* Waits for a child to end. */
bool posix_await(pid_t child, os_ending *ending);

#endif
