/* The table of verdicts, which is written as a run ends. */
#include "trace/verdicts.h"

void trace_verdicts_fail(trace_verdicts *verdicts, trace_file *file, int32_t frame,
                         const char *text) {
    const trace_verdict_row row = {
        frame, "", varve_alloc_text(file->memory, text), "failed", NAN, -INFINITY, INFINITY, 0};
    (void)(row.test != NULL && VARVE_PUSH(file->memory, verdicts, row));
}

static hid_t row_type(trace_file *file) {
    const struct {
        const char *name;
        size_t offset;
        hid_t type;
    } columns[] = {
        {"frame", offsetof(trace_verdict_row, frame), H5T_STD_I64LE},
        {"subject", offsetof(trace_verdict_row, subject), file->text},
        {"test", offsetof(trace_verdict_row, test), file->text},
        {"verdict", offsetof(trace_verdict_row, verdict), file->text},
        {"found", offsetof(trace_verdict_row, found), H5T_IEEE_F64LE},
        {"min", offsetof(trace_verdict_row, min), H5T_IEEE_F64LE},
        {"max", offsetof(trace_verdict_row, max), H5T_IEEE_F64LE},
        {"line", offsetof(trace_verdict_row, line), H5T_STD_I64LE},
    };
    hid_t type = trace_file_check(file, H5Tcreate(H5T_COMPOUND, sizeof(trace_verdict_row)));
    for (size_t i = 0; i < VARVE_COUNT(columns); i++) {
        trace_file_check(file,
                         H5Tinsert(type, columns[i].name, columns[i].offset, columns[i].type));
    }
    return type;
}

void trace_verdicts_write(trace_verdicts *verdicts, trace_file *file, const varve_run *run) {
    static const char *const names[] = {[VARVE_PENDING] = "pending",
                                        [VARVE_PASSED] = "passed",
                                        [VARVE_FAILED] = "failed",
                                        [VARVE_SKIPPED] = "skipped"};
    const varve_expectation *expect;
    for (size_t i = 0; (expect = varve_run_expectation(run, i)) != NULL; i++) {
        bool judged = expect->verdict == VARVE_PASSED || expect->verdict == VARVE_FAILED;
        (void)VARVE_PUSH(file->memory, verdicts,
                         (trace_verdict_row){judged ? expect->frame : -1, expect->subject,
                                             expect->text, names[expect->verdict],
                                             judged ? expect->found : NAN, expect->least,
                                             expect->most, expect->line});
    }
    if (!trace_file_ok(file)) {
        return;
    }
    hid_t type = row_type(file);
    trace_file_close(file, trace_file_column(file, "/verdicts", type, 32, false, NULL, "",
                                             "How the run was judged"));
    trace_file_append(file, "/verdicts", type, 0, verdicts->count, verdicts->items);
    trace_file_close(file, type);
}
