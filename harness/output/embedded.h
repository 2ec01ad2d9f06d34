/* Files that are built into the program. harness/meson.build lists them. */
#ifndef HARNESS_OUTPUT_EMBEDDED_H
#define HARNESS_OUTPUT_EMBEDDED_H

/* The text of one, such as "demo.json"; NULL if there is none. */
const char *embedded_text(const char *name);

#endif
