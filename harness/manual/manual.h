/* Documents that are written from the descriptors, so that they cannot go out of date. */
#ifndef HARNESS_MANUAL_H
#define HARNESS_MANUAL_H

#include "command/command.h"

/* ---- json_schema.c: these fill an empty object ----------------------------------------------- */

void manual_scenario_schema(const cli_args *args, varve_value *schema);
void manual_target_schema(varve_value *schema);

/* Sets `value` to the field's default, if it has one. */
bool manual_default(const varve_table *table, const varve_field *field, varve_value *value);

/* ---- reference.c ----------------------------------------------------------------------------- */

varve_status manual_print_reference(const cli_args *args, varve_error *error);

/* ---- shell.c --------------------------------------------------------------------------------- */

/* `commands` end in NULL. */
void manual_print_man_page(const cli_command *const *commands);
void manual_print_completion(const cli_command *const *commands);

#endif
