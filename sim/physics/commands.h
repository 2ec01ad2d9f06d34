/* The table of commands, and what their files share. */
#ifndef PHYSICS_COMMANDS_H
#define PHYSICS_COMMANDS_H

#include "physics/movers.h"

enum { PHYSICS_COMMAND_COUNT = 10 };
extern const varve_command_type physics_commands[PHYSICS_COMMAND_COUNT];

/* The row of the entity that a command acts on. */
#define PHYSICS_TARGET(record, kinds, text)                                                        \
    { VARVE_FIELD(record, id), .refers = (kinds), .required = true, .help = (text) }

/* These two refuse the command if they fail. */
varve_status physics_require_mover(physics_state *physics, varve_id id, physics_mover **mover);
varve_status physics_require_room(const physics_state *physics);

/* Whatever sleeps against a mover has to notice that it has gone, or come. */
varve_status physics_disturb_around(physics_state *physics, const physics_mover *mover);

#endif
