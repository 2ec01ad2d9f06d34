/* Files that replace earlier ones only once they are whole: each is written under a temporary name,
 * and then renamed. */
#ifndef HARNESS_OUTPUT_FILE_H
#define HARNESS_OUTPUT_FILE_H

#include "platform/files.h"

#include <varve/memory.h>
#include <varve/value.h>

/* Files that replace earlier ones together, once all of them are whole. Set only `memory`. */
typedef struct output_batch {
    varve_memory *memory;
    VARVE_LIST(const char *) paths;
} output_batch;

typedef struct output_file {
    FILE *stream;
    char path[OS_PATH_SIZE];
    bool in_place; /* it is a device or a pipe */
    bool batched;
} output_file;

/* From now on no output may replace this file, which the program reads. */
varve_status output_protect(varve_memory *memory, const char *path, varve_error *error);
bool output_is_protected(const char *path);

/* Finds out whether a file could be written, and leaves nothing behind. */
varve_status output_probe(const char *path, varve_error *error);

/* Open makes the missing folders. Close reports any failed write, and then keeps the old file. */
varve_status output_open(output_file *output, const char *path, varve_error *error);
varve_status output_close(output_file *output, varve_error *error);
void output_discard(output_file *output);

/* Once closed, such a file waits for the commit, which replaces even a link at its path. Discard
 * the batch in the end, whatever has happened: that removes what was not committed. */
varve_status output_batch_open(output_batch *batch, output_file *output, const char *path,
                               varve_error *error);
varve_status output_batch_commit(output_batch *batch, varve_error *error);
void output_batch_discard(output_batch *batch);

varve_status output_put_json(FILE *stream, const varve_value *value, varve_error *error);
varve_status output_write_json(const char *path, const varve_value *value, varve_error *error);
varve_status output_make_folders(const char *folder, varve_error *error);
varve_status output_make_folders_for(const char *file, varve_error *error);

#endif
