/* Files that the program writes: whole or not at all, and with users' text kept as text. */
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "no_memory.h"
#include "scenario/text.h"

static varve_status fail_on(const char *path, const char *deed, varve_error *error) {
    return varve_error_set(error, VARVE_SYSTEM, "cannot %s %s: %s", deed, path, strerror(errno));
}

varve_status cli_make_folders(const char *folder, varve_error *error) {
    char path[4096];
    snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat facts;
        *slash = 0;
        if (mkdir(path, 0777) != 0 && !(stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))) {
            return fail_on(path, "make the folder", error);
        }
        *slash = '/';
    }
    return VARVE_OK;
}

varve_status cli_make_folders_for(const char *file, varve_error *error) {
    const char *slash = strrchr(file, '/');
    if (slash == NULL || slash == file) {
        return VARVE_OK;
    }
    char folder[4096];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - file), file);
    return cli_make_folders(folder, error);
}

const char *cli_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : P_tmpdir;
}

bool cli_same_file(const char *one, const char *other) {
    struct stat first, second;
    return one && other &&
           (strcmp(one, other) == 0 ||
            (stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
             first.st_ino == second.st_ino));
}

varve_status cli_output_open(cli_output *output, const char *path, varve_error *error) {
    *output = (cli_output){0};
    if (path[0] == 0 || strlen(path) >= sizeof output->path) {
        return varve_error_set(error, VARVE_BAD_INPUT, "a file's name is empty or too long");
    }
    /* A device or a pipe is written in place, and a link is followed, so that neither is replaced.
     */
    struct stat facts;
    bool in_place = stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
    if (in_place || realpath(path, output->path) == NULL) {
        snprintf(output->path, sizeof output->path, "%s", path);
    }
    VARVE_TRY(cli_make_folders_for(path, error));
    if (!in_place) {
        snprintf(output->temporary, sizeof output->temporary, "%s.%ld.tmp", output->path,
                 (long)getpid());
    }
    output->stream = fopen(in_place ? path : output->temporary, "we");
    return output->stream ? VARVE_OK : fail_on(path, "write", error);
}

varve_status cli_output_close(cli_output *output, varve_error *error) {
    bool whole = !ferror(output->stream);
    whole = fclose(output->stream) == 0 && whole;
    output->stream = NULL;
    if (whole && (output->temporary[0] == 0 || rename(output->temporary, output->path) == 0)) {
        output->temporary[0] = 0;
        return VARVE_OK;
    }
    varve_status status = fail_on(output->path, "write", error);
    cli_output_discard(output);
    return status;
}

void cli_output_discard(cli_output *output) {
    if (output->stream) {
        fclose(output->stream);
    }
    if (output->temporary[0]) {
        unlink(output->temporary);
    }
    output->stream = NULL;
    output->temporary[0] = 0;
}

varve_status cli_put_json(FILE *stream, const varve_value *value, varve_error *error) {
    VARVE_TRY(varve_value_status(value, error));
    varve_memory *memory = varve_memory_create(NULL);
    const char *text = memory ? varve_json_text(memory, value, true) : NULL;
    varve_status status = text ? VARVE_OK : no_memory(error);
    if (text) {
        fprintf(stream, "%s\n", text);
    }
    varve_memory_destroy(memory);
    return status;
}

varve_status cli_write_json(const char *path, const varve_value *value, varve_error *error) {
    cli_output output;
    VARVE_TRY(cli_output_open(&output, path, error));
    varve_status status = cli_put_json(output.stream, value, error);
    if (status != VARVE_OK) {
        cli_output_discard(&output);
        return status;
    }
    return cli_output_close(&output, error);
}

void cli_write_markup(FILE *stream, const char *text) {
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

const char *cli_file_name(const char *text, char name[CLI_NAME_SIZE]) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    size_t length = 0;
    const char *at = text;
    for (; *at && length < CLI_NAME_SIZE - 24; at++) {
        bool plain = strchr(safe, *at) && !(at == text && (*at == '.' || *at == '-'));
        length += (size_t)snprintf(name + length, 4, plain ? "%c" : "%%%02X", (uint8_t)*at);
    }
    if (*at || length == 0) {
        snprintf(name + length, CLI_NAME_SIZE - length, "~%016" PRIx64, varve_id_of(text));
    }
    return name;
}
