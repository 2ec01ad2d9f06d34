/* Which processors a process may use, and how much of their time. */
#ifndef PLATFORM_POSIX_PROCESSORS_H
#define PLATFORM_POSIX_PROCESSORS_H

#include <stdint.h>

/* Under OMP_PROC_BIND or OMP_PLACES, a host's OpenMP runtime keeps the host's threads to one place
 * each, which a new thread inherits. This gives the calling thread all of the places. */
void processors_leave_openmp_place(void);

/* The least quota of a process's control groups and of those above them, in processors, rounded up;
 * UINT32_MAX if there is none. `membership` is /proc/self/cgroup, and `root` /sys/fs/cgroup. Linux
 * only. */
uint32_t processors_in_quota(const char *membership, const char *root);

#endif
