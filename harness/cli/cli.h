/* The commands of the varve program, each of which has a file in this folder. */
#ifndef HARNESS_CLI_H
#define HARNESS_CLI_H

#include "command/command.h"

/* Every command, ending in NULL. */
extern const cli_command *const cli_commands[];

#endif
