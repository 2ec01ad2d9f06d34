/* Character references for markup, and percent-encoding for the names of files. */
#include "output/escape.h"

#include "text/text.h"

#include <varve/varve.h>

#include <inttypes.h>
#include <string.h>

void escape_markup(FILE *stream, const char *text) {
    while (*text) {
        char character[5];
        text += text_character(text, character);
        if (strchr("&<>\"'\t\n\r", character[0])) {
            fprintf(stream, "&#%d;", character[0]);
        } else if ((uint8_t)character[0] < ' ' || strcmp(character, "\xef\xbf\xbe") == 0 ||
                   strcmp(character, "\xef\xbf\xbf") == 0) {
            fputs("\xef\xbf\xbd", stream); /* XML has no way to write these */
        } else {
            fputs(character, stream);
        }
    }
}

const char *escape_file_name(const char *text, char name[ESCAPE_NAME_SIZE]) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    size_t length = 0;
    const char *at = text;
    for (; *at && length < ESCAPE_NAME_SIZE - 24; at++) {
        bool plain = strchr(safe, *at) && !(at == text && (*at == '.' || *at == '-'));
        length += (size_t)snprintf(name + length, 4, plain ? "%c" : "%%%02X", (uint8_t)*at);
    }
    if (*at || length == 0) {
        snprintf(name + length, ESCAPE_NAME_SIZE - length, "~%016" PRIx64, varve_id_of(text));
    }
    return name;
}
