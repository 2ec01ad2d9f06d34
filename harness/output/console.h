/* What the program tells its user: messages, verdicts and progress. */
#ifndef HARNESS_OUTPUT_CONSOLE_H
#define HARNESS_OUTPUT_CONSOLE_H

#include <varve/value.h>

#include <stdio.h>

/* Each is one line on stderr. */
void console_error(const varve_error *error);
void console_note(const char *format, ...) VARVE_PRINTF(1, 2);

/* Prints users' text with its control characters escaped, so that it cannot steer a terminal. */
void console_print_text(FILE *stream, const char *text);

/* "ok" or "FAIL", padded alike, and coloured if stdout is a terminal. */
const char *console_verdict(bool passed);

/* A bar on stderr, if that is a terminal. It clears itself when `done` reaches `total`. */
void console_progress(const char *task, size_t done, size_t total);

varve_status console_print_json(const varve_value *value, varve_error *error);

#endif
