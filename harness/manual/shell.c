/* The man page and the bash completion. */
#include "manual/manual.h"

#include "bench/target.h"

static void print_roff(const char *text) {
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\'')) {
            fputs("\\&", stdout);
        }
        if (*at == '-' || *at == '\\') {
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        } else if (*at != '\n' || at[1]) {
            putchar(*at);
        }
    }
}

static void print_section(const cli_command *command) {
    printf(".SS varve %s", command->name);
    if (command->operands) {
        printf(" %s", command->operands);
    }
    putchar('\n');
    print_roff(command->summary);
    puts(".");
    print_roff(command->description);
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        fputs("\n.TP\n\\fB\\-\\-", stdout);
        print_roff(option->name);
        printf(option->argument ? "\\fR \\fI%s\\fR\n" : "\\fR\n", option->argument);
        print_roff(option->help);
    }
    puts("\n.PP\n.EX");
    print_roff(command->examples);
    puts("\n.EE");
}

void manual_print_man_page(const cli_command *const *commands) {
    printf(".TH VARVE 1 \"\" \"Varve %s\"\n", varve_version());
    puts(".SH NAME\n"
         "varve \\- replay scripted scenarios against game-world simulations, bit for bit\n"
         ".SH SYNOPSIS\n"
         "\\fBvarve\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n"
         ".SH COMMANDS");
    for (const cli_command *const *command = commands; *command; command++) {
        print_section(*command);
    }
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nIt passed.\n"
         ".TP\n1\nA check failed.\n"
         ".TP\n2\nThe usage or the input was bad.\n"
         ".TP\n3\nThe system failed: a disk is full, or memory has run out.\n"
         ".TP\n130\nIt was interrupted.\n"
         ".SH ENVIRONMENT\n"
         ".TP\nNO_COLOR\nTurns colour off.\n"
         ".TP\nOMP_NUM_THREADS\n"
         "The default of --threads, and a bound on that of --jobs.");
}

void manual_print_completion(const cli_command *const *commands) {
    printf("# bash completion for varve\n"
           "_varve() {\n"
           "  local words=\n"
           "  case ${COMP_WORDS[1]} in\n");
    for (const cli_command *const *command = commands; *command; command++) {
        printf("    %s) words='", (*command)->name);
        for (size_t i = 0; cli_option_at(*command, i); i++) {
            printf("%s--%s", i ? " " : "", cli_option_at(*command, i)->name);
        }
        puts("' ;;");
    }
    printf("  esac\n"
           "  [[ $2 == -* ]] || words=\n"
           "  case $3 in\n"
           "    --kernel) words='");
    for (varve_kernel kernel = 0; varve_kernel_name(kernel); kernel++) {
        printf("%s ", varve_kernel_name(kernel));
    }
    printf("' ;;\n    --target) words='");
    for (const char *const *target = target_shipped; *target; target++) {
        printf("%s ", *target);
    }
    printf("' ;;\n  esac\n  ((COMP_CWORD > 1)) || words='");
    for (const cli_command *const *command = commands; *command; command++) {
        printf("%s ", (*command)->name);
    }
    puts("--help --version'\n"
         "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
         "}\n"
         "complete -o default -F _varve varve");
}
