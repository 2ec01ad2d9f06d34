/* Any VARVE_LIST, seen as bytes. Copying in and out keeps clear of the aliasing rules. */
#ifndef CORE_LIST_H
#define CORE_LIST_H

#include <varve/memory.h>

#include <string.h>

typedef VARVE_LIST(char) core_list;

static inline core_list core_list_get(const void *list) {
    core_list bytes;
    memcpy(&bytes, list, sizeof bytes);
    return bytes;
}

static inline void core_list_set(void *list, core_list bytes) {
    memcpy(list, &bytes, sizeof bytes);
}

#endif
