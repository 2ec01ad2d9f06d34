/* Libraries that are loaded at run time. */
#ifndef HARNESS_PLATFORM_LIBRARY_H
#define HARNESS_PLATFORM_LIBRARY_H

/* Cast it to its real type before calling it. */
typedef void os_function(void);

/* Loads a library for good, and finds a function in it, or NULL. A bare name is a file in the
 * current folder. Returns NULL, or the file's name and why it could not be loaded. */
const char *os_load_function(const char *file, const char *name, os_function **function);

#endif
