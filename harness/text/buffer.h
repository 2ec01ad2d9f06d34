/* A text that grows in memory. */
#ifndef HARNESS_TEXT_BUFFER_H
#define HARNESS_TEXT_BUFFER_H

#include <varve/memory.h>

/* Set only `memory`. */
typedef struct text_buffer {
    varve_memory *memory;
    VARVE_LIST(char) text;
    bool failed;
} text_buffer;

void text_put_bytes(text_buffer *out, const char *bytes, size_t size);
void text_put(text_buffer *out, const char *text);
void text_print(text_buffer *out, const char *format, ...) VARVE_PRINTF(2, 3);

/* The terminated text, which stays in the buffer's memory; NULL if that ran out at any point. */
char *text_finish(text_buffer *out);

#endif
