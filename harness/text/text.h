/* Files and text as people save them. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include <varve/value.h>

/* Names the file in an error that names none yet. Returns `status`. */
varve_status text_blame_file(varve_error *error, varve_status status, const char *file);

/* Reads a whole file into `memory`, with a zero byte after it. One over `limit` is refused. */
varve_status text_read_file(varve_memory *memory, const char *path, size_t limit, uint8_t **bytes,
                            size_t *size, varve_error *error);

/* A terminated copy in UTF-8, with no BOM and with "\n" for every line ending. UTF-16 is known by
 * its BOM or its zeros. Bytes that are not UTF-8 are taken as Windows-1252. */
varve_status text_decode(varve_memory *memory, const uint8_t *bytes, size_t size, char **text,
                         size_t *length, varve_error *error);

/* The first character of a text that is not empty, as terminated UTF-8, with a stray byte taken as
 * in text_decode. Returns how many bytes of the text it took. */
size_t text_character(const char *text, char character[5]);

/* Whether a text is OWNER.NAME. */
bool text_is_dotted(const char *text, const char *owner, const char *name);

/* Whether a text starts with `prefix`, which is in lower case, whatever the case of its own ASCII
 * letters and whatever the locale. */
bool text_starts_caseless(const char *text, const char *prefix);

/* Whether a file's name ends in an extension such as ".obj", in either case. */
bool text_has_extension(const char *name, const char *extension);

/* The string at a path in a value, or "" if there is none. */
const char *text_at(const varve_value *value, const char *path);

/* The number there. If there is none, the first gives 0. */
double number_at(const varve_value *value, const char *path);
double number_or_nan_at(const varve_value *value, const char *path);

/* strtod, in any locale, with a full stop for the decimal point. */
double text_to_number(const char *text, const char **end);

/* The shortest digits that read back exactly, in any locale. Returns `text`. */
enum { TEXT_NUMBER_SIZE = 32 };
const char *text_from_number(double number, char text[TEXT_NUMBER_SIZE]);

#endif
