/* Records what has a row each time that it happens: events and commands. */
#ifndef HARNESS_TRACE_TABLES_H
#define HARNESS_TRACE_TABLES_H

#include "trace/file.h"

#include <varve/scenario.h>

typedef struct trace_event_table trace_event_table;
typedef struct trace_command_row trace_command_row;

typedef struct trace_tables {
    trace_file *file;
    varve_run *run;
    size_t id_width; /* the longest name in the world */
    VARVE_LIST(trace_event_table) events;

    hid_t command_type;
    size_t commands_written;
    VARVE_LIST(trace_command_row) commands;
} trace_tables;

void trace_tables_open(trace_tables *tables, trace_file *file, varve_run *run);
void trace_tables_frame(trace_tables *tables);
void trace_tables_flush(trace_tables *tables);

/* Takes one that is all zeros. */
void trace_tables_release(trace_tables *tables);

#endif
