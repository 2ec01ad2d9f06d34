/* Reads files, and brings their encodings, line endings and numbers to one form. */
#include "text/text.h"

#include "no_memory.h"
#include "platform/files.h"
#include "platform/locale.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

varve_status text_blame_file(varve_error *error, varve_status status, const char *file) {
    if (error && status != VARVE_OK && file && error->file[0] == 0) {
        snprintf(error->file, sizeof error->file, "%s", file);
    }
    return status;
}

static varve_status read_all(varve_memory *memory, os_input file, size_t limit, uint8_t **bytes,
                             size_t *size, varve_error *error) {
    size_t expected = (size_t)file.size; /* only a guess: a pipe has none, and a file may grow */
    VARVE_LIST(uint8_t) all = {0};
    while (expected <= limit && all.count <= limit) {
        size_t room = (all.count <= expected ? expected : all.count + 65536) + 2;
        if (!VARVE_RESERVE(memory, &all, room)) {
            varve_list_free(&all);
            return no_memory(error);
        }
        size_t got;
        if (!os_input_read(file, all.items + all.count, all.capacity - 1 - all.count, &got)) {
            int cause = errno;
            varve_list_free(&all);
            return varve_error_set(error, cause == EISDIR ? VARVE_BAD_INPUT : VARVE_SYSTEM,
                                   "cannot read it: %s", strerror(cause));
        }
        if (got == 0) {
            *bytes = all.items;
            *size = all.count;
            return VARVE_OK;
        }
        all.count += got;
    }
    varve_list_free(&all);
    return varve_error_set(error, VARVE_BAD_INPUT, "the file is over the limit of %zu MiB",
                           limit >> 20);
}

varve_status text_read_file(varve_memory *memory, const char *path, size_t limit, uint8_t **bytes,
                            size_t *size, varve_error *error) {
    os_input file;
    if (!os_input_open(&file, path)) {
        return text_blame_file(
            error, varve_error_set(error, VARVE_BAD_INPUT, "cannot open it: %s", strerror(errno)),
            path);
    }
    varve_status status = read_all(memory, file, limit, bytes, size, error);
    os_input_close(file);
    return text_blame_file(error, status, path);
}

/* ---- Encodings ------------------------------------------------------------------------------- */

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct reader {
    const uint8_t *next, *end;
    encoding encoding;
} reader;

enum { REPLACEMENT = 0xfffd, BOM = 0xfeff };

static encoding encoding_of(const uint8_t *bytes, size_t size) {
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))) {
        return UTF16_LITTLE;
    }
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))) {
        return UTF16_BIG;
    }
    return UTF8;
}

static uint32_t next_unit(reader *in) {
    if (in->end - in->next < 2) {
        in->next = in->end;
        return REPLACEMENT;
    }
    in->next += 2;
    uint32_t first = in->next[-2], second = in->next[-1];
    return in->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static uint32_t next_utf16(reader *in) {
    uint32_t high = next_unit(in);
    if (high >> 11 != 0x1b) {
        return high;
    }
    reader ahead = *in;
    uint32_t low = next_unit(&ahead);
    if (high >> 10 != 0x36 || low >> 10 != 0x37) {
        return REPLACEMENT;
    }
    *in = ahead;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static uint32_t next_utf8(reader *in) {
    static const uint16_t windows_1252[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = *in->next++;
    if (lead < 0x80) {
        return lead;
    }
    ptrdiff_t more = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0;
    uint32_t code = lead & (0x3fU >> more);
    ptrdiff_t taken = 0;
    for (; taken < more && taken < in->end - in->next && in->next[taken] >> 6 == 2; taken++) {
        code = code << 6 | (in->next[taken] & 0x3fU);
    }
    if (more == 0 || taken < more || code < least[more] || code > 0x10ffff || code >> 11 == 0x1b) {
        return lead < 0xa0 ? windows_1252[lead - 0x80] : lead;
    }
    in->next += more;
    return code;
}

/* `out` may be NULL, to measure. */
static size_t put_utf8(uint32_t code, char *out) {
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = 0; out && i <= more; i++) {
        uint32_t bits = code >> 6 * (more - i);
        out[i] = (char)(more == 0 ? code : i == 0 ? 0xff80U >> more | bits : 0x80 | (bits & 0x3f));
    }
    return more + 1;
}

size_t text_character(const char *text, char character[5]) {
    const uint8_t *start = (const uint8_t *)text;
    assert(text[0] != 0);
    reader in = {start, start, UTF8};
    while (in.end - start < 4 && *in.end) {
        in.end++;
    }
    character[put_utf8(next_utf8(&in), character)] = 0;
    return (size_t)(in.next - start);
}

bool text_is_dotted(const char *text, const char *owner, const char *name) {
    size_t length = strlen(owner);
    return strncmp(text, owner, length) == 0 && text[length] == '.' &&
           strcmp(text + length + 1, name) == 0;
}

bool text_starts_caseless(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++) {
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *prefix) {
            return false;
        }
    }
    return true;
}

bool text_has_extension(const char *name, const char *extension) {
    size_t length = strlen(name), tail = strlen(extension);
    return length >= tail && text_starts_caseless(name + length - tail, extension);
}

const char *text_at(const varve_value *value, const char *path) {
    const char *text = varve_value_text(varve_value_find(value, path));
    return text ? text : "";
}

double number_at(const varve_value *value, const char *path) {
    return varve_value_number(varve_value_find(value, path));
}

double number_or_nan_at(const varve_value *value, const char *path) {
    const varve_value *found = varve_value_find(value, path);
    return varve_value_kind(found) == VARVE_NUMBER ? varve_value_number(found) : NAN;
}

static size_t transcode(reader in, char *out) {
    size_t length = 0;
    for (uint32_t code, last = 0; in.next < in.end; last = code) {
        code = in.encoding == UTF8 ? next_utf8(&in) : next_utf16(&in);
        if ((code != BOM || length > 0) && (code != '\n' || last != '\r')) {
            length += put_utf8(code == '\r' ? '\n' : code, out ? out + length : NULL);
        }
    }
    return length;
}

varve_status text_decode(varve_memory *memory, const uint8_t *bytes, size_t size, char **text,
                         size_t *length, varve_error *error) {
    reader in = {bytes, size ? bytes + size : bytes, encoding_of(bytes, size)};
    *length = transcode(in, NULL);
    *text = varve_alloc(memory, *length + 1, 1);
    if (*text == NULL) {
        return no_memory(error);
    }
    transcode(in, *text);
    return VARVE_OK;
}

/* ---- Numbers --------------------------------------------------------------------------------- */

double text_to_number(const char *text, const char **end) {
    os_locale previous = os_enter_plain_locale();
    double number = strtod(text, (char **)end);
    os_leave_plain_locale(previous);
    return number;
}

const char *text_from_number(double number, char text[TEXT_NUMBER_SIZE]) {
    os_locale previous = os_enter_plain_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, TEXT_NUMBER_SIZE, "%.*g", digits, number);
        if (!isfinite(number) || strtod(text, NULL) == number) {
            break;
        }
    }
    os_leave_plain_locale(previous);
    return text;
}
