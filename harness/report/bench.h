/* The results of `varve bench`: their verdicts, and a part of the page for each scenario. */
#ifndef HARNESS_REPORT_BENCH_H
#define HARNESS_REPORT_BENCH_H

#include "report/page.h"
#include "report/report.h"

#define EACH_ROW(row, results, list) EACH_VALUE(row, varve_value_find(results, list))

typedef struct report_bench {
    varve_memory *memory;
    const char *path;
    const varve_value *results;
    VARVE_LIST(const char *) scenarios;
    size_t first_part; /* that of the first scenario */
    size_t failed, passed, undecided;
} report_bench;

/* To the four digits that every time is shown with. */
double row_round_ms(double ms);
bool row_has(const varve_value *row, const char *key, const char *text);

/* The first row of a list that is of a scenario and has a text at a key, or NULL. */
const varve_value *row_find(const varve_value *list, const char *scenario, const char *key,
                            const char *text);

/* ---- bench_verdicts.c ------------------------------------------------------------------------ */

report_bench report_bench_read(varve_memory *memory, const report_input *input, size_t first_part);
void report_bench_write_verdicts(FILE *html, const report_bench *bench);

/* ---- bench.c --------------------------------------------------------------------------------- */

varve_status report_bench_write(page_pack *pack, const report_bench *bench, varve_error *error);

/* A timer's statistics, by `statistic`, over each frame's quickest time: what budgets are judged
 * on. Results with no frames give only the mean, and NaN for the rest. */
void report_bench_statistics(varve_memory *memory, const varve_value *results, const char *scenario,
                             const char *timer, double *stats);

#endif
