/* A subsystem with an array of every role and an event with every kind of column, each a simple
 * formula of the frame. Tests link it, or load it as a plugin. */
#ifndef TESTS_TRACE_SPECIMEN_H
#define TESTS_TRACE_SPECIMEN_H

#include <varve/subsystem.h>

extern const varve_subsystem specimen_subsystem;

#endif
