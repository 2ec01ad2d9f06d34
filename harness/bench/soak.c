/* A soak runs a scenario over and over before it is measured, so that a machine that throttles has
 * done so by then. It keeps the median run of each tenth of its time. */
#include "bench/compare.h"
#include "no_memory.h"
#include "output/console.h"
#include "platform/clock.h"
#include "text/text.h"

enum { STRETCHES = 10 };

varve_status bench_soak(bench *suite, bench_subject *subject, varve_error *error) {
    varve_value *row = bench_add_row(suite, "soaks", subject);
    VARVE_LIST(double) means = {0};
    double start = os_seconds(), elapsed = 0, first = 0, last = 0;
    size_t runs = 0, stretches = 0;
    /* It takes two stretches to drift. */
    for (; elapsed < suite->soak_seconds || stretches < 2; stretches++) {
        double end = (floor(elapsed / suite->soak_seconds * STRETCHES) + 1) / STRETCHES;
        means.count = 0;
        do {
            double ms;
            VARVE_TRY(bench_run_once(suite, subject, &ms, error));
            if (!VARVE_PUSH(suite->memory, &means, ms)) {
                return no_memory(error);
            }
            elapsed = os_seconds() - start;
            console_progress("soak", (size_t)elapsed, (size_t)ceil(suite->soak_seconds));
        } while (elapsed < end * suite->soak_seconds);
        runs += means.count;
        last = statistics_median(means.items, means.count, 0.5).median;
        first = stretches == 0 ? last : first;
        varve_set_number(row, "at_seconds[]", rint(elapsed * 1e3) / 1e3);
        varve_set_number(row, "frame_ms[]", rint(last * 1e6) / 1e6);
    }
    varve_list_free(&means);
    varve_set_number(row, "runs", (double)runs);
    varve_set_number(row, "seconds", rint(elapsed * 1e3) / 1e3);
    varve_set_number(row, "drift", first > 0 ? last / first - 1 : 0);
    return VARVE_OK;
}

void bench_print_soak(const bench *suite, const bench_subject *subject) {
    const varve_value *row = compare_next_row(suite->results, "soaks", NULL, subject, NULL, NULL);
    if (row == NULL) {
        return;
    }
    printf("  soak: over %.0f runs in %.1f s, a frame's time drifted by %+.1f%%\n    ms:",
           number_at(row, "runs"), number_at(row, "seconds"), 100 * number_at(row, "drift"));
    for (const varve_value *ms = varve_value_first(varve_value_find(row, "frame_ms")); ms;
         ms = varve_value_next(ms)) {
        printf(" %.4g", varve_value_number(ms));
    }
    putchar('\n');
}
