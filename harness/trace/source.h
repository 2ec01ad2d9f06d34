/* What the reader's files share: the open trace, and careful reading of what may be anything. */
#ifndef HARNESS_TRACE_SOURCE_H
#define HARNESS_TRACE_SOURCE_H

#include "platform/files.h"
#include "trace/disk.h"
#include "trace/format.h"
#include "trace/reader.h"

struct trace_reader {
    varve_memory *memory;
    trace_disk disk;
    os_file_facts facts; /* just before it was opened */
    hid_t file;
    trace_summary summary;
    VARVE_LIST(const char *) asset_links;
};

/* Whether a run is writing the file, or has since it was opened. */
bool trace_source_is_live(const trace_reader *reader);

/* Refuses the trace for what cannot be read in it, unless the cause is that or a lack of memory. */
varve_status trace_source_damaged(const trace_reader *reader, const char *what, varve_error *error);

/* The names of a group's hard links, sorted. Others could lead out of the file. */
typedef VARVE_LIST(const char *) trace_names;
bool trace_source_names(varve_memory *memory, hid_t parent, const char *group, trace_names *names);

/* Opens GROUP/NAME. */
hid_t trace_source_dataset(const trace_reader *reader, const char *group, const char *name);

/* The length of a dataset of one dimension; negative for any other. */
int64_t trace_source_length(hid_t dataset);
bool trace_source_slice(hid_t dataset, hid_t type, size_t first, size_t count, void *values);

/* Attributes. One that is missing, or of another kind or size, gives false, "" or an empty list. */
bool trace_source_numbers(hid_t object, const char *name, hid_t type, size_t count, void *values);
size_t trace_source_count(hid_t object, const char *name);
const char *trace_source_text(varve_memory *memory, hid_t object, const char *name);
trace_names trace_source_texts(varve_memory *memory, hid_t object, const char *name);

/* Describes the table in a dataset; rows.c has it. */
bool trace_source_table(varve_memory *memory, hid_t dataset, const char *name, trace_table *table);

#endif
