/* JUnit XML, which CI services show as a list of tests. */
#ifndef HARNESS_JUNIT_H
#define HARNESS_JUNIT_H

#include <varve/base.h>

typedef enum junit_outcome {
    JUNIT_PASSED,
    JUNIT_FAILED, /* it ran, and the answer was wrong */
    JUNIT_ERROR,  /* it could not run */
    JUNIT_SKIPPED,
} junit_outcome;

typedef struct junit_case {
    const char *name;
    const char *group; /* JUnit's class name; NULL for the suite's */
    junit_outcome outcome;
    const char *message; /* unless it passed: why, with a summary as the first line */
    double seconds;
} junit_case;

/* Writes one suite, to Jenkins's junit-10.xsd. GitLab keeps only the first case of a name, so a
 * name that a group has had already gets a number. The file at `path` is replaced only once the new
 * one is whole. */
varve_status junit_write(const char *path, const char *suite, const junit_case *cases, size_t count,
                         varve_error *error);

#endif
