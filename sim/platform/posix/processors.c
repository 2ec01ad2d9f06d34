/* Affinity and control groups on Linux, and a plain count elsewhere. */
#include "platform/posix/processors.h"

#include "platform/threads.h"

#include <varve/maths.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__

/* Null unless the host has an OpenMP runtime. */
extern int omp_get_max_threads(void) __attribute__((weak));
extern int omp_get_num_places(void) __attribute__((weak));
extern int omp_get_place_num_procs(int place) __attribute__((weak));
extern void omp_get_place_proc_ids(int place, int *ids) __attribute__((weak));

static bool openmp_places(cpu_set_t *all) {
    CPU_ZERO(all);
    int places = omp_get_num_places ? omp_get_num_places() : 0;
    for (int place = 0; place < places; place++) {
        int ids[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE) {
            return false;
        }
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) {
            CPU_SET((size_t)ids[i], all);
        }
    }
    return CPU_COUNT(all) > 0;
}

void processors_leave_openmp_place(void) {
    cpu_set_t all;
    if ((getenv("OMP_PROC_BIND") || getenv("OMP_PLACES")) && openmp_places(&all)) {
        sched_setaffinity(0, sizeof all, &all);
    }
}

enum { PATH_SIZE = 4096 };

/* A number on a file's first line, counted from 0. It is 0 for a missing file, or for "max". */
static double read_number(const char *folder, const char *name, int index) {
    char text[2 * PATH_SIZE];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    char *at = file ? fgets(text, sizeof text, file) : NULL;
    long long number = 0;
    for (int i = 0; at && i <= index; i++) {
        number = strtoll(at, &at, 10);
    }
    if (file) {
        fclose(file);
    }
    return (double)number;
}

/* Version 2 of cgroups keeps "QUOTA PERIOD" in one file, and version 1 a file for each. A container
 * may have its own group mounted as the root, which the walk upwards reaches too. */
static double least_quota(const char *mount, char *group, bool unified) {
    double least = UINT32_MAX;
    for (char *end = strchr(group, 0); end; end = strrchr(group, '/')) {
        *end = 0;
        char folder[2 * PATH_SIZE];
        snprintf(folder, sizeof folder, "%s%s%s", mount, unified ? "" : "/cpu", group);
        double quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
        double period =
            quota > 0 ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
        least = period > 0 ? varve_min(least, ceil(quota / period)) : least;
    }
    return least;
}

/* Each line of the membership is "NUMBER:CONTROLLERS:GROUP". */
uint32_t processors_in_quota(const char *membership, const char *root) {
    double least = UINT32_MAX;
    FILE *file = fopen(membership, "re");
    for (char line[PATH_SIZE]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool unified = group && controllers[0] == 0, limits = unified;
        while (group && controllers && !limits) {
            limits = strcmp(strsep(&controllers, ","), "cpu") == 0;
        }
        least = limits ? varve_min(least, least_quota(root, group, unified)) : least;
    }
    if (file) {
        fclose(file);
    }
    return (uint32_t)least;
}

uint32_t platform_usable_processors(void) {
    cpu_set_t allowed;
    long count = omp_get_max_threads ? omp_get_max_threads()
                 : sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)varve_clamp((double)count, 1,
                                 processors_in_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

#else

void processors_leave_openmp_place(void) {
}

uint32_t platform_usable_processors(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (uint32_t)count : 1;
}

#endif
