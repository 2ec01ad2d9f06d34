/* Messages, colour and progress. */
#include "output/console.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "output/file.h"
#include "platform/clock.h"
#include "platform/terminal.h"
#include "text/text.h"

static bool bar_showing;

static void clear_bar(void) {
    if (bar_showing) {
        fputs("\r\033[K", stderr);
        bar_showing = false;
    }
}

void console_print_text(FILE *stream, const char *text) {
    while (*text) {
        char character[5];
        text += text_character(text, character);
        uint8_t first = (uint8_t)character[0], second = (uint8_t)character[1];
        if (first < ' ' || first == 0x7f || (first == 0xc2 && second < 0xa0)) {
            fprintf(stream, "\\x%02x", first == 0xc2 ? second : first);
        } else {
            fputs(character, stream);
        }
    }
}

static void print_line(const char *prefix, const char *text) {
    fflush(stdout);
    clear_bar();
    fputs(prefix, stderr);
    console_print_text(stderr, text);
    fputc('\n', stderr);
}

void console_note(const char *format, ...) {
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    print_line("varve: ", text);
}

void console_error(const varve_error *error) {
    char text[sizeof *error];
    print_line(error->file[0] ? "" : "varve: ", varve_error_text(error, text, sizeof text));
}

const char *console_verdict(bool passed) {
    const char *plain = getenv("NO_COLOR");
    if (os_is_terminal(stdout) && !(plain && plain[0])) {
        return passed ? "\033[32mok  \033[0m" : "\033[1;31mFAIL\033[0m";
    }
    return passed ? "ok  " : "FAIL";
}

void console_progress(const char *task, size_t done, size_t total) {
    static double shown_at;
    if (done >= total) {
        clear_bar();
        return;
    }
    double now = os_seconds();
    if (now - shown_at < 0.1) {
        return;
    }
    shown_at = now;
    if (os_is_terminal(stderr)) {
        static const char full[] = "##############################";
        int width = (int)strlen(full);
        char label[32];
        snprintf(label, sizeof label, "%s", task);
        fputs("\r\033[K", stderr);
        console_print_text(stderr, label);
        fprintf(stderr, " [%-*.*s] %zu/%zu", width, (int)((double)done / (double)total * width),
                full, done, total);
        bar_showing = true;
    }
}

varve_status console_print_json(const varve_value *value, varve_error *error) {
    return output_put_json(stdout, value, error);
}
