/* The verdicts of a suite. */
#include "bench/bench.h"
#include "no_memory.h"

varve_status bench_add_verdict(bench *suite, const bench_subject *subject, const char *name,
                               junit_outcome outcome, const char *message, varve_error *error) {
    junit_case verdict = {.name = varve_alloc_text(suite->memory, name),
                          .group = subject ? subject->name : suite->target.keys.name,
                          .outcome = outcome,
                          .message = varve_alloc_text(suite->memory, message)};
    suite->failed = suite->failed || outcome == JUNIT_FAILED;
    return verdict.name && verdict.message && VARVE_PUSH(suite->memory, &suite->verdicts, verdict)
               ? VARVE_OK
               : no_memory(error);
}
