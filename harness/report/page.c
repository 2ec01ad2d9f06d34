/* The report's frame, and the escaping of what goes into it. */
#include "report/page.h"

#include "output/embedded.h"
#include "output/escape.h"

#include <stdarg.h>

static void write_number(FILE *html, double number, bool counts) {
    if (!isfinite(number)) {
        fputs("&ndash;", html);
    } else if (counts || (fabs(number) < 1e12 && number == floor(number))) {
        fprintf(html, "%.0f", number + 0.0);
    } else {
        fprintf(html, "%.6g", number);
    }
}

void page_write(FILE *html, const char *markup, ...) {
    va_list arguments;
    va_start(arguments, markup);
    for (const char *c = markup; *c != '\0'; c++) {
        if (*c == '$') {
            const char *text = va_arg(arguments, const char *);
            escape_markup(html, text != NULL ? text : "");
        } else if (*c == '^' || *c == '~') {
            write_number(html, va_arg(arguments, double), *c == '~');
        } else {
            fputc(*c, html);
        }
    }
    va_end(arguments);
}

void page_write_base64(FILE *html, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            putc_unlocked(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', html);
        }
    }
}

void page_begin(FILE *html, const char *title) {
    page_write(html,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
               "<title>$ &middot; Varve</title>\n",
               title);
    fprintf(html, "<style>\n%s</style>\n</head>\n<body>\n<h1>Varve report</h1>\n",
            embedded_text("page.css"));
}

void page_end(FILE *html) {
    fprintf(html, "<script>\n%s</script>\n</body>\n</html>\n", embedded_text("player.js"));
}
