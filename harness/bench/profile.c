/* Every frame's timers, counters and commands as Chrome trace events. A timer has a length but no
 * start, so the spans are laid end to end inside their parent. */
#include "bench/bench.h"
#include "no_memory.h"
#include "output/file.h"
#include "text/text.h"

#include <string.h>

typedef struct profile {
    FILE *stream;
    size_t process;
} profile;

/* Tracy's importer truncates `start + microseconds` times 1000, so this is the first double from
 * the nearest on that gives the nanoseconds back. */
static double microseconds(double start, int64_t start_ns, int64_t ns) {
    double value = (double)ns / 1000;
    while (value * 1000 < (double)ns) {
        value = nextafter(value, INFINITY);
    }
    while ((start + value) * 1000 < (double)(start_ns + ns)) {
        value += nextafter(start + value, INFINITY) - (start + value);
    }
    return value;
}

/* Times are whole nanoseconds, so that a span never rounds to beyond its parent. Names are a
 * subsystem's, which need no escapes. */
static void begin_event(const profile *out, const char *phase, const char *name, int64_t at) {
    char digits[TEXT_NUMBER_SIZE];
    fprintf(out->stream,
            ",\n{\"ph\": \"%s\", \"name\": \"%s\", \"pid\": %zu, \"tid\": 1, \"ts\": %s", phase,
            name, out->process, text_from_number(microseconds(0, 0, at), digits));
}

static void write_span(const profile *out, const char *name, int64_t at, int64_t length,
                       int32_t frame) {
    if (length > 0) {
        char digits[TEXT_NUMBER_SIZE];
        begin_event(out, "X", name, at);
        fprintf(out->stream, ", \"dur\": %s, \"args\": {\"frame\": %d}}",
                text_from_number(microseconds(microseconds(0, 0, at), at, length), digits), frame);
    }
}

/* Returns the time at which the frame ends. */
static int64_t write_timers(const profile *out, const bench_subject *subject, int32_t frame,
                            int64_t start) {
    const bench_series *whole = &subject->timers.items[frame ? BENCH_FRAME : BENCH_SETUP];
    int64_t end = start + llrint(whole->values[frame] * 1e6);
    write_span(out, whole->name, start, end - start, frame);
    int64_t subsystem_end = start, phase_end = start;
    for (size_t i = BENCH_FRAME + 1; i < subject->timers.count; i++) {
        const bench_series *timer = &subject->timers.items[i];
        bool phase = strchr(timer->name, '.');
        int64_t at = phase ? phase_end : subsystem_end, room = (phase ? subsystem_end : end) - at;
        int64_t length = llrint(timer->values[frame] * 1e6);
        length = length < room ? length : room;
        write_span(out, timer->name, at, length, frame);
        phase_end = phase ? at + length : at;
        subsystem_end += phase ? 0 : length;
    }
    return end;
}

static void write_subject(const profile *out, const bench_subject *subject) {
    int64_t now = 0;
    size_t command = 0;
    for (int32_t frame = 0; frame <= subject->frames; frame++) {
        for (; command < subject->commands.count && subject->commands.items[command].frame == frame;
             command++) {
            begin_event(out, "i", subject->commands.items[command].name, now);
            fprintf(out->stream, ", \"s\": \"t\", \"args\": %s}",
                    subject->commands.items[command].json);
        }
        for (size_t i = 0; i < subject->counters.count; i++) {
            begin_event(out, "C", subject->counters.items[i].name, now);
            /* Tracy names a plot by its key. */
            fprintf(out->stream, ", \"args\": {\"%s\": %.0f}}", subject->counters.items[i].name,
                    subject->counters.items[i].values[frame]);
        }
        now = write_timers(out, subject, frame, now);
    }
}

varve_status bench_write_profile(const bench *suite, const char *path, varve_error *error) {
    output_file output;
    VARVE_TRY(output_open(&output, path, error));
    fputs("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n", output.stream);
    const varve_value *row = varve_value_first(varve_value_find(suite->results, "scenarios"));
    for (size_t i = 0; i < suite->subjects.count; i++, row = varve_value_next(row)) {
        const char *name = varve_json_text(suite->memory, varve_value_find(row, "scenario"), false);
        if (name == NULL) {
            output_discard(&output);
            return no_memory(error);
        }
        fprintf(
            output.stream,
            "%s{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %zu, \"tid\": 1, \"ts\": 0, "
            "\"args\": {\"name\": %s}}",
            i ? ",\n" : "", i + 1, name);
        write_subject(&(profile){output.stream, i + 1}, &suite->subjects.items[i]);
    }
    fputs("\n]}\n", output.stream);
    return output_close(&output, error);
}
