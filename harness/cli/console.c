/* Messages, colour, progress and interrupts. */
#include "cli/cli.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "scenario/text.h"

static bool bar_showing;
static volatile sig_atomic_t interrupted;

static bool is_terminal(int file) {
    const char *term = getenv("TERM");
    return isatty(file) && !(term && strcmp(term, "dumb") == 0);
}

static void clear_bar(void) {
    if (bar_showing) {
        fputs("\r\033[K", stderr);
        bar_showing = false;
    }
}

void cli_print_text(FILE *stream, const char *text) {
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
    cli_print_text(stderr, text);
    fputc('\n', stderr);
}

void cli_note(const char *format, ...) {
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    print_line("varve: ", text);
}

int cli_fail(const varve_error *error) {
    char text[sizeof *error];
    print_line(error->file[0] ? "" : "varve: ", varve_error_text(error, text, sizeof text));
    return error->status == VARVE_BROKEN      ? EXIT_FAILED
           : error->status == VARVE_BAD_INPUT ? EXIT_USAGE
                                              : EXIT_SYSTEM;
}

const char *cli_verdict(bool passed) {
    const char *plain = getenv("NO_COLOR");
    if (is_terminal(STDOUT_FILENO) && !(plain && plain[0])) {
        return passed ? "\033[32mok  \033[0m" : "\033[1;31mFAIL\033[0m";
    }
    return passed ? "ok  " : "FAIL";
}

double cli_seconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void cli_progress(const char *task, size_t done, size_t total) {
    static double shown_at;
    if (done >= total) {
        clear_bar();
        return;
    }
    double now = cli_seconds(CLOCK_MONOTONIC);
    if (now - shown_at < 0.1) {
        return;
    }
    shown_at = now;
    if (is_terminal(STDERR_FILENO)) {
        static const char full[] = "##############################";
        int width = (int)strlen(full);
        char label[32];
        snprintf(label, sizeof label, "%s", task);
        fputs("\r\033[K", stderr);
        cli_print_text(stderr, label);
        fprintf(stderr, " [%-*.*s] %zu/%zu", width, (int)((double)done / (double)total * width),
                full, done, total);
        bar_showing = true;
    }
}

static void note_interrupt(int signal) {
    (void)signal;
    interrupted = 1;
}

void cli_catch_interrupts(void) {
    /* A second one ends the program at once. */
    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool cli_interrupted(void) {
    return interrupted;
}

varve_status cli_print_json(const varve_value *value, varve_error *error) {
    return cli_put_json(stdout, value, error);
}
