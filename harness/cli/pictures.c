/* Reads the flags that choose what a picture shows. */
#include "cli/pictures.h"

#include "no_memory.h"
#include "platform/files.h"
#include "text/text.h"

#include <string.h>

enum { LARGEST_SIDE = 8192 };

/* Leaves the numbers alone if the flag was not given. */
static varve_status read_numbers(const cli_args *args, const char *flag, const char *form,
                                 char separator, size_t count, double *numbers,
                                 varve_error *error) {
    const char *given = cli_value(args, flag);
    const char *at = given;
    for (size_t i = 0; given != NULL && i < count; i++) {
        /* Cut at the separator, or "0x10" would be one hexadecimal number. */
        char field[64];
        size_t length = strcspn(at, (const char[]){separator, '\0'});
        snprintf(field, sizeof(field), "%.*s", (int)length, at);
        const char *end = NULL;
        numbers[i] = text_to_number(field, &end);
        if (length == 0 || end != field + length || !(fabs(numbers[i]) <= 1e9) ||
            at[length] != (i + 1 < count ? separator : '\0')) {
            return varve_error_set(error, VARVE_BAD_INPUT, "--%s takes %s, not \"%s\"", flag, form,
                                   given);
        }
        at += length + 1;
    }
    return VARVE_OK;
}

static varve_status read_lens(const cli_args *args, export_lens *lens, varve_error *error) {
    double size[2] = {960, 540};
    double angles[2] = {0, 0};
    double eye[3] = {0, 0, 0};
    double target[3] = {0, 0, 0};
    VARVE_TRY(read_numbers(args, "size", "WIDTHxHEIGHT", 'x', 2, size, error));
    VARVE_TRY(read_numbers(args, "view", "AZIMUTH,ELEVATION", ',', 2, angles, error));
    VARVE_TRY(read_numbers(args, "camera", "X,Y,Z", ',', 3, eye, error));
    VARVE_TRY(read_numbers(args, "look-at", "X,Y,Z", ',', 3, target, error));
    for (size_t i = 0; i < 2; i++) {
        if (size[i] < 16 || size[i] > LARGEST_SIDE || size[i] != floor(size[i])) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--size takes whole numbers from 16 to %d", LARGEST_SIDE);
        }
    }
    *lens = (export_lens){.width = (uint32_t)size[0],
                          .height = (uint32_t)size[1],
                          .has_angles = cli_value(args, "view") != NULL,
                          .has_eye = cli_value(args, "camera") != NULL,
                          .has_target = cli_value(args, "look-at") != NULL,
                          .azimuth = angles[0],
                          .elevation = angles[1],
                          .eye = {eye[0], eye[1], eye[2]},
                          .target = {target[0], target[1], target[2]},
                          .zoom = 1,
                          .has_cut = cli_value(args, "cut") != NULL,
                          .cut = INFINITY};
    if (lens->has_cut && strcmp(cli_value(args, "cut"), "none") != 0) {
        VARVE_TRY(read_numbers(args, "cut", "a height or \"none\"", ',', 1, &lens->cut, error));
    }
    if (lens->has_angles && lens->has_eye) {
        return varve_error_set(error, VARVE_BAD_INPUT, "give --view or --camera, not both");
    }
    return cli_real(args, "zoom", 0.01, 1e4, &lens->zoom, error);
}

varve_status cli_read_picture_flags(const cli_args *args, export_filter *filter, export_lens *lens,
                                    varve_error *error) {
    for (size_t i = 0; i < args->flags.count; i++) {
        const cli_flag *flag = &args->flags.items[i];
        if ((strcmp(flag->name, "only") == 0 &&
             !VARVE_PUSH(args->memory, &filter->only, flag->value)) ||
            (strcmp(flag->name, "hide") == 0 &&
             !VARVE_PUSH(args->memory, &filter->hidden, flag->value))) {
            return no_memory(error);
        }
    }
    return read_lens(args, lens, error);
}

/* From the last state backwards, since that has what was added during the run. */
static varve_status find_name(trace_reader *reader, const char *name, bool *found,
                              varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    for (size_t i = summary->states.count; i-- > 0 && !*found;) {
        trace_state *state = NULL;
        VARVE_TRY(trace_state_open(reader, summary->states.items[i], &state, error));
        for (size_t j = 0; j < state->view_count && !*found; j++) {
            *found = export_names_view(name, &state->views[j]);
        }
        trace_state_close(state);
    }
    return VARVE_OK;
}

varve_status cli_check_filter(const export_filter *filter, trace_reader *const *readers,
                              size_t count, varve_error *error) {
    for (size_t i = 0; i < filter->only.count + filter->hidden.count; i++) {
        bool only = i < filter->only.count;
        const char *name =
            only ? filter->only.items[i] : filter->hidden.items[i - filter->only.count];
        bool found = false;
        for (size_t j = 0; j < count; j++) {
            VARVE_TRY(find_name(readers[j], name, &found, error));
        }
        if (!found) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--%s: no recorded array, entity or subsystem is called \"%s\"; "
                                   "varve inspect lists them",
                                   only ? "only" : "hide", name);
        }
    }
    return VARVE_OK;
}

/* JSON starts with a brace or a comment, after any BOM, spaces and the zeros of UTF-16. */
bool cli_looks_like_json(const char *path) {
    FILE *stream = os_examine(path).kind == OS_PLAIN_FILE ? os_open_to_read(path) : NULL;
    if (stream == NULL) {
        return false;
    }
    int byte = 0;
    do {
        byte = fgetc(stream);
    } while (byte != EOF && (byte <= ' ' || byte >= 0xbb));
    fclose(stream);
    return byte == '{' || byte == '/';
}
