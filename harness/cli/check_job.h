/* What `varve check` has its children do: one scenario each. */
#ifndef HARNESS_CLI_CHECK_JOB_H
#define HARNESS_CLI_CHECK_JOB_H

#include "check/jobs.h"
#include "check/owners.h"
#include "cli/findings.h"

/* What a child says of its scenario, after the lines of its report. */
typedef struct verdict {
    int status;
    int32_t frame;    /* the first that is wrong, or -1 if there is nothing to record */
    int32_t last;     /* the last that can be computed, or -1 for all of them */
    char cause[1024]; /* lines for the trace; empty if only expectations failed */
} verdict;

typedef struct check_job_plan {
    cli_args *args;
    owners goldens;
    const char *traces;
    bool update;
    suite_entries scenarios;
    golden_names names; /* for each of those */
    verdict *verdicts;  /* the same, once they have been examined */
} check_job_plan;

/* Each writes its report, a zero and a verdict. To record, the job's notes are `verdicts`. */
void check_job_examine(const check_job_plan *plan, size_t index, job_pulse *pulse, FILE *out);
void check_job_record(const check_job_plan *plan, size_t index, job_pulse *pulse, FILE *out);

/* For `goldens`, with the plan as its user. */
bool check_job_was_written_from(void *plan, const char *path, const suite_entry *entry);

#endif
