/* Starts this program again in another role, and tells how a process has fared. */
#ifndef HARNESS_PLATFORM_WINDOWS_SPAWN_H
#define HARNESS_PLATFORM_WINDOWS_SPAWN_H

#include "platform/process.h"
#include "platform/windows/native.h"

typedef enum windows_role_kind { ROLE_NONE, ROLE_WORKER, ROLE_GUARDIAN } windows_role_kind;

/* What a child is given besides its parent's command line. */
typedef struct windows_role {
    windows_role_kind kind;
    HANDLE handles[2];
    uint64_t number;
} windows_role;

/* The child inherits the role's handles. Its thread is suspended. Sets errno. */
bool windows_spawn(windows_role role, DWORD flags, PROCESS_INFORMATION *child);

/* The role that this process was started in. */
windows_role windows_own_role(void);

/* Whether main has called os_start_program, without which a child would not find its role. */
bool windows_can_spawn(void);

/* What os_start_program does in each role. A guardian never returns. */
void windows_start_worker(void);
_Noreturn void windows_be_guardian(windows_role role);

/* Waits for a process to end, and closes its handle. */
os_ending windows_await(HANDLE process);

/* It moves in the scheduler's ticks, of about 16 ms. */
static inline uint64_t windows_processor_ns(HANDLE process) {
    FILETIME born, ended, kernel = {0}, user = {0};
    GetProcessTimes(process, &born, &ended, &kernel, &user);
    return windows_ns(kernel) + windows_ns(user);
}

#endif
