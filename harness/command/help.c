/* --help, from the commands' descriptors. */
#include "command/command.h"

#include <string.h>

enum { WIDTH = 80, FLAG_COLUMN = 22 };

void cli_print_overview(FILE *stream, const cli_command *const *commands) {
    fputs("Usage: varve COMMAND [OPTIONS]\n\n"
          "Replays scripted scenarios against game-world simulations, bit for bit.\n\n"
          "Commands:\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++) {
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nTry \"varve run\" for a demo, and \"varve COMMAND --help\" for options and examples.\n"
          "Exit status: 0 passed, 1 a check failed, 2 bad usage or input, 3 system failure.\n",
          stream);
}

static void print_option(FILE *stream, const cli_option *option) {
    int column = fprintf(stream, "  --%s%s%s", option->name, option->argument ? " " : "",
                         option->argument ? option->argument : "");
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > WIDTH || (word == option->help && column >= FLAG_COLUMN)) {
            column = fprintf(stream, "\n") - 1;
        }
        column += fprintf(stream, "%*s%.*s", column < FLAG_COLUMN ? FLAG_COLUMN - column : 1, "",
                          length, word);
        word += length;
    }
    fputc('\n', stream);
}

void cli_print_help(FILE *stream, const cli_command *command) {
    fprintf(stream, "Usage: varve %s [OPTIONS]%s%s\n\n%s.\n\n%s", command->name,
            command->operands ? " " : "", command->operands ? command->operands : "",
            command->summary, command->description);
    fputs(command->description[strlen(command->description) - 1] == '\n' ? "\nOptions:\n"
                                                                         : "\n\nOptions:\n",
          stream);
    for (size_t i = 0; cli_option_at(command, i); i++) {
        print_option(stream, cli_option_at(command, i));
    }
    fputs("\nExamples:\n", stream);
    for (const char *line = command->examples; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        fprintf(stream, "  %.*s\n", length, line);
        line += length;
    }
}
