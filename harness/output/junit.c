/* Writes JUnit XML. */
#include "output/junit.h"

#include "output/escape.h"
#include "output/file.h"

#include <string.h>

static void write_attribute(FILE *stream, const char *name, const char *text) {
    fprintf(stream, " %s=\"", name);
    escape_markup(stream, text);
    fputc('"', stream);
}

static void write_totals(FILE *stream, const char *suite, const junit_case *cases, size_t count) {
    size_t totals[JUNIT_SKIPPED + 1] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        totals[cases[i].outcome]++;
        seconds += cases[i].seconds;
    }
    write_attribute(stream, "name", suite);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\"",
            count, totals[JUNIT_FAILED], totals[JUNIT_ERROR], totals[JUNIT_SKIPPED], seconds);
}

static void write_case(FILE *stream, const char *suite, const junit_case *test, size_t namesakes) {
    char name[1024];
    snprintf(name, sizeof name, namesakes ? "%s (%zu)" : "%s", test->name, namesakes + 1);
    fputs("    <testcase", stream);
    write_attribute(stream, "name", name);
    write_attribute(stream, "classname", test->group ? test->group : suite);
    fprintf(stream, " time=\"%.3f\"", test->seconds);
    if (test->outcome == JUNIT_PASSED) {
        fputs("/>\n", stream);
        return;
    }
    static const char *const elements[] = {
        [JUNIT_FAILED] = "failure", [JUNIT_ERROR] = "error", [JUNIT_SKIPPED] = "skipped"};
    const char *message = test->message ? test->message : "";
    char summary[2048];
    snprintf(summary, sizeof summary, "%.*s", (int)strcspn(message, "\n"), message);
    fprintf(stream, ">\n      <%s", elements[test->outcome]);
    write_attribute(stream, "message", summary);
    fputc('>', stream);
    escape_markup(stream, message);
    fprintf(stream, "</%s>\n    </testcase>\n", elements[test->outcome]);
}

/* A group's cases stand together. */
static size_t count_namesakes(const junit_case *cases, size_t index) {
    size_t count = 0;
    for (size_t i = index; i-- > 0 && cases[i].group == cases[index].group;) {
        count += strcmp(cases[i].name, cases[index].name) == 0;
    }
    return count;
}

varve_status junit_write(const char *path, const char *suite, const junit_case *cases, size_t count,
                         varve_error *error) {
    output_file output;
    VARVE_TRY(output_open(&output, path, error));
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", output.stream);
    write_totals(output.stream, suite, cases, count);
    fputs(">\n", output.stream);
    for (size_t i = 0; i < count; i++) {
        write_case(output.stream, suite, &cases[i], count_namesakes(cases, i));
    }
    fputs("  </testsuite>\n</testsuites>\n", output.stream);
    return output_close(&output, error);
}
