/* The cells of CSV files, as RFC 4180 has them. */
#ifndef HARNESS_OUTPUT_CSV_H
#define HARNESS_OUTPUT_CSV_H

#include <stdio.h>

/* A spreadsheet would run a text that starts like a formula, so an apostrophe leads such a one. */
void csv_write_text(FILE *stream, const char *text);

/* It reads back exactly. What is not a finite number is an empty cell. */
void csv_write_number(FILE *stream, double number);

#endif
