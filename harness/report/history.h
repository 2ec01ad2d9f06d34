/* A folder of benchmark results: each timer and counter over the commits. */
#ifndef HARNESS_REPORT_HISTORY_H
#define HARNESS_REPORT_HISTORY_H

#include "history/history.h"
#include "report/page.h"

size_t report_history_shifts(const history *past);
void report_history_write_shifts(FILE *html, const history *past, size_t part);
varve_status report_history_write(page_pack *pack, const history *past, size_t part,
                                  varve_error *error);

#endif
