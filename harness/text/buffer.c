/* Appends to a text, and remembers a lack of memory until the end. */
#include "text/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Where `size` more bytes and a zero go, or NULL. */
static char *extend(text_buffer *out, size_t size) {
    if (!VARVE_RESERVE(out->memory, &out->text, out->text.count + size + 1)) {
        out->failed = true;
        return NULL;
    }
    out->text.count += size;
    out->text.items[out->text.count] = 0;
    return out->text.items + out->text.count - size;
}

void text_put_bytes(text_buffer *out, const char *bytes, size_t size) {
    char *place = extend(out, size);
    if (place) {
        memcpy(place, bytes, size);
    }
}

void text_put(text_buffer *out, const char *text) {
    text_put_bytes(out, text, strlen(text));
}

void text_print(text_buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *place = extend(out, size);
    if (place) {
        va_start(args, format);
        vsnprintf(place, size + 1, format, args);
        va_end(args);
    }
}

char *text_finish(text_buffer *out) {
    extend(out, 0);
    return out->failed ? NULL : out->text.items;
}
