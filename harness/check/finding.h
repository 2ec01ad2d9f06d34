/* What went wrong in a run, in a form that can cross from a child process and be compared. */
#ifndef HARNESS_FINDING_H
#define HARNESS_FINDING_H

#include <varve/scenario.h>

typedef enum finding_kind {
    FINDING_NONE,
    FINDING_EXPECTATION,
    FINDING_INVARIANT,
    FINDING_MISMATCH, /* between two ways of running one scenario */
    FINDING_ERROR,    /* a step failed */
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_KINDS,
} finding_kind;

typedef struct finding {
    finding_kind kind;
    varve_status status; /* of an error */
    int32_t frame;       /* -1 before the first */
    size_t entry;        /* of `expect`, and the value that it met */
    double found;
    char signature[256]; /* the part of the cause that stays as a scenario is cut down */
    char message[2048];
} finding;

extern const char *const finding_kind_names[FINDING_KINDS];

/* The signature is the message less its numbers. */
void finding_set(finding *found, finding_kind kind, int32_t frame, const char *format, ...)
    VARVE_PRINTF(4, 5);
void finding_append(finding *found, const char *format, ...) VARVE_PRINTF(2, 3);

/* An invariant for VARVE_BROKEN, and otherwise an error. */
void finding_of_error(finding *found, int32_t frame, const varve_error *error);

/* False, with `found` left alone, unless entry `index` of `expect` has failed. */
bool finding_of_expectation(finding *found, const varve_run *run, size_t index);

/* The message, after the frame if there is one. Returns `text`, or the message itself. */
enum { FINDING_TEXT_SIZE = 2100 };
const char *finding_text(const finding *found, char text[FINDING_TEXT_SIZE]);

bool finding_alike(const finding *a, const finding *b);

#endif
