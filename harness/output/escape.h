/* Keeps users' text from meaning anything in a page or a path. */
#ifndef HARNESS_OUTPUT_ESCAPE_H
#define HARNESS_OUTPUT_ESCAPE_H

#include <stdio.h>

/* Writes text for XML or HTML, in an element or between quotes. */
void escape_markup(FILE *stream, const char *text);

/* One path component that stands for users' text: bytes that are not safe in a file's name become
 * %XX, so different texts never share one. Returns `name`. */
enum { ESCAPE_NAME_SIZE = 200 };
const char *escape_file_name(const char *text, char name[ESCAPE_NAME_SIZE]);

#endif
