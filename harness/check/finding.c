/* Describes failures, and tells whether two are the same one. */
#include "check/finding.h"

#include "text/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const finding_kind_names[FINDING_KINDS] = {
    "none", "expectation", "invariant", "mismatch", "error", "crash", "hang"};

static void sign_without_numbers(finding *found) {
    size_t length = 0;
    bool in_number = false;
    for (const char *c = found->message; *c && length + 1 < sizeof found->signature; c++) {
        in_number = isdigit((unsigned char)*c) || *c == '-' || (in_number && strchr(".e+", *c));
        if (!in_number) {
            found->signature[length++] = *c;
        }
    }
    found->signature[length] = '\0';
}

void finding_set(finding *found, finding_kind kind, int32_t frame, const char *format, ...) {
    *found = (finding){.kind = kind, .frame = frame};
    va_list args;
    va_start(args, format);
    vsnprintf(found->message, sizeof found->message, format, args);
    va_end(args);
    sign_without_numbers(found);
}

void finding_append(finding *found, const char *format, ...) {
    size_t length = strlen(found->message);
    va_list args;
    va_start(args, format);
    vsnprintf(found->message + length, sizeof found->message - length, format, args);
    va_end(args);
}

void finding_of_error(finding *found, int32_t frame, const varve_error *error) {
    finding_kind kind = error->status == VARVE_BROKEN ? FINDING_INVARIANT : FINDING_ERROR;
    /* Positions and paths move as a scenario is cut down, so they stay out of the signature. */
    finding_set(found, kind, frame, "%s", error->message);
    found->status = error->status;
    if (kind == FINDING_ERROR) {
        varve_error_text(error, found->message, sizeof found->message);
    }
}

static bool too_low(const varve_run *run, size_t index, double value) {
    const varve_value *document = varve_scenario_document(varve_run_scenario(run));
    const varve_value *entry = varve_value_first(varve_value_find(document, "expect"));
    for (size_t i = 0; i < index; i++) {
        entry = varve_value_next(entry);
    }
    const varve_value *equals = varve_value_find(entry, "equals");
    const varve_value *min = varve_value_find(entry, "min");
    return (equals && value < varve_value_number(equals)) ||
           (min && value < varve_value_number(min));
}

bool finding_of_expectation(finding *found, const varve_run *run, size_t index) {
    const varve_expectation *expected = varve_run_expectation(run, index);
    if (!expected || expected->verdict != VARVE_FAILED) {
        return false;
    }
    char number[TEXT_NUMBER_SIZE];
    finding_set(found, FINDING_EXPECTATION, expected->frame, "expected %s, but found %s",
                expected->text, text_from_number(expected->found, number));
    snprintf(found->signature, sizeof found->signature, "%s %s", expected->subject,
             too_low(run, index, expected->found) ? "low" : "high");
    found->entry = index;
    found->found = expected->found;
    return true;
}

const char *finding_text(const finding *found, char text[FINDING_TEXT_SIZE]) {
    if (found->frame < 0 || found->status == VARVE_BAD_INPUT) {
        return found->message;
    }
    snprintf(text, FINDING_TEXT_SIZE, "frame %d: %s", found->frame, found->message);
    return text;
}

bool finding_alike(const finding *a, const finding *b) {
    return a->kind == b->kind && strcmp(a->signature, b->signature) == 0;
}
