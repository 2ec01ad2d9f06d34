/* The report's frame, and the escaping of what goes into it. */
#include "report/page.h"

#include "no_memory.h"
#include "output/embedded.h"
#include "output/escape.h"

#include <varve/scenario.h>

#include <stdarg.h>
#include <string.h>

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
    char line[4096];
    size_t length = 0;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            line[length++] = (char)(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=');
        }
        if (length == sizeof line || at + 3 >= size) {
            fwrite(line, 1, length, html);
            length = 0;
        }
    }
}

void page_write_cell(FILE *html, const char *heading, double number, const char *unit) {
    page_write(html, "<td class=\"n\" data-label=\"$\">^$", heading, number,
               isfinite(number) ? unit : "");
}

/* The first part's keys are bare, as in frame=337. The second's are as in frame.2=337. */
static void write_key(FILE *html, const char *before, const char *key, size_t part,
                      const char *text) {
    if (text == NULL) {
        return;
    }
    page_write(html, part == 0 ? "$$=" : "$$.~=", before, key, (double)part + 1);
    for (const char *c = text; *c != '\0'; c++) {
        bool plain =
            (*c >= 'a' && *c <= 'z') || (*c >= '0' && *c <= '9') || strchr("._-", *c) != NULL;
        fprintf(html, plain ? "%c" : "%%%02X", (uint8_t)*c);
    }
}

void page_write_change(FILE *html, double ratio) {
    page_write(html, isfinite(ratio) ? "$^%" : "from 0", ratio > 1 ? "+" : "",
               rint(1000 * (ratio - 1)) / 10);
}

void page_open_link(FILE *html, size_t part, double frame, const char *plot, const char *look) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.0f", frame);
    fputs("<a class=\"frame\" href=\"", html);
    write_key(html, "#", "frame", part, digits);
    write_key(html, "&", "plot", part, plot);
    write_key(html, "&", "look", part, look);
    fputs("\">", html);
}

void page_write_link(FILE *html, size_t part, double frame, const char *plot, const char *look) {
    page_open_link(html, part, frame, plot, look);
    page_write(html, "frame ~</a>", frame);
}

varve_status page_write_part(FILE *html, varve_memory *memory, varve_value *part,
                             varve_error *error) {
    char *text = varve_json_text(memory, part, false);
    varve_value_destroy(part);
    if (text == NULL) {
        return no_memory(error);
    }
    /* With no < in it, no text can end the element. */
    fputs("<script type=\"application/json\">", html);
    for (const char *c = text; *c != '\0'; c += *c == '<') {
        c += fwrite(c, 1, strcspn(c, "<"), html);
        fputs(*c == '<' ? "\\u003c" : "", html);
        if (ferror(html)) {
            break;
        }
    }
    fputs("</script>\n", html);
    varve_free(text);
    return VARVE_OK;
}

void page_begin(FILE *html, const char *verdict, const char *title) {
    page_write(html,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
               "<title>$: $ &middot; Varve</title>\n",
               verdict, title);
    fprintf(html, "<style>\n%s</style>\n</head>\n<body>\n", embedded_text("page.css"));
}

void page_end(FILE *html) {
    static const char *const scripts[] = {
        "dom.js",     "pack.js",   "address.js", "plot.js",    "cursor.js", "vector.js",
        "mesh.js",    "raster.js", "world.js",   "camera.js",  "viewer.js", "log.js",
        "metrics.js", "runs.js",   "bench.js",   "history.js", "main.js"};
    fputs("<script>\n(() => {\n'use strict';\n", html);
    for (size_t i = 0; i < VARVE_COUNT(scripts); i++) {
        fputs(embedded_text(scripts[i]), html);
    }
    fputs("})();\n</script>\n</body>\n</html>\n", html);
}
