/* The toy subsystem, for tests that link it in place of loading it as a plugin. */
#ifndef TESTS_TOY_H
#define TESTS_TOY_H

#include <varve/subsystem.h>

extern const varve_subsystem toy_subsystem;

#endif
